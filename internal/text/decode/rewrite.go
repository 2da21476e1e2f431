package decode

import (
	"sort"
	"strings"
)

// A change says that the source's bytes from start to end became those from newStart to newEnd.
type change struct{ start, end, newStart, newEnd int32 }

// Map relates the offsets of a rewritten text to those of its source. The zero Map changes none.
type Map struct {
	// changes start with an empty one that says where the text starts in the source.
	changes []change
	// last is the change that was used last, since offsets come nearly in order.
	last int
}

// Source returns the bytes that a span of the rewritten text came from. It takes a
// replacement whole, and leaves out what was deleted right before or after the span.
func (m *Map) Source(start, end int) (from, to int) {
	if len(m.changes) == 0 {
		return start, end
	}
	c := m.lastStartingBy(start)
	from = int(c.start)
	if start >= int(c.newEnd) {
		from = start + int(c.end-c.newEnd)
	}
	if end == start {
		return from, from
	}
	c = m.lastStartingBy(end - 1)
	return from, int(c.end) + max(end-int(c.newEnd), 0)
}

func (m *Map) lastStartingBy(offset int) change {
	if next := m.last + 1; int(m.changes[m.last].newStart) > offset || next < len(m.changes) && int(m.changes[next].newStart) <= offset {
		m.last = sort.Search(len(m.changes), func(i int) bool { return int(m.changes[i].newStart) > offset }) - 1
	}
	return m.changes[m.last]
}

// Shift says how far a span of the source has moved, unless a change touched it.
func (m *Map) Shift(start, end int) (by int, untouched bool) {
	i := sort.Search(len(m.changes), func(i int) bool { return int(m.changes[i].end) > start })
	return int(m.changes[i-1].newEnd - m.changes[i-1].end), i == len(m.changes) || int(m.changes[i].start) >= end
}

// Rewriter copies a text with some spans replaced, which must come in order.
type Rewriter struct {
	source  string
	done    int // how much of source has been copied or replaced
	out     strings.Builder
	offsets *Map
}

// NewRewriter starts on source[start:]. It fills offsets, if that is not nil.
func NewRewriter(source string, start int, offsets *Map) Rewriter {
	if offsets != nil {
		offsets.changes, offsets.last = append(offsets.changes[:0], change{start: int32(start), end: int32(start)}), 0
	}
	return Rewriter{source: source, done: start, offsets: offsets}
}

// Replace writes with in the place of source[start:end].
func (r *Rewriter) Replace(start, end int, with string) {
	if !r.Changed() {
		r.out.Grow(len(r.source) - r.done + 1)
	}
	r.out.WriteString(r.source[r.done:start])
	if r.offsets != nil {
		r.offsets.changes = append(r.offsets.changes, change{int32(start), int32(end), int32(r.out.Len()), int32(r.out.Len() + len(with))})
	}
	r.out.WriteString(with)
	r.done = end
}

// Changed reports whether anything was replaced.
func (r *Rewriter) Changed() bool { return r.out.Cap() > 0 }

// Done is the end of the last replacement.
func (r *Rewriter) Done() int { return r.done }

// Offset is where source[i], which must lie after the last replacement, will stand.
func (r *Rewriter) Offset(i int) int { return r.out.Len() + i - r.done }

// String ends the rewriting, and returns the new text.
func (r *Rewriter) String() string {
	if !r.Changed() {
		return r.source[r.done:]
	}
	r.out.WriteString(r.source[r.done:])
	return r.out.String()
}
