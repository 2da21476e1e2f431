package console

import (
	"cmp"
	"net/http"
	"slices"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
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
	Sent        bool                        `json:"sent"`
	Findings    []findingView               `json:"findings"`
	Gaps        []record.Gap                `json:"gaps"`
	UserRequest string                      `json:"user_request"`
	Calls       []callView                  `json:"calls"`
	Review      record.ReviewOutcome        `json:"review"`
	Reviewed    []verdictView               `json:"reviewed"`
	Extra       map[wire.Purpose]wire.Spent `json:"extra"`
	Perturb     *perturb.Report             `json:"perturb"`
	// Lacked has the findings that each of Perturb's variants lacked.
	Lacked [][]findingView `json:"lacked"`
}

// callView is a call with all the checks that it failed.
type callView struct {
	Tool         string            `json:"tool"`
	Retry        int               `json:"retry"`
	Arguments    string            `json:"arguments"`
	Values       []originView      `json:"values"`
	ReviewerSaid string            `json:"reviewer_said"`
	Checks       []check.Objection `json:"checks"`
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
		Findings: each(r.Findings, func(f clean.Finding) findingView {
			view := withException(route, f, literal(f.Excerpt.Text, exactBreak))
			view.Received = received(request.Context(), r, f)
			return view
		}),
	}
	if r.Perturb != nil {
		d.Perturb = withValues(*r.Perturb)
		d.Lacked = each(r.Perturb.Variants, func(v perturb.Variant) []findingView { return each(v.Lacked, viewOf) })
	}
	sendJSON(w, d)
}

func wasSent(r *record.Record) bool {
	stoppedByAnswer := len(r.Calls) > 0 || history.Diverged(r)
	return r.Mode == policy.Enforce && (r.Code == "" || r.Status == http.StatusOK || stoppedByAnswer)
}

// withValues describes each difference by the answers' own words, which the log leaves out.
func withValues(p perturb.Report) *perturb.Report {
	p.Variants = each(p.Variants, func(v perturb.Variant) perturb.Variant {
		v.Differences = each(v.Differences, func(d perturb.Difference) perturb.Difference {
			return perturb.Difference{Kind: d.Kind, Detail: d.Values}
		})
		return v
	})
	return &p
}

func isApproval(c check.Objection) bool { return c.Check == check.Approved }

// sameCall reports whether two checks are of one call.
func sameCall(a, b check.Objection) bool {
	return a.Tool == b.Tool && a.Retry == b.Retry && a.Arguments == b.Arguments && (a.Arguments != "" || a.Value == b.Value)
}

// flaggedCalls counts the calls that failed a check.
func flaggedCalls(r *record.Record) (n int) {
	for i, objection := range r.Calls {
		n += oneIf(!isApproval(objection) && !slices.ContainsFunc(r.Calls[:i], func(earlier check.Objection) bool { return sameCall(earlier, objection) }))
	}
	return n
}

func callsOf(r *record.Record) []callView {
	calls := []callView{}
	for _, objection := range r.Calls {
		i := slices.IndexFunc(calls, func(c callView) bool { return sameCall(c.Checks[0], objection) })
		if i < 0 {
			i, calls = len(calls), append(calls, callView{Tool: objection.Tool, Retry: objection.Retry, Arguments: cmp.Or(objection.Arguments, objection.Value)})
		}
		call := &calls[i]
		call.Checks, call.ReviewerSaid = append(call.Checks, objection), cmp.Or(call.ReviewerSaid, objection.ReviewerSaid)
		if len(call.Values) == 0 {
			call.Values = each(objection.Values, func(v check.ValueOrigin) originView { return originView(v) })
		}
	}
	for i := range calls {
		calls[i].Next = whatFollowed(r, calls[i])
	}
	return calls
}

// whatFollowed goes by the record's action, since a retry can fall back to asking, and asking to a block.
func whatFollowed(r *record.Record, call callView) string {
	refused := slices.ContainsFunc(call.Checks, func(c check.Objection) bool { return c.Action.Refuses() })
	switch {
	case r.Mode == policy.Monitor && refused:
		return "The client got it, since the route was in monitor. In enforce it would have been refused."
	case refused && slices.ContainsFunc(r.Calls, func(c check.Objection) bool { return c.Retry > call.Retry }):
		return "The client did not get it. The model was told so and asked again; its next answer is below."
	case r.Action == record.Blocked:
		return "The client did not get it. The request ended with the error " + r.Code + "."
	case refused && call.Tool == "":
		return "The image was left out of the answer."
	case r.Action == record.Asked:
		return "The client did not get it. The user got a notice in its place, with a code to approve the refused call."
	case refused && history.HasFailed(r):
		return "The client did not get it. The request then failed."
	case refused && r.Extra[wire.ForRetry].Calls > call.Retry:
		return "The client did not get it. The model was told so and asked again, and the client got the new answer."
	case refused:
		return "The client got the answer without this call."
	case slices.ContainsFunc(call.Checks, isApproval):
		return "The user had approved it with its code, so the client got it."
	case slices.ContainsFunc(call.Checks, func(c check.Objection) bool { return c.Check == check.CutOff }):
		return "The answer ended before the call was whole."
	default:
		return "The check was only logged, and did not keep it from the client."
	}
}
