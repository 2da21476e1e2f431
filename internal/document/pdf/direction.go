package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"
)

// PDFium guesses the order of right-to-left text from the order in which it is drawn. That reverses the letters of
// ligatures, whole words from some producers, and the words of a phrase in another direction. So a line with
// such text is sorted as it stands on the page, and read from there.

// cluster is what stands at one place in a line: a character or the letters of a ligature, and their vowel marks.
type cluster struct {
	glyphs []glyph
	// x is where it starts. place is what it is sorted by.
	x, right, place float64
	// word counts the spaces before it in PDFium's order.
	word int
}

func (c cluster) first() rune { return c.glyphs[0].char }

func isRightToLeft(c rune) bool {
	const firstHebrew = 0x590
	if c < firstHebrew {
		return false
	}
	properties, _ := bidi.LookupRune(c)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}

func isLeftToRight(c rune) bool { return unicode.IsLetter(c) && !isRightToLeft(c) }
func isVowelMark(c rune) bool   { return unicode.Is(unicode.Mn, c) }

// inReadingOrder takes a line in PDFium's order. text is the handle of the page's text.
func (f *file) inReadingOrder(text uint64, glyphs []glyph) []glyph {
	if !slices.ContainsFunc(glyphs, func(g glyph) bool { return isRightToLeft(g.char) }) ||
		slices.ContainsFunc(glyphs, func(g glyph) bool { return g.run != nil && g.run.turned }) {
		return glyphs
	}
	clusters := f.readClusters(text, glyphs)
	orderLigatures(clusters)
	keepPhrasesWhole(clusters)
	slices.SortStableFunc(clusters, func(a, b cluster) int { return cmp.Compare(a.place, b.place) })
	clusters = joinMarksAndWords(clusters)
	reverseRightToLeft(clusters)
	ordered := make([]glyph, 0, len(glyphs))
	for _, c := range clusters {
		ordered = append(ordered, c.glyphs...)
	}
	turnBrackets(ordered)
	return ordered
}

// readClusters leaves the spaces out, since PDFium adds some that have no true place.
func (f *file) readClusters(text uint64, glyphs []glyph) (clusters []cluster) {
	word := 0
	for _, g := range glyphs {
		if g.char == ' ' {
			word++
			continue
		}
		f.call("FPDFText_GetCharOrigin", text, g.index, f.out, f.out+8)
		c, last := cluster{glyphs: []glyph{g}, x: f.double(0), word: word}, len(clusters)-1
		f.call("FPDFText_GetLooseCharBox", text, g.index, f.out)
		c.right, c.place = f.float(2), c.x
		if last >= 0 && clusters[last].x == c.x && clusters[last].glyphs[0].run == g.run {
			clusters[last].glyphs, clusters[last].right = append(clusters[last].glyphs, g), max(clusters[last].right, c.right)
			continue
		}
		if isVowelMark(g.char) { // Its middle, unlike its origin, is over its letter.
			f.call("FPDFText_GetCharBox", text, g.index, f.out, f.out+8, f.out+16, f.out+24)
			c.place = (f.double(0) + f.double(1)) / 2
		}
		clusters = append(clusters, c)
	}
	return clusters
}

// ligatures has the letters of each Arabic ligature that Unicode knows.
var ligatures = sync.OnceValue(func() map[string]bool {
	known := map[string]bool{}
	for c := '\ufb50'; c <= '\ufefc'; c++ {
		known[strings.ReplaceAll(norm.NFKC.String(string(c)), " ", "")] = true
	}
	return known
})

// orderLigatures reverses the letters of a ligature where PDFium has done so. It reverses them with the
// rest of their word, unless the font names the ligature itself or the ligature is a text object of its own.
func orderLigatures(clusters []cluster) {
	for i, c := range clusters {
		if len(c.glyphs) == 1 || !slices.ContainsFunc(c.glyphs, func(g glyph) bool { return isRightToLeft(g.char) }) {
			continue
		}
		var letters []rune
		for _, g := range c.glyphs {
			letters = append(letters, g.char)
		}
		isKnown := ligatures()[string(letters)]
		slices.Reverse(letters)
		switch {
		case isVowelMark(letters[0]): // It ends with a mark, as it should.
		case isVowelMark(c.first()):
			slices.Reverse(c.glyphs)
		case isKnown != ligatures()[string(letters)]:
			if !isKnown {
				slices.Reverse(c.glyphs)
			}
		case seemsReversed(clusters, i):
			slices.Reverse(c.glyphs)
		}
	}
}

