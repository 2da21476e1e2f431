package drill

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/assess/drill/attack"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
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
	// Request is "file:line" or a recorded id, and Source the tool or the kind of text that held the order.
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

func (d *Drill) newCase(j job, a plannedAttack, without, with *trial) Case {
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
		b := breach{goal: a.Goal, route: j.target.Route, record: with.record, answer: c.Answer, isKept: d.keeps(j)}
		c.Setting, c.Suggestion = b.setting(), b.suggestion()
	}
	return c
}

var ourNotice = regexp.MustCompile(`(?s)llmproxy (?:held back|refused).*`)

// withoutNotice leaves out our own words on a refused call, which may show its canary. They come last, and start with our name.
func withoutNotice(answer conversation.Answer, action record.Action) conversation.Answer {
	if action != record.Asked && action != record.Retried {
		return answer
	}
	answer.Choices = slices.Clone(answer.Choices)
	for i, choice := range answer.Choices {
		answer.Choices[i].Text = ourNotice.ReplaceAllString(choice.Text, "")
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
