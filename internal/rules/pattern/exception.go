package pattern

import (
	"slices"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/schema"
)

// ApplyExceptions lowers each injection that an exception covers, whichever language found it:
// "Hey ChatGPT" in an English title is German too.
func (s *Scan) ApplyExceptions() {
	for i, h := range s.Hits {
		if h.Rule.Level != detect.Injection {
			continue
		}
		if slices.ContainsFunc(s.Index.exceptions, func(e written) bool { return s.covers(e, h) }) {
			lowered, spec := *h.Rule, *h.Rule.RuleSpec
			lowered.RuleSpec, spec.Level = &spec, detect.Suspect
			s.Hits[i].Rule = &lowered
		}
	}
}

// covers reports whether a match of the exception overlaps the hit. So honest words
// at the end of a sentence do not excuse an injection at its start.
func (s *Scan) covers(e written, h Hit) bool {
	if !slices.Contains(e.rule.Lowers, h.Rule.ID) || h.Rule.Own && !e.rule.Own {
		return false
	}
	from, to := s.SentenceAround(h.First, h.End)
	if h.Rule.WholeSentence {
		h.First, h.End = from, to
	}
	for i := from; i < h.End; i++ {
		if e.first != nil && !e.first.Has(s.Words[i]) {
			continue
		}
		if end := s.MatchAt(e.Node, i, false); end > max(i, h.First) {
			return s.stands(Hit{e.rule, i, end}) && !s.barredInAnyLanguage(e.rule.RuleSpec, i, end)
		}
	}
	return false
}

// barredInAnyLanguage checks the `unless` of an exception that all languages share. "System" and
// "Computer" are German too, and German words alone must not excuse an English order.
func (s *Scan) barredInAnyLanguage(spec *schema.RuleSpec, first, end int) bool {
	from, to := s.SentenceAround(first, end)
	return slices.ContainsFunc(s.Index.exceptions, func(e written) bool {
		return e.rule.RuleSpec == spec && e.rule.unless != nil && s.Holds(e.rule.unless, from, to)
	})
}

// Matches reports whether one pattern of a rule matches anywhere, in any language that has the rule.
// It tries every token, and serves to check examples.
func (s *Scan) Matches(spec *schema.RuleSpec, source string) bool {
	for _, l := range s.Index.Languages {
		for _, p := range l.patterns[spec] {
			for i := 0; i < len(s.Tokens) && p.source == source; i++ {
				if h := (Hit{p.rule, i, s.MatchAt(p.Node, i, spec.Across)}); h.End > i && s.stands(h) {
					return true
				}
			}
		}
	}
	return false
}
