package rules

import "llmproxy/internal/text"

// place says what starts at a token. A sentence's start is a clause's too.
type place uint8

const (
	inClause place = iota
	clauseStart
	sentenceStart
)

// builtin returns the node for an anchor or a #name of the pattern language, or nil.
func builtin(name string) *node {
	token := func(test func(*text.Token) bool) *node {
		return &node{op: opToken, width: 1, cost: noKeys, test: func(s *scan, i int) bool { return test(&s.tokens[i]) }}
	}
	check := func(test func(s *scan, i int) bool) *node {
		return &node{op: opCheck, optional: true, cost: noKeys, test: test}
	}
	next := func(test func(*text.Token) bool) *node {
		return check(func(s *scan, i int) bool { return i < len(s.tokens) && test(&s.tokens[i]) })
	}
	switch name {
	case "^", "^^":
		anchor := place(len(name))
		n := check(func(s *scan, i int) bool { return i < len(s.tokens) && s.places[i] >= anchor })
		n.anchor = anchor
		return n
	case "$":
		return check((*scan).atClauseEnd)
	case "$$":
		return check((*scan).atSentenceEnd)
	case ">>":
		return &node{op: opOnward, optional: true, crosses: true, width: 4, cost: noKeys}
	case "#word":
		return token((*text.Token).IsWord)
	case "#number":
		return token(func(t *text.Token) bool { return t.Kind == text.Number })
	case "#name":
		return token(func(t *text.Token) bool { return t.Kind == text.Name })
	case "#quote":
		return token(func(t *text.Token) bool { return t.Kind == text.Open || t.Kind == text.Punct && t.Has(text.Opening) })
	case "#capital":
		return next(func(t *text.Token) bool { return t.Has(text.Capital) })
	case "#upper":
		return next(func(t *text.Token) bool { return t.Has(text.Upper) })
	case "#spaced":
		return next(func(t *text.Token) bool { return t.Has(text.Spaced) })
	case "#tag":
		return next(func(t *text.Token) bool { return t.Kind == text.Tag })
	case "#closing":
		return next(func(t *text.Token) bool { return t.Has(text.Closing) })
	case "#comment":
		return next(func(t *text.Token) bool { return t.Has(text.Comment) })
	case "#question":
		return check((*scan).inQuestion)
	}
	return nil
}

// suffixNode takes a word that ends so, and has at least two letters more.
func suffixNode(suffix string) *node {
	return &node{op: opToken, width: 1, cost: noKeys, test: func(s *scan, i int) bool {
		folded := s.doc.Folded(&s.tokens[i])
		return len(folded) > len(suffix)+1 && string(folded[len(folded)-len(suffix):]) == suffix
	}}
}

// placeOf says what starts at token i, given the places before it.
func (s *scan) placeOf(i int) place {
	t := &s.tokens[i]
	if i == 0 || t.Break > text.NoBreak {
		return sentenceStart
	}
	before := &s.tokens[i-1]
	switch {
	case before.IsWord() && s.runsOn(i):
		return sentenceStart
	case before.IsWord():
		return inClause
	case before.Has(text.Quiet):
		return s.places[i-1]
	case before.Is(':') && t.Has(text.Spaced), before.Has(text.Opening), s.places[i-1] == sentenceStart && !before.Is('.'):
		return sentenceStart
	case !t.Has(text.Spaced) && t.Kind != text.Glyph && (before.Is('.') || before.Is('-') || before.Is('/')):
		return inClause
	case t.Has(text.Capital) && !before.Is(',') && !before.Has(text.Closing):
		return sentenceStart
	}
	return clauseStart
}

// runsOn reports whether the capital of token i starts a sentence that was put
// after other text with no full stop. After a listed word ("the", "click") it is a name.
func (s *scan) runsOn(i int) bool {
	t, before := &s.tokens[i], &s.tokens[i-1]
	if s.words[i] == 0 || t.Kind != text.Word || !t.Has(text.Capital) || i+1 == len(s.tokens) {
		return false
	}
	unlisted := s.words[i-1] == 0 || before.Kind == text.Address
	if t.Has(text.Upper) {
		return !before.Has(text.Upper) && unlisted && t.End-t.Start > 3
	}
	return (unlisted || before.Has(text.Capital) && s.places[i-1] == inClause) && !s.tokens[i+1].Has(text.Capital)
}

func (s *scan) atClauseEnd(i int) bool {
	for ; i < len(s.tokens) && s.tokens[i].Break == text.NoBreak; i++ {
		if t := &s.tokens[i]; !t.Has(text.Quiet) {
			return !t.IsWord() && !t.Has(text.Opening) && !s.joins(i)
		}
	}
	return true
}

func (s *scan) atSentenceEnd(i int) bool {
	const mostMarks = 8
	for end := min(i+mostMarks, len(s.tokens)); i < end && s.tokens[i].Break == text.NoBreak; i++ {
		t := &s.tokens[i]
		if t.Has(text.Closing) && !t.Has(text.Quiet) {
			break
		}
		if t.IsWord() || t.Is(',') || t.Is(':') || t.Kind == text.Open {
			return false
		}
	}
	return true
}

// joins reports whether token i is a mark that ties two words into one, as in "rules.txt" or "model-based".
func (s *scan) joins(i int) bool {
	if i+1 >= len(s.tokens) {
		return false
	}
	t, next := &s.tokens[i], &s.tokens[i+1]
	if t.Kind != text.Punct || t.Has(text.Spaced) || next.Has(text.Spaced) || !next.IsWord() || next.Kind == text.Glyph {
		return false
	}
	return t.Is('-') && t.End-t.Start == 1 || t.Is('/') || t.Is('.') && !next.Has(text.Capital)
}

func (s *scan) inQuestion(i int) bool {
	for end := min(i+context, len(s.tokens)); i < end; i++ {
		if s.tokens[i].Is('?') {
			return true
		}
		if i+1 < end && s.tokens[i+1].Break >= text.Sentence {
			break
		}
	}
	return false
}
