package proxy

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"llmproxy/internal/guard"
	"llmproxy/internal/wire"
)

var errNoReply = errors.New("the upstream gave no whole reply")

// perturb lets guard ask as often as it needs, and returns the reply that it chose.
func (c *call) perturb(out *http.Request) (*http.Response, error) {
	reply, err := c.exchange.Perturb(out.Context(), func(ctx context.Context, body []byte, extra bool) (reply guard.Reply) {
		// A panic in one call would end the request while the others go on.
		defer func() {
			if cause := recover(); cause != nil {
				reply = guard.Reply{Err: c.panicked(cause)}
			}
		}()
		if !extra {
			// The same text as body, in the client's own encoding if nothing was edited.
			return c.ask(ctx, out, c.body, false)
		}
		return c.askExtra(ctx, out, body)
	})
	switch {
	case err != nil:
		return nil, err
	case reply.Response == nil:
		return nil, reply.Err
	default:
		return c.check(reply.Response)
	}
}

func (c *call) askExtra(ctx context.Context, out *http.Request, body []byte) guard.Reply {
	if err := c.memory.take(len(body)); err != nil {
		return guard.Reply{Err: err}
	}
	defer c.memory.give(len(body))
	reply := c.ask(ctx, out, wire.Pieces{body}, true)
	// The client reads this error, and a transport's can name internal addresses.
	if err := reply.Err; reply.Response == nil && !errors.Is(err, errSilent) && !errors.Is(err, errBusy) && !errors.Is(err, errTooLarge) {
		reply.Err = errNoReply
	}
	return reply
}

func (c *call) ask(ctx context.Context, out *http.Request, body wire.Pieces, extra bool) guard.Reply {
	response, err := c.send(ctx, out, body, extra)
	if err != nil {
		return guard.Reply{Err: err}
	}
	// The request that was sent would keep its body in memory.
	response.Request = out
	raw, err := c.hold(response)
	if err != nil {
		return guard.Reply{Err: err}
	}
	if !succeeded(response) {
		return guard.Reply{Response: response, Err: fmt.Errorf("the upstream answered with status %d", response.StatusCode)}
	}
	answer, err := c.readAnswer(raw, response.Header, c.isStream(response))
	if errors.Is(err, errBusy) {
		return guard.Reply{Err: err}
	}
	return guard.Reply{Response: response, Answer: answer, Err: err}
}
