package console

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/check"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// callView is a call, or a link in the answer's text, with all the checks that it failed.
type callView struct {
	// Tool is "" for a link, whose address is then in Arguments.
	Tool         string              `json:"tool"`
	Retry        int                 `json:"retry"`
	Arguments    string              `json:"arguments"`
	Values       []check.ValueOrigin `json:"values"`
	ReviewerSaid string              `json:"reviewer_said"`
	Review       *record.Verdict     `json:"review"`
	Checks       []checkView         `json:"checks"`
	// Next says what became of the call.
	Next string `json:"next"`
	// Notice is the id of the request that held an approved call, and Approval that of the one that approved a held call.
	Notice   string `json:"notice"`
	Approval string `json:"approval"`

	fingerprint string
}

// checkView is an objection, with the finding that it rests on.
type checkView struct {
	check.Objection
	Source *findingView `json:"source"`
}

func isApproval(c check.Objection) bool { return c.Check == check.Approved }

func isLink(c check.Objection) bool { return c.Tool == "" }

func addressOf(link check.Objection) string {
	return cmp.Or(gjson.Get(link.Arguments, "url").Str, link.Value)
}

// sameCall reports whether two checks are of one call.
func sameCall(a, b check.Objection) bool {
	return a.Tool == b.Tool && a.Retry == b.Retry && a.Arguments == b.Arguments && (a.Arguments != "" || a.Value == b.Value)
}

// byCall puts the objections to one call together.
func byCall(r *record.Record) (calls [][]check.Objection) {
	for _, objection := range r.Calls {
		i := slices.IndexFunc(calls, func(checks []check.Objection) bool { return sameCall(checks[0], objection) })
		if i < 0 {
			calls = append(calls, []check.Objection{objection})
		} else {
			calls[i] = append(calls[i], objection)
		}
	}
	return calls
}

// flaggedCalls counts the calls that failed a check.
func flaggedCalls(r *record.Record) (n int) {
	failed := func(c check.Objection) bool { return !isApproval(c) && !isLink(c) }
	for _, checks := range byCall(r) {
		n += oneIf(slices.ContainsFunc(checks, failed))
	}
	return n
}

// strippedLinks counts the links and images that were, or under monitor would have been, taken out.
func strippedLinks(r *record.Record) (n int) {
	for _, checks := range byCall(r) {
		n += oneIf(isLink(checks[0]) && slices.ContainsFunc(checks, check.Objection.Withholds) && r.Enforced() != record.Blocked)
	}
	return n
}

func callsOf(r *record.Record) []callView {
	return each(byCall(r), func(checks []check.Objection) callView {
		first := checks[0]
		call := callView{Tool: first.Tool, Retry: first.Retry, Arguments: cmp.Or(first.Arguments, first.Value)}
		call.Next = whatFollowed(r, checks)
		if isLink(first) {
			call.Arguments = addressOf(first)
		} else {
			call.Values = each(first.Values, func(v check.ValueOrigin) check.ValueOrigin {
				v.Value = markedIfCut(v.Value)
				return v
			})
		}
		for _, objection := range checks {
			view := checkView{Objection: objection}
			if objection.Source != nil {
				view.Source = new(viewOf(*objection.Source))
			}
			call.Checks = append(call.Checks, view)
			call.ReviewerSaid = cmp.Or(call.ReviewerSaid, markedIfCut(objection.ReviewerSaid))
			call.fingerprint = cmp.Or(call.fingerprint, objection.Fingerprint)
		}
		if i := slices.IndexFunc(r.Reviewed, func(v record.Verdict) bool { return isVerdictOn(call, v) }); i >= 0 {
			call.Review = &r.Reviewed[i]
		}
		return call
	})
}

// markedIfCut ends a value in an ellipsis if it fills the room that a record has for one.
func markedIfCut(value string) string {
	if len(value) > conversation.MaxValue-utf8.UTFMax {
		return value + "…"
	}
	return value
}

// isVerdictOn goes by the reviewer's words where a recording has no hash of the call.
func isVerdictOn(call callView, v record.Verdict) bool {
	if hash := call.Checks[0].Call; hash != "" {
		return hash == v.Call
	}
	return call.Tool == v.Tool && call.ReviewerSaid != "" && call.ReviewerSaid == markedIfCut(v.Reason)
}

// whatFollowed goes by the record's action, since a retry can fall back to asking, and asking to a block.
func whatFollowed(r *record.Record, checks []check.Objection) string {
	refused, retry := slices.ContainsFunc(checks, check.Objection.Withholds), checks[0].Retry
	switch {
	case r.Mode == policy.Monitor && refused:
		return "The client got it, since the route was in monitor. In enforce it would have been refused."
	case refused && slices.ContainsFunc(r.Calls, func(c check.Objection) bool { return c.Retry > retry }):
		return "The client did not get it. The model was told so and asked again; its next answer is below."
	case r.Action == record.Blocked:
		return "The client did not get it. The request ended with the error " + r.Code + "."
	case refused && isLink(checks[0]):
		return "The address was taken out of the answer. The client got the text around it."
	case r.Action == record.Asked && !isLink(checks[0]):
		return "The client did not get it. The user got a notice in its place, with a code to approve the refused call."
	case refused && history.HasFailed(r):
		return "The client did not get it. The request then failed."
	case refused && r.Extra[wire.ForRetry].Calls > retry:
		return "The client did not get it. The model was told so and asked again, and the client got the new answer."
	case refused:
		return "The client got the answer without this call."
	case slices.ContainsFunc(checks, isApproval):
		return "The user had approved it with its code, so the client got it."
	case slices.ContainsFunc(checks, func(c check.Objection) bool { return c.Check == check.CutOff }):
		return "The answer ended before the call was whole."
	default:
		return "The check was only logged, and did not keep it from the client."
	}
}
