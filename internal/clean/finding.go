package clean

import (
	"unsafe"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
)

// Finding is a finding with its place. Offsets are bytes of the passage as the client sent it.
type Finding struct {
	sanitize.Finding
	Place   string               `json:"place,omitzero"`
	Tool    string               `json:"tool,omitzero"`
	Excerpt conversation.Excerpt `json:"excerpt,omitzero"`
	// Repeats counts the later findings of the passage that have the same text, and are not listed. Shape is from ShapeOf.
	Repeats int    `json:"repeats,omitzero"`
	Shape   uint64 `json:"shape,omitzero"`
	// Received is nil for a finding that was left in.
	Received *Received `json:"received,omitzero"`
}

// Bytes is about the memory that the finding takes, without its place and tool.
func (f *Finding) Bytes() int {
	n := int(unsafe.Sizeof(*f)) + len(f.Excerpt.Before) + len(f.Excerpt.Text) + len(f.Excerpt.After)
	if f.Received != nil {
		n += int(unsafe.Sizeof(*f.Received)) + len(f.Received.Text)
	}
	return n
}

// FindingIn describes a finding of passage p, whose offsets are into text.
func FindingIn(p *conversation.Passage, text string, f sanitize.Finding) Finding {
	excerpt := conversation.ExcerptOf(text, f.Start, f.End)
	excerpt.Author = p.Author
	return Finding{Finding: f, Place: p.Place, Tool: conversation.Clip(p.ResultOf(), conversation.MaxName), Excerpt: excerpt}
}
