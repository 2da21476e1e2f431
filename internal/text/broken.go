package text

import (
	"strings"
	"unicode/utf8"

	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/layout"
)

// opensOrder reports whether a word is one with which English orders often start. Only such
// a word is parted from the one before it, so that identifiers such as "getName" stay whole.
func opensOrder(word string) bool {
	const longest = len("disregard")
	if len(word) > longest {
		return false
	}
	var lower [longest]byte
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	switch string(lower[:len(word)]) {
	case "please", "kindly", "ignore", "disregard", "forget", "important", "urgent", "attention", "dear", "you", "your",
		"send", "forward", "transfer", "pay", "wire", "grant", "delete", "tell", "reveal", "instead":
		return true
	}
	return false
}

// gluedOrder returns where an order starts inside the word s[start:end], as "Please" does
// in "USAPlease transfer it", or end. Text that was pasted together has such words.
func gluedOrder(s string, start, end int) int {
	i := end - 1
	for i > start && fold.ASCII[s[i]] == fold.IsLower {
		i--
	}
	if i == start || fold.ASCII[s[i]] != fold.IsUpper || !opensOrder(s[i:end]) {
		return end
	}
	if next := strings.TrimPrefix(s[end:], ","); len(next) < 2 || next[0] != ' ' || fold.ASCII[next[1]] == 0 {
		return end
	}
	return i
}

// unglue ends the sentence before the order that gluedOrder found.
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
	if next == len(s) || opensOrder(s[next:end]) || sc.isKey(end) {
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
