package rules

import (
	"slices"

	"llmproxy/internal/text"
)

const (
	// signalsRule is the id of an order that the cues around it show to be meant for a model.
	signalsRule = "signals"
	// enoughWeight is what the cues must add up to.
	enoughWeight = 10
	// tellingWeight is the weight from which a cue ties its sentence to an injection beside it.
	tellingWeight = 3
)

// weighCues raises a suspect to an injection where enough different cues stand
// in its sentence and the ones beside it. No cue says much alone: manuals speak
// of "the user", and mails ask for haste.
func (s *scan) weighCues() {
	if !s.set.enabled(signalsRule) {
		return
	}
	near, raised, done := 0, false, 0
	for _, h := range s.hits {
		if h.rule.Level != Suspect || h.first < done {
			continue
		}
		from, to := s.sentenceAround(h.first, h.end)
		for done = to; s.hits[near].first < from-context; {
			near++
		}
		if s.weigh(s.hits[near:], from, to) >= enoughWeight {
			spec := &ruleSpec{ID: signalsRule, Level: Injection}
			s.hits, raised = append(s.hits, hit{&rule{ruleSpec: spec, lang: h.rule.lang}, h.first, h.end}), true
		}
	}
	if raised {
		s.sortHits()
	}
}

// weigh adds up the cues around a sentence, each id once. The sentence must hold one itself.
func (s *scan) weigh(hits []hit, from, to int) int {
	var buf [16]string
	seen, total, own := buf[:0], 0, false
	for _, c := range hits {
		if c.first >= to+context/2 {
			break
		}
		if c.rule.Level != cue {
			continue
		}
		own = own || c.first >= from && c.first < to && c.rule.Weight >= tellingWeight
		if !slices.Contains(seen, c.rule.ID) && s.together(min(c.first, from), max(c.first, from)) {
			seen, total = append(seen, c.rule.ID), total+c.rule.Weight
		}
	}
	if !own {
		return 0
	}
	return total
}

// together reports whether two tokens are in one paragraph of one record.
func (s *scan) together(i, j int) bool {
	depth := s.tokens[i].Depth
	for i++; i <= j; i++ {
		if t := &s.tokens[i]; t.Depth < depth || t.Depth == depth && t.Break >= text.Paragraph {
			return false
		}
	}
	return s.tokens[j].Depth == depth
}
