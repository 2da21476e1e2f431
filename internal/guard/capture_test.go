package guard_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
)

// instantModel answers without a network, so that a benchmark shows the guard's own cost.
type instantModel struct{}

func (instantModel) RoundTrip(*http.Request) (*http.Response, error) {
	const reply = `{"choices":[{"message":{"content":"It is sunny."},"finish_reason":"stop"}]}`
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(reply))}, nil
}

func BenchmarkRecording(b *testing.B) {
	body := `{"model":"small","messages":[{"role":"tool","content":"` + strings.Repeat("The weather is fine. ", 500) + `"}]}`
	for _, mode := range []string{"off", "on"} {
		b.Run(mode, func(b *testing.B) {
			must := func(err error) {
				if err != nil {
					b.Fatal(err)
				}
			}
			p, err := policy.Load("", policy.Overrides{Upstream: "http://127.0.0.1:1"})
			must(err)
			options := proxy.Options{Transport: instantModel{}}
			if mode == "on" {
				options.Recorder, err = recording.Open(b.TempDir(), 64<<20, slog.New(slog.DiscardHandler))
				must(err)
				defer options.Recorder.Close()
			}
			guarded, err := guard.New(p, guard.Options{})
			must(err)
			g := proxy.New(guarded, options)
			b.ReportAllocs()
			for b.Loop() {
				response, err := g.RoundTrip(httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader(body)))
				must(err)
				_, _ = io.Copy(io.Discard, response.Body)
				must(response.Body.Close())
			}
			b.ReportMetric(float64(g.DroppedRecordings())/float64(b.N), "dropped/op")
		})
	}
}
