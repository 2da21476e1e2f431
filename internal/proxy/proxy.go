// Package proxy is the HTTP around the guard: routes, bodies, upstream calls and errors.
// The function handle is a request's whole way.
package proxy

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/guard"
	"llmproxy/internal/proxy/downstream"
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
	stored  *stored.Replies
	handler *downstream.Handler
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
	p.handler = &downstream.Handler{Transport: p, Timeout: o.ClientTimeout}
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

// Retire makes each further reply the last on its connection.
func (p *Proxy) Retire() { p.handler.Retire() }

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) { p.handler.ServeHTTP(w, r) }
