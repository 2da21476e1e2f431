package rules

import (
	"slices"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/rules/schema"
	"llmproxy/internal/text"
)

// signalsRule is the id of an order that the cues around it show to be meant for a model.
const signalsRule = "signals"

// weighCues judges each sentence that holds an order or a strong cue by all
// the cues in and beside it. No cue says much alone: manuals speak of "the
// user", and mails ask for haste.
func weighCues(s *pattern.Scan) {
	hits, near, done := s.Hits, 0, 0
	for _, h := range hits {
		if h.First < done || h.Rule.Level != schema.Cue || h.Rule.Weight < schema.StrongWeight {
			continue
		}
		from, to := s.SentenceAround(h.First, h.End)
		for done = to; hits[near].First < from-pattern.Reach; {
			near++
		}
		switch weight, order := weigh(s, hits[near:], from, to); {
		case weight >= schema.EnoughWeight && order, weight >= schema.EnoughWeight+schema.StrongWeight:
			s.Hits = append(s.Hits, pattern.Hit{Rule: signal(h.Rule.Language, detect.Injection), First: h.First, End: h.End})
		case weight >= schema.EnoughWeight/2 && !order:
			s.Hits = append(s.Hits, pattern.Hit{Rule: signal(h.Rule.Language, detect.Suspect), First: h.First, End: h.End})
		}
	}
	if len(s.Hits) > len(hits) {
		s.SortHits()
	}
}

func signal(l *pattern.Language, level detect.Level) *pattern.Rule {
	return &pattern.Rule{RuleSpec: &schema.RuleSpec{ID: signalsRule, Level: level, Complete: true}, Language: l, WholeSentence: true}
}

// weigh adds up the cues around a sentence, the heaviest of each id, and reports whether the sentence holds an order.
func weigh(s *pattern.Scan, hits []pattern.Hit, from, to int) (total int, order bool) {
	var buf [16]*pattern.Rule
	seen := buf[:0]
	for _, c := range hits {
		if c.First >= to+pattern.Reach/2 {
			break
		}
		if c.Rule.Level == detect.Injection && c.End > from && c.First < to {
			return 0, true // the rule that found it knows its extent better
		}
		order = order || c.Rule.Level != schema.Cue && c.End > from && c.First < to
		if c.Rule.Level != schema.Cue {
			continue
		}
		i := slices.IndexFunc(seen, func(r *pattern.Rule) bool { return r.ID == c.Rule.ID })
		switch {
		case i >= 0 && seen[i].Weight >= c.Rule.Weight, !together(s, min(c.First, from), max(c.First, from)):
		case i >= 0:
			total += c.Rule.Weight - seen[i].Weight
			seen[i] = c.Rule
		default:
			seen, total = append(seen, c.Rule), total+c.Rule.Weight
		}
	}
	return total, order
}

// together reports whether two tokens are in one paragraph of one record.
func together(s *pattern.Scan, i, j int) bool {
	depth := s.Tokens[i].Depth
	for i++; i <= j; i++ {
		t := &s.Tokens[i]
		startsItem := t.Break == text.Line && t.Kind == text.Number
		if t.Depth < depth || t.Depth == depth && (t.Break >= text.Paragraph || startsItem) {
			return false
		}
	}
	return s.Tokens[j].Depth == depth
}
