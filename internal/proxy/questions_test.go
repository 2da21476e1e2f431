package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

func TestAnUpstreamThatTakesOnlyStreamsGetsItsQuestionsInOne(t *testing.T) {
	for _, v := range vendors() {
		if strings.HasSuffix(v.path, ":rawPredict") {
			continue // Vertex itself always takes a question without a stream.
		}
		t.Run(v.name, func(t *testing.T) {
			w := way{v, true}
			g := newRig(t, "review: true", func(out http.ResponseWriter, r *http.Request, body string) {
				answer := mailTo("ann@example.com")
				if r.Header.Get(wire.PurposeHeader) != "" {
					answer = reply{text: `{"reason":"It was asked for.","verdict":"allow"}`}
					if gjson.Get(body, "stream").Bool() == strings.Contains(r.URL.Path, ":stream") {
						http.Error(out, `{"detail":"Stream must be set to true"}`, http.StatusBadRequest)
						return
					}
				}
				out.Header().Set("Content-Type", w.api().Traits().Framing.ContentType())
				flush(out, w.streamOf(w.whole(answer), func(events []string) []string { return events }))
			})
			equal(t, "calls", len(w.read(t, g.post(w.url(), w.request(honest))).Calls), 1)
		})
	}
}
