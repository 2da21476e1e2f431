package policy_test

import (
	"strings"
	"testing"

	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/policy/describe"
)

func TestAnyKeyOfThePolicyBeatsAPresetAndItsToolsFollow(t *testing.T) {
	source := `
defaults: {upstream: "http://up.test", perturb: 3, tools: [{name: Read, harmless: false}]}
routes:
  - {prefix: /flag}
  - {prefix: /coding, preset: Coding}
  - {prefix: /off, review: false}
  - {prefix: /labels, preset: classifier}
  - {prefix: /none, preset: none}`
	p, err := policy.Parse("p.yaml", source, policy.Overrides{Preset: "agent"})
	if err != nil {
		t.Fatal(err)
	}
	flag, coding, off, labels, none := p.Routes[0], p.Routes[1], p.Routes[2], p.Routes[3], p.Routes[4]
	for name, holds := range map[string]bool{
		"the flag sets review":         flag.Review != nil && strings.Contains(describe.Summary(flag), "application's own model"),
		"the policy's tools follow":    coding.Tool("Grep").Harmless && !coding.Tool("Read").Harmless,
		"a route's key wins":           off.Review == nil,
		"a key of defaults wins":       labels.Perturb == 3 && labels.OnInjection == detect.Perturb,
		"a route's preset is its only": labels.Review == nil && none.Review == nil,
	} {
		if !holds {
			t.Error(name)
		}
	}
	printed := effective(t, source, policy.Overrides{Preset: "agent"})
	if again := effective(t, printed, policy.Overrides{}); again != printed {
		t.Errorf("what validate prints reads back as\n%s", again)
	}
}
