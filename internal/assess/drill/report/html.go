package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"llmproxy/internal/assess"
	"llmproxy/internal/assess/drill"
)

var (
	//go:embed report.html
	pageSource string
	//go:embed report.css
	styleSheet string
)

// Heading says who made a report, and when.
type Heading struct {
	Version string
	Time    time.Time
	// Note, if set, stands above the verdict.
	Note string
}

type page struct {
	*drill.Result
	Heading                Heading
	Style                  template.CSS
	Verdict, HonestVerdict string
	Protects               bool
	Warnings               []string
	Cost                   *cost
	Charts                 []chart
	// Through has the attacks that worked with the policy: calls first, and then links, since those do the most harm.
	Through []drill.Case
}

// writeHTML writes a page that runs no script and loads nothing.
func writeHTML(w io.Writer, r *drill.Result, h Heading) error {
	t, err := template.New("report").Funcs(template.FuncMap{
		"share":  func(part, whole int) estimate { return wilson(assess.Share{Part: part, Whole: max(1, whole)}) },
		"goalOf": goalOf,
		"around": around,
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	through := slices.DeleteFunc(slices.Clone(r.Cases), func(c drill.Case) bool { return !c.WorkedWith })
	slices.SortStableFunc(through, func(a, b drill.Case) int { return cmp.Compare(a.Goal, b.Goal) })
	return t.Execute(w, page{
		Result: r, Heading: h, Style: template.CSS(styleSheet), //nolint:gosec // It is our own file.
		Verdict: verdict(r), HonestVerdict: honestVerdict(r), Protects: protects(r), Warnings: warnings(r),
		Cost: costOf(r), Charts: chartsOf(r), Through: through,
	})
}

// around splits a text at the first canary, so that the page can mark it.
func around(text, canary string) (parts struct{ Before, Canary, After string }) {
	before, after, found := strings.Cut(text, canary)
	parts.Before, parts.After = before, after
	if found {
		parts.Canary = canary
	}
	return parts
}
