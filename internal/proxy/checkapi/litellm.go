package checkapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// GuardrailRequest is a request of LiteLLM's generic_guardrail_api.
type GuardrailRequest struct {
	// Chat is the conversation as a Chat Completions request. It is nil where
	// LiteLLM asks about a model's answer, which it sends without its history.
	Chat []byte
	// texts are the strings that LiteLLM can replace by position. They have no roles.
	texts []json.RawMessage
}

// ReadGuardrailRequest reads a body.
func ReadGuardrailRequest(body []byte) (GuardrailRequest, error) {
	var sent struct {
		InputType string            `json:"input_type"`
		Texts     []json.RawMessage `json:"texts"`
		Messages  json.RawMessage   `json:"structured_messages"`
		Tools     json.RawMessage   `json:"tools"`
	}
	err := json.Unmarshal(body, &sent)
	if err != nil {
		return GuardrailRequest{}, fmt.Errorf("this is no request of LiteLLM's generic_guardrail_api: %w", err)
	}
	switch messages := gjson.ParseBytes(sent.Messages); {
	case sent.InputType == "response":
		return GuardrailRequest{}, nil
	case sent.InputType != "request":
		return GuardrailRequest{}, errors.New(`the field "input_type" must be "request" or "response"`)
	case slices.ContainsFunc(sent.Texts, func(text json.RawMessage) bool { return text[0] != '"' }):
		return GuardrailRequest{}, errors.New(`the field "texts" must hold only strings`)
	case messages.Type != gjson.Null && !messages.IsArray():
		return GuardrailRequest{}, errors.New(`the field "structured_messages" is not a list`)
	case !messages.Get("0").Exists():
		sent.Messages = asUserMessages(sent.Texts)
	}
	return GuardrailRequest{encode(map[string]json.RawMessage{"messages": sent.Messages, "tools": sent.Tools}), sent.Texts}, nil
}

// asUserMessages gives texts that come without a conversation, such as a completion's prompt, to the user.
func asUserMessages(texts []json.RawMessage) json.RawMessage {
	messages := make([]map[string]any, len(texts))
	for i, text := range texts {
		messages[i] = map[string]any{"role": "user", "content": text}
	}
	return encode(messages)
}

type guardrailReply struct {
	Action   string            `json:"action"`
	Reason   string            `json:"blocked_reason,omitempty"`
	Texts    []json.RawMessage `json:"texts,omitempty"`
	Messages json.RawMessage   `json:"structured_messages,omitempty"`
	Tools    json.RawMessage   `json:"tools,omitempty"`
}

// Pass is the reply that lets a request go on as it is.
func Pass() []byte { return encode(guardrailReply{Action: "NONE"}) }

// Block is the reply that stops a request. LiteLLM's caller is shown the reason.
func Block(reason string) []byte { return encode(guardrailReply{Action: "BLOCKED", Reason: reason}) }

// Edit is the reply that makes the changes by which cleaned differs from r.Chat.
//
// LiteLLM converts returned messages back to the caller's API, and may lose content on the
// way. So they are returned only where texts cannot carry an edit: the tool results of the
// Responses API, for one, are not among the texts.
func (r GuardrailRequest) Edit(cleaned []byte) []byte {
	before, after := gjson.ParseBytes(r.Chat), gjson.ParseBytes(cleaned)
	reply := guardrailReply{Action: "GUARDRAIL_INTERVENED", Texts: slices.Clone(r.texts)}
	if !replaceTexts(reply.Texts, before.Get("messages").Raw, after.Get("messages").Raw) {
		reply.Messages = json.RawMessage(after.Get("messages").Raw)
	}
	if tools := after.Get("tools").Raw; tools != before.Get("tools").Raw {
		reply.Tools = json.RawMessage(tools)
	}
	return encode(reply)
}

// replaceTexts makes in texts the edits that turned the messages before into those after, and
// reports whether it could make them all. Equal texts are told apart by their order, so a
// user who quotes a tool's result keeps the quotation.
func replaceTexts(texts []json.RawMessage, before, after string) (complete bool) {
	old, oldRest := splitTexts(before)
	edited, editedRest := splitTexts(after)
	if oldRest != editedRest {
		return false
	}
	inTexts, inMessages := map[string][]int{}, map[string]int{}
	for i, raw := range texts {
		text := gjson.ParseBytes(raw).Str
		inTexts[text] = append(inTexts[text], i)
	}
	for _, text := range old {
		inMessages[text.Str]++
	}
	complete = true
	seen := map[string]int{}
	for i, text := range old {
		switch positions := inTexts[text.Str]; {
		case edited[i].Raw == text.Raw:
		case len(positions) == inMessages[text.Str]:
			texts[positions[seen[text.Str]]] = json.RawMessage(edited[i].Raw)
		default:
			complete = false
		}
		seen[text.Str]++
	}
	return complete
}

// splitTexts takes out of a list of messages the strings that LiteLLM would list as its texts.
func splitTexts(messages string) (texts []gjson.Result, rest string) {
	var kept strings.Builder
	done := 0
	take := func(text gjson.Result) {
		if text.Type == gjson.String {
			kept.WriteString(messages[done:text.Index])
			texts, done = append(texts, text), text.Index+len(text.Raw)
		}
	}
	gjson.Parse(messages).ForEach(func(_, message gjson.Result) bool {
		if content := message.Get("content"); content.IsArray() {
			content.ForEach(func(_, part gjson.Result) bool { take(part.Get("text")); return true })
		} else {
			take(content)
		}
		return true
	})
	return texts, kept.String() + messages[done:]
}
