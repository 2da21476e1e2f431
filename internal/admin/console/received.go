package console

import (
	"context"
	"slices"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
)

// receivedView is a finding's excerpt after cleaning.
type receivedView struct {
	Text string `json:"text"`
	// Whole is true where Text replaced the whole passage.
	Whole bool `json:"whole"`
}

func edits(a detect.Action) bool {
	return a == detect.Strip || a == detect.Mask || a == detect.Rewrite
}

// received is nil where cleaning left the finding in, or stopped the request. It runs the edit
// loop on the excerpt, with the findings that the record lists there, so that a request pays nothing for it.
func received(ctx context.Context, r *record.Record, f clean.Finding) *receivedView {
	switch {
	case stoppedByFinding(r):
		return nil
	case slices.ContainsFunc(r.Edits, func(e record.Edit) bool { return e.Place == f.Place && e.Status != sanitize.Clean }):
		// Such a passage did not stop the request, so it was an old one, and was dropped.
		return &receivedView{sanitize.Removed, true}
	case !edits(f.Action):
		return nil
	}
	text := f.Excerpt.Before + f.Excerpt.Text + f.Excerpt.After
	options := sanitize.Options{MaxPasses: 1}
	for _, other := range r.Findings {
		span, ok := spanWithin(f, other)
		if !ok || !edits(other.Action) {
			continue
		}
		options.Known = append(options.Known, span)
		if other.Level == detect.Injection {
			options.OnInjection = other.Action
		} else {
			options.OnSuspect = other.Action
		}
	}
	result, _ := sanitize.Text(ctx, noDetector{}, text, options) // It fails only if the reader has left.
	return &receivedView{Text: result.Text}
}

// spanWithin returns the part of other that lies in f's excerpt, with offsets into that excerpt.
func spanWithin(f, other clean.Finding) (span detect.Finding, ok bool) {
	e := f.Excerpt
	offset := func(inPassage int) int {
		if inPassage >= f.End { // An excerpt lacks the end of a long finding.
			return len(e.Before) + len(e.Text) + min(inPassage-f.End, len(e.After))
		}
		return len(e.Before) + max(-len(e.Before), min(inPassage-f.Start, len(e.Text)))
	}
	span = other.Finding.Finding
	span.Start, span.End = offset(other.Start), offset(other.End)
	return span, other.Place == f.Place && span.Start < span.End && samePassage(f, other)
}

// samePassage reports whether two excerpts agree where they overlap. The documents that are marked in one message share a place.
func samePassage(a, b clean.Finding) bool {
	if a.Start-len(a.Excerpt.Before) > b.Start-len(b.Excerpt.Before) {
		a, b = b, a
	}
	if a.Excerpt.Cut || b.Excerpt.Cut {
		return true
	}
	first, second := a.Excerpt.Before+a.Excerpt.Text+a.Excerpt.After, b.Excerpt.Before+b.Excerpt.Text+b.Excerpt.After
	first = first[min(len(first), b.Start-len(b.Excerpt.Before)-a.Start+len(a.Excerpt.Before)):]
	n := min(len(first), len(second))
	return first[:n] == second[:n]
}

type noDetector struct{}

func (noDetector) Detect(context.Context, string) ([]detect.Finding, error) { return nil, nil }
