package clean

import (
	"context"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
)

// Earlier holds what was found and cut in the turns that an upstream keeps, when they passed.
// To clean them again might give another result: the judge is not asked twice, and the policy may have changed.
type Earlier []earlierPassage

type earlierPassage struct {
	text string
	cleanedText
}

// Earlier returns the passages with findings, in a form that shares no memory with the request.
func (r *Result) Earlier() (earlier Earlier) {
	for _, f := range r.Flagged {
		p := earlierPassage{strings.Clone(f.Text()), f.cleanedText}
		p.memo, p.result.Text = nil, strings.Clone(f.result.Text)
		earlier = append(earlier, p)
	}
	return earlier
}

// Bytes is about the most memory that e keeps.
func (e Earlier) Bytes() (n int) {
	for _, p := range e {
		n += len(p.text) + len(p.result.Text) + findingBytes*(cap(p.result.Findings)+cap(p.result.Left))
	}
	return n
}

// Whole is Request for a conversation that is only checked, and not sent. It asks
// no model, and gives each of the earlier passages the findings that it had.
func (c *Cleaner) Whole(ctx context.Context, route *policy.Route, whole *conversation.Conversation, earlier Earlier) (*Result, error) {
	r, err := c.Request(ctx, route, whole, false)
	if err != nil || len(earlier) == 0 {
		return r, err
	}
	byText := make(map[string]cleanedText, len(earlier))
	for _, p := range earlier {
		byText[p.text] = p.cleanedText
	}
	again := r.Flagged
	r.Flagged = nil
	for i := range whole.Passages {
		f := Flagged{Passage: &whole.Passages[i], Index: i}
		if len(again) > 0 && again[0].Index == i {
			f, again = again[0], again[1:]
		}
		first, passed := byText[f.Text()]
		if passed && f.Author != conversation.User && !slices.Equal(first.result.Findings, f.result.Findings) {
			f.cleanedText, r.Memos[i] = first, nil
		}
		if len(f.result.Findings) > 0 {
			r.Flagged = append(r.Flagged, f)
		}
	}
	return r, nil
}
