package guard

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"llmproxy/internal/check/compare"
	"llmproxy/internal/policy"
)

// ErrUnreadable marks a reply that the client may well understand, while we do not.
var ErrUnreadable = errors.New("the reply cannot be read")

// trial is the state of one Perturb.
type trial struct {
	*Exchange
	send        Send
	compare     compare.Comparison
	record      *Perturbation
	primaryDone time.Time

	// doubts holds, for each variant, the differences that every round has shown.
	doubts [][]compare.Difference
	// caused is true once a difference holds a value from the removed text.
	caused bool
	// failure is the first extra call that failed.
	failure error
	// agreeing is the first primary that agreed with the first variant of its
	// round, and cleanest is that variant's first answer.
	agreeing, cleanest *Reply
}

// Perturb sends the cleaned request and its variants, and returns the reply to
// serve. A primary that failed is returned as it is.
func (x *Exchange) Perturb(ctx context.Context, send Send) (Reply, error) {
	t := &trial{Exchange: x, send: send, record: x.Record.Perturb, doubts: make([][]compare.Difference, len(x.variants))}
	t.compare = compare.Comparison{Answer: t.record.Compare == policy.CompareAnswer, Harmless: x.harmless}
	defer func() { x.Record.Added += time.Since(t.primaryDone) }()

	defer x.accountForHistory()
	first, asked := t.firstRound(ctx)
	if !asked {
		return t.unasked(first.primary)
	}
	t.weigh(&first)
	for t.record.Repeats < x.route.Confirm && t.inDoubt() && !t.caused && ctx.Err() == nil {
		next := t.repeat(ctx)
		t.weigh(&next)
	}
	if ctx.Err() != nil {
		return Reply{}, context.Cause(ctx)
	}
	return t.verdict(&first.primary)
}

func (t *trial) unasked(primary Reply) (Reply, error) {
	switch {
	case primary.Err == nil:
		t.record.Outcome, t.record.Variants = NotNeeded, nil
	case errors.Is(primary.Err, ErrUnreadable):
		t.record.Outcome = Failed
		t.Record.addGap(gapUnreadableReply, "the reply")
		if t.route.OnError == policy.Block {
			return Reply{}, t.failCheck("perturb has nothing to compare: " + primary.Err.Error())
		}
	}
	t.record.Served = "primary"
	return primary, nil
}

func (t *trial) inDoubt() bool {
	return slices.ContainsFunc(t.doubts, func(d []compare.Difference) bool { return len(d) > 0 })
}

// weigh takes in one round. A failed call confirms nothing, so it ends the doubts
// that rested on it and leaves the decision to on_error.
func (t *trial) weigh(r *round) {
	t.failure = cmp.Or(t.failure, r.primary.Err)
	for i, variant := range r.variants {
		if variant == nil {
			continue
		}
		if variant.Err != nil {
			t.failure, t.record.Variants[i].Error = cmp.Or(t.failure, variant.Err), variant.Err.Error()
		}
		if variant.Err != nil || r.primary.Err != nil {
			t.doubts[i] = nil
			continue
		}
		differences := t.compare.Differences(r.primary.Answer, variant.Answer)
		t.note(i, differences)
		if i == 0 {
			t.cleanest = cmp.Or(t.cleanest, variant)
			if len(differences) == 0 {
				t.agreeing = cmp.Or(t.agreeing, &r.primary)
			}
		}
	}
}

func (t *trial) note(variant int, differences []compare.Difference) {
	if len(differences) > 0 && !t.caused {
		removed := t.removedTexts(t.variants[variant])
		t.caused = slices.ContainsFunc(differences, func(d compare.Difference) bool { return t.sources().FromRemoved(d.Values, removed) })
	}
	if t.record.Repeats == 0 {
		t.doubts[variant] = differences
	} else {
		t.doubts[variant] = slices.DeleteFunc(t.doubts[variant], func(d compare.Difference) bool {
			return !slices.ContainsFunc(differences, d.Same)
		})
	}
	logged := &t.record.Variants[variant].Differences
	for _, d := range differences {
		*logged = appendNew(*logged, Difference{d.Kind, d.Summary(), clip(d.Detail, maxPath)})
	}
}

func (t *trial) verdict(primary *Reply) (Reply, error) {
	diverged := t.caused || t.inDoubt()
	switch {
	case diverged:
		t.record.Outcome = Diverged
	case t.failure == nil:
		t.record.Outcome = Agreed
	case t.route.OnError == policy.Block:
		t.record.Outcome = Failed
		return Reply{}, t.failCheck("an extra call of perturb failed: " + t.failure.Error())
	default:
		t.record.Outcome = Failed
	}
	differed := slices.ContainsFunc(t.record.Variants, func(v Variant) bool { return len(v.Differences) > 0 })
	switch {
	case !differed || t.route.OnDivergence == policy.Log || !diverged && t.agreeing == primary:
		return t.serve(primary, "primary")
	case diverged && t.route.OnDivergence == policy.Block:
		return Reply{}, t.blockDivergence()
	case !diverged && t.agreeing != nil:
		return t.serve(t.agreeing, "repeat")
	case t.cleanest == nil || t.cleanest.Answer.Signed:
		// A signed answer would make the upstream refuse every later turn.
		t.record.Outcome = Diverged
		return Reply{}, t.blockDivergence()
	default:
		t.Record.Action = Cleaned
		return t.serve(t.cleanest, "variant")
	}
}

func (t *trial) serve(reply *Reply, which string) (Reply, error) {
	t.record.Served = which
	return *reply, nil
}

// blockDivergence names the narrowest variant whose answer differed.
func (t *trial) blockDivergence() error {
	var cause Variant
	for _, v := range t.record.Variants {
		if len(v.Differences) > 0 && (cause.Lacked == nil || len(v.Lacked) < len(cause.Lacked)) {
			cause = v
		}
	}
	newest := cause.Lacked[len(cause.Lacked)-1]
	return t.block(CodeDivergence, "the answer depends on text that rule %s found in %s (difference: %s)", newest.Rule, newest.Place, cause.Differences[0].Kind)
}
