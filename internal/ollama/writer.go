package ollama

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Assemble implements wire.API.
func (API) Assemble(events []frame.Event) []byte {
	at := chatLayout
	var text, thinking strings.Builder
	var chunks, messages, calls []gjson.Result
	events, unknown := wire.SplitUnknown(events, "message", "response", "done")
	for _, e := range events {
		chunk, _ := wire.ParseEvent(e)
		if !chunk.Exists() {
			continue
		}
		at = layoutOf(chunk)
		chunks = append(chunks, chunk)
		messages = append(messages, chunk.Get("message"))
		text.WriteString(chunk.Get(at.text).Str)
		thinking.WriteString(chunk.Get(at.thinking).Str)
		calls = append(calls, chunk.Get(at.calls).Array()...)
	}
	reply := wire.KeepEvents(wire.Merge(chunks), unknown)
	if at == chatLayout {
		reply = wire.SetRaw(reply, "message", wire.Set(wire.Merge(messages), "role", "assistant"))
	}
	reply = wire.Set(reply, at.text, text.String())
	if thinking.Len() > 0 {
		reply = wire.Set(reply, at.thinking, thinking.String())
	}
	if len(calls) > 0 {
		reply = wire.SetRaw(reply, at.calls, wire.List(calls))
	}
	return []byte(reply)
}

// withoutContent returns a reply as the event that ends its stream.
func withoutContent(reply string, at layout) string {
	if at == chatLayout {
		reply = wire.Set(reply, "message", wire.Object{"role": "assistant"})
	}
	return wire.Set(wire.Set(wire.Delete(reply, at.thinking, at.calls), at.text, ""), "done", true)
}

// WithResults implements wire.API.
func (API) WithResults(request, reply []byte, result wire.ResultText) []byte {
	message := gjson.GetBytes(reply, "message")
	turns := []string{wire.CopyFields(`{"role":"assistant","content":""}`, message, "content", "thinking", "tool_calls")}
	for _, item := range message.Get("tool_calls").Array() {
		id, call := item.Get("id").Str, callOf(item)
		turn := wire.Object{"role": "tool", "tool_name": call.Name, "content": result(id, call)}
		if id != "" {
			turn["tool_call_id"] = id
		}
		turns = append(turns, wire.JSON(turn))
	}
	return []byte(wire.Append(string(wire.TrimMark(request)), "messages", turns...))
}

// Continue implements wire.API. As from the server, the content comes before the event that is done, since some clients stop at that.
func (API) Continue(sent []frame.Event, reply []byte) []byte {
	rest, extras := wire.TakeExtras(string(reply))
	whole := gjson.Parse(rest)
	content := wire.CopyFields(`{"done":false}`, whole, "model", "created_at", "message", "response", "thinking", "tool_calls")
	lines := [][]byte{wire.OneLine(content)}
	for _, e := range extras.Events(sent) {
		lines = append(lines, e.Data)
	}
	lines = append(lines, wire.OneLine(withoutContent(rest, layoutOf(whole))), nil)
	return bytes.Join(lines, []byte("\n"))
}

// allows refuses a retry to a prompt, which has no turns that one could be added to.
func allows(top jsondoc.Value) conversation.Allows {
	last := top.Last("messages").LastItem()
	prefilled := last.Last("role").String() == "assistant"
	return conversation.Allows{Retry: last.Exists() && !prefilled, Notice: !wire.IsSet(top.Setting("format"))}
}
