package proxy

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"llmproxy/internal/guard"
	"llmproxy/internal/wire"
)

var errCutShort = errors.New("the stream ended before its last event")

// relay is the body of a streamed answer. It passes each event on as it comes,
// holds those that guard must judge first, and ends a bad stream with an error
// event, since SDKs take a stream that merely stops for a complete one.
type relay struct {
	call     *call
	watch    *guard.Watch
	upstream io.ReadCloser
	encoding string

	// events is set on the first Read, so that the headers do not wait.
	events *eventSource

	held  buffer
	ready []byte
	// end is returned once ready is empty.
	end error
}

func (c *call) relay(response *http.Response) error {
	encoding := contentEncoding(response.Header)
	if !readable(encoding) {
		return c.exchange.UnreadableReply(errEncoding)
	}
	dropBodyHeaders(response.Header)
	response.ContentLength = -1
	response.Body = &relay{
		call: c, watch: c.exchange.Watch(), upstream: response.Body, encoding: encoding,
		held: buffer{account: &c.memory, limit: maxReply},
	}
	return nil
}

// Read waits for one event, and adds those that have come with it: each Read
// costs a write to the client.
func (r *relay) Read(p []byte) (n int, err error) {
	for n < len(p) {
		switch {
		case len(r.ready) > 0:
			copied := copy(p[n:], r.ready)
			if n, r.ready = n+copied, r.ready[copied:]; len(r.ready) == 0 {
				r.ready = nil
			}
		case r.end != nil:
			return n, r.end
		case n > 0 && !r.events.buffered():
			return n, nil
		default:
			if err := r.advance(); err != nil {
				r.finish(err)
			}
		}
	}
	return n, nil
}

func (r *relay) advance() error {
	if r.events == nil {
		decoded, err := decoder(r.upstream, r.encoding)
		if err != nil {
			return err
		}
		r.events = newEventSource(decoded, &r.call.memory, r.call.exchange.Enforces())
	}
	event, err := r.events.next()
	if err != nil {
		return err
	}
	verdict, err := r.watch.Event(event)
	switch {
	case err != nil:
		return err
	case verdict == guard.Drop:
		r.held.empty()
	case verdict == guard.Hold, unterminated(event) && r.call.exchange.Enforces():
		return r.held.write(event.Raw)
	}
	r.release(event.Raw)
	return nil
}

// unterminated finds the half of an event with which a stream broke off. It
// would run into the error event that follows.
func unterminated(event wire.Event) bool {
	rest := bytes.TrimSuffix(bytes.TrimSuffix(event.Raw, []byte("\n")), []byte("\r"))
	if len(rest) == len(event.Raw) {
		return true
	}
	return event.Data != nil && !bytes.HasSuffix(rest, []byte("\n")) && !bytes.HasSuffix(rest, []byte("\r"))
}

func (r *relay) release(raw []byte) {
	if r.ready = raw; len(r.held.data) > 0 {
		r.ready = append(r.held.empty(), raw...)
	}
}

// finish ends the stream. cause is io.EOF where the upstream closed it in good order.
func (r *relay) finish(cause error) {
	r.end = io.EOF
	// Some clients hang up as soon as they have the last event.
	closed := errors.Is(cause, io.EOF) || r.watch.Ended() && r.call.in.Context().Err() != nil
	if closed && r.watch.Ended() {
		if cause = r.watch.Close(); cause == nil {
			r.release(nil)
			return
		}
	} else if closed {
		cause = errCutShort
	}
	e := r.call.explain(cause)
	if !r.call.exchange.Enforces() {
		if !closed {
			r.end = cause
		}
		return
	}
	r.ready = r.call.api.ErrorEvents(e)
}

func (r *relay) Close() error {
	if r.events != nil {
		r.events.in.Close()
	}
	return r.upstream.Close()
}
