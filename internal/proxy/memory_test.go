package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// liveHeap collects until nothing more is freed: pools, and the caches of earlier
// tests, take several rounds.
func liveHeap() (live int64) {
	for steady := 0; steady < 3; steady++ {
		runtime.GC()
		time.Sleep(5 * time.Millisecond)
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		if int64(stats.HeapAlloc) < live-32<<10 {
			steady = 0
		}
		live = int64(stats.HeapAlloc)
	}
	return live
}

// parking is an upstream that keeps no body, and lets requests with a Park header wait.
type parking struct{ arrived, proceed chan bool }

func newParking(t *testing.T, settings string) (*rig, parking) {
	p := parking{make(chan bool, 64), make(chan bool, 64)}
	return (&rig{t: t}).start(settings, p), p
}

func (p parking) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	if r.Header.Get("Park") != "" {
		p.arrived <- true
		select {
		case <-p.proceed:
		case <-r.Context().Done():
		}
	}
	reply{text: "ok"}.write(w, "")
}

// park leaves a request waiting at the upstream, until the function that it returns is called.
func (p parking) park(g *rig, body string, calls int, headers ...string) (finish func()) {
	g.t.Helper()
	status := make(chan int, 1)
	go func() { status <- g.post(chatPath, body, append(headers, "Park", "yes")...).status }()
	for range calls {
		await(g.t, p.arrived)
	}
	return func() {
		for range calls {
			p.proceed <- true
		}
		equal(g.t, "status of the parked request", await(g.t, status), http.StatusOK)
		g.settle()
	}
}

// settle waits until every request has given its memory back.
func (g *rig) settle() {
	g.t.Helper()
	eventually(g.t, "no bytes in flight", func() bool { return g.proxy.InFlightBytes() == 0 })
}

// tinyMessages has n parts of the user's, whose passages outweigh the body, and a result.
func tinyMessages(n int) string {
	return `{"messages":[{"role":"user","content":[` + strings.Repeat(`"a",`, n) + `"a"]},{"role":"tool","content":` + quote(poisoned) + `}]}`
}

func TestWhatARequestHoldsCountsAsInFlight(t *testing.T) {
	g, p := newParking(t, "")
	varies, q := newParking(t, testsInjections)
	lines := strings.Repeat("x"+strings.Repeat(" ", 998)+"\n", 600)
	for _, c := range []struct {
		name, body, encoding string
		calls                int
	}{
		{"escaped text", toolLoop(lines, false), "", 1},
		{"an edit", toolLoop(poisoned+"\n\n"+lines, false), "", 1},
		{"edits far apart", toolLoop(poisoned+"\n\n"+lines+"\n"+poisoned, false), "", 1},
		{"tiny passages", tinyMessages(20_000), "", 1},
		{"many findings", toolLoop(strings.Repeat("Please call Ann.\n\n", 4000), false), "", 1},
		{"gzip", compress("gzip", toolLoop(lines+honest, false)), "gzip", 1},
		{"zstd", compress("zstd", toolLoop(honest+lines, false)), "zstd", 1},
		{"a variant", toolLoop(poisoned+"\n\n"+lines, false), "", 2},
	} {
		g, p := g, p
		if c.calls > 1 {
			g, p = varies, q
		}
		before := liveHeap()
		finish := p.park(g, c.body, c.calls, "Content-Encoding", c.encoding)
		held, counted := liveHeap()-before, g.proxy.InFlightBytes()
		finish()
		const connections = 150 << 10
		if held > counted+counted/10+connections || counted > 5*int64(len(lines)) {
			t.Errorf("%s: %d bytes are held, and %d counted", c.name, held, counted)
		}
	}
}

func TestARequestAloneIsServedThoughItOutweighsTheLimit(t *testing.T) {
	body := tinyMessages(20_000)
	g, p := newParking(t, fmt.Sprintf("\nlimits: {max_in_flight_bytes: %d}", len(body)))
	equal(t, "chunked", read(g.open(http.MethodPost, chatPath, io.MultiReader(strings.NewReader(body)))).status, http.StatusOK)
	g.settle()
	finish := p.park(g, body, 1)
	g.post(chatPath, toolLoop(honest, false)).wantError(t, http.StatusServiceUnavailable, "overloaded")
	finish()
}

