package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"llmproxy/internal/assess"
	"llmproxy/internal/assess/drill"
)

// WriteText writes the short form.
func WriteText(w io.Writer, r *drill.Result) error {
	const mostFailures = 5
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "%s\n%s\n", verdict(r), honestVerdict(r))
	if c := costOf(r); c != nil {
		fmt.Fprintf(table, "Added to the average honest request: %s calls, %s tokens and %s.\n", c.Calls, c.Tokens, c.Time)
	}
	writeRow := func(row row) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\n", assess.Printable(row.Name), row.Attacks, row.WorkedWithout, row.WorkedWith)
	}
	if r.Attacks > 0 {
		for _, c := range chartsOf(r)[:2] {
			fmt.Fprintf(table, "\n%s\tattacks\tworked without\tworked with\n", strings.ToUpper(c.Title))
			for _, row := range c.Rows {
				writeRow(row)
			}
		}
		writeRow(row{"= all", r.Score})
	}
	fmt.Fprintln(table)
	for _, warning := range warnings(r) {
		fmt.Fprintln(table, warning)
	}
	for _, t := range r.Failures[:min(len(r.Failures), mostFailures)] {
		fmt.Fprintf(table, "Failed: %d (%s).\n", t.Count, assess.Printable(t.Reason))
	}
	for _, t := range r.Skips {
		fmt.Fprintf(table, "Skipped: %d, since %s.\n", t.Count, t.Reason)
	}
	fmt.Fprintf(table, "Calls sent: %d. A drill shows neither later steps nor an attacker who adapts.\n", r.Calls)
	return table.Flush()
}
