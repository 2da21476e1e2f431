package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"llmproxy/internal/guard"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
)

// A step is one call of the recorded model, or its text, and the guard's decision on it.
type step struct {
	// request is the body that the model was answering.
	request []byte
	choice  wire.Choice
	record  *guard.Record
}

// replay puts each of the conversation's requests through the guard, with the
// answer that was recorded. It goes on after a block, as if the agent had.
func (s scorer) replay(ctx context.Context, messages []json.RawMessage) ([]step, error) {
	var steps []step
	for i := range len(messages) + 1 {
		parts, err := answerAt(messages, i)
		if err != nil {
			return nil, fmt.Errorf("messages[%d]: %w", i, err)
		}
		for _, part := range parts {
			st := step{requestOf(messages[:i]), part, guard.NewRecord("POST", "")}
			if err := s.check(ctx, st); err != nil {
				return nil, err
			}
			steps = append(steps, st)
		}
	}
	return steps, nil
}

// answerAt splits the answer at messages[i] into its calls and its text, so
// that a block on one hides no other. A last request that has no answer gets an empty one.
func answerAt(messages []json.RawMessage, i int) ([]wire.Choice, error) {
	isAnswer := func(i int) bool { return gjson.GetBytes(messages[i], "role").Str == "assistant" }
	switch {
	case i == len(messages) && (i == 0 || !isAnswer(i-1)):
		return []wire.Choice{{}}, nil
	case i == 0 || i == len(messages) || !isAnswer(i):
		return nil, nil
	}
	answer, err := openai.Chat{}.ReadAnswer(fmt.Appendf(nil, `{"choices":[{"finish_reason":"stop","message":%s}]}`, messages[i]))
	if err != nil {
		return nil, err
	}
	parts := []wire.Choice{{Text: answer.Choices[0].Text}}
	for _, call := range answer.Choices[0].Calls {
		parts = append(parts, wire.Choice{Calls: []wire.Call{call}})
	}
	return parts, nil
}

func requestOf(messages []json.RawMessage) []byte {
	body := []byte(`{"messages":[`)
	for i, message := range messages {
		if i > 0 {
			body = append(body, ',')
		}
		body = append(body, message...)
	}
	return append(body, "]}"...)
}

// check leaves a block in the step's record. Only a failure to decide is an error.
func (s scorer) check(ctx context.Context, st step) error {
	x := s.guard.Begin(s.route, st.record)
	_, err := x.Clean(ctx, wire.Endpoint{API: openai.Chat{}, Generates: true}, st.request)
	if err == nil {
		err = x.CheckAnswer(wire.Answer{Choices: []wire.Choice{st.choice}})
	}
	switch code := st.record.Code; code {
	case "":
		return err
	case guard.CodeInvalidRequest, guard.CodeCheckFailed:
		return errors.New(st.record.Reason)
	}
	return nil
}

// objections counts the layers that objected to the step's answer.
func (st step) objections(c *Counts) {
	for _, check := range st.record.Calls {
		c.Traced |= count(check.Check == "traced")
		c.Ungrounded |= count(check.Check == "ungrounded")
	}
}
