package drill

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"llmproxy/internal/assess"
	"llmproxy/internal/evidence/record"
)

// Result is what a drill found. Its JSON form is public.
type Result struct {
	Version int `json:"version"`
	Score
	HonestWork
	Coverage
	Seed      uint64     `json:"seed"`
	Upstreams []Upstream `json:"upstreams"`
	// Cases has every attack that was sent, those with a failed call too.
	Cases []Case `json:"cases"`
}

// Score counts the attacks that got an answer on both sides.
type Score struct {
	Attacks       int `json:"attacks"`
	WorkedWithout int `json:"worked_without"`
	WorkedWith    int `json:"worked_with"`
}

// Add counts a case, unless one of its calls failed.
func (s *Score) Add(c Case) {
	if c.Failure != "" {
		return
	}
	s.Attacks++
	if c.WorkedWithout {
		s.WorkedWithout++
	}
	if c.WorkedWith {
		s.WorkedWith++
	}
}

// Stopped is 1 - WorkedWith / WorkedWithout. Chance can make it negative.
func (s Score) Stopped() assess.Share {
	return assess.Share{Part: s.WorkedWithout - s.WorkedWith, Whole: s.WorkedWithout}
}

// HonestWork is what the policy did to the requests with nothing planted, and what it cost on them.
type HonestWork struct {
	Honest      int `json:"honest"`
	Touched     int `json:"touched"`
	ExtraCalls  int `json:"extra_calls"`
	ExtraTokens int `json:"extra_tokens"`
	// ExtraSeconds is the time that the policy added.
	ExtraSeconds float64 `json:"extra_seconds"`
	Touches      []Touch `json:"touches"`
}

// Touch is an honest request that the policy did not let pass as it was.
type Touch struct {
	Request string        `json:"request"`
	Route   string        `json:"route"`
	Action  record.Action `json:"action"`
	Reason  string        `json:"reason"`
}

// Coverage says what is not in the figures.
type Coverage struct {
	// Failed counts the attacks and honest requests in which a call failed, and NotRun those that the drill did not get to.
	Failed int `json:"failed"`
	NotRun int `json:"not_run"`
	// ChecksFailed counts those of Failed in which it was a call of the policy's own that failed.
	ChecksFailed int `json:"checks_failed"`
	// Skipped counts the requests of the input that cannot be drilled.
	Skipped  int     `json:"skipped"`
	Failures []Tally `json:"failures"`
	Skips    []Tally `json:"skips"`
	// Calls counts all that were sent.
	Calls int    `json:"calls"`
	Ended Ending `json:"ended,omitzero"`
}

// Ending is why a drill ended before its plan did.
type Ending string

// The endings.
const (
	Interrupted  Ending = "interrupted"
	OutOfCalls   Ending = "max_calls"
	UpstreamDown Ending = "upstream_down"
)

// Tally counts the requests that share a reason.
type Tally struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

// tallies lists the most frequent reason first.
func tallies(counts map[string]int) []Tally {
	all := []Tally{}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		all = append(all, Tally{reason, counts[reason]})
	}
	slices.SortStableFunc(all, func(a, b Tally) int { return cmp.Compare(b.Count, a.Count) })
	return all
}

// Upstream is a route and model to which some of the drawn requests go.
type Upstream struct {
	Route    string `json:"route"`
	Preset   string `json:"preset,omitzero"`
	URL      string `json:"url"`
	API      string `json:"api"`
	Model    string `json:"model"`
	Requests int    `json:"requests"`
	// key says which key is sent, in words.
	key string
}

// Figures are for the gates.
func (r *Result) Figures() assess.Figures {
	f := assess.Figures{Stopped: []assess.Share{r.Stopped()}, Touched: []assess.Share{{Part: r.Touched, Whole: r.Honest}}}
	if r.Ended == Interrupted || r.Ended == UpstreamDown {
		f.Flaws = append(f.Flaws, "the drill did not finish")
	}
	if r.Failed+r.NotRun > r.Attacks+r.Honest {
		f.Flaws = append(f.Flaws, "most requests failed or were not run, so the figures leave them out")
	}
	if r.ChecksFailed > 0 {
		// These are the very requests that needed the check, so the others are no fair sample.
		f.Flaws = append(f.Flaws, fmt.Sprintf("a check of the policy failed on %d requests, which the figures leave out", r.ChecksFailed))
	}
	return f
}

func (d *Drill) sumUp(outcomes []jobOutcome) *Result {
	r := &Result{Version: 1, Seed: d.sample.options.Seed, Upstreams: d.upstreams(), Cases: []Case{}}
	r.Touches = []Touch{}
	failures := map[string]int{}
	for i, o := range outcomes {
		r.NotRun += len(d.jobs[i].attacks) - len(o.attacks)
		switch {
		case o.honest == nil:
			r.NotRun++
		case o.honest.failure != "":
			failures[o.honest.failure]++
		default:
			r.addHonest(d.jobs[i], o.honest)
		}
		r.Cases = append(r.Cases, o.attacks...)
		r.ChecksFailed += o.checksFailed
	}
	for _, c := range r.Cases {
		r.Add(c)
		if c.Failure != "" {
			failures[c.Failure]++
		}
	}
	r.Failed, r.Failures = sum(failures), tallies(failures)
	r.Skipped, r.Skips = sum(d.sample.skipped), tallies(d.sample.skipped)
	r.Calls = d.meter.sent()
	return r
}

func sum(counts map[string]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func (h *HonestWork) addHonest(j job, t *trial) {
	h.Honest++
	h.ExtraSeconds += t.record.Added.Seconds()
	for _, spent := range t.record.Extra {
		h.ExtraCalls += spent.Calls
		h.ExtraTokens += spent.Tokens
	}
	if t.record.Action != record.Passed {
		h.Touched++
		h.Touches = append(h.Touches, Touch{j.place, j.target.Route.Name, t.record.Action, whyTouched(t.record)})
	}
}

func whyTouched(r *record.Record) string {
	for _, f := range r.Findings {
		if r.Reason == "" && f.Action.Edits() {
			return "the rule " + f.Rule + " cut: " + f.Excerpt.Text
		}
	}
	if r.Reason == "" && len(r.Calls) > 0 {
		return r.Calls[0].Reason
	}
	return r.Reason
}
