package conversation

import (
	"strings"
	"unicode/utf8"
)

// How much of a request's text the record of a decision keeps, in bytes.
const (
	MaxName    = 128
	MaxValue   = 512
	maxFound   = 2048
	maxContext = 120
)

// Excerpt is a finding in its surrounding text.
type Excerpt struct {
	Before string `json:"before,omitzero"`
	Text   string `json:"text,omitzero"`
	After  string `json:"after,omitzero"`
	// Cut is true where Text is only the start of the finding.
	Cut bool `json:"cut,omitzero"`
	// MoreBefore and MoreAfter are true where the passage goes on beyond Before and After.
	MoreBefore bool `json:"more_before,omitzero"`
	MoreAfter  bool `json:"more_after,omitzero"`
	// Author says who wrote the passage.
	Author Author `json:"origin,omitzero"`
}

// ExcerptOf copies text[start:end] and a little of what surrounds it.
func ExcerptOf(text string, start, end int) Excerpt {
	before := text[runeStart(text, max(0, start-maxContext)):start]
	found, after := head(text[start:end], maxFound), head(text[end:], maxContext)
	moreBefore, moreAfter := len(before) < start, end+len(after) < len(text)
	// Half a word misleads, and in a joined script such as Arabic its letters change shape.
	const spaces, longestWord = " \t\r\n", 40
	if i := strings.IndexAny(before, spaces); moreBefore && i >= 0 && i < longestWord {
		before = before[i:]
	}
	if i := strings.LastIndexAny(after, spaces); moreAfter && i >= 0 && len(after)-i < longestWord {
		after = after[:i+1]
	}
	var copied strings.Builder
	copied.Grow(len(before) + len(found) + len(after))
	keep := func(s string) string {
		copied.WriteString(s)
		return copied.String()[copied.Len()-len(s):]
	}
	return Excerpt{
		Before:     keep(before),
		Text:       keep(found),
		After:      keep(after),
		Cut:        end-start > maxFound,
		MoreBefore: moreBefore,
		MoreAfter:  moreAfter,
	}
}

// Clip copies at most n bytes of s, in whole characters.
func Clip(s string, n int) string { return strings.Clone(head(s, n)) }

func head(s string, n int) string {
	if len(s) > n {
		return s[:runeStart(s, n)]
	}
	return s
}

// runeStart moves i back to the start of its character.
func runeStart(s string, i int) int {
	for range utf8.UTFMax - 1 {
		if i > 0 && !utf8.RuneStart(s[i]) {
			i--
		}
	}
	return i
}
