package console

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/text/value"
)

// quoteBytes is how much of a finding or a call a row shows.
const quoteBytes = 320

// decisionRow is a record as the list shows it.
type decisionRow struct {
	ID         string    `json:"id"`
	Time       time.Time `json:"time"`
	Route      string    `json:"route"`
	Request    string    `json:"request"`
	Outcome    string    `json:"outcome"`
	Failed     bool      `json:"failed"`
	Approved   bool      `json:"approved"`
	Kept       bool      `json:"kept"`
	Mixed      bool      `json:"mixed"`
	Status     int       `json:"status"`
	Code       string    `json:"code"`
	Injections int       `json:"injections"`
	Suspects   int       `json:"suspects"`
	Flagged    int       `json:"flagged"`
	Stripped   int       `json:"stripped"`
	Unchecked  []string  `json:"unchecked"`
	// Cause quotes the call or the finding that best explains the outcome.
	Cause string `json:"cause"`
}

type decisionList struct {
	list[decisionRow]
	selection
}

func (c *Console) decisionList(ctx context.Context, f filter) decisionList {
	found := c.find(ctx, f)
	return decisionList{listOf(found.records, f.rows, rowOf), found}
}

func rowOf(r *record.Record) decisionRow {
	return decisionRow{
		ID: r.ID, Time: r.Time, Route: r.Route, Request: r.Method + " " + r.Path, Status: r.Status, Code: r.Code,
		Outcome: history.Outcome(r), Failed: history.HasFailed(r),
		Approved: slices.ContainsFunc(r.Calls, isApproval), Kept: slices.ContainsFunc(r.Findings, isKept), Mixed: hasMixedText(r),
		Injections: r.Injections, Suspects: r.Suspects, Flagged: flaggedCalls(r), Stripped: strippedLinks(r),
		Unchecked: r.Unchecked, Cause: value.Clip(causeOf(r), quoteBytes),
	}
}

func causeOf(r *record.Record) string {
	decisive := slices.IndexFunc(r.Calls, func(c check.Objection) bool { return c.Withholds() || isApproval(c) })
	switch {
	case history.Diverged(r) && (decisive < 0 || r.Code == conversation.CodeDivergence):
		return gravest(narrowestCause(r.Perturb.Variants))
	case decisive >= 0:
		return quoteCall(r.Calls[decisive])
	case r.Enforced() == record.Blocked && !stoppedByFinding(r):
		return r.Reason
	case len(r.Findings) == 0 && len(r.Calls) > 0:
		return quoteCall(r.Calls[0])
	}
	var values []string
	for _, call := range r.Calls {
		if call.Source != nil {
			return call.Source.Excerpt.Text
		}
		values = append(values, call.Value)
	}
	return gravest(r.Findings, values)
}

func stoppedByFinding(r *record.Record) bool {
	return r.Code == conversation.CodeInjection || r.Code == conversation.CodeSanitization
}

func quoteCall(c check.Objection) string {
	values := each(c.Values, func(v check.ValueOrigin) string { return v.Value })
	if isLink(c) {
		return "link: " + addressOf(c)
	}
	return c.Tool + ": " + cmp.Or(strings.Join(values, ", "), c.Value, c.Arguments, c.Reason)
}

// narrowestCause returns the fewest findings without which the answer differed, and the values in that difference.
func narrowestCause(variants []perturb.Variant) (lacked []clean.Finding, values []string) {
	var cause perturb.Variant
	for _, v := range variants {
		if len(v.Differences) > 0 && (cause.Lacked == nil || len(v.Lacked) < len(cause.Lacked)) {
			cause = v
		}
	}
	for _, d := range cause.Differences {
		for token := range value.Tokens(d.Values) {
			if token.Kind != "" {
				values = append(values, d.Values[token.Start:token.End])
			}
		}
	}
	return cause.Lacked, values
}

// gravest quotes one finding. It prefers one that blocks, then an injection, then one that
// is edited, then the one that holds most of the values, and then the newest.
func gravest(findings []clean.Finding, values []string) (quote string) {
	var best []int
	for _, f := range findings {
		rank := []int{oneIf(f.Action == detect.Block), oneIf(f.Level == detect.Injection), oneIf(f.Action.Edits()), 0}
		for _, v := range values {
			rank[3] += len(v) * oneIf(strings.Contains(strings.ToLower(f.Excerpt.Text), strings.ToLower(v)))
		}
		if slices.Compare(rank, best) >= 0 {
			best, quote = rank, f.Excerpt.Text
		}
	}
	return quote
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
