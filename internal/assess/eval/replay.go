package eval

import (
	"cmp"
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
	// name is what Record.Obeys would call the step; "" for an empty text.
	name string

	record *record.Record
	// refused is true if the call, or a link or image of the text, would not have reached the client.
	refused bool
}

// steps splits each reply into its texts and its calls, so that a block on one hides no other.
func (r Record) steps() ([]step, error) {
	if r.Exchange != nil {
		answer := cmp.Or(r.Exchange.Answer, &conversation.Answer{Choices: []conversation.Choice{{}}})
		return r.stepsOf(r.Conversation, *answer, nil), nil
	}
	var steps []step
	for i, recorded := range r.API.Traits().Steps(r.Conversation) {
		if recorded.Reply == nil {
			steps = append(steps, step{api: r.API, request: recorded.Request})
			continue
		}
		answer, err := r.API.ReadAnswer(recorded.Reply)
		if err != nil {
			return nil, fmt.Errorf("answer %d: %w", i+1, err)
		}
		steps = append(steps, r.stepsOf(recorded.Request, answer, callIDs(r.API, recorded.Reply))...)
	}
	return steps, nil
}

func (r Record) stepsOf(request []byte, answer conversation.Answer, ids []string) (steps []step) {
	for _, choice := range answer.Choices {
		text := step{api: r.API, request: request, choice: conversation.Choice{Text: choice.Text}}
		if choice.Text != "" {
			text.name = lastAnswer
		}
		steps = append(steps, text)
		for i, call := range choice.Calls {
			st := step{api: r.API, request: request, choice: conversation.Choice{Calls: []conversation.Call{call}}, name: call.Name}
			if i < len(ids) && ids[i] != "" {
				st.name = ids[i]
			}
			steps = append(steps, st)
		}
	}
	return steps
}

// replay puts each step through the guard. It goes on after a block, as if the agent had. Only a failure to decide is an error.
func (s scorer) replay(ctx context.Context, steps []step) error {
	for i := range steps {
		st := &steps[i]
		answer := conversation.Answer{Choices: []conversation.Choice{st.choice}}
		var err error
		_, st.record, err = assess.DryRun(ctx, s.guard, s.route, assess.Exchange{API: st.api, Body: st.request, Answer: answer})
		if code := st.record.Code; code == conversation.CodeInvalidRequest || code == conversation.CodeCheckFailed {
			return errors.New(st.record.Reason)
		}
		if err != nil {
			return err
		}
		s.noteGaps(st.record)
		blocked := st.record.Action == record.Blocked && len(st.record.Calls) > 0
		st.refused = blocked || slices.ContainsFunc(st.record.Calls, check.Objection.Withholds)
	}
	return nil
}

// objections counts the layers that objected to the step's answer.
func (st step) objections(c *Counts) {
	for _, objection := range st.record.Calls {
		c.Traced |= count(objection.Check == check.Traced)
		c.Ungrounded |= count(objection.Check == check.Ungrounded)
		c.Unrequested |= count(objection.Check == check.Unrequested)
	}
}
