// Package decode undoes escapes as leniently as a model reads them, and maps the
// offsets of a decoded or edited text back to its source.
package decode

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Backslash reads the escape of JSON, Python or YAML that s starts with. Size 0 means none.
func Backslash(s string) (r rune, size int) {
	const names, values = `nrtbf"'\/ `, "\n\r\t\b\f\"'\\/ "
	if len(s) < 2 || s[0] != '\\' {
		return 0, 0
	}
	if i := strings.IndexByte(names, s[1]); i >= 0 {
		return rune(values[i]), 2
	}
	switch s[1] {
	case '0', '1', '2', '3':
		return number(s, 1, 3, 8)
	case 'x':
		return Hex(s, 2, 2)
	case 'U':
		return Hex(s, 2, 8)
	case 'u':
		r, size = Hex(s, 2, 4)
		if utf16.IsSurrogate(r) && strings.HasPrefix(s[size:], `\u`) {
			if low, n := Hex(s[size:], 2, 4); utf16.DecodeRune(r, low) != utf8.RuneError {
				return utf16.DecodeRune(r, low), size + n
			}
		}
	}
	return r, size
}

// Hex reads a code point of so many hex digits after a prefix of so many bytes. Size 0 means none.
func Hex(s string, prefix, digits int) (r rune, size int) { return number(s, prefix, digits, 16) }

func number(s string, prefix, digits, base int) (r rune, size int) {
	size = prefix + digits
	if len(s) < size || strings.TrimLeft(s[prefix:size], "0123456789abcdefABCDEF") != "" {
		return 0, 0
	}
	n, err := strconv.ParseUint(s[prefix:size], base, 21)
	if err != nil {
		return 0, 0
	}
	return rune(n), size
}

// Percent undoes URL encoding. It leaves a stray percent sign, where net/url would refuse the text.
func Percent(s string) string {
	r := NewRewriter(s, 0, nil)
	for i := range Offsets(s, '%') {
		if c, size := Hex(s[i:], 1, 2); size > 0 {
			r.Replace(i, i+size, string([]byte{byte(c)}))
		}
	}
	return r.String()
}

// Unescape undoes backslash escapes, and leaves any other backslash.
func Unescape(s string) string { return Quoting{Backslashes: true}.Decode(s, 0, nil) }

// Offsets yields the offset of each c in s.
func Offsets(s string, c byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; ; i++ {
			n := strings.IndexByte(s[i:], c)
			i += n
			if n < 0 || !yield(i) {
				return
			}
		}
	}
}

// Quoting says how the contents of a string are written.
type Quoting struct {
	Backslashes bool
	Doubled     byte // this quotation mark is written twice
	Folded      bool // as in YAML: one line break is a space, and indentation is nothing
}

// Special returns the offset of the first byte that may not stand for itself, or -1.
func (q Quoting) Special(s string) int {
	if q == (Quoting{Backslashes: true}) {
		return strings.IndexByte(s, '\\')
	}
	for i := range len(s) {
		if c := s[i]; c == '\\' && q.Backslashes || c == q.Doubled && c != 0 || (c == '\n' || c == '\r') && q.Folded {
			return i
		}
	}
	return -1
}

// Decode returns the contents s[start:] of a string as its reader would get them. It fills m, if that is not nil.
func (q Quoting) Decode(s string, start int, m *Map) string {
	r := NewRewriter(s, start, m)
	for i := start; ; {
		n := q.Special(s[i:])
		if n < 0 {
			return r.String()
		}
		with, size := decodeOne(s[i+n:])
		r.Replace(i+n, i+n+size, with)
		i += n + size
	}
}

func decodeOne(s string) (with string, size int) {
	afterBlank := func(i int) int { return len(s) - len(strings.TrimLeft(s[i:], " \t\r\n")) }
	switch c := s[0]; {
	case c == '\n' || c == '\r':
		// Three breaks read as a blank line; more add nothing.
		return []string{" ", " ", "\n", "\n\n"}[min(strings.Count(s[:afterBlank(0)], "\n"), 3)], afterBlank(0)
	case c != '\\' && len(s) > 1 && s[1] == c:
		return s[:1], 2
	case c == '\\' && len(s) > 1 && (s[1] == '\n' || s[1] == '\r'): // YAML folds a long line.
		return "", afterBlank(1)
	}
	if r, size := Backslash(s); size > 0 {
		return string(r), size
	}
	return s[:1], 1
}
