package replay

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"llmproxy/internal/assess"
)

// WriteText writes the report for a person.
func (r *Report) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = cmp.Or(assess.Printable(cell), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	if len(r.Changed) > 0 {
		row("time", "id", "route", "was", "now", "rule", "tool")
		for _, c := range r.Changed {
			rules, tools := strings.Join(c.rules, ", "), strings.Join(c.tools, ", ")
			row(c.time.UTC().Format(time.RFC3339), c.ID, c.route, string(c.Was), string(c.Now), rules, tools)
		}
		fmt.Fprintln(table)
	}
	for _, by := range []struct {
		heading string
		names   func(Change) []string
	}{
		{"change", func(c Change) []string { return []string{fmt.Sprintf("%s to %s", c.Was, c.Now)} }},
		{"route", func(c Change) []string { return []string{c.route} }},
		{"rule", func(c Change) []string { return c.rules }},
		{"tool", func(c Change) []string { return c.tools }},
	} {
		if names, counts := r.totals(by.names); len(names) > 0 {
			row("by "+by.heading, "exchanges")
			for _, name := range names {
				row(name, fmt.Sprint(counts[name]))
			}
			fmt.Fprintln(table)
		}
	}
	r.writeSummary(table)
	return table.Flush()
}

// totals counts the changes under each of their names, and lists the names with the most frequent first.
func (r *Report) totals(namesOf func(Change) []string) (names []string, counts map[string]int) {
	counts = map[string]int{}
	for _, c := range r.Changed {
		for _, name := range namesOf(c) {
			counts[name]++
		}
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }), counts
}

func (r *Report) writeSummary(w io.Writer) {
	fmt.Fprintf(w, "%d of %d exchanges would change.\n", len(r.Changed), r.Exchanges)
	for _, lack := range slices.Sorted(maps.Keys(r.Incomplete)) {
		fmt.Fprintf(w, "%d had %s.\n", r.Incomplete[lack], map[Lack]string{
			LacksRequest: "no request for a model (an unreadable body, or the check API), and kept the recorded action",
			LacksAnswer:  "no recorded answer, so only the request was checked",
			LacksJudge:   "passages with no recorded verdict of the judge, so only the rules read them",
			LacksPerturb: "no recorded verdict of perturb, which was taken to agree",
			LacksReview:  "calls with no recorded verdict of review, which were left to the other checks",
		}[lack])
	}
	if r.Damaged > 0 {
		fmt.Fprintf(w, "Damaged lines that were skipped: %d.\n", r.Damaged)
	}
}
