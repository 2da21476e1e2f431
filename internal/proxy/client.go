package proxy

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// minBodyRate, in bytes a second, is a tenth of a poor mobile link. Without it a
// client could keep a large body in memory for ever by sending a byte a minute.
const minBodyRate = 4 << 10

// maxLinger is how long a refused client may go on sending.
const maxLinger = 5 * time.Second

var errClientBody = errors.New("read the request body")

// client is both directions of the client's connection. It sets a deadline only
// while we wait for the client, so that a reply may take as long as it likes.
type client struct {
	http.ResponseWriter
	request *http.Request
	control *http.ResponseController
	timeout time.Duration
	status  int

	// mu guards the reading side, which the transport may use after the handler ends.
	mu   sync.Mutex
	body io.Reader
	// patience is the waiting that the bytes received so far have earned.
	patience       time.Duration
	drained, ended bool
}

func newClient(w http.ResponseWriter, r *http.Request, timeout time.Duration) *client {
	return &client{
		ResponseWriter: w, request: r, control: http.NewResponseController(w), timeout: timeout,
		body: r.Body, patience: timeout, drained: r.ContentLength == 0,
	}
}

// Read reads the request body.
func (c *client) Read(p []byte) (int, error) {
	start := time.Now()
	c.setReadDeadline(start.Add(c.patience), false)
	n, err := c.body.Read(p)
	c.patience = min(c.timeout, c.patience-time.Since(start)+time.Duration(n)*time.Second/minBodyRate)
	if err != nil && !errors.Is(err, io.EOF) {
		// The deadline stays, or the server would wait for the rest of the body.
		return n, fmt.Errorf("%w: %w", errClientBody, err)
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

func (c *client) WriteHeader(status int) {
	if status >= http.StatusOK {
		c.status = status
	}
	c.ResponseWriter.WriteHeader(status)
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
func (c *client) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	c.status = http.StatusSwitchingProtocols
	return c.control.Hijack()
}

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
func (c *client) finish(linger bool) {
	c.setReadDeadline(time.Now().Add(min(maxLinger, c.timeout)), false)
	if linger && c.unread() && c.FlushError() == nil {
		_, _ = io.Copy(io.Discard, c.request.Body)
	}
	c.limitWrite()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
}
