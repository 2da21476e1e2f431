package proxy_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"llmproxy/internal/evidence/record"
	"llmproxy/internal/openai/chat"
)

const soakRoutes = `timeout: 150ms
routes:
  - {name: plain, prefix: /plain}
  - {name: monitor, prefix: /monitor, mode: monitor}
  - {name: holds, prefix: /holds, on_injection: allow, on_traced_call: block}
  - {name: varies, prefix: /varies, on_injection: perturb, perturb: 2}`

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// faulty is an upstream that fails as the request's Fault header says.
func faulty(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	stream := strings.Contains(string(body), `"stream":true`)
	whole := mailTo("ann@example.com").render(stream)
	setType(w, stream)
	fault := r.Header.Get("Fault")
	if strings.HasSuffix(fault, "halfway") {
		flush(w, whole[:len(whole)/2])
	}
	switch strings.TrimSuffix(fault, " halfway") {
	case "reset":
		panic(http.ErrAbortHandler)
	case "stall":
		<-r.Context().Done()
	case "error":
		w.WriteHeader(http.StatusInternalServerError)
	default:
		flush(w, whole)
	}
}

// soak sends one request with a random fault, and reports whether it was answered in full.
func soak(t *testing.T, g *rig, random *rand.Rand) bool {
	stream, hangUp := random.IntN(2) == 0, random.IntN(4) == 0
	body := toolLoop(pick(random, honest, poisoned), stream)
	body = withFields(body, `"x":"`+strings.Repeat("a", pick(random, 0, 20<<10, 20<<10, 140<<10))+`"`)
	fault := pick(random, "", "", "", "", "reset", "reset halfway", "stall", "stall halfway", "error")
	wait := patience
	if hangUp {
		wait = time.Duration(random.IntN(5000)) * time.Microsecond
	}
	ctx, cancel := context.WithTimeout(t.Context(), wait)
	defer cancel()
	path := fmt.Sprintf("/%s/chat/completions", pick(random, "plain", "monitor", "holds", "varies"))
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, g.url+path, strings.NewReader(body))
	request.Header.Set("Fault", fault)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return false
	}
	got := read(response)
	looksComplete := got.status == http.StatusOK && got.err == nil && !strings.Contains(got.body, `{"error":`)
	if looksComplete && strings.ReplaceAll(got.body, chat.API{}.Traits().KeepAlive, "") != mailTo("ann@example.com").render(stream) {
		t.Errorf("%s with the fault %q: this looks complete: %q", path, fault, got.body)
	}
	return looksComplete
}

func TestASoakWithHangUpsAndFaultsLeaksNothing(t *testing.T) {
	var connections, records, answered atomic.Int64
	upstream := httptest.NewUnstartedServer(http.HandlerFunc(faulty))
	upstream.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		connections.Add(map[http.ConnState]int64{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	upstream.Start()
	var transport *http.Transport
	g := (&rig{t: t}).before(upstream, soakRoutes, func(o *options) {
		transport, o.KeepAlive = o.Transport.(*http.Transport), 20*time.Millisecond
		o.Log, o.Observe = slog.New(slog.DiscardHandler), func(*record.Record) { records.Add(1) }
	})
	const clients, each = 16, 30
	goroutines := runtime.NumGoroutine()
	round := func(seed uint64) (heap int64) {
		var all sync.WaitGroup
		for client := range uint64(clients) {
			all.Go(func() {
				random := rand.New(rand.NewPCG(seed, client))
				for range each {
					if soak(t, g, random) {
						answered.Add(1)
					}
				}
			})
		}
		all.Wait()
		g.settle()
		eventually(t, "no upstream connection", func() bool { transport.CloseIdleConnections(); return connections.Load() == 0 })
		eventually(t, "no more goroutines than before", func() bool { return runtime.NumGoroutine() <= goroutines })
		return liveHeap()
	}
	first, second := round(1), round(2)
	if second-first > 1<<20 {
		t.Errorf("the heap grew by %d bytes in the second round", second-first)
	}
	if records.Load() < clients*each || answered.Load() == 0 {
		t.Errorf("only %d requests were recorded, and %d answered", records.Load(), answered.Load())
	}
}
