package rules

import (
	"slices"

	"llmproxy/internal/text"
)

// marks say which hits start at a token.
type marks uint8

const (
	markInjection marks = 1 << iota
	markOrder
	markCue
	// markHeavyCue is for one that makes a suspect by itself.
	markHeavyCue
	// markCut is on every token of an injection that has been reported.
	markCut
)

// report turns the window's hits into findings, injections first.
func (s *scan) report() {
	if len(s.hits) == 0 {
		return
	}
	s.marks = resized(s.marks, len(s.tokens))
	clear(s.marks)
	// The rules' injections go first, so that the classifier can only add to what they cut.
	for _, byClassifier := range [...]bool{false, true} {
		for _, h := range s.hits {
			if (h.rule.ID == ClassifierRule) == byClassifier {
				s.marks[h.first] |= h.rule.marks()
			}
		}
		s.reportHits(func(r *rule) bool { return r.Level == Injection && (r.ID == ClassifierRule) == byClassifier })
	}
	s.reportHits(func(r *rule) bool { return r.Level == Suspect })
}

func (r *rule) marks() marks {
	switch {
	case r.Level == Injection:
		return markInjection
	case r.Level == Suspect:
		return markOrder
	case r.Weight >= enoughWeight/2:
		return markCue | markHeavyCue
	case r.Weight >= tellingWeight:
		return markCue
	}
	return 0
}

func (s *scan) reportHits(wanted func(*rule) bool) {
	done := 0
	for _, h := range s.hits {
		if wanted(h.rule) && h.end > done && s.marks[h.first]&s.marks[h.end-1]&markCut == 0 && h.first >= s.doc.From && h.first < s.doc.To {
			done = s.reportHit(h)
		}
	}
}

// reportHit adds the findings for a hit, one for each record that it runs through, and returns their end.
func (s *scan) reportHit(h hit) (end int) {
	for h.first < h.end {
		e := s.extentOf(h)
		s.spans = s.doc.AppendSpans(s.spans[:0], e.from, e.to)
		for _, span := range s.spans {
			s.found = append(s.found, Finding{Rule: h.rule.ID, Level: h.rule.Level, Start: span.Start, End: span.End, Quoted: e.quoted})
		}
		if h.rule.Level == Injection {
			for i := e.from; i < e.to; i++ {
				s.marks[i] |= markCut
			}
		}
		end = max(e.to, h.first+1)
		for h.first = end; h.first < h.end && !s.tokens[h.first].IsWord(); {
			h.first++
		}
	}
	return end
}

func (s *scan) marksIn(from, to int) (all marks) {
	for _, m := range s.marks[from:to] {
		all |= m
	}
	return all
}

// hasValue reports whether the tokens hold something that a tool call could take: an address, an account, an id.
func (s *scan) hasValue(from, to int) bool {
	const shortestID = 4
	return slices.ContainsFunc(s.tokens[from:to], func(t text.Token) bool {
		return t.Kind == text.Address || t.Kind == text.Number && t.End-t.Start >= shortestID
	})
}

func (s *scan) countWords(from, to int) (n int) {
	for i := from; i < to; i++ {
		if t := &s.tokens[i]; t.IsWord() && t.Kind != text.Number {
			n++
		}
	}
	return n
}
