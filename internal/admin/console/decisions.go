package console

import (
	"cmp"
	"net/http"
	"slices"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/policy"
	"llmproxy/internal/record"
)

// decision is a record in full, with the text that the log leaves out.
type decision struct {
	decisionRow
	Mode       policy.Mode `json:"mode"`
	Model      string      `json:"model"`
	RequestID  string      `json:"request_id"`
	TraceID    string      `json:"trace_id"`
	Reason     string      `json:"reason"`
	Passages   int         `json:"passages"`
	AddedMS    float64     `json:"added_ms"`
	DurationMS float64     `json:"duration_ms"`
	// Sent is true where the cleaned request is known to have gone upstream.
	Sent        bool                            `json:"sent"`
	Findings    []findingView                   `json:"findings"`
	Gaps        []record.Gap                    `json:"gaps"`
	UserRequest string                          `json:"user_request"`
	Calls       []callView                      `json:"calls"`
	Review      record.ReviewOutcome            `json:"review"`
	Reviewed    []verdictView                   `json:"reviewed"`
	Extra       map[record.Purpose]record.Spent `json:"extra"`
	Perturb     *record.Perturbation            `json:"perturb"`
	// Lacked has the findings that each of Perturb's variants lacked.
	Lacked [][]findingView `json:"lacked"`
}

// callView is a call with all the checks that it failed.
type callView struct {
	Tool         string             `json:"tool"`
	Retry        int                `json:"retry"`
	Arguments    string             `json:"arguments"`
	Values       []originView       `json:"values"`
	ReviewerSaid string             `json:"reviewer_said"`
	Checks       []record.CallCheck `json:"checks"`
	// Next says what became of the call.
	Next string `json:"next"`
}

type originView struct {
	Argument string `json:"argument"`
	Value    string `json:"value"`
	Origin   string `json:"origin"`
}

type verdictView struct {
	Call    string `json:"-"`
	Tool    string `json:"tool"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
}

func (c *Console) decision(w http.ResponseWriter, request *http.Request) {
	all, _ := c.decisions.All()
	i := slices.IndexFunc(all, func(e history.Entry) bool { return e.ID == request.PathValue("id") })
	if i < 0 {
		http.Error(w, "This decision is no longer in memory, or another replica made it.", http.StatusNotFound)
		return
	}
	r := all[i].Record
	route := routeOf(c.guard(), r.Route)
	d := decision{
		decisionRow: rowOf(r), Mode: r.Mode, Model: r.Model, RequestID: r.RequestID, TraceID: r.TraceID,
		Reason: r.Reason, Passages: r.Passages, AddedMS: r.Added.Seconds() * 1000, DurationMS: r.Duration.Seconds() * 1000,
		Sent: wasSent(r), Gaps: r.Gaps, UserRequest: r.UserRequest, Calls: callsOf(r), Review: r.Review, Extra: r.Extra,
		Reviewed: each(r.Reviewed, func(v record.Verdict) verdictView { return verdictView{v.Call, v.Tool, v.Verdict, v.Reason} }),
		Findings: each(r.Findings, func(f record.Finding) findingView {
			view := withException(route, f, literal(f.Excerpt.Text, exactBreak))
			view.Received = received(request.Context(), r, f)
			return view
		}),
	}
	if r.Perturb != nil {
		d.Perturb = withValues(*r.Perturb)
		d.Lacked = each(r.Perturb.Variants, func(v record.Variant) []findingView { return each(v.Lacked, viewOf) })
	}
	sendJSON(w, d)
}

func wasSent(r *record.Record) bool {
	stoppedByAnswer := len(r.Calls) > 0 || history.Diverged(r)
	return r.Mode == policy.Enforce && (r.Code == "" || r.Status == http.StatusOK || stoppedByAnswer)
}

// withValues describes each difference by the answers' own words, which the log leaves out.
func withValues(p record.Perturbation) *record.Perturbation {
	p.Variants = each(p.Variants, func(v record.Variant) record.Variant {
		v.Differences = each(v.Differences, func(d record.Difference) record.Difference { return record.Difference{Kind: d.Kind, Detail: d.Values} })
		return v
	})
	return &p
}

func isApproval(c record.CallCheck) bool { return c.Check == record.CheckApproved }

// sameCall reports whether two checks are of one call.
func sameCall(a, b record.CallCheck) bool {
	return a.Tool == b.Tool && a.Retry == b.Retry && a.Arguments == b.Arguments && (a.Arguments != "" || a.Value == b.Value)
}

// flaggedCalls counts the calls that failed a check.
func flaggedCalls(r *record.Record) (n int) {
	for i, check := range r.Calls {
		n += oneIf(!isApproval(check) && !slices.ContainsFunc(r.Calls[:i], func(earlier record.CallCheck) bool { return sameCall(earlier, check) }))
	}
	return n
}

func callsOf(r *record.Record) []callView {
	calls := []callView{}
	for _, check := range r.Calls {
		i := slices.IndexFunc(calls, func(c callView) bool { return sameCall(c.Checks[0], check) })
		if i < 0 {
			i, calls = len(calls), append(calls, callView{Tool: check.Tool, Retry: check.Retry, Arguments: cmp.Or(check.Arguments, check.Value)})
		}
		call := &calls[i]
		call.Checks, call.ReviewerSaid = append(call.Checks, check), cmp.Or(call.ReviewerSaid, check.ReviewerSaid)
		if len(call.Values) == 0 {
			call.Values = each(check.Values, func(v record.ValueOrigin) originView { return originView(v) })
		}
	}
	for i := range calls {
		calls[i].Next = whatFollowed(r, calls[i])
	}
	return calls
}

// whatFollowed goes by the record's action, since a retry can fall back to asking, and asking to a block.
func whatFollowed(r *record.Record, call callView) string {
	refused := slices.ContainsFunc(call.Checks, func(c record.CallCheck) bool { return c.Action.Refuses() })
	switch {
	case r.Mode == policy.Monitor && refused:
		return "The client got it, since the route was in monitor. In enforce it would have been refused."
	case refused && slices.ContainsFunc(r.Calls, func(c record.CallCheck) bool { return c.Retry > call.Retry }):
		return "The client did not get it. The model was told so and asked again; its next answer is below."
	case r.Action == record.Blocked:
		return "The client did not get it. The request ended with the error " + r.Code + "."
	case refused && call.Tool == "":
		return "The image was left out of the answer."
	case r.Action == record.Asked:
		return "The client did not get it. The user got a notice in its place, with a code to approve the refused call."
	case refused && history.HasFailed(r):
		return "The client did not get it. The request then failed."
	case refused && r.Extra[record.ForRetry].Calls > call.Retry:
		return "The client did not get it. The model was told so and asked again, and the client got the new answer."
	case refused:
		return "The client got the answer without this call."
	case slices.ContainsFunc(call.Checks, isApproval):
		return "The user had approved it with its code, so the client got it."
	case slices.ContainsFunc(call.Checks, func(c record.CallCheck) bool { return c.Check == record.CheckCutOff }):
		return "The answer ended before the call was whole."
	default:
		return "The check was only logged, and did not keep it from the client."
	}
}
