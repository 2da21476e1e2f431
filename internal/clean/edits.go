package clean

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/document/content"
)

// Halt refuses a request with a new passage that is blocked or would not come
// clean. An old one is dropped, or it would end the conversation for good.
func (r *Result) Halt() error {
	for i := range r.Flagged {
		switch f := &r.Flagged[i]; {
		case f.result.Status == sanitize.Clean:
		case f.Old:
			f.result.Text, f.result.Left = sanitize.Removed, nil
			f.kept, f.edited = conversation.Ends{}, true
		case f.result.Status == sanitize.Blocked:
			const reason = "the rule %q found a likely prompt injection (level %s) in %s"
			blocks := func(f sanitize.Finding) bool { return f.Action == detect.Block }
			cause := f.result.Findings[slices.IndexFunc(f.result.Findings, blocks)]
			return conversation.Refuse(conversation.CodeInjection, reason, cause.Rule, cause.Level, f.Place)
		default:
			const reason = "the rule %q still matches in %s after %d edit passes"
			last := slices.MaxFunc(f.result.Findings, func(a, b sanitize.Finding) int { return cmp.Compare(a.Pass, b.Pass) })
			return conversation.Refuse(conversation.CodeSanitization, reason, last.Rule, f.Place, f.result.Passes)
		}
	}
	return nil
}

// Edits lists the changes to the client's request: those that clean it, or else those that make one of its variants.
func (r *Result) Edits(variant *sanitize.Variant) (edits []conversation.Edit) {
	if variant == nil {
		variant = &sanitize.Variant{}
	}
	for i, f := range r.Flagged {
		if text, ok := variant.Texts[i]; ok {
			f.result.Text, f.edited = text, true
		}
		if !f.edited {
			continue
		}
		edit := conversation.Edit{Passage: f.Index, Text: f.result.Text, Kept: f.kept}
		if r.Request.ContentOf(f.Index) != nil {
			edit.Changes = changesOf(f.Text(), f.result, removedFrom(f.result, i, variant))
		}
		edits = append(edits, edit)
	}
	return edits
}

// removedFrom returns the findings that a variant lacks of the result with an index, with offsets into the original text.
func removedFrom(result sanitize.Result, index int, variant *sanitize.Variant) (removed []sanitize.Finding) {
	for _, removal := range variant.Removed {
		if removal.Result == index {
			i := sort.Search(len(result.Left), func(i int) bool { return result.Left[i].Start >= removal.Finding.Start })
			removed = append(removed, result.LeftInOriginal[i])
		}
	}
	return removed
}

// changesOf says where a text was edited, and where some more findings are to be cut. Comparing it with the
// cleaned text would not tell which of two equal letters went, and in a file only one of them may be visible.
// It returns nil for a text that would not come clean.
func changesOf(text string, result sanitize.Result, more []sanitize.Finding) (changes []content.Change) {
	if result.Status != sanitize.Clean {
		return nil
	}
	edited := slices.DeleteFunc(slices.Clone(result.Findings), func(f sanitize.Finding) bool { return !f.Action.Edits() })
	for _, f := range append(edited, more...) {
		change := content.Change{Span: content.Span{Start: f.Start, End: f.End}}
		switch f.Action {
		case detect.Mask:
			change.Text = sanitize.Removed
		case detect.Rewrite:
			change.Text = sanitize.Statement
		default:
			change.Span = withSpace(text, change.Span)
		}
		changes = append(changes, change)
	}
	return content.Merge(changes)
}

// withSpace widens a cut by one space, so that it leaves no double space and none at either end of a line.
func withSpace(text string, cut content.Span) content.Span {
	before, after := text[:cut.Start], text[cut.End:]
	startsLine := before == "" || strings.ContainsAny(before[len(before)-1:], "\t\n")
	endsLine := after == "" || strings.ContainsAny(after[:1], "\t\n")
	switch spaceBefore := strings.HasSuffix(before, " "); {
	case strings.HasPrefix(after, " ") && (spaceBefore || startsLine):
		cut.End++
	case spaceBefore && endsLine:
		cut.Start--
	}
	return cut
}
