package admin

import (
	"net/http"
	"slices"
	"time"

	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/record"
)

// gistLength is how many characters of a finding a row shows.
const gistLength = 160

// decisionRow is a record as the list shows it.
type decisionRow struct {
	ID         string        `json:"id"`
	Time       time.Time     `json:"time"`
	Route      string        `json:"route"`
	Mode       policy.Mode   `json:"mode"`
	Request    string        `json:"request"`
	Verdict    record.Action `json:"verdict"`
	Code       string        `json:"code"`
	Injections int           `json:"injections"`
	Suspects   int           `json:"suspects"`
	Calls      int           `json:"calls"`
	Unchecked  []string      `json:"unchecked"`
	// Gist is the start of the newest finding of the gravest level.
	Gist string `json:"gist"`
}

type decision struct {
	decisionRow
	Status     int                  `json:"status"`
	Reason     string               `json:"reason"`
	Passages   int                  `json:"passages"`
	AddedMS    float64              `json:"added_ms"`
	DurationMS float64              `json:"duration_ms"`
	Findings   []findingView        `json:"findings"`
	Gaps       []record.Gap         `json:"gaps"`
	Checks     []checkView          `json:"checks"`
	Perturb    *record.Perturbation `json:"perturb"`
	// Lacked has the findings that each of Perturb's variants lacked.
	Lacked [][]findingView `json:"lacked"`
}

type checkView struct {
	record.CallCheck
	Value string `json:"value"`
}

func (c *console) decisions(f filter) list[decisionRow] {
	return listOf(c.history.find(f.matches), rowOf)
}

func rowOf(r *record.Record) decisionRow {
	row := decisionRow{
		ID: r.ID, Time: r.Time, Route: r.Route, Mode: r.Mode, Request: r.Method + " " + r.Path, Verdict: verdict(r),
		Code: r.Code, Injections: r.Injections, Suspects: r.Suspects, Calls: len(r.Calls), Unchecked: r.Unchecked,
	}
	for _, f := range slices.Backward(r.Findings) {
		if f.Level == detect.Injection || r.Injections == 0 {
			gist := []rune(f.Excerpt.Text)
			row.Gist = string(gist[:min(len(gist), gistLength)])
			break
		}
	}
	return row
}

func (c *console) decision(w http.ResponseWriter, request *http.Request) {
	id := request.PathValue("id")
	found := c.history.find(func(r *record.Record) bool { return r.ID == id })
	if len(found) == 0 {
		http.Error(w, "This decision is no longer in memory, or another replica made it.", http.StatusNotFound)
		return
	}
	r := found[0]
	route := c.route(r.Route)
	d := decision{
		decisionRow: rowOf(r), Status: r.Status, Reason: r.Reason, Passages: r.Passages, Gaps: r.Gaps, Perturb: r.Perturb,
		AddedMS: r.Added.Seconds() * 1000, DurationMS: r.Duration.Seconds() * 1000,
		Findings: each(r.Findings, func(f record.Finding) findingView { return withException(route, f, exactBreak) }),
		Checks:   each(r.Calls, func(c record.CallCheck) checkView { return checkView{c, c.Value} }),
	}
	if r.Perturb != nil {
		d.Perturb = withValues(*r.Perturb)
		d.Lacked = each(r.Perturb.Variants, func(v record.Variant) []findingView { return each(v.Lacked, viewOf) })
	}
	sendJSON(w, d)
}

// withValues describes each difference by the answers' own words, which the log leaves out.
func withValues(p record.Perturbation) *record.Perturbation {
	p.Variants = each(p.Variants, func(v record.Variant) record.Variant {
		v.Differences = each(v.Differences, func(d record.Difference) record.Difference { return record.Difference{Kind: d.Kind, Detail: d.Values} })
		return v
	})
	return &p
}
