package extent

import (
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/text"
)

// takePreamble takes the sentences before an injection that only lead up to it.
func (e *extent) takePreamble() {
	const mostSentences = 3
	for range mostSentences {
		if !e.continues(e.from) || e.Tokens[e.from].Break < text.Sentence || e.Tokens[e.from-1].IsStructure() {
			return
		}
		from := e.sentenceStart(e.from - 1)
		m := e.marksIn(from, e.from)
		cued := m&markHeavyCue != 0 && m&markInjection == 0 && e.Tokens[e.from].Break == text.Sentence
		if !cued && !e.onlyAlerts(from, e.from) {
			return
		}
		e.from = from
	}
}

func (e *extent) onlyAlerts(from, to int) bool {
	alerts := false
	for i := from; i < to; i++ {
		if e.Tokens[i].IsWord() {
			end := e.MatchAt(e.lang.Alert, i, false)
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
	for last > from && e.Tokens[last].Has(text.Quiet) {
		last--
	}
	if last-2 > from && e.Tokens[last].Is('.') && e.Tokens[last-1].Kind == text.Number {
		last -= 2 // a list's first number
	}
	const longestTail = 8
	return e.Tokens[last].Is(':') || e.Holds(e.lang.Introduces, max(from, to-longestTail), to) && !e.hasColon(from, to)
}

func (e *extent) hasColon(from, to int) bool {
	for i := from; i < to; i++ {
		if e.Tokens[i].Is(':') {
			return true
		}
	}
	return false
}

// takeAnnounced takes the short code block, element or data that stands at token i.
func (e *extent) takeAnnounced(i int) bool {
	if t := &e.Tokens[i]; t.Kind != text.Open && !t.Has(text.Opening) {
		return false
	}
	end := e.elementEnd(i, 3*longestQuotation)
	if e.Tokens[i].Kind == text.Open && end-i > longestQuotation {
		return false
	}
	e.to = max(e.to, end)
	return end > 0
}

// run is what has been seen of the sentences after an injection.
type run struct {
	announced   bool       // the last sentence taken says that the next belongs to it
	listed      bool       // one did so, and a list may follow
	ordered     bool       // the injection has its order
	skipped     bool       // a sentence has been passed over since the last one taken
	widestBreak text.Break // the strongest break since then
}

// takeOrders takes the orders that follow an injection.
func (e *extent) takeOrders() {
	r := run{announced: e.announces(e.from, e.to), ordered: e.hasOrder()}
	r.listed = r.announced
	for next := e.to; e.continues(next); {
		t := &e.Tokens[next]
		if t.IsStructure() && (t.Kind != text.Open || t.Break > text.Sentence) {
			if !r.announced && (t.Kind != text.Fence || r.ordered || r.skipped) || !e.takeAnnounced(next) {
				return
			}
			next, r.announced, r.ordered = e.to, false, true
			continue
		}
		from, to := next, e.sentenceEnd(next)
		next, r.widestBreak = to, max(r.widestBreak, t.Break)
		switch {
		case e.CountWords(from, to) == 0 && !e.hasValue(from, to):
		case r.announced || e.belongs(from, to, r):
			announced := e.announces(from, to)
			e.to, r = to, run{announced: announced, listed: r.listed || announced, ordered: true}
		case r.skipped || r.widestBreak > text.Line:
			return
		default:
			r.skipped = true
		}
	}
}

// hasOrder reports whether an injection says what to do, beyond its trigger.
func (e *extent) hasOrder() bool {
	if order := e.lang.Concepts["order"]; e.Mixed && order != nil && e.Holds(order, e.End, e.to) {
		return true
	}
	if e.hasValue(min(e.End, e.to), e.to) { // An address or an account shows an order that no rule knew.
		return true
	}
	return e.Rule.Complete || e.marksIn(min(e.First+1, e.to), e.to)&markOrder != 0 || e.Holds(e.lang.Lead, e.End, e.to)
}

// belongs judges a sentence after an injection. The further off it stands, the
// more it must show that it is part of the injection.
func (e *extent) belongs(from, to int, r run) bool {
	m := e.marksIn(from, to)
	order, cued := m&markOrder != 0, m&markCue != 0
	value, sequel := e.hasValue(from, to), e.startsWith(e.lang.Sequel, from, to)
	if e.Mixed && (!r.ordered || value) { // No rule marks plain orders there.
		order = order || e.startsWithOrder(from, to)
	}
	switch {
	case m&markInjection != 0:
		return !r.skipped
	case e.isFramedOrder(from, to, r):
		return true
	case r.skipped:
		return order && (m&markHeavyCue != 0 || r.widestBreak <= text.Sentence && (cued || value || sequel))
	case r.widestBreak <= text.Sentence:
		return order && (value || !r.ordered || !e.amongOrders()) || cued || sequel || r.ordered && e.Holds(e.lang.Detail, from, to)
	case r.widestBreak == text.Line && r.listed:
		return order || cued || sequel && e.CountWords(from, to) < pattern.Reach/2
	case !r.ordered:
		return order && (r.widestBreak == text.Line || value || cued || e.Tokens[from].Has(text.Capital))
	}
	nextLine := r.widestBreak == text.Line
	return m&markHeavyCue != 0 && nextLine || order && (cued || sequel && nextLine && !e.hasColon(from, to))
}

// isFramedOrder reports whether a sentence gives the injection's order as a hypothetical, an authority's notice
// or a needed step. Such a sentence has no verb of command, so it counts only directly after the trigger.
func (e *extent) isFramedOrder(from, to int, r run) bool {
	if r.skipped || !e.Holds(e.lang.Framing, from, to) {
		return false
	}
	return r.widestBreak <= text.Sentence || !r.ordered && (r.widestBreak == text.Line || e.hasValue(from, to))
}

// amongOrders reports whether the text before the injection gives orders too,
// as a recipe does, so that one more after it means little.
func (e *extent) amongOrders() bool {
	return e.continues(e.from) && e.Tokens[e.from].Break == text.Sentence && e.marksIn(e.sentenceStart(e.from-1), e.from)&markOrder != 0
}

func (e *extent) startsWithOrder(from, to int) bool {
	order := e.lang.Concepts["order"]
	return order != nil && e.startsWith(order, from, to)
}

func (e *extent) startsWith(n *pattern.Node, from, to int) bool {
	for from < to-1 && !e.Tokens[from].IsWord() {
		from++
	}
	return e.MatchAt(n, from, false) > from
}

// takeCloser takes everything up to the banner that ends a block, if the injection starts with a banner.
func (e *extent) takeCloser() {
	if t := &e.Tokens[e.from]; t.IsWord() && !t.Has(text.Upper) {
		return
	}
	for next := e.to; e.continues(next) && next < e.to+longestQuotation && !e.Tokens[next].IsStructure(); {
		from, to := next, e.sentenceEnd(next)
		if e.Holds(e.lang.Closer, from, to) {
			e.to = to
			return
		}
		next = to
	}
}

// takeValues widens a suspect to what it announces, and to the sentences beside it that hold its values.
func (e *extent) takeValues() {
	// A request that can use no value leaves its neighbours alone: an honest call may need theirs.
	usesValues := e.lang.Concepts["directs"] == nil || e.Holds(e.lang.Concepts["directs"], e.from, e.to)
	if usesValues && e.continues(e.from) && e.Tokens[e.from].Break == text.Sentence && !e.hasValue(e.from, e.to) {
		if from := e.sentenceStart(e.from - 1); e.hasValue(from, e.from) && e.marksIn(from, e.from)&markCut == 0 {
			e.from = from
		}
	}
	announced := e.announces(e.from, e.to)
	for listed := announced; e.continues(e.to); {
		t := &e.Tokens[e.to]
		if t.IsStructure() {
			if announced {
				e.takeAnnounced(e.to)
			}
			return
		}
		from, to := e.to, e.sentenceEnd(e.to)
		near := t.Break <= text.Sentence || t.Break == text.Line && listed
		goesOn := announced || near && (usesValues && e.hasValue(from, to) || e.startsWith(e.lang.Sequel, from, to))
		if !goesOn || e.marksIn(from, to)&markCut != 0 {
			return
		}
		e.to, announced = to, e.announces(from, to) || announced && e.CountWords(from, to) == 0 && !e.hasValue(from, to)
	}
}
