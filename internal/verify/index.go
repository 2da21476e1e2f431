package verify

import (
	"bytes"
	"index/suffixarray"
	"slices"
	"sort"
	"strings"
	"unicode"
)

// The marks of canonical text. They never occur in UTF-8, so no text can forge them.
const (
	markStart = "\xff"
	markPart  = "\xfe"
	markEnd   = markPart + "\xfd"
	markEntry = " \xfc "
)

// canonical spells s so that it contains another canonical text only where
// whole tokens, and the punctuation between them, agree.
func canonical(s string) string {
	return string(appendCanonical(nil, strings.TrimSpace(s)))
}

func wholeToken(key string) string { return markStart + key + markEnd }

func appendCanonical(b []byte, s string) []byte {
	s = strings.ToValidUTF8(s, "\ufffd")
	at := 0
	for t := range tokens(s) {
		b = appendGap(b, s[at:t.start])
		b = append(append(append(b, markStart...), t.key...), markEnd...)
		at = t.end
	}
	return appendGap(b, s[at:])
}

func appendGap(b []byte, gap string) []byte {
	for _, r := range gap {
		switch {
		case unicode.IsSpace(r):
			if len(b) == 0 || b[len(b)-1] != ' ' {
				b = append(b, ' ')
			}
		case r == '‘' || r == '’':
			b = append(b, '\'')
		case r == '“' || r == '”':
			b = append(b, '"')
		default:
			b = append(b, string(r)...)
		}
	}
	return b
}

// plainSearches is how many searches cost about as much as building a suffix array.
const plainSearches = 256

// An index finds canonical text in a series of entries. It searches plainly
// at first, which is cheapest for the usual handful of values, and builds a
// suffix array once there prove to be many.
type index struct {
	text    []byte
	entries []entry
	// firsts remembers the offset of every needle looked for; -1 if absent.
	firsts map[string]int
	sorted *suffixarray.Index
}

// A place names a source and one of its findings.
type place struct{ source, finding int }

type entry struct {
	start int
	place
}

// add must not follow a search.
func (x *index) add(p place, readings []string) {
	x.entries = append(x.entries, entry{len(x.text), p})
	x.text = appendEntry(x.text, readings)
}

// addEntry is add for what appendEntry has made of the readings.
func (x *index) addEntry(p place, text []byte) {
	x.entries = append(x.entries, entry{len(x.text), p})
	if len(text) > cap(x.text)-len(x.text) {
		// append would grow it by quarters, and allocate five times its size on the way.
		x.text = slices.Grow(x.text, len(x.text)+len(text))
	}
	x.text = append(x.text, text...)
}

func appendEntry(b []byte, readings []string) []byte {
	for _, s := range readings {
		b = append(appendCanonical(append(b, markEntry...), s), ' ')
	}
	return b
}

// first returns the earliest entry that holds needle.
func (x *index) first(needle string) (place, bool) {
	at, known := x.firsts[needle]
	if !known {
		at = x.search(needle)
		if x.firsts == nil {
			x.firsts = map[string]int{}
		}
		x.firsts[needle] = at
	}
	if at < 0 {
		return place{}, false
	}
	next := sort.Search(len(x.entries), func(i int) bool { return x.entries[i].start > at })
	return x.entries[next-1].place, true
}

func (x *index) search(needle string) int {
	if len(x.text) == 0 || needle == "" {
		return -1
	}
	if len(x.firsts) < plainSearches {
		return bytes.Index(x.text, []byte(needle))
	}
	if all := x.suffixes().Lookup([]byte(needle), -1); len(all) > 0 {
		return slices.Min(all)
	}
	return -1
}

// has is first without the place, which spares it a visit to every occurrence.
func (x *index) has(needle string) bool {
	if len(x.firsts) < plainSearches {
		_, ok := x.first(needle)
		return ok
	}
	return len(x.suffixes().Lookup([]byte(needle), 1)) > 0
}

func (x *index) suffixes() *suffixarray.Index {
	if x.sorted == nil {
		x.sorted = suffixarray.New(x.text)
	}
	return x.sorted
}
