package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

const messagePath = "choices.0.message"

// Question implements wire.API. It sets no token limit, since reasoning models need room to think.
func (API) Question(q wire.Question, client *url.URL) ([]byte, *url.URL) {
	body := wire.Object{"messages": append([]wire.Object{{"role": "system", "content": q.System}}, q.Messages()...)}
	if !q.Plain {
		body["temperature"] = 0
		body["response_format"] = wire.Object{"type": "json_schema", "json_schema": wire.Object{"name": q.SchemaName, "strict": true, "schema": json.RawMessage(q.Schema)}}
	}
	if q.Settings.Get("store").Raw == "false" { // Some servers know no such field.
		body["store"] = false
	}
	return openai.QuestionBody(body, q), client
}

// Assemble implements wire.API, for a stream with one choice.
func (API) Assemble(events []frame.Event) []byte {
	var calls []*streamedCall
	extras := map[*streamedCall]string{} // Gemini's signature comes in a call's extra_content.
	var fragments []gjson.Result
	s := &chatStream{choices: map[int]*chatDraft{}, onFragment: func(c *streamedCall) {
		if !slices.Contains(calls, c) {
			calls = append(calls, c)
		}
		if len(fragments) > 0 {
			extras[c], fragments = cmp.Or(extras[c], fragments[0].Raw), fragments[1:]
		}
	}}
	reply, message := `{"object":"chat.completion"}`, `{"role":"assistant","content":null}`
	var deltas []gjson.Result
	for _, e := range events {
		chunk, _ := wire.ParseEvent(e)
		choice := chunk.Get("choices.0")
		delta := choice.Get(messageKey(choice))
		fragments = delta.Get("tool_calls").Array()
		_, _ = s.Read(e)
		reply = wire.CopyFields(reply, chunk, "id", "created", "model", "usage")
		deltas = append(deltas, delta)
		if reason := choice.Get("finish_reason").Str; reason != "" {
			reply = wire.Set(reply, "choices.0.finish_reason", reason)
		}
	}
	if choices := s.Answer().Choices; len(choices) > 0 && choices[0].Text != "" {
		message = wire.Set(message, "content", choices[0].Text)
	}
	message = withReasoning(message, deltas) // DeepSeek, Claude and Gemini want it back beside a call.
	for _, c := range calls {
		message = withCall(message, c, gjson.Parse(extras[c]))
	}
	return []byte(wire.SetRaw(wire.Set(reply, "choices.0.index", 0), messagePath, message))
}

// withCall adds a streamed call to a message. first is its first fragment, which a legacy function_call lacks.
func withCall(message string, c *streamedCall, first gjson.Result) string {
	function := wire.Object{"name": c.Name, "arguments": c.Arguments.String()}
	if !first.Exists() {
		return wire.Set(message, "function_call", function)
	}
	call := wire.Object{"id": c.id, "type": "function", "function": function}
	if wire.IsSet(first.Get("custom")) {
		call = wire.Object{"id": c.id, "type": "custom", "custom": wire.Object{"name": c.Name, "input": c.Arguments.String()}}
	}
	return wire.Append(message, "tool_calls", wire.CopyFields(wire.JSON(call), first, "extra_content"))
}

// WithResults implements wire.API.
func (API) WithResults(request, reply []byte, result func(conversation.Call) string) []byte {
	answered := gjson.GetBytes(reply, messagePath)
	message := wire.CopyFields(`{"role":"assistant","content":null}`, answered, "content", "refusal", "tool_calls", "function_call", "reasoning_content", "reasoning_details", "thinking_blocks")
	var results []string
	message = wire.EditList(message, "tool_calls", func(call gjson.Result) string {
		id := cmp.Or(call.Get("id").Str, fmt.Sprintf("call_llmproxy_%d", len(results)))
		results = append(results, wire.JSON(wire.Object{"role": "tool", "tool_call_id": id, "content": result(chatCall(call))}))
		return wire.Delete(wire.Set(call.Raw, "id", id), "index")
	})
	if legacy := answered.Get("function_call"); wire.IsSet(legacy) {
		results = append(results, wire.JSON(wire.Object{"role": "function", "name": legacy.Get("name").Str, "content": result(chatCall(legacy))}))
	}
	return []byte(wire.Append(string(wire.TrimMark(request)), "messages", append([]string{message}, results...)...))
}

// Continue implements wire.API.
func (api API) Continue(sent []frame.Event, reply []byte) (out []byte) {
	whole := gjson.ParseBytes(reply)
	chunk := wire.CopyFields(`{"object":"chat.completion.chunk"}`, whole, "id", "created", "model")
	write := func(delta string, finish any) {
		out = append(out, frame.Write("", []byte(wire.Set(chunk, "choices", []any{wire.Object{"index": 0, "delta": json.RawMessage(delta), "finish_reason": finish}})))...)
	}
	before := gjson.ParseBytes(api.Assemble(sent))
	delta := wire.CopyFields(`{}`, whole.Get(messagePath), "content", "refusal", "reasoning", "reasoning_content", "tool_calls", "function_call")
	delta = withUnsentBlocks(delta, whole.Get(messagePath), before.Get(messagePath))
	// Some SDKs join every string of a delta, so the role must come only once.
	if !slices.ContainsFunc(sent, func(e frame.Event) bool { return gjson.GetBytes(e.Data, "choices.0.delta.role").Str != "" }) {
		delta = wire.Set(delta, "role", "assistant")
	}
	if before.Get(messagePath+".content").Str != "" {
		delta = wire.EditString(delta, "content", wire.NewParagraph)
	}
	for i := range gjson.Get(delta, "tool_calls").Array() {
		delta = wire.Set(delta, fmt.Sprintf("tool_calls.%d.index", i), i)
	}
	write(delta, nil)
	write(`{}`, cmp.Or(whole.Get("choices.0.finish_reason").Str, "stop"))
	if whole.Get("usage").IsObject() {
		out = append(out, frame.Write("", []byte(wire.SetRaw(wire.CopyFields(chunk, whole, "usage"), "choices", "[]")))...)
	}
	return append(out, frame.Write("", []byte("[DONE]"))...)
}

// allows refuses both to several choices, which cannot go on as one conversation.
func allows(top jsondoc.Value) conversation.Allows {
	single := top.Setting("n").Int() <= 1
	demandsCall := openai.DemandsCall(top.Setting("tool_choice")) || top.Last("function_call").IsObject()
	demandsJSON := strings.HasPrefix(top.Setting("response_format").Get("type").Str, "json")
	return conversation.Allows{Retry: single, Notice: single && !demandsCall && !demandsJSON}
}

// WriteError implements wire.API. No [DONE] follows the event, so the reply cannot look complete.
func (API) WriteError(e wire.Error) wire.WrittenError {
	body := openai.ErrorBody(e)
	return wire.WrittenError{Body: body, Events: frame.Write("", body)}
}
