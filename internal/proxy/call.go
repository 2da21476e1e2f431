package proxy

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"llmproxy/internal/apis"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// call is one client request, from its first byte to its log record.
type call struct {
	proxy  *Proxy
	guard  *guard.Guard
	client *client
	in     *http.Request
	record *guard.Record
	memory account

	target   target
	exchange *guard.Exchange
	// api gives errors their form, also where the body is not read.
	api wire.API

	// body is what goes upstream in place of in.Body, which streams through if this is nil.
	body wire.Pieces
	// encoded is true where body still has the client's Content-Encoding.
	encoded bool

	// linger is true for a refused request whose body may still be coming.
	linger bool

	// waiting is the goroutine behind the keep-alives; cancel ends it.
	waiting sync.WaitGroup
	cancel  context.CancelFunc
}

func (p *Proxy) newCall(w http.ResponseWriter, r *http.Request) *call {
	g := p.Guard()
	c := &call{proxy: p, guard: g, in: r, record: guard.NewRecord(r.Method, r.URL.EscapedPath()), api: apis.ByHeaders(r.Header)}
	c.client = newClient(w, r, p.options.ClientTimeout)
	c.memory.total, c.memory.limit = &p.inFlight, g.Policy.Limits.MaxInFlightBytes
	return c
}

func (c *call) route() *policy.Route { return c.target.route }

// forward sends the admitted request on, with the call itself as the transport.
func (c *call) forward() {
	reverse := httputil.ReverseProxy{
		Rewrite:      c.rewrite,
		Transport:    c,
		BufferPool:   &c.proxy.buffers,
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) { c.fail(err) },
		// What it would log is in the request's own record.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	reverse.ServeHTTP(c.client, c.in)
}

// RoundTrip returns the reply that the client gets.
func (c *call) RoundTrip(out *http.Request) (*http.Response, error) {
	c.memory.paid.Store(true)
	c.exchange.Reserve = c.memory.takeSpare
	if c.exchange.Perturbs() && c.exchange.Streams() {
		return c.withKeepAlives(out)
	}
	response, err := c.answer(out)
	if err == nil {
		stamp(response.Header, c.record)
	}
	return response, err
}

func (c *call) answer(out *http.Request) (*http.Response, error) {
	if c.exchange.Perturbs() {
		return c.perturb(out)
	}
	response, err := c.send(out.Context(), out, c.body, false)
	if err != nil {
		return nil, err
	}
	return c.check(response)
}

func (c *call) stopWaiting() {
	if c.cancel != nil {
		c.cancel()
		c.waiting.Wait()
	}
}

func (c *call) finish() {
	c.stopWaiting()
	defer c.client.finish(c.linger)
	c.body, c.exchange = nil, nil
	c.memory.close()
	c.record.Status, c.record.Duration = c.client.status, time.Since(c.record.Time)
	c.record.Log(c.proxy.options.Log)
	if observe := c.proxy.options.Observe; observe != nil {
		observe(c.record)
	}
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
