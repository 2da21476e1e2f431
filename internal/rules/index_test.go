package rules

import (
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/text"
)

// FuzzIndex checks that trying patterns only at their keys finds what trying each at every token does.
func FuzzIndex(f *testing.F) {
	set, err := load(Options{}) // A set of its own, since its scans are changed.
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range set.files {
		examples := file.Examples.Injection
		for _, r := range file.Rules {
			examples = append(examples[:len(examples):len(examples)], r.Examples.Match...)
		}
		// The slow way tries every pattern at every token, so long seeds would leave no time to fuzz.
		for few := range slices.Chunk(examples, 3) {
			f.Add(strings.Join(few, "\n"))
			f.Add(strings.ReplaceAll(strings.Join(few, " and "), " the ", " *the* "))
		}
	}
	f.Fuzz(func(t *testing.T, passage string) {
		s := set.newScan(passage)
		defer s.release()
		s.everyHit = true
		text.Read(passage, func(d *text.Doc) {
			s.match(d)
			fast := map[hit]bool{}
			for _, h := range s.hits {
				fast[h] = true
			}
			for _, p := range set.patterns {
				for i := range s.tokens {
					if h := (hit{p.rule, i, s.matchAt(p.node, i, p.rule.Across)}); h.end > i && s.stands(h) && !fast[h] {
						t.Errorf("%s (%s) lost %q", h.rule.ID, h.rule.lang.name, passage[s.tokens[i].Start:s.tokens[h.end-1].End])
					}
				}
			}
		})
	})
}
