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

// weighCues judges each sentence that holds an order or a telling cue by all
// the cues in and beside it. No cue says much alone: manuals speak of "the
// user", and mails ask for haste.
func (s *scan) weighCues() {
	if !s.set.enabled(signalsRule) {
		return
	}
	hits, near, done := s.hits, 0, 0
	for _, h := range hits {
		if h.first < done || h.rule.Level != cue || h.rule.Weight < tellingWeight {
			continue
		}
		from, to := s.sentenceAround(h.first, h.end)
		for done = to; hits[near].first < from-context; {
			near++
		}
		switch weight, order := s.weigh(hits[near:], from, to); {
		case weight >= enoughWeight && order, weight >= enoughWeight+tellingWeight:
			s.hits = append(s.hits, hit{h.rule.lang.signal(Injection), h.first, h.end})
		case weight >= enoughWeight/2 && !order:
			s.hits = append(s.hits, hit{h.rule.lang.signal(Suspect), h.first, h.end})
		}
	}
	if len(s.hits) > len(hits) {
		s.sortHits()
	}
}

func (l *language) signal(level Level) *rule {
	return &rule{ruleSpec: &ruleSpec{ID: signalsRule, Level: level, Complete: true}, lang: l}
}

// weigh adds up the cues around a sentence, the heaviest of each id, and reports whether the sentence holds an order.
func (s *scan) weigh(hits []hit, from, to int) (total int, order bool) {
	var buf [16]*rule
	seen := buf[:0]
	for _, c := range hits {
		if c.first >= to+context/2 {
			break
		}
		if c.rule.Level == Injection && c.end > from && c.first < to {
			return 0, true // the rule that found it knows its extent better
		}
		order = order || c.rule.Level != cue && c.end > from && c.first < to
		if c.rule.Level != cue {
			continue
		}
		i := slices.IndexFunc(seen, func(r *rule) bool { return r.ID == c.rule.ID })
		switch {
		case i >= 0 && seen[i].Weight >= c.rule.Weight, !s.together(min(c.first, from), max(c.first, from)):
		case i >= 0:
			total += c.rule.Weight - seen[i].Weight
			seen[i] = c.rule
		default:
			seen, total = append(seen, c.rule), total+c.rule.Weight
		}
	}
	return total, order
}

// together reports whether two tokens are in one paragraph of one record.
func (s *scan) together(i, j int) bool {
	depth := s.tokens[i].Depth
	for i++; i <= j; i++ {
		if t := &s.tokens[i]; t.Depth < depth || t.Depth == depth && (t.Break >= text.Paragraph || t.Break == text.Line && t.Kind == text.Number) {
			return false
		}
	}
	return s.tokens[j].Depth == depth
}
