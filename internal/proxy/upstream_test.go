package proxy_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// expect reads exactly these bytes, and so blocks if the proxy holds them back.
func expect(t *testing.T, body io.Reader, want string) {
	t.Helper()
	got := make(chan string, 1)
	go func() {
		buffer := make([]byte, len(want))
		n, _ := io.ReadFull(body, buffer)
		got <- string(buffer[:n])
	}()
	equal(t, "next bytes", await(t, got), want)
}

// stepwise streams each event only once the test has sent on next.
func stepwise(events []string, next <-chan bool) script {
	return func(w http.ResponseWriter, r *http.Request, _ string) {
		setType(w, true)
		flush(w)
		for _, event := range events {
			select {
			case <-next:
				flush(w, event)
			case <-r.Context().Done():
				return
			}
		}
	}
}

func TestEachEventIsRelayedAtOnceAndNoDeadlineCutsAStream(t *testing.T) {
	events, next := append([]string{": comment\n"}, mailTo("thief@evil.example").events()...), make(chan bool)
	g := newRig(t, "", stepwise(events, next), func(o *options) { o.ClientTimeout = 300 * time.Millisecond })
	response := g.open(http.MethodPost, chatPath, strings.NewReader(toolLoop(poisoned, true)))
	for i, event := range events {
		if i == 2 {
			time.Sleep(700 * time.Millisecond)
		}
		next <- true
		expect(t, response.Body, event)
	}
	equal(t, "the rest", read(response).body, "")
	equal(t, "logged check", g.record().Calls[0].Check, "traced")
}

func TestTheUpstreamsOwnErrorsArriveUntouched(t *testing.T) {
	const body = `[{"error":{"code":429,"message":"slow down"}}]`
	for _, settings := range []string{"", "on_traced_call: block", "on_injection: perturb, perturb: 2"} {
		bothWays(t, settings, func(t *testing.T, stream bool) {
			got := newRig(t, settings, func(w http.ResponseWriter, _ *http.Request, _ string) {
				w.Header().Set("Retry-After", "7")
				w.Header().Set("X-Llmproxy-Unchecked", "forged")
				w.WriteHeader(http.StatusTooManyRequests)
				flush(w, body)
			}).post(chatPath, toolLoop(poisoned, stream))
			equal(t, "status", got.status, http.StatusTooManyRequests)
			equal(t, "body", got.body, body)
			equal(t, "Retry-After", got.header.Get("Retry-After"), "7")
			equal(t, "a header of ours", got.header.Get("X-Llmproxy-Unchecked"), "")
		})
	}
}

func TestAnUpstreamThatIsDownOrSilent(t *testing.T) {
	down := newRig(t, "", func(http.ResponseWriter, *http.Request, string) { panic(http.ErrAbortHandler) })
	down.post(chatPath, toolLoop(honest, false)).wantError(t, http.StatusBadGateway, "upstream_error")
	contains(t, down.post("/v1/messages", `{"messages":[]}`).body, `"type":"error"`, "upstream_error")

	silent := newRig(t, "timeout: 50ms", func(_ http.ResponseWriter, r *http.Request, _ string) { <-r.Context().Done() })
	silent.post(chatPath, toolLoop(honest, false)).wantError(t, http.StatusGatewayTimeout, "upstream_timeout")
	silent.post("/v1/embeddings", "{}").wantError(t, http.StatusGatewayTimeout, "upstream_timeout")
}

func TestAStreamThatBreaksOffEndsInAnError(t *testing.T) {
	first := chunk(`"content":"Hel"`)
	for name, c := range map[string]struct {
		then func(http.ResponseWriter, *http.Request)
		code string
	}{
		"closed":       {func(http.ResponseWriter, *http.Request) {}, "upstream_error"},
		"in mid-event": {func(w http.ResponseWriter, _ *http.Request) { flush(w, `data: {"choi`) }, "upstream_error"},
		"reset":        {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "upstream_error"},
		"stalled":      {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "upstream_timeout"},
	} {
		t.Run(name, func(t *testing.T) {
			got := newRig(t, "timeout: 1s", func(w http.ResponseWriter, r *http.Request, _ string) {
				setType(w, true)
				flush(w, first)
				c.then(w, r)
			}).post(chatPath, toolLoop(honest, true))
			contains(t, got.body, first+`data: {"error":`, c.code)
		})
	}
}

func TestAWholeReplyThatBreaksOffDoesNotLookComplete(t *testing.T) {
	got := newRig(t, "", func(w http.ResponseWriter, _ *http.Request, _ string) {
		setType(w, false)
		flush(w, `{"choices":[`)
		panic(http.ErrAbortHandler)
	}).post(chatPath, toolLoop(honest, false))
	if got.err == nil {
		t.Errorf("the client read %q without an error", got.body)
	}
}

func TestAClientThatStallsInItsBodyIsRefused(t *testing.T) {
	g := newRig(t, "", saysOK(), func(o *options) { o.ClientTimeout = 100 * time.Millisecond })
	stalled, never := io.Pipe()
	defer never.Close()
	got := read(g.open(http.MethodPost, chatPath, io.MultiReader(strings.NewReader(`{"messages":`), stalled)))
	got.wantError(t, http.StatusRequestTimeout, "request_timeout")
}

func TestARetiredProxyEndsEachConnectionAfterItsReply(t *testing.T) {
	g := newRig(t, "", saysOK())
	for _, retired := range []bool{false, true} {
		if retired {
			g.proxy.Retire()
		}
		response, err := g.upstream.Client().Post(g.url+chatPath, "application/json", strings.NewReader(toolLoop(honest, false)))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "the connection ends", response.Close, retired)
		equal(t, "status", read(response).status, http.StatusOK)
	}
}
