package verify

import (
	"bytes"
	"iter"
	"slices"
	"strings"
)

// maxSkims is how many skims of the data cost about as much as indexing it.
const maxSkims = 6

// inEarlierData reports whether key stands outside the findings of an untrusted
// source before the given one. That text is most of a request, so for the first
// few keys it is only skimmed, which keeps nothing in memory.
func (h *History) inEarlierData(key string, before int) bool {
	word := telltale(key)
	if h.skims++; h.skims > maxSkims || h.data != nil || key == "" {
		p, ok := h.outsideFindings().first(key)
		return ok && p.source < before
	}
	for _, readings := range dataOf(h.sources[:min(before, len(h.sources))]) {
		if slices.ContainsFunc(readings, func(s string) bool { return containsFolded(s, word) }) && bytes.Contains(appendEntry(nil, readings), []byte(key)) {
			return true
		}
	}
	return false
}

func (h *History) outsideFindings() *index {
	if h.data == nil {
		h.data = &index{}
		for i, readings := range dataOf(h.sources) {
			h.data.add(place{source: i}, readings)
		}
	}
	return h.data
}

// dataOf yields the readings of each stretch of untrusted text that no finding
// covers, with the number of its source.
func dataOf(sources []Source) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		for i, s := range sources {
			if s.own() || s.Trusted {
				continue
			}
			for _, stretch := range s.outsideFindings() {
				if !yield(i, dataReadings(stretch)) {
					return
				}
			}
		}
	}
}

// telltale returns a word, in lower case, that every text which holds key must
// contain; "" if there is none. A number or an account may be written in groups,
// and a link without its scheme.
func telltale(key string) (longest string) {
	for word := range strings.FieldsFuncSeq(key, func(r rune) bool { return r > 'z' || !isLetter(byte(r)) && !isDigit(byte(r)) }) {
		if word = strings.ToLower(word); len(word) > len(longest) && !hasDigit(word) && word != "http" {
			longest = word
		}
	}
	// A longer one would make the search slow on a text that repeats its start.
	return longest[:min(len(longest), 16)]
}

// containsFolded looks for lower-case ASCII letters, in either case.
func containsFolded(s, word string) bool {
	for i := 0; i+len(word) <= len(s); i++ {
		n := 0
		for n < len(word) && s[i+n]|0x20 == word[n] {
			n++
		}
		if n == len(word) {
			return true
		}
	}
	return false
}
