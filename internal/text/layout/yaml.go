package layout

import (
	"strings"
)

// longestValue is how far the next key is looked for.
const longestValue = 2000

// AlignedKeyFollows reports whether the next line that is not part of the value at i has a key in this column.
func AlignedKeyFollows(s string, i, column int) bool {
	s = s[:min(i+longestValue, len(s))]
	for i = LineEnd(s, i) + 1; i < len(s); i = LineEnd(s, i) + 1 {
		first := SkipSpaces(s, i)
		if strings.HasPrefix(s[first:], "- ") && first-i <= column {
			first += len("- ")
		}
		if first < len(s) && first-i >= column && KeyEnd(s, first) > first {
			return true
		}
		if first-i <= column {
			break
		}
	}
	return false
}

// KeyFollows reports whether another key comes after the value at i, within a few lines.
func KeyFollows(s string, i, column int) bool {
	s = s[:min(i+longestValue, len(s))]
	for i = LineEnd(s, i) + 1; i < len(s); i = LineEnd(s, i) + 1 {
		first := SkipSpaces(s, i)
		if strings.HasPrefix(s[first:], "- ") || first < len(s) && KeyEnd(s, first) > first {
			return true
		}
		if first-i <= column {
			break
		}
	}
	return false
}
