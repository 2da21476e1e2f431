package check

import (
	"slices"

	"llmproxy/internal/check/links"
	"llmproxy/internal/check/review"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/text/value"
)

// Case is one call, link or image, and what its checks say.
type Case struct {
	// Call is the call. For a link or an image, it has no name, and the address as its one argument.
	Call conversation.Call
	// Link is the link or image; the zero value for a call.
	Link links.Link
	// Objections are those of the checks that it has failed. Review may add to them, and lift some.
	Objections []Objection
	// Question is set if the reviewer is to be asked, and Unreviewable if the history that it needs is missing.
	Question     *review.Question
	Unreviewable bool
	// Reviewed is nil unless the reviewer was asked.
	Reviewed *Reviewed
	// Failure is the refusal that the policy makes of a check that could not be made.
	Failure error
	// LeaveOut is true for half a call, which is taken out of the answer whatever else happens.
	LeaveOut bool
	// Target is nil unless the call fails WriteBack. It lists the values that say where it saves, of which there may be none.
	Target []value.Named

	// details has the fields for the console that all of its objections share.
	details *Objection
}

// Reviewed is the reviewer's verdict on one call, or why there is none.
type Reviewed struct {
	review.Verdict
	Err error
}

// IsCall is false for a link or an image.
func (k *Case) IsCall() bool { return k.Link.Address == "" }

// Gravest returns the objection that decides what becomes of the call: one that blocks
// before one that asks, and that before one that retries or strips. refused is false if the call may pass.
func (k *Case) Gravest() (objection Objection, refused bool) {
	for _, action := range [...]policy.Reaction{policy.Block, policy.Ask, policy.Retry, policy.Strip} {
		if i := slices.IndexFunc(k.Objections, func(o Objection) bool { return o.Action == action }); i >= 0 {
			return k.Objections[i], true
		}
	}
	return Objection{}, false
}

// Approved reports whether the user has approved the call.
func (k *Case) Approved() bool {
	return slices.ContainsFunc(k.Objections, func(o Objection) bool { return o.Check == Approved })
}

// NeedsReview reports whether the route wants the reviewer's verdict on the call.
func (k *Case) NeedsReview() bool { return k.Question != nil }
