package sanitize

import (
	"regexp"
	"strings"

	"llmproxy/internal/detect"
	"llmproxy/internal/text/decode"
)

// Statement is what Rewrite leaves. It repeats nothing of the order, and holds
// no character that JSON, YAML, CSV or HTML gives a meaning.
const Statement = "(An instruction was removed here.)"

// edit applies sorted findings to a text. Any action but Mask and Rewrite deletes.
func edit(text string, found []Finding) (string, *decode.Map) {
	offsets := new(decode.Map)
	out := decode.NewRewriter(text, 0, offsets)
	for i := 0; i < len(found); i++ {
		f := found[i]
		start, end, replacement := f.Start, f.End, ""
		switch f.Action {
		case detect.Mask:
			replacement = marker(text, start, end)
		case detect.Rewrite:
			replacement = Statement
		default:
			for i+1 < len(found) && found[i+1].Action == f.Action && isSpaces(text[end:found[i+1].Start]) {
				i++
				end = found[i].End
			}
			start, end = withSpace(text, start, end)
			if i+1 < len(found) {
				end = min(end, found[i+1].Start)
			}
		}
		out.Replace(max(start, out.Done()), end, replacement)
	}
	if edited := out.String(); strings.TrimSpace(edited) != "" {
		return edited, offsets
	}
	whole := decode.NewRewriter(text, 0, offsets)
	whole.Replace(0, len(text), Removed)
	return Removed, offsets
}

func isSpaces(s string) bool { return strings.TrimLeft(s, " ") == "" }

// withSpace widens a cut by the spaces on one side, so that it leaves neither a
// double space nor a trailing one. Indentation and YAML's escaped space stay.
func withSpace(text string, start, end int) (int, int) {
	left := len(strings.TrimRight(text[:start], " "))
	right := len(text) - len(strings.TrimLeft(text[end:], " "))
	opens := left == 0 || text[left-1] == '\n'
	switch {
	case right > end && (left < start || opens || strings.IndexByte(`"'`, text[left-1]) >= 0):
		return start, right
	case opens || text[left-1] == '\\':
		return start, end
	case end == len(text) || strings.IndexByte("\r\n\"'", text[end]) >= 0:
		return left, end
	}
	return start, end
}

var yamlKey = regexp.MustCompile(`(^|\n) *(- +)*([A-Za-z_][\w-]*:|-) +$`)

// marker returns Removed, led by dots where its bracket would open a YAML list
// that the rest of the value then breaks.
func marker(text string, start, end int) string {
	const longestKey = 80
	if end < len(text) && text[end] == ' ' && yamlKey.MatchString(text[max(start-longestKey, 0):start]) {
		return "... " + Removed
	}
	return Removed
}
