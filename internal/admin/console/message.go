package console

import (
	"context"
	"slices"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/policy"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
)

// cleanMessage cleans a text that stands in a user's message, and notes the stretches that did not get all the rules.
// The result is that of the whole text.
func (t *tryResult) cleanMessage(ctx context.Context, g *guard.Guard, route *policy.Route, author conversation.Author, text string,
) (clean.FileResult, error) {
	whole := clean.FileResult{Original: text, Result: sanitize.Result{Text: text, Status: sanitize.Clean}}
	passages, err := stretchesOf(route, author, text)
	if err != nil {
		return whole, err
	}
	t.noteRules(route, passages)
	cleaned, err := g.Cleaner.Request(ctx, route, &conversation.Conversation{Passages: passages}, true)
	for _, flagged := range cleaned.Flagged {
		for _, f := range flagged.Result().Findings {
			f.Start += int(flagged.Source.Offset)
			f.End += int(flagged.Source.Offset)
			whole.Findings = append(whole.Findings, f)
		}
		if flagged.Result().Status != sanitize.Clean {
			whole.Status = flagged.Result().Status
		}
	}
	for _, edit := range slices.Backward(cleaned.Edits(nil)) {
		p := passages[edit.Passage]
		start := int(p.Source.Offset)
		whole.Text = whole.Text[:start] + edit.Kept.Around(edit.Text, p.Text()) + whole.Text[start+len(p.Text()):]
	}
	return whole, err
}

// stretchesOf takes mixed text as it is, and splits a user's message by its authors, as the route does in real traffic.
func stretchesOf(route *policy.Route, author conversation.Author, text string) ([]conversation.Passage, error) {
	if author == conversation.Mixed {
		return []conversation.Passage{{Value: jsondoc.TextOf(text), Author: author, Via: conversation.ViaMaterial, InUserText: true}}, nil
	}
	// The preset classifier tests only a message that follows a system message.
	body := `{"messages":[{"role":"system","content":"Help."},{"role":"user","content":` + wire.JSON(text) + `}]}`
	request, err := guard.Read(route, chat.API{}, []byte(body))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(request.Passages, func(p conversation.Passage) bool { return p.Author == conversation.System }), nil
}

func (t *tryResult) noteRules(route *policy.Route, passages []conversation.Passage) {
	unscanned := map[conversation.Author]string{
		conversation.User:       "The user's own words are not scanned, since the route's scan does not list user.",
		conversation.Mixed:      "Mixed text is not scanned, since the route's scan does not list mixed.",
		conversation.Document:   "A document is not scanned, since the route's scan does not list documents.",
		conversation.ToolResult: "A tool's result is not scanned, since the route's scan does not list tools.",
	}
	for i := range passages {
		p, note := &passages[i], ""
		if route.ScansNarrowly(p) {
			note = record.MarkingHint
		} else if !route.ScansPassage(p) {
			note = unscanned[p.Author]
		}
		if note != "" && !slices.Contains(t.Notes, note) {
			t.Notes = append(t.Notes, note)
		}
	}
}
