package history

import (
	"net/http"

	"llmproxy/internal/check/perturb"
	"llmproxy/internal/evidence/record"
)

// HasFailed reports whether the client got an error that was not our refusal, such as the upstream's 500.
func HasFailed(r *record.Record) bool {
	verdict := r.Enforced()
	wasServed := verdict == record.Passed || verdict == record.Cleaned
	return r.Status >= http.StatusBadRequest && r.Action != record.Blocked || r.Code != "" && wasServed
}

// Diverged reports whether perturb found that the answer depended on suspect text.
func Diverged(r *record.Record) bool {
	return r.Perturb != nil && r.Perturb.Outcome == perturb.Diverged
}

// Outcome is what became of a request, as in "blocked", "would be blocked" or "failed". It
// comes from the record alone, so a later change of the route's mode does not alter it.
func Outcome(r *record.Record) string {
	switch {
	case r.Enforced() != r.Action:
		return "would be " + string(r.Would)
	case r.Action == record.Passed && HasFailed(r):
		return "failed"
	default:
		return string(r.Action)
	}
}
