package stored

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

const (
	// readBackTimeout and maxReadBacks bound the reading of one request's history.
	readBackTimeout = 30 * time.Second
	maxReadBacks    = 512
)

// errDenied marks a failure that would happen again, as with a key that may not read.
var errDenied = errors.New("the upstream does not give it")

// Reader makes the calls that read one request's history back.
type Reader struct {
	client   *http.Request
	call     func(*http.Request) (*http.Response, error)
	memory   *memory.Account
	header   http.Header
	deadline time.Time
	// calls and bytes count what has been read.
	calls, bytes int
}

// NewReader takes the client's request as it goes upstream, whose context, address and credentials it uses.
func NewReader(client *http.Request, call func(*http.Request) (*http.Response, error), account *memory.Account) *Reader {
	header := client.Header.Clone()
	upstream.DropBodyHeaders(header)
	for _, name := range [...]string{"Content-Type", "Expect", "Idempotency-Key", "X-Idempotency-Key"} {
		header.Del(name)
	}
	header.Set("Accept", "application/json")
	header.Set("Accept-Encoding", "identity")
	header.Set(wire.PurposeHeader, string(wire.ForHistory))
	return &Reader{client: client, call: call, memory: account, header: header, deadline: time.Now().Add(readBackTimeout)}
}

// get returns the successful reply to a GET. Its errors quote nothing of the upstream's, which may repeat the client's key.
func (r *Reader) get(relative string, query url.Values) ([]byte, error) {
	r.calls++
	if r.calls > maxReadBacks {
		return nil, fmt.Errorf("%w in %d calls", errDenied, maxReadBacks)
	}
	ctx, cancel := context.WithDeadline(r.client.Context(), r.deadline)
	defer cancel()
	request := &http.Request{Method: http.MethodGet, URL: r.address(relative, query), Header: r.header.Clone()}
	response, err := r.call(request.WithContext(ctx))
	if err != nil {
		return nil, upstream.ErrNoReply
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return nil, fmt.Errorf("the upstream answered with status %d", status)
	case status/100 != 2:
		return nil, fmt.Errorf("%w (status %d)", errDenied, status)
	}
	return r.read(response.Body)
}

func (r *Reader) read(body io.Reader) ([]byte, error) {
	data, err := r.memory.ReadAll(body, -1, int64(MaxHistoryBytes-r.bytes))
	r.bytes += len(data)
	switch {
	case errors.Is(err, memory.ErrTooLarge):
		return nil, fmt.Errorf("%w in %d MiB", errDenied, MaxHistoryBytes>>20)
	case err != nil && !errors.Is(err, memory.ErrBusy):
		return nil, upstream.ErrNoReply
	}
	return data, err
}

// address keeps the query of the main call, which may hold a key or the API's version.
func (r *Reader) address(relative string, query url.Values) *url.URL {
	to := *r.client.URL
	to.Path, to.RawPath = path.Join(path.Dir(path.Clean(to.Path)), relative), ""
	to.RawQuery = strings.Trim(to.RawQuery+"&"+query.Encode(), "&")
	return &to
}
