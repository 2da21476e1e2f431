package layout

import (
	"strings"

	"llmproxy/internal/text/fold"
)

// IsTypeName tells the argument in Promise<Admin> from a tag.
func IsTypeName(name string) bool {
	return len(name) > 1 && fold.ASCII[name[0]] == fold.IsUpper && fold.ASCII[name[1]] == fold.IsLower
}

// WalkAttributes returns the end of the tag whose attributes start at i, and
// gives value the quoted ones that may hold several words. Bare words in angle
// brackets are prose, not a tag.
func WalkAttributes(s string, i int, value func(from, to int)) (end int, ok bool) {
	for i, bare := SkipBlank(s, i), 0; i < len(s) && s[i] != '<' && !IsQuote(s[i]) && bare < 2; {
		if s[i] == '>' {
			return i + 1, true
		}
		a, next := NextAttribute(s, i)
		i = next
		switch {
		case next < 0 || strings.Count(a.Value, "<") > 8:
			return 0, false
		case a.Quoted:
			bare = 0
			if value != nil && (len(a.Value) > LongestName || strings.Contains(a.Value, " ")) {
				value(a.Start, a.Start+len(a.Value))
			}
		case !a.Assigned && a.Name != "/":
			bare++
		}
	}
	return 0, false
}
