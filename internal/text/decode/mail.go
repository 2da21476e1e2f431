package decode

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// QuotedPrintable decodes s[start:] and fills m. Bytes that are not UTF-8 are read as Latin-1.
func QuotedPrintable(s string, start int, m *Map) string {
	if decoded := quotedPrintable(s, start, m, func(c rune) string { return string([]byte{byte(c)}) }); utf8.ValidString(decoded) {
		return decoded
	}
	return quotedPrintable(s, start, m, func(c rune) string { return string(c) })
}

func quotedPrintable(s string, start int, m *Map, decodeByte func(rune) string) string {
	r := NewRewriter(s, start, m)
	for n := range Offsets(s[start:], '=') {
		i := start + n
		if size := LineBreakSize(s[i+1:]); size > 0 {
			r.Replace(i, i+1+size, "")
		} else if c, size := Hex(s[i:], 1, 2); size > 0 {
			r.Replace(i, i+size, decodeByte(c))
		}
	}
	return r.String()
}

// LineBreakSize is the length of the line break that s starts with, or 0. Mail servers may put spaces before it.
func LineBreakSize(s string) int {
	rest := strings.TrimLeft(s, " \t")
	for _, lineBreak := range [...]string{"\r\n", "\n", "\r"} {
		if strings.HasPrefix(rest, lineBreak) {
			return len(s) - len(rest) + len(lineBreak)
		}
	}
	return 0
}

// Base64 writes each group of three bytes as four digits, so whole groups can be cut and the rest still decodes.
const groupBytes, groupDigits = 3, 4

// Base64Source returns a function that maps a span of decoded to whole groups of the base64 s[start:], from which it came.
func Base64Source(s string, start int, decoded string) func(start, end int) (from, to int) {
	digits := sync.OnceValue(func() *Map { return withoutBlanks(s, start) }) // Most runs are never cut.
	return func(start, end int) (from, to int) {
		first, last := groupEdge(decoded, start, 1), groupEdge(decoded, end, -1)
		if first >= last {
			first, last = start, end+groupBytes-1
		}
		from, to = digits().Source(first/groupBytes*groupDigits, last/groupBytes*groupDigits)
		if last >= len(decoded) {
			to = len(s)
		}
		return from, to
	}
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

// groupEdge moves one end of a cut to the edge of a group: outwards over white space, or else inwards,
// which leaves a few letters of the order and takes none of the honest text. inwards is 1 or -1.
func groupEdge(decoded string, at, inwards int) int {
	below := at - at%groupBytes
	if below == at || at == len(decoded) {
		return at
	}
	outer, inner := below, below+groupBytes
	if inwards < 0 {
		outer, inner = min(inner, len(decoded)), below
	}
	if strings.TrimSpace(decoded[min(at, outer):max(at, outer)]) == "" {
		return outer
	}
	for groups := range utf8.UTFMax { // An edge between two characters is better, if one is near.
		if edge := inner + inwards*groups*groupBytes; edge >= 0 && edge < len(decoded) && utf8.RuneStart(decoded[edge]) {
			return edge
		}
	}
	return inner
}
