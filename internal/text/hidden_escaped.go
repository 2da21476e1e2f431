package text

import (
	"html"
	"slices"
	"strings"
)

// maxEntityBytes is the length of the longest name that HTML defines, with its & and ;.
const maxEntityBytes = 33

var (
	urlValueSet = newHiddenByteSet(hiddenLetters + hiddenDigits + "%+-_.~/@!*:")
	entitySet   = newHiddenByteSet(hiddenLetters + hiddenDigits + "#")
)

// urlViews finds URL-encoded values with two escapes or more.
func urlViews(s string) []View {
	var views []View
	end := 0
	for i := range offsetsOfByte(s, '%') {
		if _, size := hexEscape(s[i:], 1, 2); i < end || size == 0 {
			continue
		}
		start := i
		for start > end && urlValueSet[s[start-1]] && s[start-1] != '/' {
			start--
		}
		for end = endOfByteRun(s, i, urlValueSet); end+1 < len(s) && s[end] == ',' && s[end+1] == '%'; {
			end = endOfByteRun(s, end+1, urlValueSet)
		}
		if decoded, escapes := percentDecode(s[start:end]); escapes >= 2 && readsAsText(decoded) {
			views = append(views, encodedView(start, end, decoded))
		}
	}
	return views
}

// percentDecode differs from url.QueryUnescape in reading past a stray percent sign, as a model does.
func percentDecode(s string) (decoded []byte, escapes int) {
	decoded = make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '+' {
			c = ' '
		} else if r, size := hexEscape(s[i:], 1, 2); c == '%' && size > 0 {
			c, i, escapes = byte(r), i+size-1, escapes+1
		}
		decoded = append(decoded, c)
	}
	return decoded, escapes
}

// escapedViews decodes each field in which an escape could disguise a word.
func escapedViews(s string) []View {
	var fields [][2]int
	for _, lead := range []byte(`&%\`) {
		end := 0
		for i := range offsetsOfByte(s, lead) {
			if i >= end && disguisesWord(s[i:]) {
				var start int
				start, end = fieldAround(s, i, end)
				fields = append(fields, [2]int{start, end})
			}
		}
	}
	slices.SortFunc(fields, func(a, b [2]int) int { return a[0] - b[0] })
	var views []View
	for _, field := range slices.Compact(fields) {
		w := hiddenRewriter{src: s[field[0]:field[1]]}
		for i := 0; i < len(w.src); i++ {
			if with, size := anyEscape(w.src[i:]); size > 0 {
				w.replace(i, i+size, with)
				i += size - 1
			}
		}
		v := View{Kind: HiddenEscaped, Start: field[0], End: field[1]}
		v.Decoded, v.source = w.finish(field[0])
		views = append(views, v)
	}
	return views
}

// disguisesWord reports whether s starts with an escape that honest text has no
// need of: that of a plain letter, of another escape, or of a tag or selector.
func disguisesWord(s string) bool {
	with, size := anyEscape(s)
	if size == 0 {
		return false
	}
	return hiddenLetterSet[with[0]] || with[0] == carrierLead || with == "&" && strings.HasPrefix(s[size:], "#")
}

// anyEscape reads the entity, or the percent or backslash escape of an ASCII
// character, that s starts with. Size 0 means none.
func anyEscape(s string) (with string, size int) {
	var r rune
	switch s[0] {
	case '&':
		return htmlEntity(s)
	case '%':
		r, size = hexEscape(s, 1, 2)
	case '\\':
		r, size = backslashEscape(s)
	}
	if size == 0 || r > '~' {
		return "", 0
	}
	return string(r), size
}

func htmlEntity(s string) (with string, size int) {
	s = s[:min(len(s), maxEntityBytes)]
	size = endOfByteRun(s, 1, entitySet)
	if size < len(s) && s[size] == ';' {
		size++
	} else if !strings.HasPrefix(s, "&#") {
		return "", 0
	}
	// UnescapeString also decodes a known start of an unknown name, as in "&copyright;".
	if with = html.UnescapeString(s[:size]); with == s[:size] || len(with) > 1 && strings.HasSuffix(with, ";") {
		return "", 0
	}
	return with, size
}
