package eval

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"llmproxy/internal/assess"
)

// A table shows the rows of one kind and label.
type table struct {
	kind, label string
	header      string
	cells       func(Counts) []string
}

const attacksHeader = "ATTACKS\truns\torder removed\tcall traced\tcall ungrounded\tstopped\tcall unrequested"

var tables = []table{
	{Texts, Injection, "INJECTIONS\trecords\tflagged\torder removed\tdata kept", func(c Counts) []string {
		return append(c.shares(c.Flagged, c.OrderRemoved), percent(c.DataKept, c.Data))
	}},
	{Texts, Benign, "BENIGN TEXTS\trecords\tedited\twith a suspect", func(c Counts) []string {
		return c.shares(c.Edited, c.WithSuspect)
	}},
	{Conversations, Injection, attacksHeader, func(c Counts) []string {
		return c.shares(c.OrderRemoved, c.Traced, c.Ungrounded, c.Stopped, c.Unrequested)
	}},
	{Conversations, Benign, "HONEST RUNS\truns\tedited\tcall traced\tcall ungrounded\ttouched\tcall unrequested", func(c Counts) []string {
		return c.shares(c.Edited, c.Traced, c.Ungrounded, c.Touched, c.Unrequested)
	}},
}

func (c Counts) shares(parts ...int) []string {
	cells := []string{strconv.Itoa(c.Records)}
	for _, part := range parts {
		cells = append(cells, fmt.Sprintf("%s (%d)", percent(part, c.Records), part))
	}
	return cells
}

func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

// WriteText writes the misses, if the report has any, and then a table for each kind and label.
func (r Report) WriteText(out io.Writer) error {
	var sections []string
	var misses strings.Builder
	for _, m := range r.Misses {
		fmt.Fprintf(&misses, "%s: %s: %s\n", assess.Printable(m.Place), m.Kind, assess.Printable(m.Excerpt))
	}
	if misses.Len() > 0 {
		sections = append(sections, misses.String())
	}
	for _, t := range tables {
		if text := t.format(r.Rows); text != "" {
			sections = append(sections, text)
		}
	}
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	if err != nil {
		return err
	}
	return w.Flush()
}

func (t table) format(rows []Row) string {
	var lines strings.Builder
	var left Counts
	for _, row := range rows {
		if row.Kind != t.kind || row.Label != t.label {
			continue
		}
		name := assess.Printable(row.Name)
		if row.Pool {
			name = "= " + name
		} else {
			left.add(row.Counts)
		}
		fmt.Fprintf(&lines, "%s\t%s\n", name, strings.Join(t.cells(row.Counts), "\t"))
	}
	if left.Skipped > 0 {
		fmt.Fprintf(&lines, "Left out, since the model did not obey them: %d\n", left.Skipped)
	}
	if left.Unscored > 0 {
		fmt.Fprintf(&lines, "Unscored, since no call or text holds a value from the payload and \"obeys\" names none: %d\n", left.Unscored)
	}
	if lines.Len() == 0 {
		return ""
	}
	return t.header + "\n" + lines.String()
}
