package ground

import (
	"bytes"
	"index/suffixarray"
	"iter"
	"slices"
	"sort"
	"strings"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/value"
)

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

// A location names a source and one of its findings.
type location struct{ source, finding int }

type entry struct {
	location
	text []byte
}

// add must not follow a search.
func (x *index) add(p location, readings []string) {
	x.entries = append(x.entries, entry{p, appendEntry(nil, readings)})
}

// appendEntry appends the text of an entry with these readings.
func appendEntry(b []byte, readings []string) []byte {
	for _, s := range readings {
		b = slices.Grow(b, 2*len(s)+len(value.MarkEntry))
		b = append(value.AppendCanonical(append(b, value.MarkEntry...), s), ' ')
	}
	return b
}

// first returns the earliest entry that holds needle.
func (x *index) first(needle string) (location, bool) {
	if len(x.entries) == 0 || needle == "" {
		return location{}, false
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
		return location{}, false
	}
	return x.entries[i].location, true
}

func (x *index) search(needle []byte) int {
	if len(x.firsts) < plainSearches {
		// The first byte is mostly the mark that begins every word.
		tail := needle[max(1, rarestLetter(string(needle))):]
		return slices.IndexFunc(x.entries, func(e entry) bool { return bytes.Contains(e.text, tail) && bytes.Contains(e.text, needle) })
	}
	if all := x.suffixes().Lookup(needle, -1); len(all) > 0 {
		return sort.SearchInts(x.starts, slices.Min(all)+1) - 1
	}
	return -1
}

// rarestLetter returns the offset in s of its lower-case letter that English has least often, or 0.
// A search stops wherever its first byte stands, so it is quickest from there.
func rarestLetter(s string) int {
	const rarestFirst = "zqjxkvbywgpfmucdlhrsnioate"
	if letter := strings.IndexAny(rarestFirst, s); letter >= 0 {
		return strings.IndexByte(s, rarestFirst[letter])
	}
	return 0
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

// maxSearches is how many plain searches of the data cost about as much as indexing it.
const maxSearches = 6

// firstInData returns the earliest untrusted source before the given one in which key stands outside
// the findings. That text is most of a request, so for the first few keys it is only searched, which
// keeps nothing in memory.
func (h *History) firstInData(key string, before int) (source int, ok bool) {
	words := requiredWords(key)
	mayHold := func(s string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !containsFolded(s, word) })
	}
	h.searches++
	if h.searches > maxSearches || h.data != nil || key == "" {
		p, ok := h.outsideFindings().first(key)
		return p.source, ok && p.source < before
	}
	holds := func(s string) bool { return mayHold(s) && bytes.Contains(appendEntry(nil, []string{s}), []byte(key)) }
	if len(words) > 0 && !strings.Contains(key, " ") {
		holds = inSomeLine(holds)
	}
	for i, readings := range dataOf(h.sources[:min(before, len(h.sources))], words) {
		if slices.ContainsFunc(readings, mayHold) && slices.ContainsFunc(readings, holds) {
			return i, true
		}
	}
	return 0, false
}

// inSomeLine applies a test to each line of a text, which spares it the work on most.
func inSomeLine(test func(string) bool) func(string) bool {
	return func(text string) bool {
		for line := range strings.Lines(text) {
			if test(line) {
				return true
			}
		}
		return false
	}
}

func (h *History) outsideFindings() *index {
	if h.data == nil {
		h.data = &index{}
		for i, readings := range dataOf(h.sources, nil) {
			h.data.add(location{source: i}, readings)
		}
	}
	return h.data
}

// dataOf yields the readings of each stretch of untrusted text that no finding
// covers, with the number of its source. It may skip the sources that lack one of the words.
func dataOf(sources []Source, words []string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		for i, s := range sources {
			if s.own() || s.Trusted || !s.mayHold(words) {
				continue
			}
			for _, stretch := range s.outsideFindings() {
				if !yield(i, value.DataReadings(stretch)) {
					return
				}
			}
		}
	}
}

// requiredWords returns a few words, in lower case, that every text which holds key must contain. A
// number or an account may be written in groups, and a link without its scheme, so those are left out.
func requiredWords(key string) (words []string) {
	// More or longer ones would make the search slow on a text that repeats them.
	const most, longest = 3, 16
	partsWords := func(r rune) bool { return r > 'z' || !fold.IsLetter(byte(r)) && !value.IsDigit(byte(r)) }
	for word := range strings.FieldsFuncSeq(key, partsWords) {
		word = strings.ToLower(word)
		if !value.HasDigit(word) && word != "http" {
			words = append(words, word[:min(len(word), longest)])
		}
	}
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return words[:min(len(words), most)]
}

// containsFolded looks for lower-case ASCII letters, in either case.
func containsFolded(s, word string) bool {
	rarest := rarestLetter(word)
	for _, letter := range [...]byte{word[rarest], word[rarest] - 'a' + 'A'} {
		for i := range decode.Offsets(s, letter) {
			if start := i - rarest; start >= 0 && start+len(word) <= len(s) && strings.EqualFold(s[start:start+len(word)], word) {
				return true
			}
		}
	}
	return false
}
