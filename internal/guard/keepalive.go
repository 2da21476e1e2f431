package guard

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"time"

	"llmproxy/internal/wire"
)

// outcome is what a function returned.
type outcome[T any] struct {
	value T
	err   error
}

// inBackground runs work beside the keep-alives.
func inBackground[T any](x *exchange, work func() (T, error)) <-chan outcome[T] {
	done := make(chan outcome[T], 1)
	x.background.Go(func() {
		value, err := recovered(x, work)
		done <- outcome[T]{value, err}
	})
	return done
}

// await returns false if it is time for a keep-alive before the work is done.
func await[T any](x *exchange, done <-chan outcome[T]) (o outcome[T], ok bool) {
	select {
	case o = <-done:
		return o, true
	case <-time.After(x.options.KeepAlive):
		return o, false
	}
}

// keptAlive fills each silence of next with a keep-alive. While events are held the
// client would hear nothing, and an idle timer on the way might end the request.
func (x *exchange) keptAlive(next func() ([]byte, error)) func() ([]byte, error) {
	var done <-chan outcome[[]byte]
	return func() ([]byte, error) {
		if done == nil {
			done = inBackground(x, func() (ready []byte, err error) {
				for len(ready) == 0 && err == nil {
					ready, err = next()
				}
				return ready, err
			})
		}
		o, ok := await(x, done)
		if !ok {
			return x.api.KeepAlive(), nil
		}
		done = nil
		return o.value, o.err
	}
}

// withKeepAlives runs respond. Where that holds a whole stream and takes long, it begins the
// stream without it: keep-alives come first, and then the answer or an error event.
func (x *exchange) withKeepAlives(respond func() (*http.Response, error)) (*http.Response, error) {
	if !x.test.Needed() || !x.checker.Request.Stream {
		return respond()
	}
	// Taken now, because the record belongs to the other goroutine until it is done.
	header := http.Header{"Content-Type": {x.api.Framing().ContentType()}, "Cache-Control": {"no-cache"}, "X-Accel-Buffering": {"no"}}
	x.stamp(header)
	if header.Del(headerPerturb); x.checker.Reviews() {
		header.Del(headerReview)
	}
	done := inBackground(x, respond)
	if o, ok := await(x, done); ok {
		return o.value, o.err
	}
	x.stamped = true
	body := &piecewise{ready: x.api.KeepAlive(), Closer: http.NoBody}
	body.next = func() ([]byte, error) {
		o, ok := await(x, done)
		if !ok {
			return x.api.KeepAlive(), nil
		}
		if o.err == nil {
			if answer, streams := o.value.Body.(*piecewise); streams {
				*body = *answer
				return nil, nil
			}
			o.err = x.lateFailure(o.value)
		}
		return x.api.ErrorEvents(x.explain(o.err)), io.EOF
	}
	return &http.Response{StatusCode: http.StatusOK, Header: header, ContentLength: -1, Body: body, Request: x.out}, nil
}

// lateFailure carries the upstream's own error into a stream whose status is sent.
func (x *exchange) lateFailure(response *http.Response) wire.Error {
	raw, _ := x.hold(response)
	plain, _ := x.memory.Decode(raw, response.Header, maxReply)
	code, message := x.api.ReadError(plain)
	// The upstream's message stays out of the log: it may repeat the client's key.
	x.record.Code, x.record.Reason = "upstream_error", fmt.Sprintf("the upstream answered with status %d and no stream", response.StatusCode)
	e := wire.Error{Status: response.StatusCode, Code: cmp.Or(code, x.record.Code), Message: cmp.Or(message, "llmproxy: "+x.record.Reason)}
	if e.Status < http.StatusBadRequest {
		e.Status = http.StatusBadGateway
	}
	return e
}
