package recording

import (
	"fmt"

	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
)

// FindingsByText has an entry for each passage that was scanned, with or without findings.
func FindingsByText(cleaned *clean.Result) map[string][]detect.Finding {
	byText := map[string][]detect.Finding{}
	for i := range cleaned.Request.Passages {
		if p := &cleaned.Request.Passages[i]; cleaned.Route.ScansPassage(p) {
			byText[TextKey(p.Text())] = []detect.Finding{}
		}
	}
	for _, f := range cleaned.Flagged {
		var found []detect.Finding
		for _, finding := range f.Result().Findings {
			found = append(found, finding.Finding)
		}
		byText[TextKey(f.Text())] = found
	}
	return byText
}

// VariantsKey is the same for two tests that leave out the same texts, and compare the answers alike.
func VariantsKey(report perturb.Report) string {
	key := []byte(report.Compare)
	for _, variant := range report.Variants {
		key = append(key, '\n')
		for _, f := range variant.Lacked {
			key = fmt.Appendf(key, "%s %d %q ", f.Place, f.End-f.Start, f.Excerpt.Text)
		}
	}
	return TextKey(string(key))
}

// KeepPerturbation takes perturb's verdict on the first answer.
func (c *Capture) KeepPerturbation(test *perturb.Test) {
	if c == nil || len(test.Report.Variants) == 0 {
		return
	}
	report := test.Report
	c.kept.Perturb = &Perturbation{Variants: VariantsKey(report), Outcome: report.Outcome, Served: report.Served}
	_, diverged := test.DivergedCalls()
	for _, call := range diverged {
		c.kept.Perturb.Calls = append(c.kept.Perturb.Calls, record.CallHash(call))
	}
}
