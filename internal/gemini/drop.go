package gemini

import (
	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// noSignature is what Gemini takes in the place of a thought signature.
const noSignature = "skip_thought_signature_validator"

// WithoutCalls implements wire.API.
func (api API) WithoutCalls(body []byte, drop func(conversation.Call) bool) []byte {
	return []byte(withoutCalls([]frame.Event{{Data: wire.TrimMark(body)}}, drop)[0])
}

// EventsWithoutCalls implements wire.API. An event that loses all its parts stays, for its usage and finish reason.
func (API) EventsWithoutCalls(events []frame.Event, drop func(conversation.Call) bool) (out []byte) {
	for i, data := range withoutCalls(events, drop) {
		if chunk, _ := parseEvent(events[i]); data == chunk.Raw {
			out = append(out, events[i].Raw...)
		} else {
			out = append(out, events[i].WithData(data)...)
		}
	}
	return out
}

// withoutCalls returns the data of each event. Only a turn's first call is signed, and Gemini
// refuses a turn whose first call is not, so the call that becomes the first is marked.
func withoutCalls(events []frame.Event, drop func(conversation.Call) bool) (chunks []string) {
	var owners []*call // of each part, in order
	s := &stream{discard: true, onPart: func(_ gjson.Result, of *call) { owners = append(owners, of) }}
	for _, e := range events {
		_, _ = s.Read(e)
	}
	s.End()
	dropped, lostSignature := map[*call]bool{}, map[int]bool{}
	for _, e := range events {
		chunk, _ := parseEvent(e)
		chunks = append(chunks, editParts(chunk.Raw, func(index int, part gjson.Result) string {
			owner, signed := owners[0], field(part, thoughtSignature).Exists()
			if owners = owners[1:]; owner == nil {
				return part.Raw
			}
			if _, known := dropped[owner]; !known {
				dropped[owner] = drop(owner.Call())
			}
			if dropped[owner] {
				lostSignature[index] = lostSignature[index] || signed
				return ""
			}
			needsMark := lostSignature[index] && !signed
			if lostSignature[index] = false; needsMark {
				return wire.Set(part.Raw, thoughtSignature.camel, noSignature)
			}
			return part.Raw
		}))
	}
	return chunks
}

// editParts lets edit replace each part of a reply or an event. It returns "" to leave one out.
func editParts(chunk string, edit func(candidate int, part gjson.Result) string) string {
	position := -1
	return wire.EditList(chunk, "candidates", func(item gjson.Result) string {
		position++
		index := indexOf(item, position)
		edited := wire.EditList(item.Raw, "content.parts", func(part gjson.Result) string { return edit(index, part) })
		if edited != item.Raw && !wire.IsSet(gjson.Get(edited, "content.parts")) {
			// The SDKs' chats forget a whole turn if one of its events has content without parts.
			return wire.SetRaw(edited, "content.parts", `[{"text":""}]`)
		}
		return edited
	})
}
