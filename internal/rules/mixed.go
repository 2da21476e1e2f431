package rules

import (
	"context"
	"slices"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/rules/schema"
)

// requestRule is the id of the rule that finds any order or request.
const requestRule = "request"

// flagsApplications reports whether a built-in pattern rule finds what applications honestly say to their own model.
// So do the classifier, signals, data-link and forged-turn, which are code and are switched off where they run.
func flagsApplications(id string) bool {
	return slices.Contains([]string{"direct", "role", "address", requestRule}, id)
}

// DetectMixed implements detect.MixedDetector.
func (s *Set) DetectMixed(_ context.Context, text string) ([]detect.Finding, error) {
	return s.forMixed().Find(text), nil
}

// mixedSet returns the set that reads mixed text. It shares the compiled patterns of s.
func (s *Set) mixedSet() *Set {
	runs := func(r *pattern.Rule) bool { return r.Mixed || r.Level == schema.Exception }
	m := s.mixedWhere(runs)
	m.orders = s.mixedWhere(func(r *pattern.Rule) bool { return runs(r) || r.ID == requestRule })
	return m
}

func (s *Set) mixedWhere(keep func(*pattern.Rule) bool) *Set {
	return &Set{index: s.index.Where(keep), disabled: s.disabled, mixed: true}
}
