package decode

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// Base64 writes each group of three bytes as four digits, so whole groups can be cut and the rest still decodes.
const groupBytes, groupDigits = 3, 4

// Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Base64Parts returns the parts of decoded[start:end] whose base64 can be cut so that the rest decodes to whole
// characters. They leave a few characters of the span, and take only white space beside it.
func Base64Parts(decoded string, start, end int) []Span {
	groups := wholeGroups(decoded, start, end)
	if groups.Start >= groups.End {
		return wideRuns(decoded, start, end)
	}
	parts := append(wideRuns(decoded, start, groups.Start), groups)
	return append(parts, wideRuns(decoded, groups.End, end)...)
}

// wholeGroups moves each end of a span to where both a group and a character start: outwards over white space, or else inwards.
func wholeGroups(decoded string, start, end int) Span {
	if outer := start - start%groupBytes; strings.Trim(decoded[outer:start], blanks) == "" {
		start = outer
	}
	if outer := min((end+groupBytes-1)/groupBytes*groupBytes, len(decoded)); strings.Trim(decoded[end:outer], blanks) == "" {
		end = outer
	}
	for start < end && !isEdge(decoded, start) {
		start++
	}
	for end > start && !isEdge(decoded, end) {
		end--
	}
	return Span{start, end}
}

const blanks = " \t\r\n"

func isEdge(decoded string, at int) bool {
	return at == len(decoded) || at%groupBytes == 0 && utf8.RuneStart(decoded[at])
}

// startsWide reports whether a character of three bytes, as in Chinese, Thai or Hindi, starts at an offset.
func startsWide(decoded string, at int) bool { return at < len(decoded) && decoded[at]>>4 == 0xE }

// wideRuns returns each run of three-byte characters in a span, less its last. Such a run may never meet the edge of a group.
// But all these characters start with the same four bits, so the digit that straddles the start of one also fits any other.
func wideRuns(decoded string, start, end int) (runs []Span) {
	for at := start; at < end; at++ {
		from := at
		for at+groupBytes <= end && startsWide(decoded, at) && startsWide(decoded, at+groupBytes) {
			at += groupBytes
		}
		if at > from {
			runs = append(runs, Span{from, at})
		}
	}
	return runs
}

// Base64Source returns a function that maps a span of decoded to the digits of the base64 s[start:], from which it came.
// It maps each of Base64Parts exactly, and moves the ends of any other span so that a cut breaks no character.
func Base64Source(s string, start int, decoded string) func(start, end int) (from, to int) {
	digits := sync.OnceValue(func() *Map { return withoutBlanks(s, start) }) // Most runs are never cut.
	digitsBefore := func(at int) int { return (at*groupDigits + groupBytes - 1) / groupBytes }
	return func(start, end int) (from, to int) {
		cut := cuttable(decoded, start, end)
		from, to = digits().Source(digitsBefore(cut.Start), digitsBefore(cut.End))
		if cut.End == len(decoded) {
			to = len(s)
		}
		return from, to
	}
}

// cuttable returns a span that can be cut as one piece: the given one, the groups in it, or else the groups around it.
func cuttable(decoded string, start, end int) Span {
	if (end-start)%groupBytes == 0 && startsWide(decoded, start) && startsWide(decoded, end) {
		return Span{start, end}
	}
	if groups := wholeGroups(decoded, start, end); groups.Start < groups.End {
		return groups
	}
	for start > 0 && !isEdge(decoded, start) {
		start--
	}
	for !isEdge(decoded, end) {
		end++
	}
	return Span{start, end}
}

// withoutBlanks maps s[start:], less its white space, to s.
func withoutBlanks(s string, start int) *Map {
	m := new(Map)
	r := NewRewriter(s, start, m)
	for i := start; i < len(s); i++ {
		if s[i] <= ' ' {
			r.Replace(i, i+1, "")
		}
	}
	return m
}
