package content

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// Change replaces a span of a text.
type Change struct {
	Span
	Text string
}

// Merge sorts changes, and joins those that overlap under the replacement of the first. It reuses its argument.
func Merge(changes []Change) []Change {
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	merged := changes[:0]
	for _, c := range changes {
		if last := len(merged) - 1; last >= 0 && c.Start < merged[last].End {
			merged[last].End = max(merged[last].End, c.End)
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

// Apply makes changes that are sorted and do not overlap.
func Apply(text string, changes []Change) string {
	var out strings.Builder
	done := 0
	for _, c := range changes {
		out.WriteString(text[done:c.Start])
		out.WriteString(c.Text)
		done = c.End
	}
	return out.String() + text[done:]
}

// origin says that a span of Content.Text is a copy of the input from an offset on.
type origin struct {
	Span
	input int
}

// InputLength is the length of the input so far. The input is all the text that has been given
// to the Builder, in that order, with each character counted as InputWidth says.
func (b *Builder) InputLength() int { return b.input }

// InputWidth is the number of bytes that a character takes in the input. It is 0 for one that is dropped.
func InputWidth(c rune) int { return max(utf8.RuneLen(printable(c)), 0) }

// InputOf returns the parts of the input that a span of Text came from. Labels and the names of sections come from none.
func (c *Content) InputOf(span Span) (parts []Span) {
	first := sort.Search(len(c.origins), func(i int) bool { return c.origins[i].End > span.Start })
	for _, o := range c.origins[first:] {
		if o.Start >= span.End {
			break
		}
		shift := o.input - o.Start
		parts = append(parts, Span{max(o.Start, span.Start) + shift, min(o.End, span.End) + shift})
	}
	return parts
}

// addOrigin gives the cells of a row one origin, which saves much memory in a large sheet.
func (b *Builder) addOrigin(o origin) {
	if n := len(b.content.origins); n > 0 {
		last := &b.content.origins[n-1]
		if o.Start == last.End+1 && b.text[last.End] == '\t' && o.input-o.Start == last.input-last.Start {
			last.End = o.End
			return
		}
	}
	b.content.origins = append(b.content.origins, o)
}
