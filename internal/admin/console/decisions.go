package console

import (
	"net/http"
	"slices"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// decision is a record in full, with the text that the log leaves out.
type decision struct {
	decisionRow
	facts
	// Sent is true where the cleaned request is known to have gone upstream.
	Sent     bool          `json:"sent"`
	Findings []findingView `json:"findings"`
	// RouteNow names the route that takes such a request now, and so needs the exceptions.
	RouteNow string       `json:"route_now"`
	Gaps     []record.Gap `json:"gaps"`
	// Stretches say who wrote what, and MarkingHint is set if one of them got only the narrow rules.
	Stretches   []record.Stretch `json:"stretches"`
	MarkingHint string           `json:"marking_hint"`
	checks
	Perturb *perturb.Report `json:"perturb"`
	// Lacked has the findings that each of Perturb's variants lacked.
	Lacked [][]findingView `json:"lacked"`
}

type facts struct {
	Mode       policy.Mode                 `json:"mode"`
	API        string                      `json:"api"`
	Model      string                      `json:"model"`
	RequestID  string                      `json:"request_id"`
	TraceID    string                      `json:"trace_id"`
	Reason     string                      `json:"reason"`
	Passages   int                         `json:"passages"`
	AddedMS    float64                     `json:"added_ms"`
	DurationMS float64                     `json:"duration_ms"`
	Extra      map[wire.Purpose]wire.Spent `json:"extra"`
}

// checks is what the checks of the answer said, and what the user had said.
type checks struct {
	EarlierMessages []string             `json:"earlier_messages"`
	UserRequest     string               `json:"user_request"`
	Calls           []callView           `json:"calls"`
	Review          record.ReviewOutcome `json:"review"`
	// Reviewed has the reviewer's verdicts on the calls that are not in Calls.
	Reviewed []record.Verdict `json:"reviewed"`
}

func (c *Console) decision(w http.ResponseWriter, request *http.Request) {
	r := c.byID(request.Context(), request.PathValue("id"))
	if r == nil {
		reason := "This decision is not in memory, and there is no recording. It may be too old, or another replica's."
		if c.recorded.dir != "" {
			reason = "This decision is neither in memory nor in the recording. It may be too old, or another replica's."
		}
		http.Error(w, reason, http.StatusNotFound)
		return
	}
	route := upstream.RouteNow(c.guard().Policy, r.Route, r.Path)
	d := decision{decisionRow: rowOf(r), facts: factsOf(r), Sent: r.Sent && r.Mode == policy.Enforce, Gaps: r.Gaps, checks: c.checksOf(r)}
	d.Stretches = r.Stretches
	if hasMixedText(r) {
		d.MarkingHint = record.MarkingHint
	}
	if route != nil {
		d.RouteNow = route.Name
	}
	d.Findings = each(r.Findings, func(f clean.Finding) findingView {
		if stoppedByFinding(r) {
			f.Received = nil
		}
		return withException(route, f, literal(f.Excerpt.Text, exactBreak))
	})
	if r.Perturb != nil {
		d.Perturb = withValues(*r.Perturb)
		d.Lacked = each(r.Perturb.Variants, func(v perturb.Variant) []findingView { return each(v.Lacked, viewOf) })
	}
	sendJSON(w, d)
}

func hasMixedText(r *record.Record) bool {
	return slices.ContainsFunc(r.Stretches, func(s record.Stretch) bool { return s.Rules == record.NarrowRules })
}

func factsOf(r *record.Record) facts {
	return facts{
		Mode: r.Mode, API: r.API, Model: r.Model, RequestID: r.RequestID, TraceID: r.TraceID, Reason: r.Reason,
		Passages: r.Passages, AddedMS: r.Added.Seconds() * 1000, DurationMS: r.Duration.Seconds() * 1000, Extra: r.Extra,
	}
}

func (c *Console) checksOf(r *record.Record) checks {
	calls := callsOf(r)
	all, _ := c.decisions.All()
	for i := range calls {
		calls[i].Notice, calls[i].Approval = counterparts(all, r, calls[i])
	}
	others := slices.DeleteFunc(append([]record.Verdict{}, r.Reviewed...), func(v record.Verdict) bool {
		return slices.ContainsFunc(calls, func(call callView) bool { return call.Review != nil && *call.Review == v })
	})
	return checks{r.EarlierMessages, r.UserRequest, calls, r.Review, others}
}

// counterparts returns the id of the request whose notice held an approved call, and that of the one that approved a held call.
// The same call may have been held and approved many times, so each is the nearest in time.
func counterparts(newestFirst []history.Entry, r *record.Record, call callView) (notice, approval string) {
	approved := slices.ContainsFunc(call.Checks, func(c checkView) bool { return isApproval(c.Objection) })
	for _, e := range newestFirst {
		for _, other := range e.Calls {
			switch {
			case other.Fingerprint == "" || other.Fingerprint != call.fingerprint || e.ID == r.ID:
			case approved && notice == "" && e.Action == record.Asked && other.Withholds() && !e.Time.After(r.Time):
				notice = e.ID
			case !approved && r.Action == record.Asked && isApproval(other) && !e.Time.Before(r.Time):
				approval = e.ID
			}
		}
	}
	return notice, approval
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
