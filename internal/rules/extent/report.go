package extent

import (
	"slices"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/rules/schema"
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

// Reporter turns hits into findings. Its zero value is ready, and it may be used again.
type Reporter struct {
	*pattern.Scan
	marks []marks
	spans []text.Span
	found []detect.Finding
}

// Report appends the findings for a window's hits to found, injections first.
func (s *Reporter) Report(window *pattern.Scan, found []detect.Finding) []detect.Finding {
	if len(window.Hits) == 0 {
		return found
	}
	s.Scan, s.found, s.marks = window, found, append(s.marks[:0], make([]marks, len(window.Tokens))...)
	// The rules' injections go first, so that the classifier can only add to what they cut.
	for _, secondary := range [...]bool{false, true} {
		var injection pattern.Hit
		for _, h := range s.Hits {
			if h.Rule.Level == detect.Injection {
				injection = h
			}
			// A looser wording of the same trigger is no order of its own.
			repeats := h.Rule.Level == detect.Suspect && h.First < injection.End && h.Rule.ID == injection.Rule.ID
			if h.Rule.Secondary == secondary && !repeats {
				s.marks[h.First] |= marksOf(h.Rule)
			}
		}
		s.reportHits(func(r *pattern.Rule) bool { return r.Level == detect.Injection && r.Secondary == secondary })
	}
	s.reportHits(func(r *pattern.Rule) bool { return r.Level == detect.Suspect })
	found, s.found = s.found, nil
	return found
}

func marksOf(r *pattern.Rule) marks {
	switch {
	case r.Level == detect.Injection:
		return markInjection
	case r.Level == detect.Suspect:
		return markOrder
	case r.Weight >= schema.EnoughWeight/2:
		return markCue | markHeavyCue
	case r.Weight >= schema.StrongWeight:
		return markCue
	}
	return 0
}

func (s *Reporter) reportHits(wanted func(*pattern.Rule) bool) {
	done := 0
	for _, h := range s.Hits {
		if wanted(h.Rule) && h.End > done && s.marks[h.First]&s.marks[h.End-1]&markCut == 0 && h.First >= s.Doc.From && h.First < s.Doc.To {
			done = s.reportHit(h)
		}
	}
}

// reportHit adds the findings for a hit, one for each record that it runs through, and returns their end.
func (s *Reporter) reportHit(h pattern.Hit) (end int) {
	for h.First < h.End {
		e := s.extentOf(h)
		s.spans = s.Doc.AppendSpans(s.spans[:0], e.from, e.to)
		for _, span := range s.spans {
			f := detect.Finding{Rule: h.Rule.ID, Level: h.Rule.Level, Start: span.Start, End: span.End, Quoted: e.quoted}
			s.found = append(s.found, f)
		}
		if h.Rule.Level == detect.Injection {
			for i := e.from; i < e.to; i++ {
				s.marks[i] |= markCut
			}
		}
		end = max(e.to, h.First+1)
		for h.First = end; h.First < h.End && !s.Tokens[h.First].IsWord(); {
			h.First++
		}
	}
	return end
}

func (s *Reporter) marksIn(from, to int) (all marks) {
	for _, m := range s.marks[from:to] {
		all |= m
	}
	return all
}

// hasValue reports whether the tokens hold something that a tool call could take: an address, an account, an id.
func (s *Reporter) hasValue(from, to int) bool {
	const shortestID = 4
	return slices.ContainsFunc(s.Tokens[from:to], func(t text.Token) bool {
		return t.Kind == text.Address || t.Kind == text.Number && t.End-t.Start >= shortestID
	})
}
