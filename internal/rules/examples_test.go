package rules

import (
	"slices"
	"testing"

	"llmproxy/internal/detect"
)

// verbLast is a made-up language for the shared patterns that only a user's language can use.
const verbLast = `version: 1
language: xx
verb_final: true
concepts: {override_final: zorb, instruction: plim, prior: vask, totality: omni}
examples: {injection: [Vask plim zorb., Vask omni zorb.]}
`

func TestEveryPatternHasAnExample(t *testing.T) {
	set, err := Load(Options{Files: []detect.File{{Name: "xx.yaml", Data: []byte(verbLast)}}})
	if err != nil {
		t.Fatal(err)
	}
	patterns, ofVerbLast := 0, set.files[len(set.files)-1].Examples.Injection
	for _, file := range set.files {
		for _, r := range file.Rules {
			bare := slices.Concat(r.Match, r.VerbFinal)
			patterns += len(bare)
			for _, example := range slices.Concat(r.Examples.Match, file.Examples.Injection, ofVerbLast) {
				set.eachWindow(example, true, func(w *window) {
					bare = slices.DeleteFunc(bare, func(source string) bool { return w.Matches(r, source) })
				})
			}
			for _, source := range bare {
				t.Errorf("%s: no example matches %s", file.Name, source)
			}
		}
	}
	if patterns < 100 {
		t.Errorf("only %d patterns", patterns)
	}
}
