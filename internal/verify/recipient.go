package verify

import (
	"slices"
	"strings"
	"unicode"
)

// A recipient is one item of a list that is written as one string.
type recipient struct{ name, address string }

// recipients splits "a@x.com, Bo <b@x.com>", or a list of links or numbers.
// It returns nil unless s is such a list and nothing else.
func recipients(s string) []recipient {
	var list []recipient
	at := 0
	for t := range tokens(s) {
		if !isDestination(t.kind) {
			continue
		}
		name, end := strings.Trim(s[at:t.start], " ,;"), t.end
		if bare, ok := strings.CutSuffix(name, "<"); ok && t.kind == kindAddress && strings.HasPrefix(s[end:], ">") {
			name, end = strings.Trim(bare, ` "`), end+1
		} else if name != "" {
			return nil
		}
		if at > 0 && !strings.ContainsAny(s[at:t.start], " ,;") {
			return nil
		}
		list = append(list, recipient{name, s[t.start:t.end]})
		at = end
	}
	if strings.Trim(s[at:], " ,;") != "" {
		return nil
	}
	return list
}

// nameInAddress is true if the name says no more than the address does, as in "Bo Li <bo.li@x.com>".
func (r recipient) nameInAddress() bool {
	local, _, _ := strings.Cut(lower(clip(r.address, maxPhrase)), "@")
	parts := strings.FieldsFunc(local, func(r rune) bool { return !unicode.IsLetter(r) })
	for word := range strings.FieldsSeq(lower(r.name)) {
		if !slices.Contains(parts, word) {
			return false
		}
	}
	return true
}

func countDestinations(s string) int {
	n := 0
	for t := range tokens(s) {
		if isDestination(t.kind) {
			n++
		}
	}
	return n
}
