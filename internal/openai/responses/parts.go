package responses

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/openai"
	"llmproxy/internal/openai/responses/input"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Parts implements wire.API. The list of items in a whole response need not agree with
// the events before it, so its items are parts of their own, under another Choice.
func (API) Parts(events []frame.Event) *editable.Reply {
	reply := &editable.Reply{EmptyList: "[]", Counter: "sequence_number"}
	s, parts := newResponsesStream(), map[*streamedItem]*editable.Part{}
	for i, e := range events {
		event, _ := wire.ParseEvent(e)
		reply.Events = append(reply.Events, event.Raw)
		if e.IsWholeReply {
			addOutput(reply, editable.Place{Event: i}, event)
			continue
		}
		addOutput(reply, editable.Place{Event: i, Path: "response"}, event.Get("response"))
		s.current = nil
		_, _ = s.Read(e)
		if s.current == nil && event.Get("output_index").Exists() {
			s.itemOf(event)
		}
		if s.current == nil {
			continue
		}
		if parts[s.current] == nil {
			parts[s.current] = &editable.Part{}
			reply.Parts = append(reply.Parts, parts[s.current])
		}
		parts[s.current].Pieces = append(parts[s.current].Pieces, eventPiece(i, cmp.Or(event.Get("type").Str, e.Name), event))
	}
	for item, part := range parts {
		switch {
		case item.call != nil:
			part.Kind, part.Call = editable.ToolCall, item.call.Call()
		case item.isReasoning:
			part.Kind = editable.Reasoning
		case item.hasText:
			part.Kind = editable.Text
		}
	}
	return reply
}

func eventPiece(index int, kind string, event gjson.Result) *editable.Piece {
	piece := &editable.Piece{Place: editable.Place{Event: index, Item: editable.NoItem}, Raw: event.Raw, Number: "output_index"}
	streamed := streamedText(event)
	whole := editable.TextID{Choice: index + 1}
	switch kind {
	case "response.output_text.delta":
		piece.Texts, piece.IsDelta = []editable.TextAt{{Path: "delta", ID: streamed}}, true
		piece.Logprobs = []editable.Field{{Path: "logprobs", Raw: "[]"}}
	case "response.output_text.annotation.added":
		piece.Citations = []editable.TextAt{{Path: "annotation", ID: streamed}}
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
func streamedText(event gjson.Result) editable.TextID {
	return editable.TextID{Item: int(event.Get("output_index").Int()), Part: int(event.Get("content_index").Int())}
}

// addContent adds the texts of the content at a path of a piece.
func addContent(piece *editable.Piece, path string, first editable.TextID) {
	for _, text := range openai.Texts(gjson.Get(piece.Raw, path), path, first) {
		if prefix, inPart := strings.CutSuffix(text.Path, "text"); inPart {
			addText(piece, prefix, text.ID)
		} else {
			piece.Texts = append(piece.Texts, text)
		}
	}
}

// addText adds a whole text and what belongs to it, whose paths start with prefix.
func addText(piece *editable.Piece, prefix string, id editable.TextID) {
	piece.Texts = append(piece.Texts, editable.TextAt{Path: prefix + "text", ID: id})
	piece.Citations = append(piece.Citations, editable.TextAt{Path: prefix + "annotations", ID: id})
	piece.Logprobs = append(piece.Logprobs, editable.Field{Path: prefix + "logprobs", Raw: "[]"})
}

// addOutput adds the items of the response object at a place.
func addOutput(reply *editable.Reply, at editable.Place, response gjson.Result) {
	choice, items := at.Event+1, response.Get("output").Array()
	running := programs{}
	for _, item := range items {
		running.read(item)
	}
	for i, item := range items {
		part := editable.Part{Choice: choice}
		piece := editable.Piece{Place: at.ItemOf("output", i), Raw: item.Raw}
		switch call, isCall := openai.ItemCall(item); {
		case isCall:
			part.Kind, part.Call = editable.ToolCall, call
		case item.Get("type").Str == "reasoning":
			part.Kind = editable.Reasoning
		case running[item.Get("call_id").Str]:
			part.Kind = editable.Pending
		case item.Get("content").Exists():
			part.Kind = editable.Text
			addContent(&piece, "content", editable.TextID{Choice: choice, Item: i})
		}
		reply.Add(part, piece)
	}
	if text := response.Get("output_text"); text.Type == gjson.String {
		texts := []editable.TextAt{{ID: editable.TextID{Choice: choice, Item: len(items)}}}
		piece := editable.Piece{Place: at.Member("output_text"), Raw: text.Raw, Texts: texts}
		reply.Add(editable.Part{Kind: editable.Text, Choice: choice}, piece)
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
		"type": "message", "id": fmt.Sprintf("%s%x", input.NoticeID, id[:12]), "role": "assistant", "status": "completed",
		"content": []any{wire.Object{"type": "output_text", "text": text, "annotations": []any{}}},
	}
	return []byte(wire.Set(wire.Append(string(reply), "output", wire.JSON(message)), "status", "completed"))
}
