package wire

import (
	"slices"
	"strings"
)

// part is one string of a message by the application or its user.
type part struct {
	text, place string
	source      source
	// start is its offset in the message's joined text.
	start int
}

func (p part) end() int { return p.start + len(p.text) }

// Content reads what a message or result holds: a string, a part, or a list of
// them. other reads a part, and returns the text, if any, that from wrote in it.
func (r *Reader) Content(v Value, from From, other func(r *Reader, part Value, from From) Value) {
	first := len(r.pending)
	r.lastPart = -1
	r.content(v, from, other)
	if len(r.pending) > first {
		r.addMessage(r.pending[first:], from)
		r.pending = r.pending[:first]
	}
	r.lastPart = -1
}

func (r *Reader) content(v Value, from From, other func(*Reader, Value, From) Value) {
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
		r.tooManyTexts()
	case v.end-v.start > 2:
		r.pending = append(roomy(r.pending), part{text: v.String(), place: r.place(v), source: sourceOf(v)})
	}
}

// addMessage splits the parts of one message into its author's words and the
// documents between them. A document may open in one part and close in another.
func (r *Reader) addMessage(parts []part, from From) {
	regions := findRegions(join(parts), parts, from.Origin, r.markers)
	r.lastPart = -1
	for _, p := range parts {
		first, done := len(r.Passages), p.start
		for ; len(regions) > 0 && regions[0].start < p.end(); regions = regions[1:] {
			region := regions[0]
			start, end := max(region.start, done), min(region.end, p.end())
			if start < end {
				r.addSpan(p, done, start, from)
				r.addSpan(p, start, end, region.from)
				done = end
			}
			if region.end > p.end() {
				break
			}
		}
		r.addSpan(p, done, p.end(), from)
		if r.endPart(first); from.Origin == User {
			r.InUserText(first)
		}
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
	at.offset = int32(start - p.start)
	r.add(p.text[start-p.start:end-p.start], from, p.place, at)
}

// join returns the parts as lines of one text, and sets their starts.
func join(parts []part) string {
	if len(parts) == 1 {
		return parts[0].text
	}
	size := 0
	for i := range parts {
		parts[i].start = size
		size += len(parts[i].text) + 1
	}
	var text strings.Builder
	text.Grow(size)
	for _, p := range parts {
		text.WriteString(p.text)
		text.WriteByte('\n')
	}
	return text.String()
}

// roomy doubles a full slice. Left to append, a long one grows by quarters, and
// allocates five times its size on the way.
func roomy[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}
