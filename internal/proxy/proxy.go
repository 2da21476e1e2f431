// Package proxy is the HTTP side: it reads bodies within limits, hands them to
// guard, and relays or holds the upstream's replies.
package proxy

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"llmproxy/internal/guard"
)

// Options are the parts of a Proxy that outlive a policy.
type Options struct {
	Transport http.RoundTripper
	Log       *slog.Logger
	// Observe, if set, gets each request's record once it is final. It must be quick.
	Observe func(*guard.Record)
	// KeepAlive is how long a held stream stays silent; 0 means 15 seconds.
	KeepAlive time.Duration
	// ClientTimeout is how long a client may stall in sending or reading; 0 means a minute.
	ClientTimeout time.Duration
}

// Proxy is the http.Handler that applications talk to.
type Proxy struct {
	options Options
	guard   atomic.Pointer[guard.Guard]
	retired atomic.Bool
	// inFlight counts the memory that all requests hold.
	inFlight atomic.Int64
	buffers  bufferPool
}

// New returns a proxy that applies g.
func New(g *guard.Guard, options Options) *Proxy {
	options.KeepAlive = cmp.Or(options.KeepAlive, 15*time.Second)
	options.ClientTimeout = cmp.Or(options.ClientTimeout, time.Minute)
	p := &Proxy{options: options}
	p.guard.Store(g)
	return p
}

// Guard returns the guard that new requests get.
func (p *Proxy) Guard() *guard.Guard { return p.guard.Load() }

// SetGuard applies g to new requests. Those in flight keep the guard they began with.
func (p *Proxy) SetGuard(g *guard.Guard) { p.guard.Store(g) }

// InFlightBytes is the figure that max_in_flight_bytes bounds.
func (p *Proxy) InFlightBytes() int64 { return p.inFlight.Load() }

// Retire makes each further reply the last on its connection. A connection that
// ends so loses nothing, while one closed when idle may cross the next request.
func (p *Proxy) Retire() { p.retired.Store(true) }

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if p.retired.Load() {
		w.Header().Set("Connection", "close")
	}
	c := p.newCall(w, r)
	// Deferred, since a reply that breaks off ends the handler with a panic.
	defer c.finish()
	defer c.failOnPanic()
	if err := c.admit(); err != nil {
		c.fail(err)
		c.linger = !errors.Is(err, errClientBody)
		return
	}
	c.forward()
}
