package wire

import (
	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/text/jsondoc"
)

// part is one string of a message by the application or its user.
type part struct {
	region.Part
	place  string
	source conversation.Source
}

// Content reads what a message or result holds: a string, a part, or a list of
// them. other reads a part, and returns the text, if any, that from wrote in it.
func (r *Reader) Content(v jsondoc.Value, from From, other func(r *Reader, part jsondoc.Value, from From) jsondoc.Value) {
	first := len(r.pending)
	r.lastPart = -1
	r.content(v, from, other)
	if len(r.pending) > first {
		r.addMessage(r.pending[first:], from)
		r.pending = r.pending[:first]
	}
	r.lastPart = -1
}

func (r *Reader) content(v jsondoc.Value, from From, other func(*Reader, jsondoc.Value, From) jsondoc.Value) {
	if v.IsArray() {
		for item := range v.Items() {
			r.content(item, from, other)
		}
		return
	}
	if v.IsObject() {
		v = other(r, v, from)
	}
	switch {
	case !from.Own() && v.IsString():
		first := len(r.Passages)
		r.Text(v, from)
		r.endPart(first)
	case !from.Own():
		r.Data(v, from)
	case !v.IsString():
		r.Unknown(v, from)
	case len(r.pending) == maxPassages:
		r.tooMany = true
	case v.HasText():
		r.pending = append(r.pending, part{Part: region.Part{Text: v.String()}, place: r.place(v), source: sourceOf(v)})
	}
}

// addMessage splits the parts of one message into its author's words and the
// documents between them. A document may open in one part and close in another.
func (r *Reader) addMessage(parts []part, from From) {
	r.parts = r.parts[:0]
	for i, start := 0, 0; i < len(parts); i++ {
		parts[i].Start, start = start, start+len(parts[i].Text)+1
		r.parts = append(r.parts, parts[i].Part)
	}
	regions := region.Find(r.parts, from.Author == conversation.User, r.markers)
	r.lastPart = -1
	for _, p := range parts {
		first, done := len(r.Passages), p.Start
		for ; len(regions) > 0 && regions[0].Start < p.End(); regions = regions[1:] {
			marked, author := regions[0], From{Author: conversation.Document, Tool: regions[0].Tool}
			if marked.Tool != "" {
				author.Author = conversation.ToolResult
			}
			start, end := max(marked.Start, done), min(marked.End, p.End())
			if start < end {
				r.addSpan(p, done, start, from)
				r.addSpan(p, start, end, author)
				done = end
			}
			if marked.End > p.End() {
				break
			}
		}
		r.addSpan(p, done, p.End(), from)
		r.endPart(first)
		if from.Author == conversation.User {
			r.InUserText(first)
		}
	}
}

// Prose reads a string of the assistant's prose. Any other value is left out.
func (r *Reader) Prose(v jsondoc.Value) {
	if v.HasText() && len(r.Said) < maxPassages {
		r.Said = append(r.Said, conversation.PastText{Turn: r.turn, Raw: v.Raw()})
	}
}

// endPart links the passages from first on, which are one part's, to the part before.
func (r *Reader) endPart(first int) {
	if first < len(r.Passages) {
		r.Passages[first].Continues, r.lastPart = first == r.lastPart, len(r.Passages)
	}
}

func (r *Reader) addSpan(p part, start, end int, from From) {
	at := p.source
	at.Offset = int32(start - p.Start)
	r.add(p.Text[start-p.Start:end-p.Start], from, p.place, at)
}
