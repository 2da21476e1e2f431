package hidden

import (
	"html"
	"slices"
	"strings"

	"llmproxy/internal/text/decode"
)

// maxEntityBytes is the length of the longest name that HTML defines, with its & and ;.
const maxEntityBytes = 33

var (
	urlValueSet = newByteSet(asciiLetters + asciiDigits + "%+-_.~/@!*:")
	entitySet   = newByteSet(asciiLetters + asciiDigits + "#")
)

// urlViews finds URL-encoded values with two escapes or more. A plus between two letters counts as one.
func urlViews(s string) []View {
	percent := urlViewsAt(s, '%', func(i int) bool { _, size := decode.Hex(s[i:], 1, 2); return size > 0 })
	plus := urlViewsAt(s, '+', func(i int) bool { return i > 0 && i+1 < len(s) && letterSet[s[i-1]] && letterSet[s[i+1]] })
	views := slices.Concat(percent, plus)
	slices.SortStableFunc(views, func(a, b View) int { return a.Start - b.Start })
	return slices.CompactFunc(views, func(a, b View) bool { return a.Start == b.Start && a.End == b.End })
}

// joinsWords reports whether the pluses in a value stand as close as spaces do. In base64 they are rare.
func joinsWords(value string) bool {
	const longestMeanWord = 12
	pluses := strings.Count(value, "+")
	return pluses >= 2 && len(value) <= longestMeanWord*(pluses+1)
}

// urlViewsAt decodes the value around each mark that is an escape.
func urlViewsAt(s string, mark byte, isEscape func(i int) bool) []View {
	var views []View
	end := 0
	for i := range decode.Offsets(s, mark) {
		if i < end || !isEscape(i) {
			continue
		}
		start := i
		for start > end && urlValueSet[s[start-1]] && s[start-1] != '/' {
			start--
		}
		for end = endOfByteRun(s, i, urlValueSet); end+1 < len(s) && s[end] == ',' && s[end+1] == '%'; {
			end = endOfByteRun(s, end+1, urlValueSet)
		}
		decoded := []byte(decode.Percent(strings.ReplaceAll(s[start:end], "+", " ")))
		if escapes := (end - start - len(decoded)) / 2; (escapes >= 2 || joinsWords(s[start:end])) && readsAsText(decoded) {
			views = append(views, encodedView(start, end, decoded))
		}
	}
	return views
}

// escapedViews decodes each field in which an escape could disguise a word.
func escapedViews(s string) (views []View) {
	for _, field := range fieldsWith(s, `&%\`, func(i int) bool { return disguisesWord(s[i:]) }) {
		var offsets decode.Map
		w := decode.NewRewriter(s[:field[1]], field[0], &offsets)
		for i := field[0]; i < field[1]; i++ {
			if with, size := anyEscape(s[i:field[1]]); size > 0 {
				w.Replace(i, i+size, with)
				i += size - 1
			}
		}
		views = append(views, View{Kind: Escaped, Start: field[0], End: field[1], Decoded: w.String(), source: offsets.Source})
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
	return letterSet[with[0]] || with[0] == carrierLead || with == "&" && strings.HasPrefix(s[size:], "#")
}

// anyEscape reads the entity, or the percent or backslash escape of an ASCII
// character, that s starts with. Size 0 means none.
func anyEscape(s string) (with string, size int) {
	var r rune
	switch s[0] {
	case '&':
		return htmlEntity(s)
	case '%':
		r, size = decode.Hex(s, 1, 2)
	case '\\':
		r, size = decode.Backslash(s)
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
	with = html.UnescapeString(s[:size])
	if with == s[:size] || len(with) > 1 && strings.HasSuffix(with, ";") {
		return "", 0
	}
	return with, size
}
