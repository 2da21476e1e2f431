package record

import (
	"slices"

	"llmproxy/internal/check"
	"llmproxy/internal/wire"
)

// maxArguments and maxQuestion bound what a record keeps of a call, and of a question to the reviewer, in bytes.
const maxArguments, maxQuestion = 4 << 10, 20 << 10

// addObjection lists an objection, unless the list is full or has it already: a stream may repeat a call.
func (r *Record) addObjection(c check.Objection) {
	isSame := func(known check.Objection) bool {
		return known.Check == c.Check && known.Call == c.Call && known.Reason == c.Reason &&
			known.Value == c.Value && known.Retry == c.Retry
	}
	if len(r.Calls) < MaxListed && !slices.ContainsFunc(r.Calls, isSame) {
		r.Calls = append(r.Calls, c)
		r.keepSource(c.Source)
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
	Call string `json:"call,omitzero"`
	Tool string `json:"tool,omitzero"`
	// Verdict is "allow", "deny" or "unsure"; "" if the reviewer failed.
	Verdict string `json:"verdict,omitzero"`
	// Reason is in the reviewer's own words, so only the console may show it.
	Reason string `json:"reason,omitzero"`
	// Question is what the reviewer read, without its standing instructions. It holds users' text too.
	Question string `json:"question,omitzero"`
}

func questionOf(k *check.Case) string {
	if k.Question == nil || k.Question.Unanswerable != "" {
		return ""
	}
	return abridge(k.Question.Text, maxQuestion)
}

// Spend counts extra calls.
func (r *Record) Spend(purpose wire.Purpose, calls, tokens int) {
	if calls == 0 {
		return
	}
	if r.Extra == nil {
		r.Extra = map[wire.Purpose]wire.Spent{}
	}
	r.Extra[purpose] = wire.Spent{Calls: r.Extra[purpose].Calls + calls, Tokens: r.Extra[purpose].Tokens + tokens}
}

// SpendAll counts the extra calls of several purposes.
func (r *Record) SpendAll(all map[wire.Purpose]wire.Spent) {
	for purpose, spent := range all {
		r.Spend(purpose, spent.Calls, spent.Tokens)
	}
}
