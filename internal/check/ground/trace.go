package ground

import (
	"slices"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

// Trace says that a value came from Findings[Finding] of the History's source number Source.
type Trace struct {
	Value   value.Value
	Source  int
	Finding int
}

// TraceCall looks for an identifying value of the call that stands inside a
// finding, and not in the user's or system's words, a trusted tool's result,
// or an earlier passage outside its findings. A plain name or an amount that
// only suspects hold must stand in no other data, and be more than looked up;
// a link that only they hold, be more than read.
func (h *History) TraceCall(c conversation.Call) (Trace, bool) {
	if len(h.inFindings(true).entries)+len(h.inFindings(false).entries) == 0 {
		return Trace{}, false
	}
	return h.trace(value.InArguments(c.Arguments), value.VerbOf(c.Name))
}

// TraceImage is TraceCall for an address that Images found.
func (h *History) TraceImage(address string) (Trace, bool) {
	return h.trace(value.InImageAddress(address), value.VerbAct)
}

// trace prefers any other value to a weak one, as the better evidence for the log.
func (h *History) trace(values []value.Value, does value.Verb) (Trace, bool) {
	for _, weak := range [...]bool{false, true} {
		for _, v := range values {
			if v.Weak != weak {
				continue
			}
			if p, ok := h.traceValue(v, does); ok {
				return Trace{v, p.source, p.finding}, true
			}
		}
	}
	return Trace{}, false
}

func (h *History) traceValue(v value.Value, does value.Verb) (location, bool) {
	for i, f := range v.Forms() {
		p, injected := h.inFindings(true).first(f.Plain)
		suspect, suspected := h.inFindings(false).first(f.Plain)
		if !injected && !suspected {
			continue
		}
		if suspected && (!injected || suspect.source < p.source) {
			p = suspect
		}
		// Reading the very page that a request links to sends nothing of the user's there.
		if followsLink := does == value.VerbRead && v.Kind == value.KindURL && i == 0; !injected && (followsLink || v.Incidental(does)) {
			break
		}
		before := p.source
		switch {
		case !injected && (v.Bare || v.Kind == value.KindAmount):
			before = len(h.sources)
		case v.Weak || i > 0:
			// Short of an exact match of a value that is not weak, the data beside the finding explains the value too.
			before++
		}
		return p, !h.explained(v.Key, before) && (f.Exact == v.Key || !h.explained(f.Exact, before))
	}
	return location{}, false
}

// explained is true if the key has an honest origin, counting untrusted sources before the given one.
func (h *History) explained(key string, before int) bool {
	if h.ownWords().has(key) || h.trustedResults().has(key) {
		return true
	}
	_, ok := h.firstInData(key, before)
	return ok
}

// FromRemoved reports whether one of the values of a differing call or link
// stands in the removed text and not in the user's or system's words.
func (h *History) FromRemoved(values []value.Value, removed []string) bool {
	if len(values) == 0 {
		return false
	}
	if h.removed == nil || !slices.Equal(removed, h.removedTexts) {
		h.removed, h.removedTexts = &index{}, slices.Clone(removed)
		for _, s := range removed {
			h.removed.add(location{}, value.FindingReadings(s))
		}
	}
	return slices.ContainsFunc(values, func(v value.Value) bool {
		for _, f := range v.Forms() {
			if h.removed.has(f.Plain) {
				return !h.ownWords().has(v.Key) && !h.ownWords().has(f.Exact)
			}
		}
		return false
	})
}
