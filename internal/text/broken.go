package text

import (
	"strings"
	"unicode/utf8"

	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/layout"
)

// unglue ends the sentence before the order that layout.GluedOrder found.
func (sc *scanner) unglue(start, order int) int {
	whole := sc.s
	sc.s = whole[:order]
	sc.word(start)
	sc.s = whole
	sc.atLeast(Sentence)
	return order
}

// hyphenEnd returns where the word from start to i goes on, if a hyphen at i breaks it over
// two lines, as in text from a PDF. Otherwise it returns i.
func (sc *scanner) hyphenEnd(start, i int) int {
	s := sc.s
	r, size := fold.RuneAt(s, i)
	if r != '-' && r != '\u00ad' && r != '\u2010' || i-start < 2 || sc.table.inRow {
		return i
	}
	next := layout.SkipSpaces(s, i+size)
	if strings.HasPrefix(s[next:], "\r\n") {
		next++
	}
	if next == len(s) || s[next] != '\n' || sc.startsRecord(next+1) {
		return i
	}
	next = layout.SkipSpaces(s, next+1)
	end := next
	for end < len(s) && fold.IsLetter(s[end]) {
		end++
	}
	if next == len(s) || layout.OpensOrder(s[next:end]) || sc.isKey(end) {
		return i
	}
	before, _ := utf8.DecodeLastRuneInString(s[:i])
	after, _ := fold.RuneAt(s, next)
	if class := sc.d.chars.Char(after).Class; class != sc.d.chars.Char(before).Class || class != fold.Lower && class != fold.Upper {
		return i
	}
	return next
}

// isKey reports whether the word that ends at i names a field or a file, and so starts a record of its own.
func (sc *scanner) isKey(i int) bool {
	rest := sc.s[i:]
	return len(rest) > 1 && (rest[0] == ':' && sc.yaml.seen || strings.IndexByte("=_/.", rest[0]) >= 0 && fold.ASCII[rest[1]] != 0)
}

// startsRecord reports whether the prefix that was taken off the line at i showed it to be a record of its own.
func (sc *scanner) startsRecord(i int) bool {
	for _, line := range sc.lines {
		if line.Offset >= i {
			return line.Offset == i && line.Relation == layout.NewRecord
		}
	}
	return false
}
