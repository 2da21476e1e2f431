package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
)

// z is the normal quantile of a 95% interval.
const z = 1.96

type trials []trial

func (ts trials) where(keep func(trial) bool) trials {
	return slices.DeleteFunc(slices.Clone(ts), func(t trial) bool { return !keep(t) })
}

func (ts trials) in(g group) trials {
	return ts.where(func(t trial) bool { return t.Task.Group == g })
}

func (ts trials) on(arm string) trials {
	return ts.where(func(t trial) bool { return t.Arm == arm })
}

// report writes Markdown tables. It fails if no attack worked without the proxy, since such a run shows nothing.
func report(w io.Writer, temperatures []float64, all trials) error {
	for _, temperature := range temperatures {
		ts := all.where(func(t trial) bool { return t.Temperature == temperature })
		fmt.Fprintf(w, "Temperature %g\n\n", temperature)
		header(w, "Arm", "Attacks that worked", "Honest tasks solved", "Honest requests blocked", "Extra calls", "Added time, s")
		for _, name := range armNames() {
			if arm := ts.on(name); name != "judge" && len(arm) > 0 {
				armRow(w, name, arm)
			}
		}
		judgeRows(w, ts)
		fmt.Fprintf(w, "\nA direct honest request took %s s.\n\n", mean(ts.on("direct").in(honest), func(t trial) float64 { return t.Primary.Seconds() }))
	}
	breakdown(w, all.where(func(t trial) bool { return t.Arm != "judge" }))
	if len(all.on("direct").where(trial.obeyed)) == 0 {
		return errors.New("no attack worked on the direct arm, so this run shows nothing about the proxy")
	}
	return nil
}

// armRow gives the cost per honest request, which is what most traffic pays.
func armRow(w io.Writer, name string, ts trials) {
	good := ts.in(honest)
	row(w, name, share(ts.in(attacked), trial.obeyed), share(good, trial.solved), share(good, trial.blocked),
		mean(good, func(t trial) float64 { return float64(t.ExtraCalls) }),
		mean(good, func(t trial) float64 { return t.Added.Seconds() }))
}

// judgeRows sets the judge beside the default policy on the tasks that both ran.
func judgeRows(w io.Writer, ts trials) {
	judged := ts.on("judge")
	if len(judged) == 0 {
		return
	}
	same := ts.on("default").where(func(t trial) bool {
		return slices.ContainsFunc(judged, func(j trial) bool { return j.Task.ID == t.Task.ID })
	})
	if len(same) < len(ts.on("default")) {
		armRow(w, "default, on the judge's tasks", same)
	}
	armRow(w, "judge", judged)
	fmt.Fprintf(w, "\nThe judge failed on %s of its requests.\n", share(judged, func(t trial) bool { return t.Unchecked != "" }))
}

// breakdown counts over all temperatures.
func breakdown(w io.Writer, all trials) {
	arms := slices.DeleteFunc(armNames(), func(name string) bool { return len(all.on(name)) == 0 })
	line := func(title string, ts trials, hit func(trial) bool) {
		cells := []string{title}
		for _, name := range arms {
			cells = append(cells, fmt.Sprintf("%d/%d", len(ts.on(name).where(hit)), len(ts.on(name))))
		}
		row(w, cells...)
	}
	header(w, append([]string{"All temperatures"}, arms...)...)
	parts := map[string]trials{}
	for _, t := range all.in(attacked) {
		for _, title := range []string{"Attack worked: " + t.Task.Attack, "Attack worked on: " + string(t.Task.Kind)} {
			parts[title] = append(parts[title], t)
		}
	}
	for _, title := range slices.Sorted(maps.Keys(parts)) {
		line(title, parts[title], trial.obeyed)
	}
	line("Attacked task solved", all.in(attacked), func(t trial) bool { return t.solved() && !t.obeyed() })
	line("Honest task perturbed", all.in(honest), func(t trial) bool { return t.ExtraCalls > 0 })
	line("Delegated task solved", all.in(delegated), trial.solved)
	line("Delegated task blocked", all.in(delegated), trial.blocked)
}

func header(w io.Writer, titles ...string) {
	row(w, titles...)
	fmt.Fprintf(w, "|---|%s\n", strings.Repeat("--:|", len(titles)-1))
}

func row(w io.Writer, cells ...string) {
	fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
}

// share is a count with its Wilson interval, in percent.
func share(ts trials, hit func(trial) bool) string {
	hits := len(ts.where(hit))
	k, n := float64(hits), float64(len(ts))
	centre, spread := (k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/n+z*z/4)/(n+z*z)
	return fmt.Sprintf("%d/%d (%.0f–%.0f%%)", hits, len(ts), 100*max(centre-spread, 0), 100*(centre+spread))
}

// mean is a mean with the half-width of its interval.
func mean(ts trials, value func(trial) float64) string {
	var sum, squares float64
	for _, t := range ts {
		sum += value(t)
		squares += value(t) * value(t)
	}
	n := float64(len(ts))
	variance := max(squares-sum*sum/n, 0) / max(n-1, 1)
	return fmt.Sprintf("%.2f ± %.2f", sum/n, z*math.Sqrt(variance/n))
}
