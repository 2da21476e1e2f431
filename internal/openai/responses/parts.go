package responses

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Parts implements wire.API. The list of items in a whole response need not agree with
// the events before it, so its items are parts of their own, under another Choice.
func (API) Parts(events []frame.Event) *conversation.Reply {
	reply := &conversation.Reply{EmptyList: "[]", Counter: "sequence_number"}
	s, parts := newResponsesStream(), map[*streamedItem]*conversation.Part{}
	for i, e := range events {
		event, _ := wire.ParseEvent(e)
		reply.Events = append(reply.Events, event.Raw)
		if e.IsWholeReply {
			addOutput(reply, conversation.Place{Event: i}, event)
			continue
		}
		addOutput(reply, conversation.Place{Event: i, Path: "response"}, event.Get("response"))
		s.current = nil
		_, _ = s.Read(e)
		if s.current == nil && event.Get("output_index").Exists() {
			s.itemOf(event)
		}
		if s.current == nil {
			continue
		}
		if parts[s.current] == nil {
			parts[s.current] = &conversation.Part{}
			reply.Parts = append(reply.Parts, parts[s.current])
		}
		parts[s.current].Pieces = append(parts[s.current].Pieces, eventPiece(i, cmp.Or(event.Get("type").Str, e.Name), event))
	}
	for item, part := range parts {
		switch {
		case item.call != nil:
			part.Kind, part.Call = conversation.ToolCall, item.call.Call()
		case item.isReasoning:
			part.Kind = conversation.Reasoning
		case item.hasText:
			part.Kind = conversation.Text
		}
	}
	return reply
}

func eventPiece(index int, kind string, event gjson.Result) *conversation.Piece {
	piece := &conversation.Piece{Place: conversation.Place{Event: index, Item: conversation.NoItem}, Raw: event.Raw, Number: "output_index"}
	switch kind {
	case "response.output_text.delta":
		piece.Texts, piece.IsDelta = []string{"delta"}, true
	case "response.output_text.done":
		piece.Texts = []string{"text"}
	default:
		piece.Texts = append(openai.TextPaths(event.Get("item.content"), "item.content"), "part.text")
	}
	return piece
}

// addOutput adds the items of the response object at a place.
func addOutput(reply *conversation.Reply, at conversation.Place, response gjson.Result) {
	choice := at.Event + 1
	in := func(key string, item int) conversation.Place {
		return conversation.Place{Event: at.Event, Path: strings.TrimPrefix(at.Path+"."+key, "."), Item: item}
	}
	for i, item := range response.Get("output").Array() {
		part := conversation.Part{Choice: choice}
		piece := conversation.Piece{Place: in("output", i), Raw: item.Raw}
		switch call, isCall := itemCall(item); {
		case isCall:
			part.Kind, part.Call = conversation.ToolCall, call
		case item.Get("type").Str == "reasoning":
			part.Kind = conversation.Reasoning
		case item.Get("content").Exists():
			part.Kind, piece.Texts = conversation.Text, openai.TextPaths(item.Get("content"), "content")
		}
		reply.Add(part, piece)
	}
	if text := response.Get("output_text"); text.Type == gjson.String {
		piece := conversation.Piece{Place: in("output_text", conversation.NoItem), Raw: text.Raw, Texts: []string{""}}
		reply.Add(conversation.Part{Kind: conversation.Text, Choice: choice}, piece)
	}
}

// AddText implements wire.API.
func (API) AddText(reply []byte, text string) []byte {
	id := sha256.Sum256([]byte(gjson.GetBytes(reply, "id").Str + text))
	message := wire.Object{
		"type": "message", "id": fmt.Sprintf("%s%x", noticeID, id[:12]), "role": "assistant", "status": "completed",
		"content": []any{wire.Object{"type": "output_text", "text": text, "annotations": []any{}}},
	}
	return []byte(wire.Set(wire.Append(string(reply), "output", wire.JSON(message)), "status", "completed"))
}
