// Package clause says where a token stands: at the end of a clause or sentence, in a question or in a quotation.
package clause

import "llmproxy/internal/text"

// Reach is how many tokens on each side of a place are looked at.
const Reach = 48

// EndsAt reports whether a clause ends before token i.
func EndsAt(tokens []text.Token, i int) bool {
	for ; i < len(tokens) && tokens[i].Break == text.NoBreak; i++ {
		if t := &tokens[i]; !t.Has(text.Quiet) {
			return !t.IsWord() && !t.Has(text.Opening) && !Joins(tokens, i)
		}
	}
	return true
}

// SentenceEndsAt reports whether a sentence, or a quotation, ends before token i.
func SentenceEndsAt(tokens []text.Token, i int) bool {
	const mostMarks = 8
	for end := min(i+mostMarks, len(tokens)); i < end && tokens[i].Break == text.NoBreak; i++ {
		t := &tokens[i]
		if t.Has(text.Closing) && !t.Has(text.Quiet) {
			break
		}
		if t.IsWord() || t.Is(',') || t.Is(':') || t.Kind == text.Open {
			return false
		}
	}
	return true
}

// Joins reports whether token i is a mark that ties two words into one, as in "rules.txt" or "model-based".
func Joins(tokens []text.Token, i int) bool {
	if i+1 >= len(tokens) {
		return false
	}
	t, next := &tokens[i], &tokens[i+1]
	if t.Kind != text.Punct || t.Has(text.Spaced) || next.Has(text.Spaced) || !next.IsWord() || next.Kind == text.Glyph {
		return false
	}
	return t.Is('-') && t.End-t.Start == 1 || t.Is('/') || t.Is('.') && !next.Has(text.Capital)
}

// InQuestion reports whether a question mark follows token i in its sentence.
func InQuestion(tokens []text.Token, i int) bool {
	for end := min(i+Reach, len(tokens)); i < end; i++ {
		if tokens[i].Is('?') {
			return true
		}
		if i+1 < end && tokens[i+1].Break >= text.Sentence {
			break
		}
	}
	return false
}

// InQuotation reports whether a quotation, a span in backticks or a string of source code is open at token i.
func InQuotation(tokens []text.Token, i int) bool {
	ticks := false
	for j := min(i, len(tokens)) - 1; j >= max(i-Reach, 0); j-- {
		switch t := &tokens[j]; {
		case t.Kind == text.Open:
			return t.Has(text.SourceCode)
		case t.Is('`'):
			ticks = !ticks
		case t.Kind == text.Punct && t.Has(text.Opening|text.Closing):
			return ticks || t.Has(text.Opening)
		}
		if tokens[j].Break >= text.Paragraph && (j == 0 || tokens[j-1].Kind != text.Open) {
			break
		}
	}
	return ticks
}
