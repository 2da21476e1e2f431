package live

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"llmproxy/internal/detect/model"
	"llmproxy/internal/wire"
)

// maxReply is far more than these short answers take.
const maxReply = 4 << 20

// watcher keeps the upstream's errors, which the proxy itself never shows, since they may quote a key.
type watcher struct {
	next     http.RoundTripper
	refusals []string
	tokens   int
}

func (w *watcher) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.next.RoundTrip(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReply)) // The status is enough without it.
	w.note(request, response.StatusCode, body)
	replayed := *response
	replayed.Body = io.NopCloser(bytes.NewReader(body))
	return &replayed, nil
}

func (w *watcher) note(request *http.Request, status int, body []byte) {
	_, message := wire.ReadError(body)
	if message == "" {
		message = string(body)
	}
	for _, secret := range secretsOf(request) {
		message = strings.ReplaceAll(message, secret, "[key]")
	}
	w.refusals = append(w.refusals, fmt.Sprintf("%d %s", status, strings.TrimSpace(message)))
}

// secretsOf lists the values of a request that may be keys.
func secretsOf(request *http.Request) []string {
	client := model.Client{URL: request.URL, Header: request.Header}
	secrets := strings.Fields(client.Credential())
	return slices.DeleteFunc(secrets, func(word string) bool { return word == "Bearer" })
}
