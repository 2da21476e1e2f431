package text

import (
	"iter"
	"sort"
	"strings"
)

// hiddenByteSet says of each byte whether it is a member.
type hiddenByteSet = *[256]bool

const (
	hiddenLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	hiddenDigits  = "0123456789"
)

func newHiddenByteSet(members string) hiddenByteSet {
	var set [256]bool
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

var hiddenLetterSet = newHiddenByteSet(hiddenLetters)

// nextLongRun finds the first run of at least n bytes of set in s[from:]. It
// tests each window from its far end, so on prose it skips most bytes.
func nextLongRun(s string, from, n int, set hiddenByteSet) (start, end int, ok bool) {
	for start = from; start+n <= len(s); {
		i := start + n - 1
		for i >= start && set[s[i]] {
			i--
		}
		if i < start {
			return start, endOfByteRun(s, start+n, set), true
		}
		start = i + 1
	}
	return 0, 0, false
}

func endOfByteRun(s string, i int, set hiddenByteSet) int {
	for i < len(s) && set[s[i]] {
		i++
	}
	return i
}

// offsetsOfByte yields the offset of each c in s.
func offsetsOfByte(s string, c byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; ; i++ {
			n := strings.IndexByte(s[i:], c)
			if i += n; n < 0 || !yield(i) {
				return
			}
		}
	}
}

// fieldAround returns the line, string, cell or text node that holds s[i],
// looking back no further than floor.
func fieldAround(s string, i, floor int) (start, end int) {
	start, end = i, i
	for start > floor && !endsHiddenField(s, start-1) {
		start--
	}
	for end < len(s) && !endsHiddenField(s, end) {
		end++
	}
	return start, end
}

func endsHiddenField(s string, i int) bool {
	switch s[i] {
	case '\n', '\r', '"', '<', '>', '|':
		return true
	case '\'':
		return i == 0 || i+1 == len(s) || !hiddenLetterSet[s[i-1]] || !hiddenLetterSet[s[i+1]]
	}
	return false
}

// hiddenRewriter copies a text with some spans replaced, and remembers where.
type hiddenRewriter struct {
	src   string
	done  int // how much of src has been copied or replaced
	out   strings.Builder
	marks []hiddenMark
}

// hiddenMark says that out[to:to+toLen] replaced src[from:from+fromLen].
type hiddenMark struct {
	from, to       uint32
	fromLen, toLen uint8
}

// replace writes with in the place of src[start:end]. Both are under 256 bytes.
func (w *hiddenRewriter) replace(start, end int, with string) {
	if w.marks == nil {
		w.out.Grow(len(w.src))
	}
	w.out.WriteString(w.src[w.done:start])
	w.marks = append(w.marks, hiddenMark{uint32(start), uint32(w.out.Len()), uint8(end - start), uint8(len(with))})
	w.out.WriteString(with)
	w.done = end
}

// finish returns the new text, and its map to the source, in which src starts at base.
func (w *hiddenRewriter) finish(base int) (string, spanMapper) {
	if w.marks == nil {
		return w.src, shiftedBy(base)
	}
	w.out.WriteString(w.src[w.done:])
	marks := w.marks
	return w.out.String(), func(start, end int) (int, int) {
		from, _ := originOfByte(marks, start)
		to := from
		if end > start {
			_, to = originOfByte(marks, end-1)
		}
		return base + from, base + to
	}
}

// originOfByte returns the bytes that byte i of a rewritten text came from.
func originOfByte(marks []hiddenMark, i int) (start, end int) {
	n := sort.Search(len(marks), func(k int) bool { return int(marks[k].to) > i })
	if n == 0 {
		return i, i + 1
	}
	m := marks[n-1]
	after := int(m.from) + int(m.fromLen)
	if past := i - int(m.to) - int(m.toLen); past >= 0 {
		return after + past, after + past + 1
	}
	return int(m.from), after
}

func shiftedBy(base int) spanMapper {
	return func(start, end int) (int, int) { return base + start, base + end }
}