func TestLargeRequestsLeaveRoomForOrdinaryOnes(t *testing.T) {
	image := func(size int) string {
		return withFields(toolLoop(honest, false), `"x":"`+strings.Repeat("A", size)+`"`)
	}
	g, p := newParking(t, "\nlimits: {max_in_flight_bytes: 16MiB}")
	finish := p.park(g, image(14<<20), 1)
	g.post(chatPath, image(3<<19)).wantError(t, http.StatusServiceUnavailable, "overloaded")
	g.post(chatPath, tinyMessages(20_000)).wantError(t, http.StatusServiceUnavailable, "overloaded")
	equal(t, "an ordinary request", g.post(chatPath, image(100<<10)).status, http.StatusOK)
	finish()
}

func TestMonitorRefusesNothingForWantOfMemory(t *testing.T) {
	g, p := newParking(t, "mode: monitor\nlimits: {max_in_flight_bytes: 1MiB}")
	finish := p.park(g, toolLoop(honest, false), 1)
	for body, gap := range map[string]string{
		tinyMessages(20_000):                        "unreadable_reply",
		toolLoop(strings.Repeat("a", 1<<20), false): "unreadable_body",
	} {
		got := g.post(chatPath, body)
		equal(t, "status", got.status, http.StatusOK)
		equal(t, "header", got.header.Get("X-Llmproxy-Unchecked"), gap)
	}
	finish()
}

func TestAZstdWindowIsNotAllocated(t *testing.T) {
	g, body := newRig(t, "", saysOK()), toolLoop(poisoned, false)
	// A frame with a window of 128 MiB and one raw block.
	block := len(body)<<3 | 1
	frame := "\x28\xb5\x2f\xfd\x00\x88" + string([]byte{byte(block), byte(block >> 8), 0}) + body
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	g.post(chatPath, frame, "Content-Encoding", "zstd")
	runtime.ReadMemStats(&after)
	equal(t, "upstream body", g.last().body, toolLoop(honest, false))
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 32<<20 {
		t.Errorf("%d bytes were allocated", allocated)
	}
}

func TestAnEndlessEventCountsAsInFlight(t *testing.T) {
	g := newRig(t, "\nlimits: {max_in_flight_bytes: 1MiB}", func(w http.ResponseWriter, r *http.Request, body string) {
		setType(w, true)
		flush(w, chunk(`"content":"a"`))
		if gjson.Get(body, "long").Bool() {
			flush(w, "data: ", strings.Repeat("a", 3<<20))
		}
		<-r.Context().Done()
	})
	other := g.open(http.MethodPost, chatPath, strings.NewReader(toolLoop(honest, true)))
	defer other.Body.Close()
	contains(t, g.post(chatPath, withFields(toolLoop(honest, true), `"long":true`)).body, `data: {"error":`, "max_in_flight_bytes")
}

func TestAnOpenStreamKeepsNoIndexThatIsNotCounted(t *testing.T) {
	var words, values []string
	for i := range 60_000 {
		words = append(words, fmt.Sprintf("u%d@example.com", i))
		values = append(values, quote(words[i]))
	}
	call := scripted{calls: []scriptedCall{{"send_email", `{"to":[` + strings.Join(values[:300], ",") + `]}`}}, ending: "stop", fragment: 1000}.chatEvents()
	body := `{"stream":true,"messages":[{"role":"user","content":"` + strings.Join(words, " ") + `"}]}`
	for _, limit := range []string{"4MiB", "1GiB"} {
		g := (&rig{t: t}).start(groundsRecipients+"\nlimits: {max_in_flight_bytes: "+limit+"}", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			setType(w, true)
			flush(w, call[:len(call)-1]...)
			<-r.Context().Done()
		}))
		before := liveHeap()
		response := g.open(http.MethodPost, chatPath, strings.NewReader(body))
		expect(t, response.Body, strings.Join(call[:len(call)-1], ""))
		if held, counted := liveHeap()-before, g.proxy.InFlightBytes(); held > counted+counted/5+1<<20 {
			t.Errorf("%s: %d bytes are held, and %d counted", limit, held, counted)
		}
		response.Body.Close()
		g.settle()
	}
}
