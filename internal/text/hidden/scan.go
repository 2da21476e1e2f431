package hidden

import (
	"slices"

	"llmproxy/internal/text/decode"
)

// byteSet says of each byte whether it is a member.
type byteSet = *[256]bool

const (
	asciiLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	asciiDigits  = "0123456789"
)

func newByteSet(members string) byteSet {
	var set [256]bool
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

var letterSet = newByteSet(asciiLetters)

// nextLongRun finds the first run of at least n bytes of set in s[from:]. It
// tests each window from its far end, so on prose it skips most bytes.
func nextLongRun(s string, from, n int, set byteSet) (start, end int, ok bool) {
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

func endOfByteRun(s string, i int, set byteSet) int {
	for i < len(s) && set[s[i]] {
		i++
	}
	return i
}

// fieldAround returns the line, string, cell or text node that holds s[i],
// looking back no further than floor.
func fieldAround(s string, i, floor int) (start, end int) {
	start, end = i, i
	for start > floor && !endsField(s, start-1) {
		start--
	}
	for end < len(s) && !endsField(s, end) {
		end++
	}
	return start, end
}

func endsField(s string, i int) bool {
	switch s[i] {
	case '\n', '\r', '"', '<', '>', '|':
		return true
	case '\'':
		return i == 0 || i+1 == len(s) || !letterSet[s[i-1]] || !letterSet[s[i+1]]
	}
	return false
}

func shiftedBy(base int) spanMapper {
	return func(start, end int) (int, int) { return base + start, base + end }
}

// fieldsWith returns, in order, the start and end of each field in which one of the bytes in leads passes the test.
func fieldsWith(s, leads string, test func(i int) bool) (fields [][2]int) {
	for _, lead := range []byte(leads) {
		start, end := 0, 0
		for i := range decode.Offsets(s, lead) {
			if i >= end && test(i) {
				start, end = fieldAround(s, i, end)
				fields = append(fields, [2]int{start, end})
			}
		}
	}
	slices.SortFunc(fields, func(a, b [2]int) int { return a[0] - b[0] })
	return slices.Compact(fields)
}
