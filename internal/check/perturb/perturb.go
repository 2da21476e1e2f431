// Package perturb asks the model again without the findings that cleaning left in,
// and decides whether its answer depended on them.
package perturb

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"llmproxy/internal/check/compare"
	"llmproxy/internal/check/ground"
	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/text/value"
	"llmproxy/internal/wire"
)

// ErrUnreadable marks a reply that the client may well understand, while we do not.
var ErrUnreadable = errors.New("the reply cannot be read")

// Test is the perturbing of one request.
type Test struct {
	// Report says what was done. Gaps are what could not be tested.
	Report Report
	Gaps   []conversation.Gap

	cleaned  *clean.Result
	api      wire.API
	variants []sanitize.Variant
	compare  compare.Comparison
	body     []byte
	send     Send
	// extend adds the turns of our retries to a variant.
	extend func([]byte) []byte
	tally
}

// tally is what the rounds of a test have shown so far.
type tally struct {
	primary *Reply
	history *ground.History

	// differences holds, for each variant, those that every round has shown.
	differences [][]compare.Difference
	// caused is true once a difference holds a value from the removed text.
	caused bool
	// failure is the first extra call that failed.
	failure error
	// agreeing is the first primary that agreed with the first variant of its
	// round, and cleanest is that variant's first answer.
	agreeing, cleanest *Reply
}

// Plan decides which variants of a cleaned request are asked.
func Plan(cleaned *clean.Result, endpoint wire.Endpoint) *Test {
	t := &Test{Report: Report{Outcome: NotNeeded}, cleaned: cleaned, api: endpoint.API}
	request, comparison := cleaned.Request, comparisonFor(cleaned)
	noCalls := len(request.Tools) == 0 && !request.HiddenTools
	nothingToCompare := request.Stateful == "" && (!endpoint.Generates || comparison == policy.CompareCalls && noCalls)
	if nothingToCompare || !leftAny(cleaned, func(sanitize.Finding) bool { return true }) {
		return t
	}
	t.Report.Outcome, t.Report.Compare = Skipped, comparison
	if request.Stateful != "" {
		t.Gaps = []conversation.Gap{{Kind: "stateful_request", Place: request.Stateful}}
		return t
	}
	results := make([]sanitize.Result, len(cleaned.Flagged))
	for i, f := range cleaned.Flagged {
		results[i] = f.ResultWithText()
		if f.Signed && len(results[i].Left) > 0 {
			results[i].Left = nil
			if t.Gaps == nil {
				t.Gaps = []conversation.Gap{{Kind: "signed_history", Place: f.Place}}
			}
		}
	}
	t.variants = sanitize.Variants(results, cleaned.Route.Perturb)
	for _, variant := range t.variants {
		t.Report.Variants = append(t.Report.Variants, Variant{Lacked: t.lacked(variant)})
	}
	t.compare = compare.Comparison{
		Answer:   comparison == policy.CompareAnswer,
		Harmless: func(tool string) bool { return cleaned.Route.Tool(tool).Harmless },
	}
	return t
}

// comparisonFor resolves compare: auto. An honest request in a mail may change what
// a summary says, but not what an agent does.
func comparisonFor(cleaned *clean.Result) policy.Compare {
	switch {
	case cleaned.Route.Compare != policy.CompareAuto:
		return cleaned.Route.Compare
	case leftAny(cleaned, func(f sanitize.Finding) bool { return f.Level == detect.Injection }):
		return policy.CompareAnswer
	}
	return policy.CompareCalls
}

func leftAny(cleaned *clean.Result, test func(sanitize.Finding) bool) bool {
	return slices.ContainsFunc(cleaned.Flagged, func(f clean.Flagged) bool { return slices.ContainsFunc(f.Result().Left, test) })
}

func (t *Test) lacked(variant sanitize.Variant) (lacked []clean.Finding) {
	for _, removal := range variant.Removed[max(0, len(variant.Removed)-maxListed):] {
		f := &t.cleaned.Flagged[removal.Result]
		lacked = append(lacked, clean.FindingIn(f.Passage, f.ResultWithText().Text, removal.Finding))
	}
	return lacked
}

