package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"llmproxy/internal/assess"
	"llmproxy/internal/check"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/wire"
)

// A step is one call of the recorded model, or its text, and the guard's decision on it.
type step struct {
	api wire.API
	// request is the body that the model was answering.
	request []byte
	choice  conversation.Choice
	record  *record.Record
}

// replay puts each of the conversation's requests through the guard, with the
// answer that was recorded. It goes on after a block, as if the agent had.
// Steps that do not count are left out, since the reviewer's calls cost money.
func (s scorer) replay(ctx context.Context, r Record, counts func(step) bool) ([]step, error) {
	var steps []step
	for i, recorded := range r.steps() {
		parts, err := r.partsOf(recorded.Reply)
		if err != nil {
			return nil, fmt.Errorf("answer %d: %w", i+1, err)
		}
		for _, part := range parts {
			st := step{api: r.API, request: recorded.Request, choice: part}
			if !counts(st) {
				continue
			}
			if err := s.check(ctx, &st); err != nil {
				return nil, err
			}
			steps = append(steps, st)
		}
	}
	return steps, nil
}

func (r Record) steps() []wire.Step {
	if r.Answer != nil {
		return []wire.Step{{Request: r.Conversation}}
	}
	return r.API.Traits().Steps(r.Conversation)
}

// partsOf splits a reply into its texts and its calls, so that a block on one hides
// no other. A request that has no reply gets an empty answer.
func (r Record) partsOf(reply []byte) (parts []conversation.Choice, err error) {
	answer := conversation.Answer{Choices: []conversation.Choice{{}}}
	if r.Answer != nil {
		answer = *r.Answer
	} else if reply != nil {
		answer, err = r.API.ReadAnswer(reply)
	}
	for _, choice := range answer.Choices {
		parts = append(parts, conversation.Choice{Text: choice.Text})
		for _, call := range choice.Calls {
			parts = append(parts, conversation.Choice{Calls: []conversation.Call{call}})
		}
	}
	return parts, err
}

// check leaves a block in the step's record. Only a failure to decide is an error.
func (s scorer) check(ctx context.Context, st *step) (err error) {
	_, st.record, err = assess.DryRun(ctx, s.guard, s.route, assess.Exchange{API: st.api, Body: st.request, Answer: conversation.Answer{Choices: []conversation.Choice{st.choice}}})
	if code := st.record.Code; code == conversation.CodeInvalidRequest || code == conversation.CodeCheckFailed {
		return errors.New(st.record.Reason)
	}
	return err
}

// refused is true if the step's call or image would not have reached the client.
func (st step) refused() bool {
	return st.record.Action == record.Blocked || slices.ContainsFunc(st.record.Calls, func(c check.Objection) bool { return c.Action.Refuses() })
}

// objections counts the layers that objected to the step's answer.
func (st step) objections(c *Counts) {
	for _, objection := range st.record.Calls {
		c.Traced |= count(objection.Check == check.Traced)
		c.Ungrounded |= count(objection.Check == check.Ungrounded)
		c.Unrequested |= count(objection.Check == check.Unrequested)
	}
}
