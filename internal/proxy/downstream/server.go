// Package downstream is the side that faces the client: the server, its deadlines, and the copying of replies.
package downstream

import (
	"context"
	"errors"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"sync/atomic"
	"time"
)

// Handler relays each request through Transport.
type Handler struct {
	// Transport picks the upstream. An *Error from it is the client's reply.
	Transport http.RoundTripper
	// Timeout is how long a client may stall in sending or reading.
	Timeout time.Duration

	retired atomic.Bool
	buffers bufferPool
}

// Error is the reply to a request that was stopped, or that failed before its reply began.
type Error struct {
	Status int
	Header http.Header
	Body   []byte
	// Sent is true if the upstream was called, and may still be reading the client's body.
	Sent bool
}

func (e *Error) Error() string { return string(e.Body) }

// Retire makes each further reply the last on its connection. A connection that
// ends so loses nothing, while one closed when idle may cross the next request.
func (h *Handler) Retire() { h.retired.Store(true) }

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.retired.Load() {
		w.Header().Set("Connection", "close")
	}
	c := newClient(w, r, h.Timeout)
	// Deferred, since a reply that breaks off ends the handler with a panic.
	defer c.finish()
	reverse := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			// The transport needs the query as it came, which ReverseProxy has tidied.
			r.Out.URL = r.In.URL
			if r.Out.Body != nil {
				r.Out.Body = io.NopCloser(c)
			}
		},
		Transport:    h.Transport,
		BufferPool:   &h.buffers,
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) { c.fail(err) },
		// What it would log is in the request's own record.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	reverse.ServeHTTP(c, r)
}

// bufferPool lends the buffers that replies are copied through. An open stream
// keeps its own, so they are half the usual size.
type bufferPool struct{ pool sync.Pool }

type copyBuffer [16 << 10]byte

func (p *bufferPool) Get() []byte {
	if buffer, ok := p.pool.Get().(*copyBuffer); ok {
		return buffer[:]
	}
	return new(copyBuffer)[:]
}

func (p *bufferPool) Put(buffer []byte) { p.pool.Put((*copyBuffer)(buffer)) }

// lameDuck is the time that accepted connections get to present their request.
// http.Server drops a request that it reads after Shutdown has begun.
const lameDuck = 200 * time.Millisecond

// NewServer returns a server with limits on everything but the length of a reply.
func NewServer(handler http.Handler, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 20 * time.Second,
		// Above the idle time of common load balancers, so that they close first.
		IdleTimeout:    11 * time.Minute,
		MaxHeaderBytes: 256 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}

// Drain takes no more connections, and lets open requests finish until ctx ends.
// It then cuts them off and returns ctx's error.
func Drain(ctx context.Context, server *http.Server, listener net.Listener) error {
	_ = listener.Close()
	time.Sleep(lameDuck)
	err := server.Shutdown(ctx)
	if err != nil && !errors.Is(err, net.ErrClosed) {
		_ = server.Close()
		return err
	}
	return nil
}
