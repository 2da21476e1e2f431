// Package proxy is the HTTP around the guard: the server and its deadlines, bodies, upstream calls and errors.
// The function handle is a request's whole way.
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

	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/guard"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/stored"
)

// Options are what a Proxy needs beside its guard.
type Options struct {
	// Transport reaches the upstreams.
	Transport http.RoundTripper
	Log       *slog.Logger
	// Observe, if set, gets each request's record once it is final. It must be quick.
	Observe func(*record.Record)
	// Recorder, if set, keeps each inspected exchange.
	Recorder *recording.Recorder
	// Trace, if set, is told of each request. Its calls are made under the returned context, and end is called once its record is final.
	Trace func(*http.Request, *record.Record) (_ context.Context, end func())
	// InFlight counts the memory that requests hold; nil means a counter of the proxy's own.
	InFlight *atomic.Int64
	// KeepAlive is how long a held stream stays silent; 0 means 15 seconds.
	KeepAlive time.Duration
	// ClientTimeout is how long a client may stall in sending or reading; 0 means a minute.
	ClientTimeout time.Duration
}

// Proxy is the http.Handler that applications talk to.
type Proxy struct {
	options Options
	active  atomic.Pointer[activePolicy]
	retired atomic.Bool
	stored  *stored.Replies
	buffers bufferPool
}

// activePolicy is a guard, and the queues in which requests wait for it. There is one for each judge, so that a slow
// judge delays only the routes that use it. The queue under nil serves the other routes, and the checks of answers.
type activePolicy struct {
	*guard.Guard
	queues map[*detect.Model]*memory.Queue
}

// New returns a proxy that hands requests to g.
func New(g *guard.Guard, o Options) *Proxy {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.KeepAlive = cmp.Or(o.KeepAlive, 15*time.Second)
	o.ClientTimeout = cmp.Or(o.ClientTimeout, time.Minute)
	o.InFlight = cmp.Or(o.InFlight, new(atomic.Int64))
	p := &Proxy{options: o, stored: stored.NewReplies()}
	p.SetGuard(g)
	return p
}

// Guard returns the guard that new requests get.
func (p *Proxy) Guard() *guard.Guard { return p.active.Load().Guard }

// SetGuard applies g to new requests. Those in flight keep the guard they began with.
func (p *Proxy) SetGuard(g *guard.Guard) {
	limit := g.Policy.Limits.MaxInFlightBytes
	queues := map[*detect.Model]*memory.Queue{nil: memory.NewQueue(limit)}
	for _, route := range g.Policy.Routes {
		queues[route.Detectors.Judge] = memory.NewQueue(limit)
	}
	p.active.Store(&activePolicy{g, queues})
}

// InFlightBytes is the figure that max_in_flight_bytes bounds.
func (p *Proxy) InFlightBytes() int64 { return p.options.InFlight.Load() }

// DroppedRecordings counts the exchanges that could not be recorded.
func (p *Proxy) DroppedRecordings() int64 { return p.options.Recorder.Dropped() }

// Retire makes each further reply the last on its connection. A connection that
// ends so loses nothing, while one closed when idle may cross the next request.
func (p *Proxy) Retire() { p.retired.Store(true) }

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if p.retired.Load() {
		w.Header().Set("Connection", "close")
	}
	c := newClient(w, r, p.options.ClientTimeout)
	// Deferred, since a reply that breaks off ends the handler with a panic.
	defer c.finish()
	reverse := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			// RoundTrip picks the upstream. It needs the query as it came, which ReverseProxy has tidied.
			r.Out.URL = r.In.URL
			if r.Out.Body != nil {
				r.Out.Body = io.NopCloser(c)
			}
		},
		Transport:    p,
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
