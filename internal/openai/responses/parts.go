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
	streamed := streamedText(event)
	whole := conversation.TextID{Choice: index + 1}
	switch kind {
	case "response.output_text.delta":
		piece.Texts, piece.IsDelta = []conversation.TextAt{{Path: "delta", ID: streamed}}, true
		piece.Logprobs = []conversation.Field{{Path: "logprobs", Raw: "[]"}}
	case "response.output_text.annotation.added":
		piece.Citations = []conversation.TextAt{{Path: "annotation", ID: streamed}}
	case "response.output_text.done":
		addText(piece, "", whole)
	case "response.content_part.added", "response.content_part.done":
		addText(piece, "part.", whole)
	default:
		addContent(piece, "item.content", whole)
	}
	return piece
}

// streamedText names the text that an event adds to, or annotates.
func streamedText(event gjson.Result) conversation.TextID {
	return conversation.TextID{Item: int(event.Get("output_index").Int()), Part: int(event.Get("content_index").Int())}
}

// addContent adds the texts of the content at a path of a piece.
func addContent(piece *conversation.Piece, path string, first conversation.TextID) {
	for _, text := range openai.Texts(gjson.Get(piece.Raw, path), path, first) {
		if prefix, inPart := strings.CutSuffix(text.Path, "text"); inPart {
			addText(piece, prefix, text.ID)
		} else {
			piece.Texts = append(piece.Texts, text)
		}
	}
}

// addText adds a whole text and what belongs to it, whose paths start with prefix.
func addText(piece *conversation.Piece, prefix string, id conversation.TextID) {
	piece.Texts = append(piece.Texts, conversation.TextAt{Path: prefix + "text", ID: id})
	piece.Citations = append(piece.Citations, conversation.TextAt{Path: prefix + "annotations", ID: id})
	piece.Logprobs = append(piece.Logprobs, conversation.Field{Path: prefix + "logprobs", Raw: "[]"})
}

// addOutput adds the items of the response object at a place.
func addOutput(reply *conversation.Reply, at conversation.Place, response gjson.Result) {
	choice, items := at.Event+1, response.Get("output").Array()
	running := programs{}
	for _, item := range items {
		running.read(item)
	}
	for i, item := range items {
		part := conversation.Part{Choice: choice}
		piece := conversation.Piece{Place: at.ItemOf("output", i), Raw: item.Raw}
		switch call, isCall := itemCall(item); {
		case isCall:
			part.Kind, part.Call = conversation.ToolCall, call
		case item.Get("type").Str == "reasoning":
			part.Kind = conversation.Reasoning
		case running[item.Get("call_id").Str]:
			part.Kind = conversation.Pending
		case item.Get("content").Exists():
			part.Kind = conversation.Text
			addContent(&piece, "content", conversation.TextID{Choice: choice, Item: i})
		}
		reply.Add(part, piece)
	}
	if text := response.Get("output_text"); text.Type == gjson.String {
		texts := []conversation.TextAt{{ID: conversation.TextID{Choice: choice, Item: len(items)}}}
		piece := conversation.Piece{Place: at.Member("output_text"), Raw: text.Raw, Texts: texts}
		reply.Add(conversation.Part{Kind: conversation.Text, Choice: choice}, piece)
	}
}

// programs holds the call ids of the programs that the upstream has begun, and that wait for the calls which they make.
type programs map[string]bool

func (p programs) read(item gjson.Result) {
	switch item.Get("type").Str {
	case "program":
		p[strings.Clone(item.Get("call_id").Str)] = true
	case "program_output":
		delete(p, item.Get("call_id").Str)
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
