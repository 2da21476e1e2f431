package ollama

import (
	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Parts implements wire.API. The context of /api/generate is a part, since it holds the reply.
func (API) Parts(events []frame.Event) *conversation.Reply {
	reply := &conversation.Reply{}
	for i, e := range events {
		chunk, _ := wire.ParseEvent(e)
		reply.Events = append(reply.Events, chunk.Raw)
		at := layoutOf(chunk)
		event := conversation.Place{Event: i}
		reply.AddMembers(conversation.Part{}, event, chunk, at.thinking, "context")
		reply.AddLogprobs(conversation.Part{}, event, chunk, "logprobs", "")
		if text := chunk.Get(at.text); text.Str != "" {
			piece := conversation.Piece{Place: event.Member(at.text), Raw: text.Raw, Texts: []conversation.TextAt{{}}, IsDelta: true}
			reply.Add(conversation.Part{Kind: conversation.Text}, piece)
		}
		for item, call := range chunk.Get(at.calls).Array() {
			piece := conversation.Piece{Place: event.ItemOf(at.calls, item), Raw: call.Raw, Number: "function.index"}
			reply.Add(conversation.Part{Kind: conversation.ToolCall, Call: callOf(call)}, piece)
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
