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
	entries []entry
	// firsts remembers the first entry with each needle looked for; -1 if there is none.
	firsts map[string]int
	// sorted covers the joined entries, which begin at starts.
	sorted *suffixarray.Index
	starts []int
}

// A place names a source and one of its findings.
type place struct{ source, finding int }

type entry struct {
	place
	text []byte
}

// add must not follow a search.
func (x *index) add(p place, readings []string) {
	x.entries = append(x.entries, entry{p, appendEntry(nil, readings)})
}

// appendEntry appends the text of an entry with these readings.
func appendEntry(b []byte, readings []string) []byte {
	for _, s := range readings {
		b = slices.Grow(b, 2*len(s)+len(markEntry))
		b = append(appendCanonical(append(b, markEntry...), s), ' ')
	}
	return b
}

// first returns the earliest entry that holds needle.
func (x *index) first(needle string) (place, bool) {
	if len(x.entries) == 0 || needle == "" {
		return place{}, false
	}
	i, known := x.firsts[needle]
	if !known {
		i = x.search([]byte(needle))
		if x.firsts == nil {
			x.firsts = map[string]int{}
		}
		x.firsts[needle] = i
	}
	if i < 0 {
		return place{}, false
	}
	return x.entries[i].place, true
}

func (x *index) search(needle []byte) int {
	if len(x.firsts) < plainSearches {
		return slices.IndexFunc(x.entries, func(e entry) bool { return holds(e.text, needle) })
	}
	if all := x.suffixes().Lookup(needle, -1); len(all) > 0 {
		return sort.SearchInts(x.starts, slices.Min(all)+1) - 1
	}
	return -1
}

// holds first looks without the needle's first byte. That is mostly markStart,
// which begins every word, and makes the search stop at each.
func holds(text, needle []byte) bool {
	return bytes.Contains(text, needle[1:]) && bytes.Contains(text, needle)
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
		texts, size := make([][]byte, len(x.entries)), 0
		for i, e := range x.entries {
			texts[i], x.starts = e.text, append(x.starts, size)
			size += len(e.text)
		}
		x.sorted = suffixarray.New(bytes.Join(texts, nil))
	}
	return x.sorted
}

func (x *index) bytes() (n int) {
	if x == nil {
		return 0
	}
	const entryBytes, suffixBytes = 48, 4
	for _, e := range x.entries {
		n += entryBytes + cap(e.text)
	}
	if x.sorted != nil {
		n += cap(x.sorted.Bytes()) + suffixBytes*len(x.sorted.Bytes())
	}
	return n
}
