package perturb

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// Send makes one upstream call and holds its whole reply. extra is true for
// every call but the client's own. It is called concurrently.
type Send func(ctx context.Context, body []byte, extra bool) Reply

// Held is a reply as the upstream sent it.
type Held interface {
	// Whole returns it unstreamed and without compression.
	Whole() ([]byte, error)
}

// Reply is a held reply.
type Reply struct {
	// Held can be relayed; it is nil if the upstream gave no reply.
	Held   Held
	Answer conversation.Answer
	// Err says why there is no Answer. Its text quotes nothing of the reply.
	Err error
}

// round is one asking of the primary and of some variants, side by side.
type round struct {
	primary Reply
	// variants has a nil for each that was not asked.
	variants []*Reply
}

// firstRound asks every variant, unless the primary shows that there is no need.
func (t *Test) firstRound(ctx context.Context) (r round, asked bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r.variants = make([]*Reply, len(t.variants))
	var calls sync.WaitGroup
	askAll := func() {
		for i := range t.variants {
			t.askVariant(ctx, &calls, r, i)
		}
	}
	if t.compare.Answer {
		askAll()
	}
	r.primary = t.send(ctx, t.body, false)
	// An error mark does not keep an SDK from handing on the rest of the answer.
	if errors.Is(r.primary.Err, wire.ErrUpstream) && !r.primary.Answer.Empty() {
		r.primary.Err = nil
	}
	asked = r.primary.Err == nil && len(r.primary.Answer.Choices) > 0 && (t.compare.Answer || t.actsOn(r.primary.Answer))
	if !asked {
		cancel()
	} else if !t.compare.Answer {
		askAll()
	}
	calls.Wait()
	t.count(r.variants...)
	return r, asked
}

// repeat asks the primary again, with the first variant and those that still differ.
func (t *Test) repeat(ctx context.Context) round {
	r := round{variants: make([]*Reply, len(t.variants))}
	var calls sync.WaitGroup
	for i := range t.variants {
		if i == 0 || len(t.differences[i]) > 0 {
			t.askVariant(ctx, &calls, r, i)
		}
	}
	r.primary = t.ask(ctx, t.body, true)
	calls.Wait()
	t.count(&r.primary)
	t.count(r.variants...)
	t.Report.Repeats++
	return r
}

func (t *Test) askVariant(ctx context.Context, calls *sync.WaitGroup, r round, i int) {
	reaction := t.cleaned.Route.OnDivergence
	servable := i == 0 && (reaction == policy.Clean || reaction == policy.Retry || reaction != policy.Log && t.cleaned.Route.Confirm > 0)
	reply := &Reply{}
	r.variants[i] = reply
	calls.Go(func() {
		defer func() {
			// No server stands behind this goroutine to catch a panic.
			if cause := recover(); cause != nil {
				*reply = Reply{Err: fmt.Errorf("internal error: %v", cause)}
			}
		}()
		*reply = t.ask(ctx, t.extend(t.cleaned.Request.Splice(t.cleaned.Edits(&t.variants[i]))), servable)
	})
}

func (t *Test) ask(ctx context.Context, body []byte, servable bool) Reply {
	body, err := t.api.Repeat(body, servable)
	if err != nil {
		return Reply{Err: err}
	}
	reply := t.send(ctx, body, true)
	if reply.Err == nil && len(reply.Answer.Choices) == 0 {
		reply.Err = wire.ErrNoAnswer
	}
	return reply
}

func (t *Test) count(extra ...*Reply) {
	for _, reply := range extra {
		if reply != nil {
			t.Report.ExtraCalls++
			t.Report.ExtraTokens += reply.Answer.Tokens
		}
	}
}

// actsOn reports whether an answer makes a call that counts.
func (t *Test) actsOn(answer conversation.Answer) bool {
	for _, choice := range answer.Choices {
		for _, call := range choice.Calls {
			if !t.compare.Harmless(call.Name) {
				return true
			}
		}
	}
	return false
}
