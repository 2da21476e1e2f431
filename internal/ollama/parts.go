package ollama

import (
	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Parts implements wire.API. The context of /api/generate is a part, since it holds the reply.
func (API) Parts(events []frame.Event) *editable.Reply {
	reply := &editable.Reply{}
	for i, e := range events {
		chunk, _ := wire.ParseEvent(e)
		reply.Events = append(reply.Events, chunk.Raw)
		at := layoutOf(chunk)
		event := editable.Place{Event: i}
		reply.AddMembers(editable.Part{}, event, chunk, at.thinking, "context")
		reply.AddLogprobs(editable.Part{}, event, chunk, "logprobs", "")
		if text := chunk.Get(at.text); text.Str != "" {
			piece := editable.Piece{Place: event.Member(at.text), Raw: text.Raw, Texts: []editable.TextAt{{}}, IsDelta: true}
			reply.Add(editable.Part{Kind: editable.Text}, piece)
		}
		for item, call := range chunk.Get(at.calls).Array() {
			piece := editable.Piece{Place: event.ItemOf(at.calls, item), Raw: call.Raw, Number: "function.index"}
			reply.Add(editable.Part{Kind: editable.ToolCall, Call: callOf(call)}, piece)
		}
	}
	return reply
}

// AddText implements wire.API. A reply without its text would not show its endpoint, so that is told by its message.
func (API) AddText(reply []byte, text string) []byte {
	path := generateLayout.text
	if gjson.GetBytes(reply, "message").Exists() {
		path = chatLayout.text
	}
	body := wire.Set(string(reply), path, gjson.GetBytes(reply, path).Str+text)
	return []byte(wire.Set(wire.Set(body, "done", true), "done_reason", "stop"))
}
