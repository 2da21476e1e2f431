// Package proxy is HTTP towards the client: the server, its deadlines, and the copying of replies.
package proxy

import (
	"cmp"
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

	"llmproxy/internal/guard"
)

// Proxy is the http.Handler that applications talk to.
type Proxy struct {
	guard   atomic.Pointer[guard.Guard]
	retired atomic.Bool
	// clientTimeout is how long a client may stall in sending or reading.
	clientTimeout time.Duration
	buffers       bufferPool
}

// New returns a proxy that hands requests to g. A clientTimeout of 0 means a minute.
func New(g *guard.Guard, clientTimeout time.Duration) *Proxy {
	p := &Proxy{clientTimeout: cmp.Or(clientTimeout, time.Minute)}
	p.guard.Store(g)
	return p
}

// Guard returns the guard that new requests get.
func (p *Proxy) Guard() *guard.Guard { return p.guard.Load() }

// SetGuard applies g to new requests. Those in flight keep the guard they began with.
func (p *Proxy) SetGuard(g *guard.Guard) { p.guard.Store(g) }

// Retire makes each further reply the last on its connection. A connection that
// ends so loses nothing, while one closed when idle may cross the next request.
func (p *Proxy) Retire() { p.retired.Store(true) }

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if p.retired.Load() {
		w.Header().Set("Connection", "close")
	}
	c := newClient(w, r, p.clientTimeout)
	// Deferred, since a reply that breaks off ends the handler with a panic.
	defer c.finish()
	reverse := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			// The guard picks the upstream. It needs the query as it came, which ReverseProxy has tidied.
			if r.Out.URL = r.In.URL; r.Out.Body != nil {
				r.Out.Body = io.NopCloser(c)
			}
		},
		Transport:    p.Guard(),
		BufferPool:   &p.buffers,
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
	if err := server.Shutdown(ctx); err != nil && !errors.Is(err, net.ErrClosed) {
		_ = server.Close()
		return err
	}
	return nil
}
