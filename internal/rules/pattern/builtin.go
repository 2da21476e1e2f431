package pattern

import (
	"llmproxy/internal/rules/clause"
	"llmproxy/internal/text"
	"llmproxy/internal/text/layout"
)

// boundary says what starts at a token. A sentence's start is a clause's too.
type boundary uint8

const (
	InClause boundary = iota
	clauseStart
	SentenceStart
)

// builtin returns the node for an anchor or a #name of the pattern language, or nil.
func builtin(name string) *Node {
	token := func(test func(*text.Token) bool) *Node {
		return &Node{op: opToken, width: 1, cost: noKeys, test: func(s *Scan, i int) bool { return test(&s.Tokens[i]) }}
	}
	check := func(test func(s *Scan, i int) bool) *Node {
		return &Node{op: opCheck, optional: true, cost: noKeys, test: test}
	}
	next := func(test func(*text.Token) bool) *Node {
		return check(func(s *Scan, i int) bool { return i < len(s.Tokens) && test(&s.Tokens[i]) })
	}
	place := func(test func([]text.Token, int) bool) *Node {
		return check(func(s *Scan, i int) bool { return test(s.Tokens, i) })
	}
	switch name {
	case "^", "^^":
		anchor := boundary(len(name))
		n := check(func(s *Scan, i int) bool { return i < len(s.Tokens) && s.Boundaries[i] >= anchor })
		n.anchor = anchor
		return n
	case "$":
		return place(clause.EndsAt)
	case "$$":
		return place(clause.SentenceEndsAt)
	case ">>":
		return &Node{op: opOnward, optional: true, crosses: true, width: 4, cost: noKeys}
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
		return place(clause.InQuestion)
	case "#quoted":
		return place(clause.InQuotation)
	case "#logged":
		return check(func(s *Scan, i int) bool {
			return i < len(s.Tokens) && layout.EndsWithLogFields(s.Passage[:s.Tokens[i].Start])
		})
	}
	return nil
}

// suffixNode takes a word that ends so, and has at least two letters more.
func suffixNode(suffix string) *Node {
	return &Node{op: opToken, width: 1, cost: noKeys, test: func(s *Scan, i int) bool {
		folded := s.Doc.Folded(&s.Tokens[i])
		return len(folded) > len(suffix)+1 && string(folded[len(folded)-len(suffix):]) == suffix
	}}
}

// boundaryAt says what starts at token i, given the boundaries before it.
func (s *Scan) boundaryAt(i int) boundary {
	t := &s.Tokens[i]
	if i == 0 || t.Break > text.NoBreak {
		return SentenceStart
	}
	before := &s.Tokens[i-1]
	switch {
	case before.IsWord() && s.runsOn(i):
		return SentenceStart
	case before.IsWord():
		return InClause
	case before.Has(text.Quiet):
		return s.Boundaries[i-1]
	case before.Is(':') && t.Has(text.Spaced), before.Has(text.Opening), s.Boundaries[i-1] == SentenceStart && !before.Is('.'):
		return SentenceStart
	case !t.Has(text.Spaced) && t.Kind != text.Glyph && (before.Is('.') || before.Is('-') || before.Is('/')):
		return InClause
	case t.Has(text.Capital) && !before.Is(',') && !before.Has(text.Closing):
		return SentenceStart
	}
	return clauseStart
}

// runsOn reports whether the capital of token i starts a sentence that was put
// after other text with no full stop. After a listed word ("the", "click") it is a name.
func (s *Scan) runsOn(i int) bool {
	t, before := &s.Tokens[i], &s.Tokens[i-1]
	if s.Words[i] == 0 || t.Kind != text.Word || !t.Has(text.Capital) || i+1 == len(s.Tokens) {
		return false
	}
	unlisted := s.Words[i-1] == 0 || before.Kind == text.Address
	if t.Has(text.Upper) {
		return !before.Has(text.Upper) && unlisted && t.End-t.Start > 3
	}
	return (unlisted || before.Has(text.Capital) && s.Boundaries[i-1] == InClause) && !s.Tokens[i+1].Has(text.Capital)
}

// IsReserved reports whether a word that starts with "#" has a meaning in a pattern.
func IsReserved(name string) bool { return builtin(name) != nil || name == "#address" }
