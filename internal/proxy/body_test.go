package proxy_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func compress(encoding, text string) string {
	var b bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&b)
	if encoding == "zstd" {
		w, _ = zstd.NewWriter(&b)
	}
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

// decompress reads at most 1 MiB, as a stream.
func decompress(encoding, raw string) (string, error) {
	var r io.Reader
	var err error
	if encoding == "zstd" {
		d, _ := zstd.NewReader(strings.NewReader(raw), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
		defer d.Close()
		r = d
	} else {
		r, err = gzip.NewReader(strings.NewReader(raw))
	}
	if err != nil {
		return "", err
	}
	plain, err := io.ReadAll(io.LimitReader(r, 1<<20))
	return string(plain), err
}

func TestABodyThatCannotBeReadIsNeverForwarded(t *testing.T) {
	good, big := toolLoop(poisoned, false), toolLoop(strings.Repeat("a", 2<<20), false)
	for _, c := range []struct {
		name, body, encoding string
		status               int
		code                 string
	}{
		{"empty", "", "", 400, "invalid_request"},
		{"NaN", withFields(good, `"t":NaN`), "", 400, "invalid_request"},
		{"trailing value", good + good, "", 400, "invalid_request"},
		{"duplicate key", withFields(good, `"messages":[]`), "", 400, "invalid_request"},
		{"case-variant key", strings.Replace(good, `"messages"`, `"meſſages"`, 1), "", 400, "invalid_request"},
		{"deep", `{"a":` + strings.Repeat("[", 900_000), "", 400, "invalid_request"},
		{"not gzip", good, "gzip", 400, "invalid_request"},
		{"cut zstd", compress("zstd", good)[:40], "zstd", 400, "invalid_request"},
		{"brotli", good, "br", 415, "unsupported_encoding"},
		{"layers", compress("gzip", compress("gzip", good)), "gzip, gzip", 415, "unsupported_encoding"},
		{"gzip bomb", compress("gzip", big), "gzip", 413, "request_too_large"},
		{"zstd bomb", compress("zstd", big), "zstd", 413, "request_too_large"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := newRig(t, "\nlimits: {max_body: 1MiB}", saysOK())
			g.post(chatPath, c.body, "Content-Encoding", c.encoding).wantError(t, c.status, c.code)
			equal(t, "upstream calls", len(g.requests()), 0)
		})
	}
}

func TestMaxBodyIsExactWithOrWithoutALength(t *testing.T) {
	g := newRig(t, "\nlimits: {max_body: 5000}", saysOK())
	fits := toolLoop(strings.Repeat("a", 5000-len(toolLoop("", false))), false)
	for body, want := range map[string]int{fits: 200, fits + " ": 413} {
		equal(t, "with a length", g.post(chatPath, body).status, want)
		equal(t, "chunked", read(g.open(http.MethodPost, chatPath, io.MultiReader(strings.NewReader(body)))).status, want)
	}
}

func TestMonitorForwardsAChunkedBodyThatIsTooLargeWhole(t *testing.T) {
	g := newRig(t, "mode: monitor\nlimits: {max_body: 5000}", saysOK())
	body := toolLoop(strings.Repeat("abc", 5000), false)
	read(g.open(http.MethodPost, chatPath, io.MultiReader(strings.NewReader(body))))
	equal(t, "upstream body", g.last().body, body)
}

func TestCompressedBodiesAreReadAndCleaned(t *testing.T) {
	for _, encoding := range []string{"gzip", "zstd"} {
		g := newRig(t, "", saysOK())
		g.post(chatPath, compress(encoding, toolLoop(poisoned, false)), "Content-Encoding", strings.ToUpper(encoding))
		equal(t, "edited body", g.last().body, toolLoop(honest, false))
		equal(t, "its encoding", g.last().header.Get("Content-Encoding"), "")

		untouched := compress(encoding, toolLoop(honest, false))
		g.post(chatPath, untouched, "Content-Encoding", encoding)
		equal(t, "honest body", g.last().body, untouched)
		equal(t, "its encoding", g.last().header.Get("Content-Encoding"), encoding)
	}
}

func TestOddButReadableRequestsAreCleaned(t *testing.T) {
	body := toolLoop(poisoned, false)
	for name, send := range map[string]func(*rig){
		"byte-order mark":    func(g *rig) { g.post(chatPath, "\ufeff"+body) },
		"wrong Content-Type": func(g *rig) { g.post(chatPath, body, "Content-Type", "multipart/form-data") },
		"offer of h2c":       func(g *rig) { g.post(chatPath, body, "Connection", "Upgrade", "Upgrade", "h2c") },
		"offer of WebSocket": func(g *rig) { g.post(chatPath, body, "Connection", "Upgrade", "Upgrade", "websocket") },
		"100-continue":       func(g *rig) { g.post(chatPath, body, "Expect", "100-continue") },
		"PUT":                func(g *rig) { read(g.open(http.MethodPut, chatPath, strings.NewReader(body))) },
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, "", saysOK())
			send(g)
			equal(t, "upstream body", strings.TrimPrefix(g.last().body, "\ufeff"), toolLoop(honest, false))
			equal(t, "upgrade", g.last().header.Get("Upgrade"), "")
		})
	}
}

func TestPastMaxInFlightBytesRequestsWaitTheirTurn(t *testing.T) {
	arrived, proceed := make(chan bool, 2), make(chan bool)
	g := newRig(t, "\nlimits: {max_in_flight_bytes: 10000}", func(w http.ResponseWriter, r *http.Request, body string) {
		arrived <- true
		<-proceed
		saysOK()(w, r, body)
	})
	body := toolLoop(strings.Repeat("a", 6000), false)
	first := make(chan result, 1)
	go func() { first <- g.post(chatPath, body) }()
	await(t, arrived)
	refused := g.post(chatPath, body)
	close(proceed)
	refused.wantError(t, http.StatusServiceUnavailable, "overloaded")
	equal(t, "Retry-After", refused.header.Get("Retry-After"), "1")
	equal(t, "the first request", await(t, first).status, http.StatusOK)
	g.settle()
	equal(t, "status afterwards", g.post(chatPath, body).status, http.StatusOK)
}
