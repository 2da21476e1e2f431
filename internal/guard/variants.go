package guard

import (
	"slices"

	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/sanitize"
)

// Perturbs reports whether the cleaned request has to go through Perturb.
func (x *Exchange) Perturbs() bool { return len(x.variants) > 0 }

// planVariants decides whether the request is perturbed, and with what.
func (x *Exchange) planVariants() error {
	record := x.Record.Perturb
	if record == nil || !slices.ContainsFunc(x.flagged, func(f flagged) bool { return len(f.result.Left) > 0 }) {
		return nil
	}
	compare := x.comparison()
	countsTokensOnly := !x.endpoint.Generates && x.request.Stateful == ""
	if countsTokensOnly || compare == policy.CompareCalls && len(x.request.Tools) == 0 && x.request.Stateful == "" {
		return nil
	}
	record.Outcome, record.Compare = Skipped, compare
	if x.request.Stateful != "" {
		return x.Unchecked("stateful_request", x.request.Stateful)
	}
	results, signed := x.variable()
	if signed != "" {
		if err := x.Unchecked("signed_history", signed); err != nil {
			return err
		}
	}
	variants := sanitize.Variants(results, x.route.Perturb)
	for _, variant := range variants {
		record.Variants = append(record.Variants, Variant{Lacked: x.lacked(variant)})
	}
	if x.Enforces() {
		x.variants = variants
	}
	return nil
}

// comparison resolves compare: auto. An honest request in a mail may change what
// a summary says, but not what an agent does.
func (x *Exchange) comparison() policy.Compare {
	switch {
	case x.route.Compare != policy.CompareAuto:
		return x.route.Compare
	case slices.ContainsFunc(x.flagged, func(f flagged) bool { return slices.ContainsFunc(f.result.Left, isInjection) }):
		return policy.CompareAnswer
	default:
		return policy.CompareCalls
	}
}

func isInjection(f sanitize.Finding) bool { return f.Level == detect.Injection }

// variable returns the results of x.flagged without the findings that a
// signature holds in place, and the first place where one does.
func (x *Exchange) variable() (results []sanitize.Result, signed string) {
	for _, f := range x.flagged {
		if p := x.request.Passages[f.passage]; p.Signed && len(f.result.Left) > 0 {
			f.result.Left = nil
			if signed == "" {
				signed = p.Place
			}
		}
		results = append(results, f.result)
	}
	return results, signed
}

func (x *Exchange) lacked(variant sanitize.Variant) []Finding {
	var lacked []Finding
	for _, removal := range variant.Removed[max(0, len(variant.Removed)-maxListed):] {
		f := x.flagged[removal.Result]
		lacked = append(lacked, placed(removal.Finding, &x.request.Passages[f.passage], f.result.Text))
	}
	return lacked
}

func (x *Exchange) removedTexts(variant sanitize.Variant) []string {
	texts := make([]string, len(variant.Removed))
	for i, removal := range variant.Removed {
		texts[i] = x.flagged[removal.Result].result.Text[removal.Finding.Start:removal.Finding.End]
	}
	return texts
}
