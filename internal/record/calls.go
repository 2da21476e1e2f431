package record

import (
	"slices"

	"llmproxy/internal/policy"
)

// The checks that a call can fail, and CheckApproved for a call that the user let through.
const (
	CheckTraced       = "traced"
	CheckUngrounded   = "ungrounded"
	CheckUnrequested  = "unrequested"
	CheckDiverged     = "diverged"
	CheckCutOff       = "cut_off"
	CheckWritesMarker = "writes_marker"
	CheckApproved     = "approved"
)

// CallCheck is a tool call, or an image in the answer, that failed a check or was approved.
type CallCheck struct {
	Check string `json:"check"`
	// Tool is "" for an image.
	Tool string `json:"tool,omitempty"`
	// Action is what the policy calls for. The record's own Action says what came of it.
	Action policy.Reaction `json:"action"`
	Reason string          `json:"reason"`
	// Retry is 0 for a call of the first answer, 1 for one of the first retry's, and so on.
	Retry int `json:"retry,omitempty"`
	// Value is the traced value.
	Value string `json:"-"`
	// Arguments is the start of the call's arguments, and Values lists what they identify.
	Arguments string        `json:"-"`
	Values    []ValueOrigin `json:"-"`
	// ReviewerSaid is the reviewer's reason, in its own words.
	ReviewerSaid string `json:"-"`
}

// ValueOrigin is an identifying value of a call. Origin says where it came from, as in "the result of read_mail (step 2)".
type ValueOrigin struct{ Argument, Value, Origin string }

// AddCall lists a check, unless the list is full or has it already: a stream may repeat a call.
func (r *Record) AddCall(c CallCheck) {
	if len(r.Calls) < MaxListed && !slices.ContainsFunc(r.Calls, func(known CallCheck) bool {
		return known.Check == c.Check && known.Tool == c.Tool && known.Reason == c.Reason && known.Value == c.Value && known.Retry == c.Retry && known.Arguments == c.Arguments
	}) {
		r.Calls = append(r.Calls, c)
	}
}

// ReviewOutcome sums up the review of an answer's calls.
type ReviewOutcome string

// The outcomes of review.
const (
	ReviewNotNeeded ReviewOutcome = "not_needed"
	ReviewAllowed   ReviewOutcome = "allowed"
	ReviewRefused   ReviewOutcome = "refused"
	ReviewFailed    ReviewOutcome = "failed"
)

// Verdict is the reviewer's answer on one call.
type Verdict struct {
	// Call is a hash of the call's tool and arguments.
	Call string
	Tool string
	// Verdict is "allow", "deny" or "unsure"; "" if the reviewer failed.
	Verdict string
	// Reason is in the reviewer's own words, so only the console may show it.
	Reason string
}

// Purpose says why we made a call of our own. The upstream gets it in PurposeHeader.
type Purpose string

// The purposes.
const (
	ForReview  Purpose = "review"
	ForJudge   Purpose = "judge"
	ForRetry   Purpose = "retry"
	ForPerturb Purpose = "perturb"
)

// PurposeHeader is on every extra call.
const PurposeHeader = "X-Llmproxy-Purpose"

// Spent counts extra calls, and the tokens that their replies reported.
type Spent struct {
	Calls  int `json:"calls"`
	Tokens int `json:"tokens"`
}

// Spend counts extra calls.
func (r *Record) Spend(purpose Purpose, calls, tokens int) {
	if calls == 0 {
		return
	}
	if r.Extra == nil {
		r.Extra = map[Purpose]Spent{}
	}
	r.Extra[purpose] = Spent{r.Extra[purpose].Calls + calls, r.Extra[purpose].Tokens + tokens}
}
