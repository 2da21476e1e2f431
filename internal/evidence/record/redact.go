package record

import (
	"slices"

	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/detect"
)

// These functions copy what the log may show. They name each field, so that a new one stays out until it is added here.

func findingForLog(f clean.Finding) clean.Finding {
	found := detect.Finding{Rule: f.Rule, Level: f.Level, Start: f.Start, End: f.End}
	return clean.Finding{Finding: sanitize.Finding{Finding: found, Action: f.Action, Pass: f.Pass}, Place: f.Place, Tool: f.Tool}
}

func objectionForLog(o check.Objection) check.Objection {
	return check.Objection{Check: o.Check, Tool: o.Tool, Action: o.Action, Reason: o.Reason, Retry: o.Retry}
}

func reportForLog(r perturb.Report) *loggedPerturbation {
	return &loggedPerturbation{
		Outcome:     r.Outcome,
		Compare:     r.Compare,
		Variants:    each(r.Variants, variantForLog),
		Repeats:     r.Repeats,
		Served:      r.Served,
		ExtraCalls:  r.ExtraCalls,
		ExtraTokens: r.ExtraTokens,
	}
}

func variantForLog(v perturb.Variant) perturb.Variant {
	differences := each(v.Differences, func(d perturb.Difference) perturb.Difference {
		return perturb.Difference{Kind: d.Kind, Detail: d.Detail}
	})
	return perturb.Variant{Lacked: each(v.Lacked, findingForLog), Differences: differences, Error: v.Error}
}

func each[T any](list []T, change func(T) T) []T {
	changed := slices.Clone(list)
	for i, item := range list {
		changed[i] = change(item)
	}
	return changed
}