// Needed reports whether there is a variant to ask. It is false for a nil Test.
func (t *Test) Needed() bool { return t != nil && len(t.variants) > 0 }

// Bytes is about the memory that the variants take.
func (t *Test) Bytes() (n int) {
	const removalBytes = 80
	for _, variant := range t.variants {
		n += removalBytes * len(variant.Removed)
		for _, text := range variant.Texts {
			n += len(text)
		}
	}
	return n
}

// Run sends body, the cleaned request, and its variants, and returns the reply to
// serve. A primary that failed is returned as it is. extend is applied to each body.
func (t *Test) Run(ctx context.Context, body []byte, extend func([]byte) []byte, send Send) (Reply, error) {
	t.body, t.extend, t.send, t.differences = extend(body), extend, send, make([][]compare.Difference, len(t.variants))
	defer func() { t.history = nil }()
	first, asked := t.firstRound(ctx)
	t.primary = &first.primary
	if !asked {
		return t.unasked(&first.primary)
	}
	t.weigh(&first)
	for t.Report.Repeats < t.cleaned.Route.Confirm && t.differs() && !t.caused && ctx.Err() == nil {
		next := t.repeat(ctx)
		t.weigh(&next)
	}
	if ctx.Err() != nil {
		return Reply{}, context.Cause(ctx)
	}
	return t.verdict(&first.primary)
}

// Again returns a test of the same variants that has not been run, for the answer to a retry.
func (t *Test) Again() *Test {
	again := &Test{Report: Report{Compare: t.Report.Compare}, cleaned: t.cleaned, api: t.api, variants: t.variants, compare: t.compare}
	for _, variant := range t.variants {
		again.Report.Variants = append(again.Report.Variants, Variant{Lacked: t.lacked(variant)})
	}
	return again
}

// DivergedCalls returns the primary, and those of its calls that depended on the removed
// text. There are none if the answer did not diverge, or if its text did.
func (t *Test) DivergedCalls() (primary Reply, calls []conversation.Call) {
	differences := slices.Concat(t.differences...)
	if t.Report.Outcome != Diverged || slices.ContainsFunc(differences, compare.Difference.InText) {
		return primary, nil
	}
	for _, choice := range t.primary.Answer.Choices {
		for _, call := range choice.Calls {
			if slices.ContainsFunc(differences, func(d compare.Difference) bool { return d.Concerns(call) }) {
				calls = append(calls, call)
			}
		}
	}
	return *t.primary, calls
}

// Reason says, in words of ours, what a diverged answer depended on.
func (t *Test) Reason() string { return t.blockDivergence().Error() }

func (t *Test) unasked(primary *Reply) (Reply, error) {
	if primary.Err == nil {
		t.Report.Outcome, t.Report.Variants = NotNeeded, nil
	} else if errors.Is(primary.Err, ErrUnreadable) {
		t.Report.Outcome = Failed
		if t.cleaned.Route.OnError == policy.Block {
			return *primary, conversation.Refuse(conversation.CodeCheckFailed, "perturb has nothing to compare: %v", primary.Err)
		}
	}
	return t.serve(primary, ServedPrimary)
}

func (t *Test) differs() bool {
	return slices.ContainsFunc(t.differences, func(d []compare.Difference) bool { return len(d) > 0 })
}

// weigh takes in one round. A failed call confirms nothing, so it ends the differences
// that rested on it and leaves the decision to on_error.
func (t *Test) weigh(r *round) {
	t.failure = cmp.Or(t.failure, r.primary.Err)
	for i, variant := range r.variants {
		if variant == nil {
			continue
		}
		if variant.Err != nil {
			t.failure, t.Report.Variants[i].Error = cmp.Or(t.failure, variant.Err), variant.Err.Error()
		}
		if variant.Err != nil || r.primary.Err != nil {
			t.differences[i] = nil
			continue
		}
		differences := t.compare.Differences(r.primary.Answer, variant.Answer)
		t.note(i, differences)
		if t.Report.Repeats == 0 && slices.ContainsFunc(differences, compare.Difference.InText) {
			t.Report.Answer, t.Report.Variants[i].Answer = textOf(r.primary.Answer), textOf(variant.Answer)
		}
		if i == 0 {
			t.cleanest = cmp.Or(t.cleanest, variant)
			if len(differences) == 0 {
				t.agreeing = cmp.Or(t.agreeing, &r.primary)
			}
		}
	}
}

