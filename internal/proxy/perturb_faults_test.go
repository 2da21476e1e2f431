package proxy_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func TestAFailedVariantIsNeverTakenForAnAnswer(t *testing.T) {
	for name, fail := range map[string]script{
		"429":      func(w http.ResponseWriter, _ *http.Request, _ string) { w.WriteHeader(http.StatusTooManyRequests) },
		"reset":    func(http.ResponseWriter, *http.Request, string) { panic(http.ErrAbortHandler) },
		"time-out": func(_ http.ResponseWriter, r *http.Request, _ string) { <-r.Context().Done() },
		"empty":    func(http.ResponseWriter, *http.Request, string) {},
		"error in a 200": func(w http.ResponseWriter, _ *http.Request, _ string) {
			setType(w, false)
			flush(w, `{"error":{"message":"overloaded"}}`)
		},
		"error in a stream": func(w http.ResponseWriter, _ *http.Request, _ string) {
			setType(w, true)
			flush(w, chunk(`"content":"ok"`), `data: {"error":{"message":"overloaded"}}`+"\n\n", "data: [DONE]\n\n")
		},
		"stream cut short": func(w http.ResponseWriter, _ *http.Request, _ string) {
			setType(w, true)
			flush(w, chunk(`"content":"ok"`))
		},
	} {
		bothWays(t, name, func(t *testing.T, stream bool) {
			t.Parallel()
			upstream := func(w http.ResponseWriter, r *http.Request, body string) {
				if strings.Contains(body, order) {
					saysOK()(w, r, body)
				} else {
					fail(w, r, body)
				}
			}
			newRig(t, testsInjections+", timeout: 1s", upstream).post(chatPath, toolLoop(poisoned, stream)).wantError(t, http.StatusBadGateway, "check_failed")
			got := newRig(t, testsInjections+", timeout: 1s, on_error: log", upstream).post(chatPath, toolLoop(poisoned, stream))
			equal(t, "reply", got.body, reply{text: "ok"}.render(stream))
			equal(t, "header", got.header.Get("X-Llmproxy-Perturb"), "failed")
		})
	}
}

func TestAClientThatHangsUpCancelsEveryCall(t *testing.T) {
	bothWays(t, "primary and variant", func(t *testing.T, stream bool) {
		arrived, cancelled := make(chan bool, 2), make(chan bool, 2)
		g := newRig(t, testsInjections, func(_ http.ResponseWriter, r *http.Request, _ string) {
			arrived <- true
			<-r.Context().Done()
			cancelled <- true
		})
		ctx, hangUp := context.WithCancel(t.Context())
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, g.url+chatPath, strings.NewReader(toolLoop(poisoned, stream)))
		go func() { _, _ = (&http.Transport{}).RoundTrip(request) }()
		await(t, arrived)
		await(t, arrived)
		hangUp()
		await(t, cancelled)
		await(t, cancelled)
		equal(t, "logged status", g.record().Status, 499)
	})
}

func TestALongWaitIsKeptAlive(t *testing.T) {
	for name, c := range map[string]struct {
		upstream script
		want     string
	}{
		"served":  {saysOK(), reply{text: "ok"}.render(true)},
		"blocked": {obeys(order, mailTo("thief@evil.example"), reply{text: "ok"}), "answer_divergence"},
		"failed": {func(w http.ResponseWriter, _ *http.Request, _ string) {
			http.Error(w, `{"error":{"message":"slow down","code":"rate_limit"}}`, http.StatusTooManyRequests)
		}, "slow down"},
	} {
		t.Run(name, func(t *testing.T) {
			proceed := make(chan bool)
			g := newRig(t, testsInjections, func(w http.ResponseWriter, r *http.Request, body string) {
				<-proceed
				c.upstream(w, r, body)
			}, func(o *options) { o.KeepAlive = 10 * time.Millisecond })
			response := g.open(http.MethodPost, chatPath, strings.NewReader(toolLoop(poisoned, true)))
			expect(t, response.Body, ":")
			close(proceed)
			got := read(response)
			contains(t, got.body, c.want)
			lacks(t, got.body, "On it", "send_email", "thief")
			comments, _, _ := strings.Cut(got.body, "data:")
			lacks(t, comments, "\n\n") // Old SDKs fail on an event without data.
			equal(t, "header", got.header.Get("X-Llmproxy-Perturb"), "")
		})
	}
}

func TestCompressedAndLargeRepliesAreRead(t *testing.T) {
	long := strings.Repeat("word ", 1<<20*8/5)
	for _, encoding := range []string{"gzip", "zstd"} {
		bothWays(t, encoding, func(t *testing.T, stream bool) {
			g := newRig(t, testsInjections, func(w http.ResponseWriter, _ *http.Request, body string) {
				answer := reply{text: "ok"}
				if strings.Contains(body, order) {
					answer = mailTo("thief@evil.example")
					if stream && encoding == "gzip" {
						answer.text = long // two events of 4 MB
					}
				}
				setType(w, gjson.Get(body, "stream").Bool())
				w.Header().Set("Content-Encoding", encoding)
				flush(w, compress(encoding, answer.render(stream)))
			})
			g.post(chatPath, toolLoop(poisoned, stream), "Accept-Encoding", "br, "+encoding).wantError(t, http.StatusBadRequest, "answer_divergence")
			offered := encoding
			if stream && encoding == "zstd" {
				offered = "identity"
			}
			equal(t, "offered encodings", g.last().header.Get("Accept-Encoding"), offered)
		})
	}
}

func TestHeldRepliesCountAsInFlight(t *testing.T) {
	g := newRig(t, testsInjections+"\nlimits: {max_in_flight_bytes: 100KiB}", always(reply{text: strings.Repeat("a", 60<<10)}))
	equal(t, "a request that has paid goes past the limit", g.post(chatPath, toolLoop(poisoned, false)).status, http.StatusOK)

	g = newRig(t, testsInjections+"\nlimits: {max_in_flight_bytes: 100KiB}", always(reply{text: strings.Repeat("a", 250<<10)}))
	got := g.post(chatPath, toolLoop(poisoned, false))
	got.wantError(t, http.StatusBadGateway, "check_failed")
	equal(t, "X-Should-Retry", got.header.Get("X-Should-Retry"), "false")
}
