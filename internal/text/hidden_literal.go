package text

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	// maxLiteralDepth is how many levels of backslash escapes are undone: a tool
	// result that is JSON may hold JSON in a string, and that again.
	maxLiteralDepth = 3
	// minHiddenBytes is the shortest text that can hide anything: four tag characters.
	minHiddenBytes = 16
)

// throughLiterals runs find on s as it reads without backslash escapes. The
// strings of a JSON text are searched one by one, so no view spans two.
func throughLiterals(s string, depth int, find func(string) []View) []View {
	switch {
	case len(s) < minHiddenBytes:
		return nil
	case depth == 0:
		return find(s)
	case !isJSONText(s):
		return throughEscapes(nil, s, 0, depth, find)
	}
	var views []View
	open := -1
	for i := range offsetsOfByte(s, '"') {
		if open < 0 {
			open = i + 1
		} else if !followsBackslash(s, i) {
			if i-open >= minHiddenBytes {
				views = throughEscapes(views, s[open:i], open, depth, find)
			}
			open = -1
		}
	}
	return views
}

// throughEscapes appends the views of s, which starts at base, once unescaped.
func throughEscapes(views []View, s string, base, depth int, find func(string) []View) []View {
	w := hiddenRewriter{src: s}
	for i := range offsetsOfByte(s, '\\') {
		if i < w.done {
			continue
		}
		// Nothing has a reason to escape a letter, so that is left for escapedViews to report.
		if r, size := backslashEscape(s[i:]); size > 0 && !isASCIILetterRune(r) {
			w.replace(i, i+size, string(r))
		}
	}
	var found []View
	var source spanMapper
	if w.marks == nil {
		if found = find(s); found != nil {
			source = shiftedBy(base)
		}
	} else {
		s, source = w.finish(base)
		found = throughLiterals(s, depth-1, find)
	}
	for _, v := range found {
		views = append(views, v.within(source))
	}
	return views
}

func isJSONText(s string) bool {
	s = strings.TrimLeft(s, " \t\r\n\uFEFF")
	return s != "" && (s[0] == '{' || s[0] == '[' || s[0] == '"') && gjson.Valid(s)
}

// followsBackslash reports whether s[i] is escaped.
func followsBackslash(s string, i int) bool {
	return (i-len(strings.TrimRight(s[:i], `\`)))%2 == 1
}

func isASCIILetterRune(r rune) bool { return r < utf8.RuneSelf && hiddenLetterSet[r] }

// backslashEscape reads the escape of JSON, Python or YAML that s starts with. Size 0 means none.
func backslashEscape(s string) (r rune, size int) {
	if len(s) < 2 || s[0] != '\\' {
		return 0, 0
	}
	if i := strings.IndexByte(`"'\/nrtbf`, s[1]); i >= 0 {
		return rune("\"'\\/\n\r\t\b\f"[i]), 2
	}
	switch s[1] {
	case 'x':
		return hexEscape(s, 2, 2)
	case 'U':
		return hexEscape(s, 2, 8)
	case 'u':
		r, size = hexEscape(s, 2, 4)
		if utf16.IsSurrogate(r) && strings.HasPrefix(s[size:], `\u`) {
			if low, n := hexEscape(s[size:], 2, 4); n > 0 {
				return utf16.DecodeRune(r, low), size + n
			}
		}
	}
	return r, size
}

var hexDigitSet = newHiddenByteSet(hiddenDigits + "abcdefABCDEF")

// hexEscape reads a code point of so many hex digits after a prefix. Size 0 means none.
func hexEscape(s string, prefix, digits int) (r rune, size int) {
	size = prefix + digits
	if len(s) < size || endOfByteRun(s[:size], prefix, hexDigitSet) < size {
		return 0, 0
	}
	n, err := strconv.ParseUint(s[prefix:size], 16, 21)
	if err != nil {
		return 0, 0
	}
	return rune(n), size
}
