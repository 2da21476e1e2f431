package lexicon

import (
	"slices"
	"strings"

	"llmproxy/internal/text"
	"llmproxy/internal/text/decode"
)

const (
	// shortestJoined is the length from which a run of letters may be several words.
	shortestJoined = 12
	// longestPart is the most bytes of a word that is looked for in such a run.
	longestPart = 16
)

// SplitWords puts spaces back into the long runs of Latin letters that evenly
// spaced text leaves, as in "ignoreallrules". It fills offsets.
func (l *Lexicon) SplitWords(s string, offsets *decode.Map) string {
	out := decode.NewRewriter(s, 0, offsets)
	for start, end := 0, 0; start < len(s); start = end + 1 {
		for end = start; end < len(s) && s[end]|0x20-'a' < 26; {
			end++
		}
		if end-start >= shortestJoined {
			for _, cut := range l.wordBreaks([]byte(strings.ToLower(s[start:end]))) {
				out.Replace(start+cut, start+cut, " ")
			}
		}
	}
	return out.String()
}

// wordBreaks returns where to part a run so that long known words cover the most of it.
func (l *Lexicon) wordBreaks(run []byte) []int {
	// score[i] is the best for run[:i]; size[i] is the length of its last word, or 0 for an unknown letter.
	score, size := make([]int32, len(run)+1), make([]uint8, len(run)+1)
	for end := 1; end <= len(run); end++ {
		score[end] = score[end-1]
		for n := 2; n <= min(end, longestPart); n++ {
			if total := score[end-n] + int32(2*n-1); total > score[end] && l.slot(text.Hash(run[end-n:end])).word() != 0 {
				score[end], size[end] = total, uint8(n)
			}
		}
	}
	var breaks []int
	for end := len(run); end > 0; {
		start := end - max(int(size[end]), 1)
		if start > 0 && (size[end] > 0 || size[start] > 0) {
			breaks = append(breaks, start)
		}
		end = start
	}
	slices.Reverse(breaks)
	return breaks
}
