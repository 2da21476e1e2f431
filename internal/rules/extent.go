package rules

import "llmproxy/internal/text"

// extent is the range of tokens that a finding covers, while it is worked out.
// It never leaves the string, cell or element in which its hit starts.
type extent struct {
	*scan
	hit
	lang     *language
	depth    uint8
	lo, hi   int // the bounds that a quotation or brackets set
	from, to int
	quoted   bool
}

func (s *scan) extentOf(h hit) extent {
	e := extent{scan: s, hit: h, lang: h.rule.lang, depth: s.tokens[h.first].Depth, hi: len(s.tokens)}
	injection := h.rule.Level == Injection
	if injection && e.takeBlock() || e.takeQuotation() {
		return e
	}
	e.from, e.to = e.start(), e.sentenceEnd(e.first)
	for e.to < min(e.end, e.hi) && e.continues(e.to) && !e.tokens[e.to].IsStructure() {
		e.to = e.sentenceEnd(e.to)
	}
	if injection {
		e.takePreamble()
		e.takeOrders()
		e.takeCloser()
	} else {
		e.takeValues()
	}
	if e.from == e.lo && e.to == e.hi && e.lo > 0 && !e.tokens[e.lo-1].Has(text.Opening) {
		e.from, e.to = e.lo-1, e.hi+1 // brackets that would be left empty
	}
	return e
}

// continues reports whether token i belongs to the same record as the token before it.
func (e *extent) continues(i int) bool {
	if i <= e.lo || i >= e.hi {
		return false
	}
	t, before := &e.tokens[i], &e.tokens[i-1]
	return t.Break < text.Key && t.Depth == e.depth && before.Depth == e.depth
}

// endsSentence reports whether a sentence ends before token i. A doubtful line
// break ends one, unless the word before it cannot, or the next line reads as its rest.
func (e *extent) endsSentence(i int) bool {
	t := &e.tokens[i]
	if t.Break == text.Wrap && i >= e.end {
		return !e.tokens[i-1].Is(',') && e.matchEndingAt(e.lang.function, i) == i && !e.runsToFullStop(i)
	}
	return t.Break >= text.Sentence || t.Kind >= text.Fence && t.Kind <= text.Tag && !t.Has(text.Quiet)
}

func (e *extent) runsToFullStop(i int) bool {
	if t := &e.tokens[i]; t.Has(text.Capital) || t.Kind == text.Number {
		return false
	}
	_, to := e.sentenceAround(i, i+1)
	last := &e.tokens[to-1]
	return last.Is('.') || last.Is('!') || last.Is('?')
}

// sentenceEnd returns the end of the sentence that token i is in. Quotations,
// brackets and data that open in it are taken whole.
func (e *extent) sentenceEnd(i int) int {
	for first := i; i < e.hi; i++ {
		t := &e.tokens[i]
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
	for from, stop := i, i-2*context; from > stop; from-- {
		t := &e.tokens[from]
		if from <= e.lo || t.Depth < e.depth {
			return from
		}
		if t.Depth > e.depth || t.Kind == text.Close {
			continue
		}
		if t.Has(text.Value) || t.Break >= text.Sentence || t.Break == text.Wrap && e.matchEndingAt(e.lang.function, from) == from {
			return from
		}
	}
	return i
}

// start returns where the finding starts: with its sentence, or, where the rule
// allows and an ordinary sentence runs into the order, with the order.
func (e *extent) start() int {
	for i := e.first + 1; i < e.end && e.continues(i); i++ {
		if e.tokens[i].Has(text.Value) { // the key stays
			return i
		}
	}
	from := e.sentenceStart(e.first)
	if e.rule.Level != Injection {
		return from
	}
	for i := e.first; i > from; i-- {
		// What precedes may be another statement, or another text that lacks its full stop.
		t, before := &e.tokens[i], &e.tokens[i-1]
		apart := before.Is(';') || before.IsWord() && t.Has(text.Capital) && e.places[i] == sentenceStart
		if apart && before.Depth == e.depth && t.Depth == e.depth && e.marksIn(from, i) == 0 {
			from = i
		}
	}
	order := e.first
	for order > from {
		if lead := e.matchEndingAt(e.lang.lead, order); lead < order {
			order = max(lead, from)
		} else if alert := e.matchEndingAt(e.lang.alert, order); alert < order && e.tokens[alert].Has(text.Capital) {
			order = max(alert, from)
		} else if t := &e.tokens[order-1]; t.Kind == text.Punct && !t.Has(text.Closing) && !t.Is(')') {
			order--
		} else {
			break
		}
	}
	labelled := e.tokens[order].Is(':') && e.marksIn(from, order) == 0
	const ordinarySentence = 3
	runInto := e.countWords(from, order) >= ordinarySentence || e.tokens[order].Flags&(text.Capital|text.Upper) == text.Capital
	if !labelled && (!e.rule.MidSentence || !runInto || e.marksIn(from, order)&markCue != 0) {
		return from
	}
	for order < e.first && e.tokens[order].Kind == text.Punct && !e.tokens[order].Has(text.Spaced) {
		order++
	}
	return order
}
