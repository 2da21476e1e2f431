package anthropic

import (
	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Parts implements wire.API.
func (Messages) Parts(events []frame.Event) *conversation.Reply {
	reply := &conversation.Reply{EmptyList: "[]"}
	s := newStream()
	byIndex, calls := map[int64]*conversation.Part{}, map[*conversation.Part]*streamedCall{}
	for i, e := range events {
		event, _ := wire.ParseEvent(e)
		reply.Events = append(reply.Events, event.Raw)
		addBlocks(reply, i, "content", event)
		addBlocks(reply, i, "message.content", event)
		_, _ = s.Read(e)
		if !event.Get("index").Exists() {
			continue
		}
		index, start := event.Get("index").Int(), event.Get("content_block")
		if byIndex[index] == nil || start.Exists() {
			byIndex[index] = &conversation.Part{Kind: kindOf(start)}
			reply.Parts = append(reply.Parts, byIndex[index])
		}
		part := byIndex[index]
		calls[part] = s.calls[index]
		part.Pieces = append(part.Pieces, &conversation.Piece{
			Place:   conversation.Place{Event: i, Item: conversation.NoItem},
			Raw:     event.Raw,
			Number:  "index",
			Texts:   []string{"content_block.text", "delta.text"},
			IsDelta: true,
		})
	}
	for part, call := range calls {
		if call != nil {
			part.Call = call.Call()
		}
	}
	return reply
}

// addBlocks adds the whole blocks at a path of an event.
func addBlocks(reply *conversation.Reply, index int, path string, event gjson.Result) {
	for i, block := range event.Get(path).Array() {
		piece := conversation.Piece{Place: conversation.Place{Event: index, Path: path, Item: i}, Raw: block.Raw, Texts: []string{"text"}}
		reply.Add(conversation.Part{Kind: kindOf(block), Call: callOf(block)}, piece)
	}
}

func kindOf(block gjson.Result) conversation.Kind {
	switch block.Get("type").Str {
	case "text":
		return conversation.Text
	case "tool_use":
		return conversation.ToolCall
	case "thinking", "redacted_thinking":
		return conversation.SignedReasoning
	}
	return conversation.Other
}

// AddText implements wire.API.
func (Messages) AddText(reply []byte, text string) []byte {
	body := wire.Append(string(reply), "content", wire.JSON(wire.Object{"type": "text", "text": text}))
	if !gjson.Get(body, `content.#(type=="tool_use")`).Exists() {
		body = wire.Set(body, "stop_reason", "end_turn")
	}
	return []byte(body)
}
