package proxy

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"llmproxy/internal/guard"
	"llmproxy/internal/wire/frame"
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
	holds bool
	step
	// next delivers the step that runs beside the keep-alives; nil while none does.
	next chan step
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
		held: buffer{account: &c.memory, limit: maxReply}, holds: c.exchange.Holds(),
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
		case n > 0 && (r.holds || !r.events.buffered()):
			return n, nil
		case r.holds:
			r.step = r.stepOrKeepAlive()
		default:
			r.step = r.nextStep()
		}
	}
	return n, nil
}

// step is the next bytes for the client.
type step struct {
	ready []byte
	// end is returned once ready is empty.
	end error
}

func (r *relay) nextStep() step {
	ready, err := r.advance()
	if err != nil {
		return r.finish(err)
	}
	return step{ready: ready}
}

// stepOrKeepAlive waits for the next bytes that may be relayed. While events are held
// the client would hear nothing, and its idle timer might end the request.
func (r *relay) stepOrKeepAlive() step {
	if r.next == nil {
		next := make(chan step, 1)
		r.next = next
		r.call.waiting.Go(func() {
			var s step
			defer func() {
				if cause := recover(); cause != nil {
					s = r.finish(r.call.panicked(cause))
				}
				next <- s
			}()
			for len(s.ready) == 0 && s.end == nil {
				s = r.nextStep()
			}
		})
	}
	select {
	case s := <-r.next:
		r.next = nil
		return s
	case <-time.After(r.call.proxy.options.KeepAlive):
		return step{ready: r.call.api.KeepAlive()}
	}
}

// advance reads one event, and returns what may now be relayed.
func (r *relay) advance() ([]byte, error) {
	if r.events == nil {
		decoded, err := decoder(r.upstream, r.encoding)
		if err != nil {
			return nil, err
		}
		r.events = newEventSource(decoded, &r.call.memory, r.call.exchange.Enforces())
	}
	event, err := r.events.next()
	if err != nil {
		return nil, err
	}
	verdict, err := r.watch.Event(event)
	switch {
	case err != nil:
		return nil, err
	case verdict == guard.Hold, unterminated(event) && r.call.exchange.Enforces():
		return nil, r.held.write(event.Raw)
	case verdict == guard.Pass, len(r.held.data) == 0:
		return event.Raw, nil
	}
	return append(r.held.empty(), event.Raw...), nil
}

// unterminated finds the half of an event with which a stream broke off. It
// would run into the error event that follows.
func unterminated(event frame.Event) bool {
	rest := bytes.TrimSuffix(bytes.TrimSuffix(event.Raw, []byte("\n")), []byte("\r"))
	if len(rest) == len(event.Raw) {
		return true
	}
	return event.Data != nil && !bytes.HasSuffix(rest, []byte("\n")) && !bytes.HasSuffix(rest, []byte("\r"))
}

// finish ends the stream. cause is io.EOF where the upstream closed it in good order.
func (r *relay) finish(cause error) step {
	// Some clients hang up as soon as they have the last event.
	closed := errors.Is(cause, io.EOF) || r.watch.Ended() && r.call.in.Context().Err() != nil
	if closed && r.watch.Ended() {
		if cause = r.watch.Close(); cause == nil {
			rest := r.held.empty()
			if drop := r.call.exchange.LeavesOut(); drop != nil {
				rest = r.call.api.EventsWithoutCalls(frame.Split(frame.SSE{}, rest), drop)
			}
			return step{rest, io.EOF}
		}
	} else if closed {
		cause = errCutShort
	}
	switch e := r.call.explain(cause); {
	case r.call.exchange.Enforces():
		return step{r.call.api.ErrorEvents(e), io.EOF}
	case closed:
		return step{end: io.EOF}
	}
	return step{end: cause}
}

func (r *relay) Close() error {
	err := r.upstream.Close() // This ends a step that is under way.
	if r.next != nil {
		<-r.next
		r.next = nil
	}
	if r.events != nil {
		r.events.in.Close()
	}
	return err
}
