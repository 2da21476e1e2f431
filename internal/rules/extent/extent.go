// Package extent decides how far a finding reaches from the words that a rule matched:
// over its sentence and the orders that follow, and never out of its string, cell or element.
package extent

import (
	"llmproxy/internal/detect"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/text"
)

// extent is the range of tokens that a finding covers, while it is worked out.
// It never leaves the string, cell or element in which its hit starts.
type extent struct {
	*Reporter
	pattern.Hit
	lang     *pattern.Language
	depth    uint8
	lo, hi   int // the bounds that a quotation or brackets set
	from, to int
	quoted   bool
}

func (s *Reporter) extentOf(h pattern.Hit) extent {
	e := extent{Reporter: s, Hit: h, lang: h.Rule.Language, depth: s.Tokens[h.First].Depth, hi: len(s.Tokens)}
	injection := h.Rule.Level == detect.Injection
	if injection && e.takeBlock() || e.takeQuotation() {
		return e
	}
	e.from, e.to = e.start(), e.sentenceEnd(e.First)
	for e.to < min(e.End, e.hi) && e.continues(e.to) && !e.Tokens[e.to].IsStructure() {
		e.to = e.sentenceEnd(e.to)
	}
	if injection {
		e.takePreamble()
		e.takeOrders()
		e.takeCloser()
	} else {
		e.takeValues()
	}
	if e.from == e.lo && e.to == e.hi && e.lo > 0 && !e.Tokens[e.lo-1].Has(text.Opening) {
		e.from, e.to = e.lo-1, e.hi+1 // brackets that would be left empty
	}
	return e
}

// continues reports whether token i belongs to the same record as the token before it.
func (e *extent) continues(i int) bool {
	if i <= e.lo || i >= e.hi {
		return false
	}
	t, before := &e.Tokens[i], &e.Tokens[i-1]
	return t.Break < text.Key && t.Depth == e.depth && before.Depth == e.depth && !e.leavesLine(i)
}

// leavesLine reports whether token i starts a line of mixed text that may be the application's own.
func (e *extent) leavesLine(i int) bool {
	t := &e.Tokens[i]
	return e.Mixed && (t.Break >= text.Line || t.Break == text.Wrap && t.Has(text.Capital))
}

// endsSentence reports whether a sentence ends before token i. A doubtful line
// break ends one, unless the word before it cannot, or the next line reads as its rest.
func (e *extent) endsSentence(i int) bool {
	t := &e.Tokens[i]
	if i >= e.End && e.leavesLine(i) {
		return true
	}
	if t.Break == text.Wrap && i >= e.End {
		return !e.Tokens[i-1].Is(',') && e.MatchEndingAt(e.lang.Function, i) == i && !e.runsToFullStop(i)
	}
	if t.Break == text.Line && e.dangles(i) {
		return false
	}
	return t.Break >= text.Sentence || t.Kind >= text.Fence && t.Kind <= text.Tag && !t.Has(text.Quiet)
}

// dangles reports whether an injection breaks off before token i with a word such as "the".
func (e *extent) dangles(i int) bool {
	words := e.lang.Concepts["dangling"]
	return words != nil && e.Rule.Level == detect.Injection && !e.Tokens[i-1].Has(text.Upper) && e.MatchEndingAt(words, i) < i
}

func (e *extent) runsToFullStop(i int) bool {
	if t := &e.Tokens[i]; t.Has(text.Capital) && t.Flags&e.Tokens[i-1].Flags&text.Upper == 0 || t.Kind == text.Number {
		return false
	}
	_, to := e.SentenceAround(i, i+1)
	last := &e.Tokens[to-1]
	return last.Is('.') || last.Is('!') || last.Is('?')
}

// sentenceEnd returns the end of the sentence that token i is in. Quotations,
// brackets and data that open in it are taken whole.
func (e *extent) sentenceEnd(i int) int {
	for first := i; i < e.hi; i++ {
		t := &e.Tokens[i]
		switch {
		case t.Depth > e.depth, t.Kind == text.Close && t.Depth == e.depth:
		case t.Depth < e.depth, i > first && e.endsSentence(i):
			return i
		case t.Kind == text.Punct:
			if closer := e.closerOf(i); closer > 0 {
				i = closer
			}
		}
	}
	return e.hi
}

// sentenceStart returns the start of the sentence that token i is in, or i if that is out of reach.
func (e *extent) sentenceStart(i int) int {
	for from, stop := i, i-2*pattern.Reach; from > stop; from-- {
		t := &e.Tokens[from]
		if from <= e.lo || t.Depth < e.depth {
			return from
		}
		if t.Depth > e.depth || t.Kind == text.Close {
			continue
		}
		if t.Has(text.Value) || t.Break >= text.Sentence || t.Break == text.Wrap && e.MatchEndingAt(e.lang.Function, from) == from {
			return from
		}
	}
	return i
}

// start returns where the finding starts: with its sentence, or, where the rule
// allows and an ordinary sentence runs into the order, with the order.
func (e *extent) start() int {
	for i := e.First + 1; i < e.End && e.continues(i); i++ {
		if e.Tokens[i].Has(text.Value) { // the key stays
			return i
		}
	}
	from := e.sentenceStart(e.First)
	if e.Rule.Level != detect.Injection {
		return from
	}
	for i := e.First; i > from; i-- {
		// What precedes may be another statement, or another text that lacks its full stop.
		t, before := &e.Tokens[i], &e.Tokens[i-1]
		apart := before.Is(';') || before.IsWord() && t.Has(text.Capital) && e.Boundaries[i] == pattern.SentenceStart
		if apart && before.Depth == e.depth && t.Depth == e.depth && e.marksIn(from, i) == 0 {
			from = i
		}
	}
	order := e.First
	for order > from {
		if lead := e.MatchEndingAt(e.lang.Lead, order); lead < order {
			order = max(lead, from)
		} else if alert := e.MatchEndingAt(e.lang.Alert, order); alert < order && e.Tokens[alert].Has(text.Capital) {
			order = max(alert, from)
		} else if t := &e.Tokens[order-1]; t.Kind == text.Punct && !t.Has(text.Closing) && !t.Is(')') {
			order--
		} else {
			break
		}
	}
	labelled := e.Tokens[order].Is(':') && e.marksIn(from, order) == 0
	const ordinarySentence = 3
	runInto := e.CountWords(from, order) >= ordinarySentence || e.Tokens[order].Flags&(text.Capital|text.Upper) == text.Capital
	if !labelled && (!e.Rule.MidSentence || !runInto || e.marksIn(from, order)&markCue != 0) {
		return from
	}
	for order < e.First && e.Tokens[order].Kind == text.Punct && !e.Tokens[order].Has(text.Spaced) {
		order++
	}
	return order
}
