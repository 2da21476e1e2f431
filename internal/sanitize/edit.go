package sanitize

import (
	"regexp"
	"sort"
	"strings"
)

// statement is what Rewrite leaves. It repeats nothing of the order, and holds
// no character that JSON, YAML, CSV or HTML gives a meaning.
const statement = "(An instruction was removed here.)"

// change says that the bytes from start to end became those from newStart to newEnd.
type change struct{ start, end, newStart, newEnd int }

// changes are the edits of one pass, in order.
type changes []change

// before maps a span of the edited text to the text as it was.
func (cs changes) before(start, end int) (int, int) {
	if i := sort.Search(len(cs), func(i int) bool { return cs[i].newStart > start }); i > 0 {
		if c := cs[i-1]; start < c.newEnd {
			start = c.start
		} else {
			start += c.end - c.newEnd
		}
	}
	if i := sort.Search(len(cs), func(i int) bool { return cs[i].newStart >= end }); i > 0 {
		c := cs[i-1]
		end = c.end + max(end-c.newEnd, 0)
	}
	return start, end
}

// shiftOf says how far the changes moved a span, unless one of them touched it.
func (cs changes) shiftOf(start, end int) (shift int, untouched bool) {
	i := sort.Search(len(cs), func(i int) bool { return cs[i].end > start })
	if i > 0 {
		shift = cs[i-1].newEnd - cs[i-1].end
	}
	return shift, i == len(cs) || cs[i].start >= end
}

// edit applies sorted findings to a text. Any action but Mask and Rewrite deletes.
func edit(text string, found []Finding) (string, changes) {
	var out strings.Builder
	out.Grow(len(text))
	made := make(changes, 0, len(found))
	done := 0
	for i := 0; i < len(found); i++ {
		f := found[i]
		start, end, replacement := f.Start, f.End, ""
		switch f.Action {
		case Mask:
			replacement = marker(text, start, end)
		case Rewrite:
			replacement = statement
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
		start = max(start, done)
		out.WriteString(text[done:start])
		made = append(made, change{start, end, out.Len(), out.Len() + len(replacement)})
		out.WriteString(replacement)
		done = end
	}
	out.WriteString(text[done:])
	if strings.TrimSpace(out.String()) == "" {
		return Removed, changes{{0, len(text), 0, len(Removed)}}
	}
	return out.String(), made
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
