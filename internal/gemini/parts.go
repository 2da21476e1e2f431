package gemini

import (
	"strconv"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

const (
	// noSignature is what Gemini takes in the place of a thought signature. Google documents it with underscores, and reads it as
	// base64. This is the same bytes in the standard alphabet, which is the only one that its Go SDK reads.
	noSignature = `"skip/thought/signature/validator"`
	// noParts stands for an empty list: the SDKs' chats forget a whole turn if one of its events has content without parts.
	noParts = `[{"text":""}]`
)

// Parts implements wire.API.
func (API) Parts(events []frame.Event) *editable.Reply {
	f := partFinder{reply: &editable.Reply{EmptyList: noParts, CitesBytes: true}, calls: map[*call]*editable.Part{}}
	s := &stream{discard: true, onPart: func(_ gjson.Result, of *call) { f.owners = append(f.owners, of) }}
	for i, e := range events {
		_, _ = s.Read(e)
		chunk, _ := parseEvent(e)
		f.reply.Events = append(f.reply.Events, chunk.Raw)
		for position, candidate := range chunk.Get("candidates").Array() {
			at := editable.Place{Event: i, Path: "candidates." + strconv.Itoa(position)}
			f.addCandidate(at, indexOf(candidate, position), candidate, !e.IsWholeReply)
		}
	}
	s.End()
	for call, part := range f.calls {
		part.Call = call.Call()
	}
	return f.reply
}

type partFinder struct {
	reply *editable.Reply
	// owners has, for each of Gemini's parts in the current event, the call that it belongs to or nil.
	owners []*call
	calls  map[*call]*editable.Part
}

func (f *partFinder) addCandidate(at editable.Place, choice int, candidate gjson.Result, streamed bool) {
	var texts []editable.TextID
	for i, item := range candidate.Get("content.parts").Array() {
		piece := editable.Piece{Place: at.ItemOf("content.parts", i), Raw: item.Raw}
		part := editable.Part{Choice: choice}
		if item.Get("text").Exists() && !item.Get("thought").Bool() {
			text := editable.TextID{Choice: choice}
			if !streamed {
				text.Part = i
			}
			texts = append(texts, text)
			part.Kind, piece.Texts, piece.IsDelta = editable.Text, []editable.TextAt{{Path: "text", ID: text}}, streamed
		}
		owner := f.owners[0]
		f.owners = f.owners[1:]
		if owner == nil {
			f.reply.Add(part, piece)
		} else {
			f.addToCall(owner, choice, &piece)
		}
	}
	other := editable.Part{Choice: choice}
	f.reply.AddMembers(other, at, candidate, "finishMessage")
	f.reply.AddLogprobs(other, at, candidate, "logprobsResult", "")
	first := append(texts, editable.TextID{Choice: choice})[0]
	for _, key := range [...]string{"groundingMetadata", "citationMetadata"} {
		if metadata := candidate.Get(key); metadata.IsObject() {
			f.reply.Add(other, citingPiece(at.Member(key), metadata, first, streamed))
		}
	}
}

// citingPiece reads what refers to a text. Offsets count from the start of the first, unless an unstreamed reply names another part.
func citingPiece(at editable.Place, metadata gjson.Result, first editable.TextID, streamed bool) editable.Piece {
	piece := editable.Piece{Place: at, Raw: metadata.Raw}
	piece.Citations = []editable.TextAt{{Path: "groundingChunks"}, {Path: "citations", ID: first}, {Path: "citationSources", ID: first}}
	for i, support := range metadata.Get("groundingSupports").Array() {
		path, text := "groundingSupports."+strconv.Itoa(i), first
		if part := support.Get("segment.partIndex"); part.Exists() && !streamed {
			text.Part = int(part.Int())
			piece.Positions = append(piece.Positions, path+".segment.partIndex")
		}
		piece.Citations = append(piece.Citations, editable.TextAt{Path: path, ID: text})
	}
	return piece
}

// addToCall allows for only a turn's first call being signed. Gemini refuses a turn whose first call is not.
func (f *partFinder) addToCall(owner *call, choice int, piece *editable.Piece) {
	part := f.calls[owner]
	if part == nil {
		part = &editable.Part{Kind: editable.ToolCall, Choice: choice}
		f.calls[owner] = part
		f.reply.Parts = append(f.reply.Parts, part)
	}
	part.Pieces = append(part.Pieces, piece)
	if field(gjson.Parse(piece.Raw), thoughtSignature).Exists() {
		part.PassOn = editable.Field{Path: thoughtSignature.camel, Raw: noSignature}
	}
}

// AddText implements wire.API.
func (API) AddText(reply []byte, text string) []byte {
	parts := gjson.GetBytes(reply, partsPath)
	body := string(reply)
	if !parts.Exists() || parts.Raw == noParts {
		body = withParts(body, "[]")
	}
	body = wire.Append(body, partsPath, wire.JSON(wire.Object{"text": text}))
	return []byte(wire.Set(body, "candidates.0.finishReason", "STOP"))
}
