package record

import (
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
)

const (
	// maxStretches is low, since every request pays for them.
	maxStretches = 16
	// maxOpening is how many bytes of a stretch's start are kept.
	maxOpening = 60
)

// Rules says which rules a stretch got.
type Rules string

// The values of Rules.
const (
	NoRules     Rules = "none"
	NarrowRules Rules = "narrow"
	AllRules    Rules = "all"
)

// MarkingHint tells an operator what to do about a stretch with NarrowRules.
const MarkingHint = "Mixed text may be the application's or a third party's, so it got only the narrow rules. " +
	"To give the third party's text all the rules, mark it in the policy, " +
	`as in document_markers: [{after: "Context:", before: "Question:"}].`

// Stretch is a run of text by one author.
type Stretch struct {
	Place string `json:"place"`
	// Start and End are bytes of the string at Place.
	Start int `json:"start"`
	End   int `json:"end"`
	// Author is "system", "user", "mixed", "document", "tool result" or "tool description".
	Author string `json:"author"`
	Rules  Rules  `json:"rules"`
	// Opening is the start of its text.
	Opening string `json:"opening,omitzero"`
}

// StretchOf describes a passage. The result shares no memory with the request.
func StretchOf(route *policy.Route, p *conversation.Passage) Stretch {
	start := int(p.Source.Offset)
	s := Stretch{Place: strings.Clone(p.Place), Start: start, End: start + len(p.Text()), Author: p.Author.String(), Rules: NoRules}
	s.Opening = conversation.Clip(strings.TrimSpace(p.Text()), maxOpening)
	if route.ScansNarrowly(p) {
		s.Rules = NarrowRules
	} else if route.ScansPassage(p) {
		s.Rules = AllRules
	}
	return s
}

// newestStretches leaves out tools' results and descriptions that stand in their own place, whose author is plain.
func newestStretches(route *policy.Route, passages []conversation.Passage) (stretches []Stretch) {
	for i := len(passages) - 1; i >= 0 && len(stretches) < maxStretches; i-- {
		p := &passages[i]
		if p.Via != conversation.ViaRole || p.Author != conversation.ToolResult && p.Author != conversation.ToolDescription {
			stretches = append(stretches, StretchOf(route, p))
		}
	}
	slices.Reverse(stretches)
	return stretches
}
