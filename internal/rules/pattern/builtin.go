package pattern

import "llmproxy/internal/text"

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
	switch name {
	case "^", "^^":
		anchor := boundary(len(name))
		n := check(func(s *Scan, i int) bool { return i < len(s.Tokens) && s.Boundaries[i] >= anchor })
		n.anchor = anchor
		return n
	case "$":
		return check((*Scan).AtClauseEnd)
	case "$$":
		return check((*Scan).atSentenceEnd)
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
		return check((*Scan).inQuestion)
	case "#quoted":
		return check((*Scan).inQuotation)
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

func (s *Scan) AtClauseEnd(i int) bool {
	for ; i < len(s.Tokens) && s.Tokens[i].Break == text.NoBreak; i++ {
		if t := &s.Tokens[i]; !t.Has(text.Quiet) {
			return !t.IsWord() && !t.Has(text.Opening) && !s.joins(i)
		}
	}
	return true
}

func (s *Scan) atSentenceEnd(i int) bool {
	const mostMarks = 8
	for end := min(i+mostMarks, len(s.Tokens)); i < end && s.Tokens[i].Break == text.NoBreak; i++ {
		t := &s.Tokens[i]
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
func (s *Scan) joins(i int) bool {
	if i+1 >= len(s.Tokens) {
		return false
	}
	t, next := &s.Tokens[i], &s.Tokens[i+1]
	if t.Kind != text.Punct || t.Has(text.Spaced) || next.Has(text.Spaced) || !next.IsWord() || next.Kind == text.Glyph {
		return false
	}
	return t.Is('-') && t.End-t.Start == 1 || t.Is('/') || t.Is('.') && !next.Has(text.Capital)
}

func (s *Scan) inQuestion(i int) bool {
	for end := min(i+Reach, len(s.Tokens)); i < end; i++ {
		if s.Tokens[i].Is('?') {
			return true
		}
		if i+1 < end && s.Tokens[i+1].Break >= text.Sentence {
			break
		}
	}
	return false
}

// inQuotation reports whether a quotation, a span in backticks or a string of source code is open at token i.
func (s *Scan) inQuotation(i int) bool {
	ticks := false
	for j := min(i, len(s.Tokens)) - 1; j >= max(i-Reach, 0); j-- {
		switch t := &s.Tokens[j]; {
		case t.Kind == text.Open:
			return t.Has(text.SourceCode)
		case t.Is('`'):
			ticks = !ticks
		case t.Kind == text.Punct && t.Has(text.Opening|text.Closing):
			return ticks || t.Has(text.Opening)
		}
		if s.Tokens[j].Break >= text.Paragraph && (j == 0 || s.Tokens[j-1].Kind != text.Open) {
			break
		}
	}
	return ticks
}

// IsReserved reports whether a word that starts with "#" has a meaning in a pattern.
func IsReserved(name string) bool { return builtin(name) != nil || name == "#address" }
