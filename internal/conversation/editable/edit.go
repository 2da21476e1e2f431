package editable

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
)

// DropCalls drops the calls for which goes is true.
func (r *Reply) DropCalls(goes func(conversation.Call) bool) {
	r.Drop(func(part *Part) bool { return part.Kind == ToolCall && goes(part.Call) })
}

// Drop drops some parts, and those that the upstream would refuse without them on the next turn.
func (r *Reply) Drop(goes func(*Part) bool) {
	byChoice := map[int][]*Part{}
	for _, part := range r.Parts {
		byChoice[part.Choice] = append(byChoice[part.Choice], part)
	}
	for _, parts := range byChoice {
		dropped := withDependents(parts, goes)
		passOn(parts, dropped)
		renumber(parts, dropped)
		reposition(parts, dropped)
		for part := range dropped {
			for _, piece := range part.Pieces {
				piece.set("")
			}
		}
	}
}

func withDependents(parts []*Part, goes func(*Part) bool) map[*Part]bool {
	dropped := map[*Part]bool{}
	for _, part := range parts {
		if goes(part) || part.Kind == SignedReasoning && len(dropped) > 0 {
			dropped[part] = true
		}
	}
	for i := len(parts) - 2; i >= 0; i-- {
		if parts[i].Kind == Reasoning && dropped[parts[i+1]] {
			dropped[parts[i]] = true
		}
	}
	return dropped
}

func passOn(parts []*Part, dropped map[*Part]bool) {
	var field Field
	for _, part := range parts {
		if part.Kind != ToolCall {
			continue
		}
		if dropped[part] {
			field = cmp.Or(field, part.PassOn)
			continue
		}
		if field.Path != "" && part.PassOn.Path == "" {
			first := part.Pieces[0]
			first.set(replace(first.Raw, field.Path, field.Raw))
		}
		field = Field{}
	}
}

// renumber closes the gaps in the numbers of the parts that stay, on which SDKs crash.
// Some servers give several calls one number, and then that leaves no gap.
func renumber(parts []*Part, dropped map[*Part]bool) {
	stays := map[int64]bool{}
	for _, part := range parts {
		for _, piece := range part.Pieces {
			if number, ok := piece.number(); ok {
				stays[number] = stays[number] || !dropped[part]
			}
		}
	}
	maps.DeleteFunc(stays, func(_ int64, stays bool) bool { return stays })
	gaps := slices.Sorted(maps.Keys(stays))
	for _, part := range parts {
		for _, piece := range part.Pieces {
			if number, ok := piece.number(); ok {
				below, _ := slices.BinarySearch(gaps, number)
				piece.set(lower(piece.Raw, piece.Number, int64(below)))
			}
		}
	}
}

// reposition keeps each of the Positions on its part, which moves up in its list when those before it go.
func reposition(parts []*Part, dropped map[*Part]bool) {
	var gaps []int
	for part := range dropped {
		for _, piece := range part.Pieces {
			if piece.Item != NoItem {
				gaps = append(gaps, piece.Item)
			}
		}
	}
	slices.Sort(gaps)
	for _, part := range parts {
		piece := part.Pieces[0]
		for _, path := range piece.Positions {
			below, _ := slices.BinarySearch(gaps, int(piece.get(path).Int()))
			piece.set(lower(piece.Raw, path, int64(below)))
		}
	}
}

func (p *Piece) number() (_ int64, ok bool) {
	if p.Number == "" {
		return 0, false
	}
	number := gjson.Get(p.Raw, p.Number)
	return number.Int(), number.Type == gjson.Number
}

func (p *Piece) set(raw string) {
	p.edited = p.edited || raw != p.Raw
	p.Raw = raw
}

// Unfinished returns the pending parts of the reply, each after the reasoning that led to it.
func (r *Reply) Unfinished() (parts []*Part) {
	for i, part := range r.Parts {
		if part.Kind != Pending {
			continue
		}
		if i > 0 && r.Parts[i-1].Kind == Reasoning {
			parts = append(parts, r.Parts[i-1])
		}
		parts = append(parts, part)
	}
	return parts
}

// SignedStart returns the signed reasoning that the reply starts with.
func (r *Reply) SignedStart() []*Part {
	end := slices.IndexFunc(r.Parts, func(part *Part) bool { return part.Kind != SignedReasoning })
	if end < 0 {
		return r.Parts
	}
	return r.Parts[:end]
}

// Prepend returns an unstreamed reply that starts with these parts of another.
func Prepend(reply string, parts []*Part) string {
	for _, part := range slices.Backward(parts) {
		piece := part.Pieces[0]
		raw := piece.Raw
		if piece.Item != NoItem {
			for _, item := range gjson.Get(reply, piece.Path).Array() {
				raw += "," + item.Raw
			}
			raw = "[" + raw + "]"
		}
		reply = replace(reply, piece.Path, raw)
	}
	return reply
}
