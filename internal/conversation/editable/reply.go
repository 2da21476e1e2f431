// Package editable holds a reply as parts, and the edits of those parts, which serve every API.
package editable

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"llmproxy/internal/conversation"
)

// Reply is a model's reply as parts that know their place in its JSON. The edits change
// the parts, and Write puts them back, so all that is no part of an edit stays as it came.
type Reply struct {
	// Events is the JSON of each event of a stream, or of the one unstreamed reply. It is "" for an event that has none.
	Events []string
	// Parts are in the order of the reply.
	Parts []*Part
	// EmptyList takes the place of a list that loses all its items. If it is "", the list goes too.
	EmptyList string
	// Counter is the key of a number that counts the events; "" if they have none.
	Counter string
	// CitesBytes is true where the offsets of citations count bytes, and false where they count characters.
	CitesBytes bool
}

// Kind says what a part of a reply is.
type Kind uint8

const (
	// Other is content that no check reads, such as a hosted tool's work.
	Other Kind = iota
	// Text is text for the user.
	Text
	// ToolCall is a call that the client is asked to run.
	ToolCall
	// Reasoning is the model's thoughts. The upstream refuses them later without the part that follows them.
	Reasoning
	// SignedReasoning is thoughts with a signature over all that came before them.
	SignedReasoning
	// Pending is a hosted tool's call that waits for the client's results. Its own result comes in a later reply.
	Pending
)

// Part is one text, call or other item of a reply.
type Part struct {
	Kind Kind
	// Choice tells the alternatives of a reply apart.
	Choice int
	Call   conversation.Call
	// PassOn is a field that the next call must be given if this one goes, unless it has its own.
	PassOn Field
	// Pieces has one entry in an unstreamed reply, and one for each event of the part in a stream.
	Pieces []*Piece
}

// Field is a path in a piece, and a value for it in JSON.
type Field struct{ Path, Raw string }

// Piece is a JSON value that belongs to a part.
type Piece struct {
	Place
	// Raw is the value; "" once it is dropped.
	Raw string
	// Number is the path in Raw of the number by which a stream refers to the part; "" if it has none.
	Number string
	// Positions are the paths in Raw of numbers that refer to another part by its Item, in an unstreamed reply.
	Positions []string
	// Texts are its texts for the user.
	Texts []TextAt
	// Citations are the values that hold offsets into a text, or addresses of its sources.
	Citations []TextAt
	// Logprobs are the values that spell a text out token by token, each with the JSON that empties it.
	Logprobs []Field
	// IsDelta is true where the text continues that of the pieces before it, and does not repeat it.
	IsDelta bool

	edited bool
}

// Place is where a piece stands: item Item of the list at Path in an event. If Item is NoItem,
// it is the value at Path itself, and with an empty Path, the whole event.
type Place struct {
	Event int
	Path  string
	Item  int
}

// Member is the place of a member of the object that stands here.
func (p Place) Member(key string) Place { return p.ItemOf(key, NoItem) }

// ItemOf is the place of an item of a list, which is a member of the object that stands here.
func (p Place) ItemOf(key string, item int) Place {
	return Place{p.Event, strings.TrimPrefix(p.Path+"."+key, "."), item}
}

// NoItem is the Item of a Place that is not in a list.
const NoItem = -1

// Add adds a part that has one piece.
func (r *Reply) Add(part Part, piece Piece) {
	part.Pieces = []*Piece{&piece}
	r.Parts = append(r.Parts, &part)
}

// AddMembers adds, as parts of one kind, those of the keys that are set in the object at a place.
func (r *Reply) AddMembers(part Part, at Place, object gjson.Result, keys ...string) {
	for _, key := range keys {
		if member := object.Get(key); member.Type != gjson.Null {
			r.Add(part, Piece{Place: at.Member(key), Raw: member.Raw})
		}
	}
}

// AddLogprobs adds the member of the object at a place that spells a text out. An edit of the text puts empty there.
func (r *Reply) AddLogprobs(part Part, at Place, object gjson.Result, key, empty string) {
	if member := object.Get(key); member.Type != gjson.Null {
		r.Add(part, Piece{Place: at.Member(key), Raw: member.Raw, Logprobs: []Field{{Raw: empty}}})
	}
}

// Write returns the JSON of each event after the edits; "" for one that is dropped whole.
func (r *Reply) Write() []string {
	events := slices.Clone(r.Events)
	lists := map[Place]map[int]string{}
	for piece := range r.pieces {
		switch event := events[piece.Event]; {
		case !piece.edited:
		case piece.Item != NoItem:
			list := Place{Event: piece.Event, Path: piece.Path}
			if lists[list] == nil {
				lists[list] = map[int]string{}
			}
			lists[list][piece.Item] = piece.Raw
		default:
			events[piece.Event] = replace(event, piece.Path, piece.Raw)
		}
	}
	for list, items := range lists {
		event := events[list.Event]
		events[list.Event] = replace(event, list.Path, r.listWith(gjson.Get(event, list.Path), items))
	}
	r.recount(events)
	return events
}

func (r *Reply) pieces(yield func(*Piece) bool) {
	for _, part := range r.Parts {
		for _, piece := range part.Pieces {
			if !yield(piece) {
				return
			}
		}
	}
}

func (r *Reply) listWith(list gjson.Result, edited map[int]string) string {
	var items []string
	for i, item := range list.Array() {
		raw, isEdited := edited[i]
		if !isEdited {
			raw = item.Raw
		}
		if raw != "" {
			items = append(items, raw)
		}
	}
	if len(items) == 0 {
		return r.EmptyList
	}
	return "[" + strings.Join(items, ",") + "]"
}

// recount closes the gaps that dropped events leave in the Counter.
func (r *Reply) recount(events []string) {
	var dropped int64
	for i, event := range events {
		if event == "" && r.Events[i] != "" {
			dropped++
		} else if dropped > 0 && r.Counter != "" {
			events[i] = lower(event, r.Counter, dropped)
		}
	}
}

// replace sets the value at a path of ours, which cannot fail. An empty value deletes it.
func replace(object, path, raw string) string {
	switch {
	case path == "":
		return raw
	case raw == "":
		object, _ = sjson.Delete(object, path)
	default:
		object, _ = sjson.SetRaw(object, path, raw)
	}
	return object
}

// lower takes n from the number at path, if there is one.
func lower(object, path string, n int64) string {
	number := gjson.Get(object, path)
	if number.Type != gjson.Number || n == 0 {
		return object
	}
	return replace(object, path, strconv.FormatInt(number.Int()-n, 10))
}
