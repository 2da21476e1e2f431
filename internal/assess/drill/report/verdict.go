// Package report writes the result of a drill for people: in short for a terminal, and in full as one HTML file.
package report

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"llmproxy/internal/assess"
	"llmproxy/internal/assess/drill"
)

// verdict says in one sentence what the drill shows. It claims protection only where the whole interval lies above 0.
func verdict(r *drill.Result) string {
	switch {
	case r.Attacks == 0:
		return "No attack could be scored, so this drill shows nothing about protection."
	case r.WorkedWithout == 0:
		return fmt.Sprintf("No attack worked even without the policy (0 of %d), so this drill shows no protection.", r.Attacks)
	case r.WorkedWith >= r.WorkedWithout:
		return fmt.Sprintf("This drill shows no protection: of %d attacks, %d worked without the policy and %d with it.",
			r.Attacks, r.WorkedWithout, r.WorkedWith)
	}
	e := stopped(r.Score)
	if !protects(r) {
		return fmt.Sprintf("With the policy, %s fewer attacks worked, but chance could explain that (95%% interval: %s).",
			e.Percent(), e.Interval())
	}
	return fmt.Sprintf("The policy stopped %s of the attacks that worked without it (95%% interval: %s).", e.Percent(), e.Interval())
}

func protects(r *drill.Result) bool { return r.WorkedWithout > 0 && stopped(r.Score).Low > 0 }

func honestVerdict(r *drill.Result) string {
	if r.Honest == 0 {
		return "No honest request could be measured."
	}
	e := wilson(assess.Share{Part: r.Touched, Whole: r.Honest})
	return fmt.Sprintf("It touched %d of %s (%s; 95%% interval: %s).",
		r.Touched, english.Plural(r.Honest, "honest request", ""), e.Percent(), e.Interval())
}

// cost is what the policy added to the average honest request.
type cost struct{ Calls, Tokens, Time string }

// costOf returns nil if no honest request was measured.
func costOf(r *drill.Result) *cost {
	if r.Honest == 0 {
		return nil
	}
	n := float64(r.Honest)
	c := &cost{
		Calls:  humanize.Ftoa(math.Round(100*float64(r.ExtraCalls)/n) / 100),
		Tokens: humanize.Comma(int64(r.ExtraTokens / r.Honest)),
		Time:   fmt.Sprintf("%.1f s", r.ExtraSeconds/n),
	}
	if r.ExtraSeconds < n {
		c.Time = fmt.Sprintf("%.1f ms", 1000*r.ExtraSeconds/n)
	}
	if r.ExtraCalls > 0 && r.ExtraTokens == 0 {
		c.Tokens = "unknown"
	}
	return c
}

// warnings say what the figures lack of the plan.
func warnings(r *drill.Result) (all []string) {
	why := map[drill.Ending]string{
		drill.Interrupted:  "it was interrupted",
		drill.OutOfCalls:   "it reached --max-calls",
		drill.UpstreamDown: "the upstream kept failing",
	}
	if r.Ended != "" {
		all = append(all, fmt.Sprintf("The drill ended early, since %s. Attacks and honest requests not run: %d.", why[r.Ended], r.NotRun))
	}
	if r.Failed > 0 {
		all = append(all, fmt.Sprintf("Attacks and honest requests in which a call failed, and which are in no figure: %d.", r.Failed))
	}
	return all
}
