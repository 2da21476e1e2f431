package chat

import (
	"cmp"
	"fmt"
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

// Assemble implements wire.API, for a stream with one choice.
func (API) Assemble(events []frame.Event) []byte {
	var calls []*streamedCall
	fragments := map[*streamedCall][]gjson.Result{}
	s := &chatStream{choices: map[int]*chatDraft{}, onFragment: func(c *streamedCall, fragment gjson.Result) {
		if fragments[c] == nil {
			calls = append(calls, c)
		}
		fragments[c] = append(fragments[c], fragment)
	}}
	var chunks, choices, deltas, logprobs []gjson.Result
	events, unknown := wire.SplitUnknown(events, "choices", "usage.total_tokens", "usage.completion_tokens")
	for _, e := range events {
		_, _ = s.Read(e)
		chunk, _ := wire.ParseEvent(e)
		choice := chunk.Get("choices.0")
		chunks = append(chunks, chunk)
		choices = append(choices, choice)
		deltas = append(deltas, choice.Get(messageKey(choice)))
		logprobs = append(logprobs, choice.Get("logprobs"))
	}
	message := wire.Join(deltas, "role", "content", "tool_calls", "function_call", blockLists[0], blockLists[1])
	message = wire.SetRaw(wire.Set(message, "role", "assistant"), "content", "null")
	if answered := s.Answer().Choices; len(answered) > 0 && answered[0].Text != "" {
		message = wire.Set(message, "content", answered[0].Text)
	}
	message = withBlocks(message, deltas) // Claude and Gemini want them back beside a call.
	for _, c := range calls {
		message = withCall(message, c, fragments[c])
	}
	choice := wire.SetRaw(wire.Merge(choices, "delta", "message", "logprobs"), "message", message)
	if joined := wire.Join(logprobs); joined != "{}" {
		choice = wire.SetRaw(choice, "logprobs", joined)
	}
	reply := wire.KeepEvents(wire.Set(wire.Merge(chunks, "choices"), "object", "chat.completion"), unknown)
	return []byte(wire.Append(reply, "choices", wire.Set(choice, "index", 0)))
}

// withCall adds a streamed call to a message.
func withCall(message string, c *streamedCall, fragments []gjson.Result) string {
	call := wire.Merge(fragments, "index")
	if c.isLegacy {
		return wire.SetRaw(message, "function_call", wire.Set(wire.Set(call, "name", c.Name), "arguments", c.Arguments.String()))
	}
	kind, arguments := "function", "arguments"
	if wire.IsSet(fragments[0].Get("custom")) {
		kind, arguments = "custom", "input"
	}
	var details []gjson.Result
	for _, fragment := range fragments {
		details = append(details, fragment.Get(kind))
	}
	call = wire.SetRaw(wire.Set(wire.Set(call, "id", c.id), "type", kind), kind, wire.Merge(details))
	call = wire.Set(wire.Set(call, kind+".name", c.Name), kind+"."+arguments, c.Arguments.String())
	return wire.Append(message, "tool_calls", call)
}

// WithResults implements wire.API.
func (API) WithResults(request, reply []byte, result wire.ResultText) []byte {
	answered := gjson.GetBytes(reply, messagePath)
	message := wire.CopyFields(`{"role":"assistant","content":null}`, answered, "content", "refusal", "tool_calls", "function_call")
	message = wire.CopyFields(message, answered, "reasoning_content", "extra_content", blockLists[0], blockLists[1])
	var results []string
	message = wire.EditList(message, "tool_calls", func(call gjson.Result) string {
		id := cmp.Or(call.Get("id").Str, fmt.Sprintf("call_llmproxy_%d", len(results)))
		results = append(results, wire.JSON(wire.Object{"role": "tool", "tool_call_id": id, "content": result(id, chatCall(call))}))
		return wire.Delete(wire.Set(call.Raw, "id", id), "index")
	})
	if legacy := answered.Get("function_call"); wire.IsSet(legacy) {
		call := chatCall(legacy)
		results = append(results, wire.JSON(wire.Object{"role": "function", "name": call.Name, "content": result("", call)}))
	}
	return []byte(wire.Append(string(wire.TrimMark(request)), "messages", append([]string{message}, results...)...))
}

// Continue implements wire.API.
func (api API) Continue(sent []frame.Event, reply []byte) []byte {
	had := gjson.GetBytes(api.Assemble(sent), messagePath)
	rest, extras := wire.TakeExtras(string(reply))
	whole := gjson.Parse(rest)
	delta := unsentDelta(whole.Get(messagePath), had)
	// Some SDKs join every string of a delta, so the role must come only once.
	if !slices.ContainsFunc(sent, func(e frame.Event) bool { return gjson.GetBytes(e.Data, "choices.0.delta.role").Str != "" }) {
		delta = wire.Set(delta, "role", "assistant")
	}
	end := wire.Merge([]gjson.Result{whole.Get("choices.0")}, "message")
	end = wire.SetRaw(wire.Set(end, "index", 0), "delta", "{}")
	end = wire.Set(end, "finish_reason", cmp.Or(whole.Get("choices.0.finish_reason").Str, "stop"))

	chunk := wire.Set(wire.Delete(whole.Raw, "choices", "usage"), "object", "chat.completion.chunk")
	var out []byte
	write := func(name, data string) { out = append(out, frame.Write(name, wire.OneLine(data))...) }
	write("", wire.Append(chunk, "choices", `{"index":0,"delta":`+delta+`,"finish_reason":null}`))
	for _, e := range extras.Events(sent) {
		write(e.Name, string(e.Data))
	}
	write("", wire.Append(chunk, "choices", end))
	if whole.Get("usage").IsObject() {
		write("", wire.SetRaw(wire.CopyFields(chunk, whole, "usage"), "choices", "[]"))
	}
	write("", "[DONE]")
	return out
}

// unsentDelta returns a message as a delta, less what the client has had of it.
func unsentDelta(message, had gjson.Result) string {
	leftOut := []string{"role", blockLists[0], blockLists[1]}
	for key, value := range message.Map() {
		if value.Raw == "[]" || key != "content" && had.Get(gjson.Escape(key)).Raw == value.Raw {
			leftOut = append(leftOut, key)
		}
	}
	delta := withUnsentBlocks(wire.Merge([]gjson.Result{message}, leftOut...), message, had)
	for i := range gjson.Get(delta, "tool_calls").Array() {
		delta = wire.Set(delta, fmt.Sprintf("tool_calls.%d.index", i), i)
	}
	return delta
}

// allows refuses both to several choices, which cannot go on as one conversation.
func allows(top jsondoc.Value) conversation.Allows {
	single := top.Setting("n").Int() <= 1
	demandsCall := openai.DemandsCall(top.Setting("tool_choice")) || top.Last("function_call").IsObject()
	demandsJSON := strings.HasPrefix(top.Setting("response_format").Get("type").Str, "json")
	// vLLM and llama.cpp have fields of their own for a format.
	for _, field := range [...]string{"guided_json", "structured_outputs", "json_schema", "grammar"} {
		demandsJSON = demandsJSON || wire.IsSet(top.Setting(field))
	}
	return conversation.Allows{Retry: single, Notice: single && !demandsCall && !demandsJSON}
}

// WriteError implements wire.API. No [DONE] follows the event, so the reply cannot look complete.
func (API) WriteError(e wire.Error) wire.WrittenError {
	body := openai.ErrorBody(e)
	return wire.WrittenError{Body: body, Events: frame.Write("", body)}
}
