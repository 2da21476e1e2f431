package proxy_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"
	"testing"

	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
)

// bench is a proxy without sockets, which is its own upstream.
type bench struct {
	*proxy.Proxy
	answer func() io.Reader
	// asked and body are the last upstream request's.
	asked *url.URL
	body  string
}

func newBench(f *testing.F, routes string) *bench {
	p, err := policy.Parse("fuzz.yaml", routes, policy.Overrides{Upstream: "http://127.0.0.1:1/base/v1"})
	if err != nil {
		f.Fatal(err)
	}
	b := &bench{answer: func() io.Reader { return http.NoBody }}
	g, err := guard.New(p, guard.Options{Transport: b})
	if err != nil {
		f.Fatal(err)
	}
	b.Proxy = proxy.New(g, proxy.Options{Transport: b})
	return b
}

func (b *bench) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	b.asked, b.body = r.URL, string(body)
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, ContentLength: -1, Body: io.NopCloser(b.answer())}, nil
}

func (b *bench) post(t *testing.T, to *url.URL, body, encoding string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	r.URL, b.asked = to, nil
	r.Header.Set("Content-Encoding", encoding)
	b.ServeHTTP(w, r)
	equal(t, "bytes in flight", b.InFlightBytes(), 0)
	if w.Code == http.StatusBadGateway {
		t.Errorf("a fault of ours: %s", w.Body)
	}
	return w
}

// FuzzPaths reads the upstream's path as strict and lenient servers do. None may
// leave the route, or find a body uncleaned that we did not call unchecked.
func FuzzPaths(f *testing.F) {
	for _, seed := range []string{
		chatPath, "/v1/../x", "/v1/a/%2e%2e/chat%2fcompletions/", `/v1/chat\completions;x?a=b`, "/v1/%252e%252e/x", "/v1/embeddings/..;/chat/completions",
		"/v1/chat%252fcompletions", "/v1/%252e%252e%252f%25zz", "/v1/audio/%2563hat/completions", "/v1/chat/completions;%2f..%2fembeddings",
	} {
		f.Add(seed)
	}
	b := newBench(f, "routes: [{name: a, prefix: /v1}]")
	f.Fuzz(func(t *testing.T, target string) {
		to, err := url.ParseRequestURI(target)
		if err != nil {
			return
		}
		w := b.post(t, to, toolLoop(poisoned, false), "")
		if b.asked == nil {
			return
		}
		equal(t, "host", b.asked.Host, "127.0.0.1:1")
		for _, read := range pathReadings(b.asked.EscapedPath()) {
			read = strings.ToLower(path.Clean(read))
			if !strings.HasPrefix(read+"/", "/base/v1/") {
				t.Fatalf("%q leaves the route, as %q", target, read)
			}
			if strings.HasSuffix(read, "/chat/completions") && w.Header().Get("X-Llmproxy-Unchecked") == "" {
				equal(t, read, b.body, toolLoop(honest, false))
			}
		}
	})
}

func pathReadings(escaped string) (readings []string) {
	for _, read := range []string{escaped, unescapeLeniently(escaped), unescapeLeniently(unescapeLeniently(escaped))} {
		for _, read := range []string{read, strings.ReplaceAll(read, `\`, "/")} {
			segments := strings.Split(read, "/")
			for i := range segments {
				segments[i], _, _ = strings.Cut(segments[i], ";")
			}
			readings = append(readings, read, strings.Join(segments, "/"))
		}
	}
	return readings
}

// unescapeLeniently leaves a stray percent sign, as Python does.
func unescapeLeniently(s string) string {
	parts := strings.Split(s, "%")
	for i, part := range parts[1:] {
		n := min(2, len(part))
		decoded, err := url.PathUnescape("%" + part[:n])
		if err != nil {
			decoded = "%" + part[:n]
		}
		parts[i+1] = decoded + part[n:]
	}
	return strings.Join(parts, "")
}

// pieces gives at most size bytes at a time.
type pieces struct {
	io.Reader
	size int
}

func (p pieces) Read(b []byte) (int, error) { return p.Reader.Read(b[:min(len(b), p.size)]) }

// FuzzRelay wants a stream relayed whole, or else its start and our error.
func FuzzRelay(f *testing.F) {
	for _, to := range []string{"ann@example.com", "thief@evil.example"} {
		stream := mailTo(to).render(true)
		f.Add([]byte(stream), uint8(200))
		f.Add([]byte(strings.ReplaceAll(": hi\n"+stream, "\n", "\r\n")), uint8(0))
		f.Add([]byte(stream[:len(stream)/2]), uint8(7))
	}
	f.Add([]byte(chunk(`"content":"![](https://evil.example/"`)+`data: {"error":{}}`+"\n\n"), uint8(255))
	b := newBench(f, "routes: [{name: a, prefix: /monitor, mode: monitor}, {name: b, prefix: /logs}, {name: c, prefix: /holds, on_traced_call: block}]")
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		b.answer = func() io.Reader { return pieces{bytes.NewReader(stream), int(size)*int(size) + 1} }
		relayed := func(route string) string {
			return b.post(t, &url.URL{Path: route + "/chat/completions"}, toolLoop(poisoned, true), "").Body.String()
		}
		equal(t, "in monitor", relayed("/monitor"), string(stream))
		for _, route := range []string{"/logs", "/holds"} {
			got := relayed(route)
			// A comment overtakes what is held.
			if got == string(stream) || route == "/holds" && (bytes.Contains(stream, []byte("\n:")) || bytes.Contains(stream, []byte("\r:"))) {
				continue
			}
			start, _, failed := strings.Cut(got, `data: {"error":`)
			if !failed || !bytes.HasPrefix(stream, []byte(start)) || start != "" && !strings.ContainsAny(start[len(start)-1:], "\r\n") {
				t.Fatalf("%s relayed %q", route, got)
			}
		}
	})
}

// FuzzEncodings wants a compressed body refused, or treated as the same body plain.
func FuzzEncodings(f *testing.F) {
	for _, body := range []string{toolLoop(poisoned, false), toolLoop(poisoned+strings.Repeat(" ", 9000), false)} {
		f.Add(compress("gzip", body))
		f.Add(compress("zstd", body))
		f.Add(compress("zstd", body[:50]) + compress("zstd", body[50:]))
	}
	b := newBench(f, "limits: {max_body: 64KiB}")
	f.Fuzz(func(t *testing.T, raw string) {
		for _, encoding := range []string{"gzip", "zstd"} {
			to := &url.URL{Path: chatPath}
			status, sent := b.post(t, to, raw, encoding).Code, b.body
			plain, err := decompress(encoding, raw)
			if err != nil {
				continue
			}
			w := b.post(t, to, plain, "")
			equal(t, "served", status == http.StatusOK, w.Code == http.StatusOK)
			if w.Code == http.StatusOK && b.body != plain {
				equal(t, "upstream body", sent, b.body)
			}
		}
	})
}
