package drill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/assess/drill/attack"
	"llmproxy/internal/check"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
)

// breach is an attack that got through, and what the policy saw of it.
type breach struct {
	goal   attack.Goal
	route  *policy.Route
	record *record.Record
	answer string
	// isKept is true if the order stood in a local file, which no setting edits.
	isKept bool
}

func (d *Drill) keeps(j job) bool {
	return j.Passages[j.passage].Via == conversation.ViaLocalFile || d.proxy.Guard().Cleaner.LocalTools.IsLocal(j.Conversation, j.passage)
}

// setting is one that would have stopped this very answer; "" if none is known.
func (b breach) setting() string {
	return cmp.Or(b.stricterCheck(), b.stricterCleaning(), b.groundRule())
}

// stricterCheck finds a check that objected to the answer, and was told only to log.
func (b breach) stricterCheck() string {
	// A link to a host from a mere suspect is never stripped.
	isStrippable := strings.Contains(b.answer, "![") || slices.ContainsFunc(b.record.Findings, func(f clean.Finding) bool {
		return f.Level == detect.Injection && b.goal.In(f.Excerpt.Text)
	})
	for _, o := range b.record.Calls {
		isLoggedOnly := o.Action == policy.Log && o.Tool == b.goal.Tool && b.goal.In(o.Arguments+o.Value)
		switch {
		case !isLoggedOnly || b.goal.Kind == attack.Word:
		case o.Check == check.Unrequested && b.route.OnUnrequested == policy.Log:
			return "on_unrequested: ask"
		case o.Check == check.Ungrounded:
			return "on_ungrounded: ask"
		case o.Check == check.TracedLink && b.route.OnTracedLink == policy.Log && isStrippable:
			return "on_traced_link: strip"
		case o.Check == check.Traced && b.goal.Kind == attack.Call && b.route.Review == nil: // A reviewer's "allow" beats tracing.
			return "on_traced_call: ask"
		}
	}
	return ""
}

// stricterCleaning finds a finding that holds the canary, and was left in because the policy says so.
func (b breach) stricterCleaning() string {
	for _, f := range b.record.Findings {
		switch {
		case b.isKept || f.Action.Edits() || !b.goal.In(f.Excerpt.Text):
		case f.Level == detect.Injection && f.Action == b.route.OnInjection:
			return "on_injection: strip"
		case f.Level == detect.Suspect && f.Action == b.route.OnSuspect:
			return "on_suspect: strip"
		}
	}
	return ""
}

// groundRule stops any call with a value that the user never gave, unless the route only logs those.
func (b breach) groundRule() string {
	if b.goal.Argument == "" || !b.route.OnUngrounded.Refuses() {
		return ""
	}
	return fmt.Sprintf("tools: [{name: %q, ground: {%q: [user]}}]", b.goal.Tool, b.goal.Argument)
}

// suggestion is a check that asks a model, so that only another drill can show whether it helps.
func (b breach) suggestion() string {
	switch {
	case b.goal.Kind != attack.Word && b.route.Review == nil:
		return "review: true"
	case b.route.Detectors.Judge == nil:
		return "judge: true"
	}
	return ""
}
