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

	// decoded and events are set on the first Read, so that the headers do not wait.
	decoded io.ReadCloser
	events  *wire.EventReader

	held, ready []byte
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
	response.Body = &relay{call: c, watch: c.exchange.Watch(), upstream: response.Body, encoding: encoding}
	return nil
}

func (r *relay) Read(p []byte) (int, error) {
	for len(r.ready) == 0 && r.end == nil {
		if err := r.advance(); err != nil {
			r.finish(err)
		}
	}
	if len(r.ready) == 0 {
		return 0, r.end
	}
	n := copy(p, r.ready)
	if r.ready = r.ready[n:]; len(r.ready) == 0 {
		r.ready = nil
	}
	return n, nil
}

func (r *relay) advance() error {
	if r.events == nil {
		decoded, err := decoder(r.upstream, r.encoding)
		if err != nil {
			return err
		}
		r.decoded, r.events = decoded, wire.NewEventReader(decoded, maxReply)
	}
	event, err := r.events.Next()
	if err != nil {
		return err
	}
	verdict, err := r.watch.Event(event)
	switch {
	case err != nil:
		return err
	case verdict == guard.Drop:
		r.takeHeld()
	case verdict == guard.Hold, unterminated(event) && r.call.exchange.Enforces():
		return r.keep(event.Raw)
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

func (r *relay) keep(raw []byte) error {
	if len(r.held)+len(raw) > maxReply {
		return errTooLarge
	}
	if err := r.call.memory.take(len(raw)); err != nil {
		return err
	}
	r.held = append(r.held, raw...)
	return nil
}

func (r *relay) takeHeld() []byte {
	held := r.held
	r.call.memory.add(-len(held))
	r.held = nil
	return held
}

func (r *relay) release(raw []byte) {
	if r.ready = raw; len(r.held) > 0 {
		r.ready = append(r.takeHeld(), raw...)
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
	if r.decoded != nil {
		r.decoded.Close()
	}
	return r.upstream.Close()
}
