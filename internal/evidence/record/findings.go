package record

import (
	"slices"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
)

// AddFindings notes what became of one passage. The passages must come last to
// first, so that old history cannot crowd out the new turn.
func (r *Record) AddFindings(p *conversation.Passage, result sanitize.Result) {
	if r.ByRule == nil {
		r.ByRule = map[RuleLevel]int{}
	}
	if (result.Passes > 0 || result.Status != sanitize.Clean) && len(r.Edits) < MaxListed {
		r.Edits = slices.Insert(r.Edits, 0, Edit{p.Place, result.Passes, result.Status})
	}
	for _, finding := range slices.Backward(result.Findings) {
		r.ByRule[RuleLevel{finding.Rule, finding.Level}]++
		count, listed := &r.Suspects, maxListedSuspects
		if finding.Level == detect.Injection {
			count, listed = &r.Injections, MaxListed
		}
		*count++
		if *count <= listed {
			r.Findings = slices.Insert(r.Findings, 0, clean.FindingIn(p, p.Text, finding))
		}
	}
}
