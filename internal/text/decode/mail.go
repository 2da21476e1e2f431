package decode

import (
	"strings"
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