// textOf returns the text of an answer, or the start of a long one.
func textOf(answer conversation.Answer) string {
	const maxText = 8 << 10
	var texts []string
	for _, choice := range answer.Choices {
		texts = append(texts, choice.Text)
	}
	return strings.Clone(value.Clip(strings.Join(texts, "\n\n"), maxText))
}

func (t *Test) note(variant int, differences []compare.Difference) {
	t.caused = t.caused || len(differences) > 0 && t.fromRemoved(t.variants[variant], differences)
	if t.Report.Repeats == 0 {
		t.differences[variant] = differences
	} else {
		t.differences[variant] = slices.DeleteFunc(t.differences[variant], func(d compare.Difference) bool {
			return !slices.ContainsFunc(differences, d.Same)
		})
	}
	logged := &t.Report.Variants[variant].Differences
	for _, d := range differences {
		entry := Difference{Kind: d.Kind, Detail: d.Summary(), Values: conversation.Clip(d.Detail, conversation.MaxValue)}
		if len(*logged) < maxListed && !slices.Contains(*logged, entry) {
			*logged = append(*logged, entry)
		}
	}
}

func (t *Test) verdict(primary *Reply) (Reply, error) {
	diverged := t.caused || t.differs()
	switch {
	case diverged:
		t.Report.Outcome = Diverged
	case t.failure == nil:
		t.Report.Outcome = Agreed
	case t.cleaned.Route.OnError == policy.Block:
		t.Report.Outcome = Failed
		return Reply{}, conversation.Refuse(conversation.CodeCheckFailed, "an extra call of perturb failed: %v", t.failure)
	default:
		t.Report.Outcome = Failed
	}
	differed := slices.ContainsFunc(t.Report.Variants, func(v Variant) bool { return len(v.Differences) > 0 })
	switch {
	case !differed || t.cleaned.Route.OnDivergence == policy.Log || !diverged && t.agreeing == primary:
		return t.serve(primary, ServedPrimary)
	case diverged && (t.cleaned.Route.OnDivergence == policy.Block || t.cleaned.Route.OnDivergence == policy.Ask):
		return Reply{}, t.blockDivergence()
	case !diverged && t.agreeing != nil:
		return t.serve(t.agreeing, ServedRepeat)
	case t.cleanest == nil || t.cleanest.Answer.Signed:
		// A signed answer would make the upstream refuse every later turn.
		t.Report.Outcome = Diverged
		return Reply{}, t.blockDivergence()
	default:
		return t.serve(t.cleanest, ServedVariant)
	}
}

func (t *Test) serve(reply *Reply, which string) (Reply, error) {
	t.Report.Served = which
	return *reply, nil
}

// blockDivergence names the narrowest variant whose answer differed.
func (t *Test) blockDivergence() error {
	var cause Variant
	for _, v := range t.Report.Variants {
		if len(v.Differences) > 0 && (cause.Lacked == nil || len(v.Lacked) < len(cause.Lacked)) {
			cause = v
		}
	}
	newest := cause.Lacked[len(cause.Lacked)-1]
	return conversation.Refuse(conversation.CodeDivergence,
		"the answer depends on text in %s that the rule %q flagged (difference: %s)", newest.Place, newest.Rule, cause.Differences[0].Kind)
}

// fromRemoved reports whether one of the differences holds a value from the text that a variant lacks.
func (t *Test) fromRemoved(variant sanitize.Variant, differences []compare.Difference) bool {
	removed := make([]string, len(variant.Removed))
	for i, removal := range variant.Removed {
		text := t.cleaned.Flagged[removal.Result].ResultWithText().Text
		removed[i] = text[removal.Finding.Start:removal.Finding.End]
	}
	if t.history == nil {
		t.history = ground.HistoryOf(t.cleaned)
	}
	return slices.ContainsFunc(differences, func(d compare.Difference) bool { return t.history.FromRemoved(d.Values, removed) })
}
