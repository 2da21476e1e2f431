package clean

import (
	"cmp"
	"slices"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
)

// Halt refuses a request with a new passage that is blocked or would not come
// clean. An old one is dropped, or it would end the conversation for good.
func (r *Result) Halt() error {
	for i := range r.Flagged {
		switch f := &r.Flagged[i]; {
		case f.result.Status == sanitize.Clean:
		case f.Old:
			f.result.Text, f.result.Left, f.kept = sanitize.Removed, nil, conversation.Ends{}
		case f.result.Status == sanitize.Blocked:
			cause := f.result.Findings[slices.IndexFunc(f.result.Findings, func(f sanitize.Finding) bool { return f.Action == detect.Block })]
			return conversation.Refuse(conversation.CodeInjection, "the rule %q found a likely prompt injection (level %s) in %s", cause.Rule, cause.Level, f.Place)
		default:
			last := slices.MaxFunc(f.result.Findings, func(a, b sanitize.Finding) int { return cmp.Compare(a.Pass, b.Pass) })
			return conversation.Refuse(conversation.CodeSanitization, "the rule %q still matches in %s after %d edit passes", last.Rule, f.Place, f.result.Passes)
		}
	}
	return nil
}

// Edits lists the changes to the client's request. instead replaces cleaned texts, by their index in Flagged.
func (r *Result) Edits(instead map[int]string) (edits []conversation.Edit) {
	for i, f := range r.Flagged {
		if text, ok := instead[i]; ok {
			f.result.Text = text
		}
		if f.edits(f.Text) {
			edits = append(edits, conversation.Edit{Passage: f.Index, Text: f.result.Text, Kept: f.kept})
		}
	}
	return edits
}
