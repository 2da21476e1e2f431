package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/wire/frame"
)

// The edits of a reply are written here once, on the parts that each API finds.

// EditReply returns a whole, unstreamed reply after an edit of its parts.
func EditReply(api API, reply []byte, edit func(*editable.Reply)) []byte {
	parts := partsOf(api, reply)
	edit(parts)
	return []byte(parts.Write()[0])
}

func partsOf(api API, reply []byte) *editable.Reply {
	return api.Parts([]frame.Event{{Data: TrimMark(reply), IsWholeReply: true}})
}

// EditEvents is EditReply for a run of a stream's events, which starts outside any call.
func EditEvents(api API, events []frame.Event, edit func(*editable.Reply)) (out []byte) {
	parts := api.Parts(events)
	edit(parts)
	for i, data := range parts.Write() {
		if data == parts.Events[i] {
			out = append(out, events[i].Raw...)
		} else if data != "" {
			out = append(out, events[i].WithData(data)...)
		}
	}
	return out
}

// Notice returns a reply that ends the turn with text alone. All that is no part of the answer stays, such as its id and usage.
func Notice(api API, reply []byte, text string) []byte {
	emptied := EditReply(api, reply, func(r *editable.Reply) {
		r.Drop(func(*editable.Part) bool { return true })
	})
	return api.AddText(emptied, text)
}

// InPlaceOf returns fresh as it may be served in place of the refused replies that came before it, with their output added
// to its usage. Its signed reasoning goes, since the client has not seen our turns. That of the first reply still holds.
// It gains the hosted calls that the refused replies left open, since it has their results, and their streams' unknown events.
func InPlaceOf(api API, fresh []byte, refused [][]byte) []byte {
	unsigned := EditReply(api, fresh, func(r *editable.Reply) {
		r.Drop(func(part *editable.Part) bool { return part.Kind == editable.SignedReasoning })
	})
	reply, traits := string(unsigned), api.Traits()
	for _, earlier := range slices.Backward(refused) {
		reply = editable.Prepend(reply, partsOf(api, earlier).Unfinished())
		reply = traits.Usage.add(reply, earlier)
		_, extras := TakeExtras(string(earlier))
		reply = KeepEvents(reply, extras.Events(nil))
	}
	reply = editable.Prepend(reply, partsOf(api, refused[0]).SignedStart())
	if traits.ID != "" {
		reply = CopyFields(reply, gjson.ParseBytes(refused[0]), traits.ID)
	}
	return []byte(reply)
}

// NewParagraph sets text apart from other text that the client has had.
func NewParagraph(text string) string { return "\n\n" + strings.TrimLeft(text, "\n") }

// AfterText returns a text that is to follow another one, which may be empty.
func AfterText(before, text string) string {
	if before == "" {
		return text
	}
	return NewParagraph(text)
}
