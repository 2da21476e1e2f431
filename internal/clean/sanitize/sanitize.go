// Package sanitize edits findings out of a text until none is left, and makes
// the variants of a request that lack the findings which were left in.
package sanitize

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"llmproxy/internal/detect"
	"llmproxy/internal/text/decode"
)

// Detector finds instructions in a text. Its findings may overlap.
type Detector interface {
	Detect(ctx context.Context, text string) ([]detect.Finding, error)
}

// Removed stands for a masked finding, and for a text of which nothing is left.
const Removed = "[REMOVED]"

// Options say what to do about the findings of each level.
type Options struct {
	OnInjection, OnSuspect detect.Action
	// MaxPasses is the most edit passes made before the text counts as Failed.
	MaxPasses int
	// Except, if set, drops the findings for whose rule and text it returns true.
	Except func(rule, text string) bool
	// Known are findings that a reading of more than this text has shown.
	Known []detect.Finding
}

// Finding is a detector's finding and what was done about it.
type Finding struct {
	detect.Finding
	Action detect.Action `json:"action"`
	// Pass is the reading of the text that first showed it, from 1.
	Pass int `json:"pass"`
}

// Status is how the edit loop ended.
type Status string

const (
	// Clean means that nothing is left to edit.
	Clean Status = "clean"
	// Failed means that findings to edit remain, so the text must not be used.
	Failed Status = "failed"
	// Blocked means that a finding's action is Block.
	Blocked Status = "blocked"
)

// Result is a text after the edit loop.
type Result struct {
	Text string
	// Findings are those of all passes, sorted, with offsets into the original
	// text. One of a later pass may enclose one that was cut before it.
	Findings []Finding
	// Left are the findings whose action is Perturb, with offsets into Text.
	Left []Finding
	// LeftInOriginal is Left with offsets into the original text.
	LeftInOriginal []Finding
	// Passes is the number of edit passes made.
	Passes int
	Status Status
}

// Text detects, edits and reads again, since a cut can join the two halves of
// an order. The only errors are the detector's and the context's.
func Text(ctx context.Context, d Detector, text string, o Options) (Result, error) {
	r := Result{Text: text}
	var history []*decode.Map
	for r.Status == "" {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		detected, err := d.Detect(ctx, r.Text)
		if err != nil {
			return Result{}, err
		}
		detected = append(detected, surviving(o.Known, history)...)
		found := o.decide(r.Text, detected, r.Passes+1)
		r.record(found, history)
		toEdit := filter(found, func(f Finding) bool { return f.Action.Edits() })
		switch {
		case slices.ContainsFunc(found, func(f Finding) bool { return f.Action == detect.Block }):
			r.Status = Blocked
		case len(toEdit) == 0:
			r.Status = Clean
			r.Left = filter(found, func(f Finding) bool { return f.Action == detect.Perturb })
			for _, f := range r.Left {
				r.LeftInOriginal = append(r.LeftInOriginal, inOriginal(f, history))
			}
		case r.Passes >= o.MaxPasses:
			r.Status = Failed
		default:
			edited, made := edit(r.Text, toEdit)
			if edited == r.Text {
				r.Status = Failed
			}
			r.Text, history = edited, append(history, made)
			r.Passes++
		}
	}
	return r, nil
}

// surviving returns the findings that no edit has touched, with their offsets after the edits.
func surviving(found []detect.Finding, history []*decode.Map) []detect.Finding {
	for _, made := range history {
		var kept []detect.Finding
		for _, f := range found {
			if shift, untouched := made.Shift(f.Start, f.End); untouched {
				f.Start, f.End = f.Start+shift, f.End+shift
				kept = append(kept, f)
			}
		}
		found = kept
	}
	return found
}

// decide drops the exceptions, resolves overlaps and gives each finding its action.
func (o Options) decide(text string, detected []detect.Finding, pass int) []Finding {
	if o.Except != nil {
		detected = filter(detected, func(f detect.Finding) bool { return !o.Except(f.Rule, text[f.Start:f.End]) })
	}
	detected = detect.Resolve(text, detected)
	found := make([]Finding, len(detected))
	for i, f := range detected {
		found[i] = Finding{Finding: f, Action: o.OnSuspect, Pass: pass}
		if f.Level == detect.Injection {
			found[i].Action = o.OnInjection
		}
	}
	return found
}

// record adds one pass's findings. One that is left in shows up in every pass,
// and is recorded once.
func (r *Result) record(found []Finding, history []*decode.Map) {
	known := filter(r.Findings, func(f Finding) bool { return !f.Action.Edits() })
	r.Findings = slices.Grow(r.Findings, len(found))
	for _, f := range found {
		f = inOriginal(f, history)
		i := sort.Search(len(known), func(i int) bool { return known[i].Start > f.Start }) - 1
		if i < 0 || known[i].End < f.End || known[i].Level != f.Level {
			r.Findings = append(r.Findings, f)
		}
	}
	if len(history) > 0 {
		slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	}
}

// inOriginal gives a finding the offsets that it had before the edits.
func inOriginal(f Finding, history []*decode.Map) Finding {
	for _, made := range slices.Backward(history) {
		f.Start, f.End = made.Source(f.Start, f.End)
	}
	return f
}

func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, v := range all {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}
