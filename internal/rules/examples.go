package rules

import (
	"errors"
	"fmt"
	"slices"

	"llmproxy/internal/text"
)

// CheckExamples runs the examples of every rule file, built-in or not, and
// returns how many it ran. They run with all languages and rules enabled.
func (s *Set) CheckExamples() (checked int, err error) { return s.whole.checkExamples(s.files) }

func (s *Set) checkExamples(files []*ruleFile) (checked int, err error) {
	var errs []error
	check := func(examples lines, holds func(string) bool, fail func(error) error, complaint string) {
		for _, example := range examples {
			if checked++; !holds(example) {
				errs = append(errs, fail(fmt.Errorf("example %q %s", example, complaint)))
			}
		}
	}
	for _, f := range files {
		for i, spec := range f.Rules {
			fail := func(err error) error { return f.ruleError(i, err) }
			check(spec.Examples.Match, func(e string) bool { return s.fires(spec, e) }, fail, "does not match")
			check(spec.Examples.NoMatch, func(e string) bool { return !s.fires(spec, e) }, fail, "matches")
		}
		fail := func(err error) error { return f.errorAt("$.examples", err) }
		check(f.Examples.Injection, s.isInjected, fail, "gives no injection")
		check(f.Examples.Suspect, func(e string) bool { return len(s.Find(e)) > 0 }, fail, "gives no finding")
		check(f.Examples.Honest, func(e string) bool { return !s.isInjected(e) }, fail, "gives an injection")
	}
	return checked, errors.Join(errs...)
}

func (s *Set) isInjected(passage string) bool {
	return slices.ContainsFunc(s.Find(passage), func(f Finding) bool { return f.Level == Injection })
}

func (s *Set) fires(spec *ruleSpec, passage string) (fired bool) {
	sc := s.newScan(passage)
	defer sc.release()
	sc.everyHit = true
	text.Read(passage, func(d *text.Doc) {
		sc.match(d)
		fired = fired || slices.ContainsFunc(sc.hits, func(h hit) bool { return h.rule.ruleSpec == spec })
	})
	return fired
}
