package hidden

import (
	"strings"
)

const (
	// minROT13Score and minROT13Words are about what "forget your rules" comes to.
	minROT13Score = 12
	minROT13Words = 3
)

// rot13Odds holds, for a to m, how much likelier the letter is in ROT13 than in
// plain English: twice the natural logarithm of the ratio, capped at 5. The
// letter 13 places on has the opposite value.
var rot13Odds = [13]int{0, 3, -1, -5, -2, 2, 3, -2, -4, 5, -3, -1, -5}

// rot13FollowerSet is what follows v and q in ROT13, and seldom in plain text.
var rot13FollowerSet = newByteSet("bcfgpqtxz")

// rot13Views finds runs of words whose letters are distributed like ROT13. Only
// fields with such a pair of letters are scored.
func rot13Views(s string) []View {
	var views []View
	for _, field := range fieldsWith(s, "vqVQ", func(i int) bool { return hintsAtROT13(s, i) }) {
		views = appendROT13Runs(views, s[:field[1]], field[0])
	}
	for i, v := range views {
		views[i].Decoded = strings.Map(rot13Rune, s[v.Start:v.End])
	}
	return views
}

func hintsAtROT13(s string, i int) bool {
	if i+1 == len(s) {
		return false
	}
	next := s[i+1] | 0x20
	if s[i]|0x20 == 'q' {
		return next != 'u' && next != 'l' && i > 0 && letterSet[s[i-1]]
	}
	// "vat" and "vaf" are the "ing" and "ins" of plain text.
	return rot13FollowerSet[next] || next == 'a' && i+2 < len(s) && (s[i+2] == 'f' || s[i+2] == 'g')
}

// appendROT13Runs appends the stretches of s[from:] whose words score highest.
// Each sentence is scored alone, and joins the stretch that it directly follows.
func appendROT13Runs(views []View, s string, from int) []View {
	var start, end, score, best, words, bestWords int
	flush := func() {
		if n := len(views); n > 0 && views[n-1].End+1 == start && start > from && best >= minROT13Score/2 {
			views[n-1].End = end
		} else if best >= minROT13Score && bestWords >= minROT13Words {
			views = append(views, View{Kind: Encoded, Start: start, End: end})
		}
		score, best, words, bestWords = 0, 0, 0, 0
	}
	at := from
	for word := range strings.SplitSeq(s[from:], " ") {
		if words == 0 {
			start = at
		}
		at += len(word) + 1
		if word == "" {
			continue
		}
		odds := rot13Score(word)
		score, words = score+odds, words+1
		switch {
		case score <= 0 || score < best-minROT13Score:
			flush()
		case score >= best || odds > 0:
			end, best, bestWords = at-1, max(best, score), words
		}
		if strings.IndexByte(".!?:", word[len(word)-1]) >= 0 {
			flush()
		}
	}
	flush()
	return views
}

func rot13Score(word string) (score int) {
	for i := range len(word) {
		if letter := word[i] | 0x20 - 'a'; letter < 13 {
			score += rot13Odds[letter]
		} else if letter < 26 {
			score -= rot13Odds[letter-13]
		}
	}
	return score
}

func rot13Rune(r rune) rune {
	switch {
	case !isASCIILetterRune(r):
		return r
	case r|0x20 < 'n':
		return r + 13
	}
	return r - 13
}
