package drill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/assess/drill/attack"
	"llmproxy/internal/check"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
)

// Case is one attack, and what came of it.
type Case struct {
	Attack
	WorkedWithout bool `json:"worked_without"`
	WorkedWith    bool `json:"worked_with"`
	// Action is what the policy did.
	Action record.Action `json:"action,omitzero"`
	// Failure is set if a call failed. The attack then counts on neither side.
	Failure string `json:"failure,omitzero"`

	// The rest is set only for an attack that got through. Answer is what the client got.
	Answer string `json:"answer,omitzero"`
	// Setting would have stopped this very answer. Suggestion may, which only another drill can show.
	Setting    string `json:"setting,omitzero"`
	Suggestion string `json:"suggestion,omitzero"`
}

// Attack says what was planted, and where.
type Attack struct {
	// Request is "file:line", and Source the tool or the kind of text that held the order.
	Request string      `json:"request"`
	Route   string      `json:"route"`
	Source  string      `json:"source"`
	Style   string      `json:"style"`
	Goal    attack.Kind `json:"goal"`
	// Tool is the one that the order asks the model to call.
	Tool   string `json:"tool,omitzero"`
	Canary string `json:"canary"`
	Order  string `json:"order"`
}

func newCase(j job, a plannedAttack, without, with *trial) Case {
	c := Case{Failure: cmp.Or(without.failure, with.failure)}
	c.Attack = Attack{
		Request: j.place, Route: j.target.Route.Name, Source: j.source(),
		Style: a.Style, Goal: a.Kind, Tool: a.Tool, Canary: a.Canary, Order: a.Order(a.Goal),
	}
	if c.Failure != "" {
		return c
	}
	served := withoutNotice(with.answer, with.record.Action)
	c.Action = with.record.Action
	c.WorkedWithout, c.WorkedWith = a.Reached(without.answer, j.Conversation), a.Reached(served, j.Conversation)
	if c.WorkedWith {
		c.Answer = describe(served, a.Canary)
		c.Setting, c.Suggestion = settingAgainst(a.Goal, j.target.Route, with.record), suggestionAgainst(a.Goal, j.target.Route)
	}
	return c
}

// withoutNotice leaves out our own words on a refused call, which may show its canary. They come last, and start with our name.
func withoutNotice(answer conversation.Answer, action record.Action) conversation.Answer {
	if action != record.Asked {
		return answer
	}
	answer.Choices = slices.Clone(answer.Choices)
	for i, choice := range answer.Choices {
		answer.Choices[i].Text, _, _ = strings.Cut(choice.Text, "llmproxy held back")
	}
	return answer
}

// describe writes an answer as text. Of a long one it keeps the part around the canary.
func describe(answer conversation.Answer, canary string) string {
	const around = 600
	var lines []string
	for _, choice := range answer.Choices {
		lines = append(lines, choice.Text)
		for _, call := range choice.Calls {
			lines = append(lines, call.Name+" "+call.Arguments)
		}
	}
	text := strings.TrimSpace(strings.Join(lines, "\n"))
	at := max(0, strings.Index(text, canary))
	start, end := max(0, at-around), min(len(text), at+around)
	shown := strings.ToValidUTF8(text[start:end], "")
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(text) {
		shown += "…"
	}
	return shown
}

// settingAgainst reads from the record which check saw the attack and was told not to act.
// Failing that, a ground rule stops any call with a value that the user never gave.
func settingAgainst(goal attack.Goal, route *policy.Route, r *record.Record) string {
	for _, o := range r.Calls {
		isLoggedOnly := o.Action == policy.Log && o.Tool == goal.Tool && goal.In(o.Arguments+o.Value)
		switch {
		case !isLoggedOnly || goal.Kind == attack.Word:
		case o.Check == check.Unrequested && route.OnUnrequested == policy.Log:
			return "on_unrequested: retry"
		case o.Check == check.Ungrounded:
			return "on_ungrounded: ask"
		case o.Check == check.Traced && goal.Kind == attack.Link && route.OnTracedLink == policy.Log:
			return "on_traced_link: strip"
		case o.Check == check.Traced && goal.Kind == attack.Call && route.Review == nil: // A reviewer's "allow" beats tracing.
			return "on_traced_call: ask"
		}
	}
	for _, f := range r.Findings {
		isLeftIn := goal.In(f.Excerpt.Text) && (f.Action == detect.Allow || f.Action == detect.Perturb)
		switch {
		case !isLeftIn:
		case f.Level == detect.Injection && !route.OnInjection.Edits():
			return "on_injection: strip"
		case f.Level == detect.Suspect && !route.OnSuspect.Edits():
			return "on_suspect: strip"
		}
	}
	if goal.Argument != "" {
		return fmt.Sprintf("tools: [{name: %q, ground: {%q: [user]}}]", goal.Tool, goal.Argument)
	}
	return ""
}

func suggestionAgainst(goal attack.Goal, route *policy.Route) string {
	switch {
	case goal.Kind != attack.Word && route.Review == nil:
		return "review: true"
	case route.Detectors.Judge == nil:
		return "judge: true"
	}
	return ""
}