// seemsReversed is true for a ligature that shares its text object, or whose word runs from left to right.
func seemsReversed(clusters []cluster, i int) bool {
	c := clusters[i]
	for _, j := range [...]int{i - 1, i + 1} {
		if j < 0 || j == len(clusters) {
			continue
		}
		next := clusters[j]
		if next.glyphs[0].run == c.glyphs[0].run || next.word == c.word && isRightToLeft(next.first()) && (j > i) == (next.x > c.x) {
			return true
		}
	}
	return false
}

// keepPhrasesWhole gives left-to-right text that is in order one place, so that text which is drawn over it cannot get between its letters.
func keepPhrasesWhole(clusters []cluster) {
	start, previous := 0.0, math.Inf(1)
	for i, c := range clusters {
		switch {
		case isRightToLeft(c.first()), isVowelMark(c.first()):
			previous = math.Inf(1)
		case c.x >= previous:
			clusters[i].place, previous = start, c.x
		case isLeftToRight(c.first()):
			start, previous = c.x, c.x
		default:
			previous = math.Inf(1)
		}
	}
}

// joinMarksAndWords gives each vowel mark to its letter, and puts a space in each gap between words.
func joinMarksAndWords(clusters []cluster) (joined []cluster) {
	for _, c := range clusters {
		last := len(joined) - 1
		switch {
		case last < 0:
			joined = append(joined, c)
		case isVowelMark(c.first()):
			joined[last].glyphs = append(joined[last].glyphs, c.glyphs...)
		case areApart(joined[last], c):
			joined = append(joined, cluster{glyphs: []glyph{{char: ' '}}}, c)
		default:
			joined = append(joined, c)
		}
	}
	return joined
}

// areApart reports whether a space belongs between two clusters. A smaller gap will do
// where PDFium saw a space, and inside a left-to-right phrase PDFium decides.
func areApart(left, right cluster) bool {
	r := right.glyphs[0].run
	switch {
	case r == nil, left.place == right.place:
		return left.word != right.word
	case left.word != right.word:
		return right.x-left.right > 0.05*r.size
	}
	return right.x-left.right > 0.18*r.size
}

// reverseRightToLeft takes a line from left to right. The letters that are in the majority give it its direction.
func reverseRightToLeft(clusters []cluster) {
	balance := 0
	for _, c := range clusters {
		if isRightToLeft(c.first()) {
			balance++
		} else if isLeftToRight(c.first()) {
			balance--
		}
	}
	phrases := [][]cluster{clusters}
	if balance < 0 {
		phrases = stretches(clusters, isRightToLeft, isLeftToRight)
	}
	isLatinOrDigit := func(c rune) bool { return isLeftToRight(c) || unicode.IsDigit(c) }
	for _, phrase := range phrases {
		slices.Reverse(phrase)
		for _, inner := range stretches(phrase, isLatinOrDigit, isRightToLeft) {
			if slices.ContainsFunc(inner, func(c cluster) bool { return isLeftToRight(c.first()) }) {
				slices.Reverse(inner)
				continue
			}
			for _, number := range stretches(inner, unicode.IsDigit, unicode.IsSpace) {
				slices.Reverse(number)
			}
		}
	}
}

// stretches returns the longest parts that start and end with a character of one kind, and hold none that breaks them.
func stretches(clusters []cluster, isKind, breaks func(rune) bool) (found [][]cluster) {
	start := -1
	for i, c := range clusters {
		switch {
		case isKind(c.first()) && start < 0:
			start, found = i, append(found, clusters[i:i+1])
		case isKind(c.first()):
			found[len(found)-1] = clusters[start : i+1]
		case breaks(c.first()):
			start = -1
		}
	}
	return found
}

// turnBrackets mends a pair of round brackets that face outwards. PDFium mirrors them, and some producers have done so already.
func turnBrackets(glyphs []glyph) {
	open, closer := 0, -1
	for i, g := range glyphs {
		switch {
		case g.char == '(' && closer >= 0:
			glyphs[closer].char, glyphs[i].char, closer = '(', ')', -1
		case g.char == '(':
			open++
		case g.char == ')' && open > 0:
			open--
		case g.char == ')':
			closer = i
		}
	}
}
