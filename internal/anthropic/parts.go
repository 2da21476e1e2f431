package anthropic

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Parts implements wire.API.
func (Messages) Parts(events []frame.Event) *editable.Reply {
	reply := &editable.Reply{EmptyList: "[]"}
	s := newStream()
	byIndex, calls := map[int64]*editable.Part{}, map[*editable.Part]*streamedCall{}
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
			byIndex[index] = &editable.Part{Kind: kindOf(start)}
			reply.Parts = append(reply.Parts, byIndex[index])
		}
		part := byIndex[index]
		calls[part] = s.calls[index]
		part.Pieces = append(part.Pieces, &editable.Piece{
			Place:     editable.Place{Event: i, Item: editable.NoItem},
			Raw:       event.Raw,
			Number:    "index",
			Texts:     []editable.TextAt{{Path: "content_block.text"}, {Path: "delta.text"}},
			Citations: []editable.TextAt{{Path: "content_block.citations"}, {Path: "delta.citation"}},
			IsDelta:   true,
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
func addBlocks(reply *editable.Reply, index int, path string, event gjson.Result) {
	blocks, running := event.Get(path).Array(), hostedCalls{}
	for _, block := range blocks {
		running.read(block)
	}
	for i, block := range blocks {
		part := editable.Part{Kind: kindOf(block), Call: callOf(block)}
		if running[block.Get("id").Str] {
			part.Kind = editable.Pending
		}
		reply.Add(part, editable.Piece{
			Place:     editable.Place{Event: index, Path: path, Item: i},
			Raw:       block.Raw,
			Texts:     []editable.TextAt{{Path: "text"}},
			Citations: []editable.TextAt{{Path: "citations"}},
		})
	}
}

// hostedCalls holds the ids of the calls that the server runs, and whose results have not come yet.
type hostedCalls map[string]bool

func (h hostedCalls) read(block gjson.Result) {
	if strings.HasSuffix(block.Get("type").Str, "_tool_use") {
		h[strings.Clone(block.Get("id").Str)] = true
	} else {
		delete(h, block.Get("tool_use_id").Str)
	}
}

func kindOf(block gjson.Result) editable.Kind {
	switch block.Get("type").Str {
	case "text":
		return editable.Text
	case "tool_use":
		return editable.ToolCall
	case "thinking", "redacted_thinking":
		return editable.SignedReasoning
	}
	return editable.Other
}

// AddText implements wire.API. The text comes before the calls, which their results must follow at once,
// but after all signed reasoning, whose signature covers what stands before it.
func (Messages) AddText(reply []byte, text string) []byte {
	blocks := gjson.GetBytes(reply, "content").Array()
	at, hasCall := len(blocks), false
	for i, block := range blocks {
		switch kindOf(block) {
		case editable.ToolCall:
			at, hasCall = min(at, i), true
		case editable.SignedReasoning:
			at = len(blocks)
		}
	}
	blocks = slices.Insert(blocks, at, gjson.Parse(wire.JSON(wire.Object{"type": "text", "text": text})))
	body := wire.SetRaw(string(reply), "content", wire.List(blocks))
	if !hasCall {
		body = wire.Set(body, "stop_reason", "end_turn")
	}
	return []byte(body)
}
