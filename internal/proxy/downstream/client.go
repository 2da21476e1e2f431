package downstream

import (
	"bufio"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// minBodyRate, in bytes a second, is a tenth of a poor mobile link. Without it a
// client could keep a large body in memory for ever by sending a byte a minute.
const minBodyRate = 4 << 10

// maxLinger is how long a refused client may go on sending.
const maxLinger = 5 * time.Second

// client is both directions of the client's connection. It sets a deadline only
// while we wait for the client, so that a reply may take as long as it likes.
type client struct {
	http.ResponseWriter
	request *http.Request
	control *http.ResponseController
	timeout time.Duration
	// linger is true for a refused request whose body may still be coming, and broken if reading it failed.
	linger, broken bool

	// mu guards the reading side, which the transport may use after the handler ends.
	mu sync.Mutex
	// allowance is the waiting that the bytes received so far have earned.
	allowance      time.Duration
	drained, ended bool
}

func newClient(w http.ResponseWriter, r *http.Request, timeout time.Duration) *client {
	c := &client{
		ResponseWriter: w,
		request:        r,
		control:        http.NewResponseController(w),
		timeout:        timeout,
		allowance:      timeout,
		drained:        r.ContentLength == 0,
	}
	// Without this, the server ends a body that streams through as soon as the reply starts.
	_ = c.control.EnableFullDuplex()
	return c
}

// Read reads the request body.
func (c *client) Read(p []byte) (int, error) {
	start := time.Now()
	c.setReadDeadline(start.Add(c.allowance), false)
	n, err := c.request.Body.Read(p)
	c.allowance = min(c.timeout, c.allowance-time.Since(start)+time.Duration(n)*time.Second/minBodyRate)
	if err != nil && !errors.Is(err, io.EOF) {
		// The deadline stays, or the server would wait for the rest of the body.
		c.broken = true
		return n, err
	}
	c.setReadDeadline(time.Time{}, err != nil)
	return n, err
}

// setReadDeadline does nothing once the body is read: the server then watches for
// a hang-up, and would take a deadline for one.
func (c *client) setReadDeadline(deadline time.Time, drained bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.ended && !c.drained {
		_ = c.control.SetReadDeadline(deadline)
	}
	c.drained = c.drained || drained
}

// fail answers with an error, where no reply has begun.
func (c *client) fail(err error) {
	e, ok := errors.AsType[*Error](err)
	if !ok { // ReverseProxy could not switch protocols.
		http.Error(c, "llmproxy: "+err.Error(), http.StatusBadGateway)
		return
	}
	maps.Copy(c.Header(), e.Header)
	c.Header().Set("Content-Length", strconv.Itoa(len(e.Body)))
	if c.unread() && c.request.ProtoMajor == 1 {
		c.Header().Set("Connection", "close") // The rest of the body would be taken for the next request.
	}
	c.WriteHeader(e.Status)
	_, _ = c.Write(e.Body)
	c.linger = !e.Sent && !c.broken
}

func (c *client) Write(p []byte) (int, error) {
	c.limitWrite()
	defer c.unlimitWrite()
	return c.ResponseWriter.Write(p)
}

// FlushError is what http.ResponseController calls to flush.
func (c *client) FlushError() error {
	c.limitWrite()
	defer c.unlimitWrite()
	return c.control.Flush()
}

// Hijack hands the connection over for an upgrade.
func (c *client) Hijack() (net.Conn, *bufio.ReadWriter, error) { return c.control.Hijack() }

func (c *client) limitWrite()   { _ = c.control.SetWriteDeadline(time.Now().Add(c.timeout)) }
func (c *client) unlimitWrite() { _ = c.control.SetWriteDeadline(time.Time{}) }

// unread reports whether the client still has part of its body to send.
func (c *client) unread() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.drained
}

// finish bounds what still happens after a request: the server's last flush, and
// the reading of a body that we refused. With linger that body is read to its end,
// because many clients look at the answer only once they have sent everything.
func (c *client) finish() {
	c.setReadDeadline(time.Now().Add(min(maxLinger, c.timeout)), false)
	if c.linger && c.unread() && c.FlushError() == nil {
		_, _ = io.Copy(io.Discard, c.request.Body)
	}
	c.limitWrite()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
}
