package stream

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"llmproxy/internal/guard"
	"llmproxy/internal/wire"
)

// Background runs the work of one request beside its keep-alives. While events are held the
// client would hear nothing, and an idle timer on the way might end the request.
type Background struct {
	// KeepAlive is how long the client may hear nothing.
	KeepAlive time.Duration
	// Cancel ends the request's context.
	Cancel context.CancelFunc
	// Log and ID are for a panic in the work.
	Log *slog.Logger
	ID  string

	running sync.WaitGroup
}

// Stop cancels the work, and waits for it.
func (b *Background) Stop() {
	b.Cancel()
	b.running.Wait()
}

// outcome is what a function returned.
type outcome[T any] struct {
	value T
	err   error
}

func start[T any](b *Background, work func() (T, error)) <-chan outcome[T] {
	done := make(chan outcome[T], 1)
	b.running.Go(func() {
		value, err := guard.Recovered(b.Log, b.ID, work)
		done <- outcome[T]{value, err}
	})
	return done
}

// await returns false if it is time for a keep-alive before the work is done.
func await[T any](b *Background, done <-chan outcome[T]) (o outcome[T], ok bool) {
	select {
	case o = <-done:
		return o, true
	case <-time.After(b.KeepAlive):
		return o, false
	}
}

// keptAlive fills each silence of next with a keep-alive.
func (b *Background) keptAlive(api wire.API, next func() ([]byte, error)) func() ([]byte, error) {
	var done <-chan outcome[[]byte]
	return func() ([]byte, error) {
		if done == nil {
			done = start(b, func() (ready []byte, err error) {
				for len(ready) == 0 && err == nil {
					ready, err = next()
				}
				return ready, err
			})
		}
		o, ok := await(b, done)
		if !ok {
			return []byte(api.Traits().KeepAlive), nil
		}
		done = nil
		return o.value, o.err
	}
}

// Respond returns what respond does, if that is quick. Otherwise it returns early, with a body in which
// keep-alives come first and then respond's stream. explain gives the error event for any other result.
func (b *Background) Respond(
	api wire.API, early *http.Response, respond func() (*http.Response, error), explain func(*http.Response, error) wire.Error,
) (*http.Response, error) {
	done := start(b, respond)
	o, ok := await(b, done)
	if ok {
		return o.value, o.err
	}
	body := &Body{ready: []byte(api.Traits().KeepAlive), Closer: http.NoBody}
	body.next = func() ([]byte, error) {
		o, ok := await(b, done)
		if !ok {
			return []byte(api.Traits().KeepAlive), nil
		}
		if o.err == nil {
			if answer, streams := o.value.Body.(*Body); streams {
				*body = *answer
				return nil, nil
			}
		}
		return api.WriteError(explain(o.value, o.err)).Events, io.EOF
	}
	early.Body = body
	return early, nil
}
