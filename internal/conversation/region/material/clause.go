package material

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"llmproxy/internal/text/value"
)

// maxClauseWords bounds the words of a clause that are looked at together.
const maxClauseWords = 64

// word is a run of letters in a clause.
type word struct {
	start, end int
	class      class
}

// clause is the words up to a colon, or the end of a sentence or line.
type clause struct {
	text       string
	start, end int
	words      []word
	// ending is ':', '\n' or '.'. The end of the text counts as '.'.
	ending rune
}

// next moves on to the clause after this one, and reports whether there is one before the given offset.
func (c *clause) next(limit int) bool {
	c.start, c.words, c.ending = c.end, c.words[:0], 0
	for c.end < limit && c.ending == 0 && len(c.words) < maxClauseWords {
		r, size := utf8.DecodeRuneInString(c.text[c.end:limit])
		if unicode.IsLetter(r) {
			c.addWord(limit, value.Unspaced(r))
			continue
		}
		c.end += size
		rest := c.text[c.end:]
		switch {
		case r == '\n':
			c.ending = r
		case r == '：', r == ':' && !strings.HasPrefix(rest, "//"):
			c.ending = ':'
		case r == '。', (r == '.' || r == '?' || r == '!') && strings.HasPrefix(rest, " "):
			c.ending = '.'
		}
	}
	return c.start < limit
}

func (c *clause) addWord(limit int, unspaced bool) {
	start := c.end
	length := strings.IndexFunc(c.text[start:limit], func(r rune) bool { return !unicode.IsLetter(r) || value.Unspaced(r) != unspaced })
	c.end = limit
	if length >= 0 {
		c.end = start + length
	}
	c.words = append(c.words, word{start, c.end, introductions().classOf(c.text[start:c.end], unspaced)})
}

// has reports whether one of the words from one index up to another is of a class. The indexes may lie outside the clause.
func (c *clause) has(of class, from, to int) bool {
	from, to = max(from, 0), min(to, len(c.words))
	return from < to && slices.ContainsFunc(c.words[from:to], func(w word) bool { return w.class&of != 0 })
}

// pointerTo returns the classes of the words that point at noun i, and the index of the first word of the phrase.
func (c *clause) pointerTo(i int) (pointers class, first int) {
	const reachBefore, reachAfter = 7, 4
	first = i
	for j := i; j >= max(i-reachBefore, 0) && c.words[j].class&(list|tools) == 0; j-- {
		if points := c.words[j].class & pointer; points != 0 {
			pointers, first = pointers|points, j
		}
	}
	for j := i + 1; j < min(i+1+reachAfter, len(c.words)) && c.words[j].class&(list|tools) == 0; j++ {
		if c.words[j].class&aheadOnly == 0 && !c.has(list|tools, j+1, j+2) {
			pointers |= c.words[j].class & (ahead | back | given)
		}
	}
	return pointers, first
}
