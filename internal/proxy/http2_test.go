package proxy_test

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"
)

// countingListener hands its first connection to first, if that is set.
type countingListener struct {
	net.Listener
	accepted atomic.Int32
	first    func(net.Conn)
}

func (l *countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil && l.accepted.Add(1) == 1 && l.first != nil {
		go l.first(conn)
		return l.Accept()
	}
	return conn, err
}

// newEchoUpstream answers with the protocol and the body that it got.
func newEchoUpstream() (*httptest.Server, *countingListener) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		setType(w, false)
		_, _ = io.WriteString(w, r.Proto+" "+string(body))
	}))
	listener := &countingListener{Listener: server.Listener}
	server.Listener, server.EnableHTTP2 = listener, true
	return server, listener
}

func TestRequestsShareOneHTTP2Connection(t *testing.T) {
	upstream, listener := newEchoUpstream()
	upstream.StartTLS()
	g := (&rig{t: t}).before(upstream, "")
	call := func() {
		equal(t, "reply", g.post(chatPath, toolLoop(poisoned, false)).body, "HTTP/2.0 "+toolLoop(honest, false))
	}
	call()
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(call)
	}
	calls.Wait()
	equal(t, "connections", listener.accepted.Load(), 1)
}

func TestAnHTTP1ConnectionIsUsedAgain(t *testing.T) {
	upstream, listener := newEchoUpstream()
	upstream.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mailTo("ann@example.com").write(w, string(body))
	})
	upstream.Start()
	g := (&rig{t: t}).before(upstream, "on_traced_call: block")
	const requests = 40
	for i := range requests {
		equal(t, "status", g.post(chatPath, toolLoop([]string{honest, poisoned}[i%2], i%4 < 2)).status, http.StatusOK)
	}
	// On a busy machine the transport may give up a connection now and then.
	if n := listener.accepted.Load(); n > requests/8 {
		t.Errorf("%d requests took %d connections", requests, n)
	}
}

func TestAReplayAfterGoAwayCarriesTheCleanedBody(t *testing.T) {
	upstream, listener := newEchoUpstream()
	refused := make(chan string, 1)
	listener.first = func(conn net.Conn) { refused <- goAway(tls.Server(conn, upstream.TLS)) }
	upstream.StartTLS()
	g := (&rig{t: t}).before(upstream, "")
	got := g.post(chatPath, compress("gzip", toolLoop(poisoned, false)), "Content-Encoding", "gzip")
	equal(t, "first body", await(t, refused), toolLoop(honest, false))
	equal(t, "second body", got.body, "HTTP/2.0 "+toolLoop(honest, false))
}

// goAway reads a whole request, says that it has processed none, and returns the body.
func goAway(conn net.Conn) (body string) {
	defer conn.Close()
	_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
	framer := http2.NewFramer(conn, conn)
	_ = framer.WriteSettings()
	for {
		frame, err := framer.ReadFrame()
		if err != nil {
			return body
		}
		if data, ok := frame.(*http2.DataFrame); ok {
			body += string(data.Data())
			if data.StreamEnded() {
				_ = framer.WriteGoAway(0, http2.ErrCodeNo, nil)
			}
		}
	}
}
