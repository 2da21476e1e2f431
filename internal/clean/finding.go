package clean

import (
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
)

// Finding is a finding with its place. Offsets are bytes of the passage as the client sent it.
type Finding struct {
	sanitize.Finding
	Place   string               `json:"place,omitzero"`
	Tool    string               `json:"tool,omitzero"`
	Excerpt conversation.Excerpt `json:"excerpt,omitzero"`
}

// FindingIn describes a finding of passage p, whose offsets are into text.
func FindingIn(p *conversation.Passage, text string, f sanitize.Finding) Finding {
	excerpt := conversation.ExcerptOf(text, f.Start, f.End)
	excerpt.Author = p.Author
	return Finding{Finding: f, Place: p.Place, Tool: conversation.Clip(p.ResultOf(), conversation.MaxName), Excerpt: excerpt}
}
