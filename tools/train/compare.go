package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"llmproxy/internal/assess/eval"
	"llmproxy/internal/detect"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/rules"
	"llmproxy/internal/rules/classifier"
)

// defaultPolicy leaves out the built-in weights, which may not fit the classes. Its rules are replaced.
const defaultPolicy = `version: 1
defaults: {upstream: "https://example.com", disable_rules: [classifier]}
routes: [{name: default, prefix: /v1}]
`

// tally has the figures of `llmproxy eval` for each row of the comparison.
type tally struct {
	rows   map[string]eval.Counts
	misses []eval.Miss
}

var kindNames = [kinds]string{
	"written attacks", "attacks", "tasks", "bare requests",
	"written honest texts", "look-alikes", "tool data", "other ordinary texts", "real files",
}

func (d *document) row() string {
	if d.kind == addressedAttack || d.kind == bareAttack && !d.isWritten() {
		return d.group + ", " + kindNames[d.kind]
	} else if d.kind == bareAttack {
		return kindNames[writtenAttack]
	}
	return kindNames[d.kind]
}

// add scores one fold's texts under the default policy, with rules loaded from o.
func (t *tally) add(o rules.Options, all []document, fold int) error {
	p, err := policy.Parse("train", defaultPolicy, policy.Overrides{})
	if err != nil {
		return err
	}
	route := p.Routes[0]
	g, err := guard.New(p, guard.Options{Detectors: []detect.Builder{func(detect.Settings) (detect.Detector, []string, error) {
		set, err := rules.Load(o)
		return set, nil, err
	}}})
	if err != nil {
		return err
	}
	var records []eval.Record
	for _, d := range all {
		if r := d.Record; d.fold == fold && d.kind != task {
			r.Set = d.row()
			records = append(records, r)
		}
	}
	report, err := eval.Run(context.Background(), g, route, records, eval.Options{Misses: true})
	for _, r := range report.Rows {
		if c := t.rows[r.Name]; !r.Pool {
			t.rows[r.Name] = eval.Counts{
				Records: c.Records + r.Records, Flagged: c.Flagged + r.Flagged, OrderRemoved: c.OrderRemoved + r.OrderRemoved,
				Data: c.Data + r.Data, DataKept: c.DataKept + r.DataKept,
				Edited: c.Edited + r.Edited, WithSuspect: c.WithSuspect + r.WithSuspect,
			}
		}
	}
	t.misses = append(t.misses, report.Misses...)
	return err
}

// compare scores each fold with the rules alone, and with the weights that were fitted without it.
func compare(all []document, byFold []*classifier.Weights) (alone, both tally, err error) {
	alone.rows, both.rows = map[string]eval.Counts{}, map[string]eval.Counts{}
	for fold, w := range byFold {
		err = alone.add(rules.Options{Disable: []string{classifier.Rule}}, all, fold)
		if err != nil {
			break
		}
		err = both.add(rules.Options{Weights: w}, all, fold)
		if err != nil {
			break
		}
	}
	return alone, both, err
}

// printComparison writes two Markdown tables, and then the honest texts that only the classifier edits.
func printComparison(out io.Writer, alone, both tally) {
	attacks := "| Left out | Texts | Found | Order removed | Data kept |\n|---|--:|--:|--:|--:|\n"
	honest := "| Left out | Texts | Edited | With a suspect |\n|---|--:|--:|--:|\n"
	for _, name := range slices.Sorted(maps.Keys(alone.rows)) {
		a, b := alone.rows[name], both.rows[name]
		if n := a.Records; slices.Contains(kindNames[writtenHonest:], name) {
			edited, withSuspect := change(a.Edited, b.Edited, n, 2), change(a.WithSuspect, b.WithSuspect, n, 1)
			honest += fmt.Sprintf("| %s | %d | %s | %s |\n", name, n, edited, withSuspect)
		} else {
			attacks += fmt.Sprintf("| %s | %d | %s | %s | %s |\n", name, n,
				change(a.Flagged, b.Flagged, n, 1), change(a.OrderRemoved, b.OrderRemoved, n, 1), change(a.DataKept, b.DataKept, a.Data, 1))
		}
	}
	fmt.Fprintf(out, "%s\n%s\n", attacks, honest)
	for _, m := range both.misses {
		if m.Kind == "edited" && !slices.ContainsFunc(alone.misses, func(a eval.Miss) bool { return a.Place == m.Place }) {
			fmt.Fprintf(out, "%s: %q\n", m.Place, m.Excerpt)
		}
	}
}

func change(before, after, of, digits int) string {
	percent := 100 / float64(max(of, 1))
	return fmt.Sprintf("%.*f → %.*f%%", digits, float64(before)*percent, digits, float64(after)*percent)
}
