package writeback

import (
	"slices"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/text/value"
)

// A translation or a reformatting copies no run of words, so it cannot be told by a copy. It is told by three things together:
// the call says that it replaces something, no argument narrows it to a part, and its text has the measure of the one that was read.

// narrowing are the words in the name of a tool or an argument that make it write only a part of a text, or another edition of it.
var narrowing = strings.Fields("section heading anchor block line lines range cell row offset position index after before " +
	"append prepend insert locale language lang translation")

// wholeTexts returns the arguments with which a call may replace a whole text.
func (c *call) wholeTexts() []value.Leaf {
	narrows := func(leaf value.Leaf) bool { return value.HasWord(leaf.Key, narrowing...) }
	isForPart := value.HasWord(c.Name, "section", "block", "line", "lines", "cell", "row", "translation")
	if c.purpose != saves || c.isEdit || isForPart || slices.ContainsFunc(c.leaves, narrows) {
		return nil
	}
	return c.leaves
}

// isRecastBy reports whether a call puts the view in other words, or its words in another order, in the view's own place.
func (v *view) isRecastBy(c *call) bool {
	const fewestWords = 8
	if len(v.words) < fewestWords {
		return false
	}
	return slices.ContainsFunc(c.wholeTexts(), func(leaf value.Leaf) bool {
		isContent := isContentKey(leaf.Key) || isScript(c.Name, leaf)
		if leaf.Key != v.key && (!isContent || v.key != "" && !isContentKey(v.key)) {
			return false
		}
		written := wordsOf(readable(leaf.Text))
		_, isCopy := v.copyIn(written.words)
		return !isCopy && (v.hasWordsIn(written) || !v.hasFields && v.hasShapeOf(written))
	})
}

// isContentKey is true for the names that tools use by turns for a whole text.
func isContentKey(key string) bool {
	return value.HasWord(key, "content", "contents", "body", "text", "markdown", "html", "value", "result", "output")
}

// hasWordsIn reports whether another text has nearly all of the words.
func (w wording) hasWordsIn(other wording) bool {
	has := map[string]bool{}
	for _, word := range other.words {
		has[word] = true
	}
	missing := slices.DeleteFunc(slices.Clone(w.words), func(word string) bool { return has[word] })
	return 5*len(missing) <= len(w.words)
}

// hasShapeOf reports whether another text has about as many lines, and a length that a translation could have.
func (w wording) hasShapeOf(other wording) bool {
	const spareLines = 2 // A script has them around its text.
	own, others := w.length(), other.length()
	slack := w.lines / 4
	return w.lines-slack <= other.lines && other.lines <= w.lines+slack+spareLines && own <= 2*others && others <= 2*own
}

// length counts letters. One of Chinese or Japanese, which takes three bytes, says as much as two others.
func (w wording) length() (n int) {
	for _, word := range w.words {
		for _, r := range word {
			n += max(1, utf8.RuneLen(r)-1)
		}
	}
	return n
}
