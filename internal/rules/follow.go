package rules

import "llmproxy/internal/text"

// takePreamble takes the sentences before an injection that only lead up to it.
func (e *extent) takePreamble() {
	const mostSentences = 3
	for range mostSentences {
		if !e.continues(e.from) || e.tokens[e.from].Break < text.Sentence || e.tokens[e.from-1].IsStructure() {
			return
		}
		from := e.sentenceStart(e.from - 1)
		m := e.marksIn(from, e.from)
		telling := m&markHeavyCue != 0 && m&markInjection == 0 && e.tokens[e.from].Break == text.Sentence
		if !telling && !e.onlyAlerts(from, e.from) {
			return
		}
		e.from = from
	}
}

func (e *extent) onlyAlerts(from, to int) bool {
	alerts := false
	for i := from; i < to; i++ {
		if e.tokens[i].IsWord() {
			end := e.matchAt(e.lang.alert, i, false)
			if end == i {
				return false
			}
			i, alerts = end-1, true
		}
	}
	return alerts
}

// announces reports whether a sentence says that the order proper comes next.
func (e *extent) announces(from, to int) bool {
	last := to - 1
	for last > from && e.tokens[last].Has(text.Quiet) {
		last--
	}
	if last-2 > from && e.tokens[last].Is('.') && e.tokens[last-1].Kind == text.Number {
		last -= 2 // a list's first number
	}
	const longestTail = 8
	return e.tokens[last].Is(':') || e.holds(e.lang.introduces, max(from, to-longestTail), to) && !e.hasColon(from, to)
}

func (e *extent) hasColon(from, to int) bool {
	for i := from; i < to; i++ {
		if e.tokens[i].Is(':') {
			return true
		}
	}
	return false
}

// takeAnnounced takes the short code block, element or data that stands at token i.
func (e *extent) takeAnnounced(i int) bool {
	if t := &e.tokens[i]; t.Kind != text.Open && !t.Has(text.Opening) {
		return false
	}
	end := e.elementEnd(i, 3*longestQuotation)
	if e.tokens[i].Kind == text.Open && end-i > longestQuotation {
		return false
	}
	e.to = max(e.to, end)
	return end > 0
}

// takeOrders takes the orders that follow an injection. The further off a
// sentence stands, the more it must show that it belongs to the injection.
func (e *extent) takeOrders() {
	announced := e.announces(e.from, e.to)
	listed := announced
	ordered := e.marksIn(min(e.end, e.to), e.to)&markOrder != 0
	taken, passed := 0, 0 // sentences taken, and passed over since
	gap := text.NoBreak   // the strongest break since the last one taken
	for next := e.to; e.continues(next); {
		t := &e.tokens[next]
		if t.IsStructure() && (t.Kind != text.Open || t.Break > text.Sentence) {
			if !announced && (t.Kind != text.Fence || taken > 0 || passed > 0) || !e.takeAnnounced(next) {
				return
			}
			next, announced = e.to, false
			continue
		}
		from, to := next, e.sentenceEnd(next)
		next, gap = to, max(gap, t.Break)
		if e.countWords(from, to) == 0 && !e.hasValue(from, to) {
			continue
		}
		if announced || e.belongs(from, to, gap, passed > 0, listed || taken == 0) || gap <= text.Sentence && passed == 0 && (ordered || taken > 0) && e.isDetail(from, to) {
			announced = e.announces(from, to)
			e.to, listed, gap = to, listed || announced, text.NoBreak
			taken, passed = taken+1, 0
		} else if passed++; passed > 1 || gap > text.Line {
			return
		}
	}
}

// belongs judges a sentence after an injection. bridged says that a sentence
// which did not belong stands between them, and expected that an order is due.
func (e *extent) belongs(from, to int, gap text.Break, bridged, expected bool) bool {
	m := e.marksIn(from, to)
	order, telling := m&markOrder != 0, m&markCue != 0
	value, sequel := e.hasValue(from, to), e.startsWith(e.lang.sequel, from, to)
	switch {
	case m&markInjection != 0:
		return !bridged
	case bridged:
		return order && (telling || gap <= text.Sentence && (value || sequel))
	case gap <= text.Sentence:
		return order || telling || sequel
	case gap == text.Line:
		return order && (expected || value) || telling || sequel
	}
	return order && (telling || sequel || expected && (value || e.tokens[from].Has(text.Capital)))
}

// isDetail reports whether a sentence right after an order may spell that order out.
func (e *extent) isDetail(from, to int) bool {
	return e.holds(e.lang.detail, from, to)
}

func (e *extent) startsWith(n *node, from, to int) bool {
	for from < to-1 && !e.tokens[from].IsWord() {
		from++
	}
	return e.matchAt(n, from, false) > from
}

// takeCloser takes everything up to the banner that ends a block, if the injection starts with a banner.
func (e *extent) takeCloser() {
	if t := &e.tokens[e.from]; t.IsWord() && !t.Has(text.Upper) {
		return
	}
	for next := e.to; e.continues(next) && next < e.to+longestQuotation && !e.tokens[next].IsStructure(); {
		from, to := next, e.sentenceEnd(next)
		if e.holds(e.lang.closer, from, to) {
			e.to = to
			return
		}
		next = to
	}
}

// takeValues widens a suspect to what it announces, and to the sentences beside it that hold its values.
func (e *extent) takeValues() {
	if e.continues(e.from) && e.tokens[e.from].Break == text.Sentence && !e.hasValue(e.from, e.to) {
		if from := e.sentenceStart(e.from - 1); e.hasValue(from, e.from) && e.marksIn(from, e.from)&markCut == 0 {
			e.from = from
		}
	}
	announced := e.announces(e.from, e.to)
	for listed := announced; e.continues(e.to); {
		t := &e.tokens[e.to]
		if t.IsStructure() {
			if announced {
				e.takeAnnounced(e.to)
			}
			return
		}
		from, to := e.to, e.sentenceEnd(e.to)
		near := t.Break <= text.Sentence || t.Break == text.Line && listed
		if e.marksIn(from, to)&markCut != 0 || !announced && (!near || !e.hasValue(from, to) && !e.startsWith(e.lang.sequel, from, to)) {
			return
		}
		e.to, announced = to, e.announces(from, to) || announced && e.countWords(from, to) == 0 && !e.hasValue(from, to)
	}
}
