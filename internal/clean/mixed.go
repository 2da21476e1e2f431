package clean

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/conversation/region/material"
	"llmproxy/internal/detect"
)

// reading says how the detectors read a passage that stands inside another author's message.
type reading struct {
	via conversation.Via
	// narrow is true where it gets only the rules for mixed text.
	narrow bool
	// asked is true where its message has a question before it, so that a closing one is not the user's.
	asked bool
	// reminded is true for a result that the client's harness may have ended with a reminder.
	reminded bool
}

func (c *job) readingOf(p *conversation.Passage) reading {
	return reading{via: p.Via, narrow: c.route.ScansNarrowly(p)}
}

// askedBefore reports whether a line is labelled as the question in the text before passage i of a message.
func askedBefore(passages []conversation.Passage, i int) bool {
	for ; i > 0 && (passages[i].Continues || passages[i].Source.Offset > 0); i-- {
		if material.HasQuestion(passages[i-1].Text()) {
			return true
		}
	}
	return false
}

// detect runs the detectors that the reading calls for. The judge reads no local file or echo as mixed
// text: they supply no material, and giving orders is their purpose.
func (r reading) detect(ctx context.Context, ds detectors, text string) (all []detect.Finding, err error) {
	if r.reminded {
		return detectBeforeReminder(ctx, ds, text)
	}
	if !r.narrow {
		return ds.Detect(ctx, text)
	}
	for _, d := range ds {
		mixed, ok := d.(detect.MixedDetector)
		if !ok || d.CallsModel() && (r.via == conversation.ViaLocalFile || r.via == conversation.ViaEcho) {
			continue
		}
		found, err := mixed.DetectMixed(ctx, text)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// endsInReminder reports whether a result ends with a reminder, in a request whose own prompt shows that its client writes them.
func endsInReminder(p *conversation.Passage, client clientTraits) bool {
	return p.Author == conversation.ToolResult && region.ClosingReminder(p.Text()) >= 0 && client.reminds()
}

func clientReminds(request *conversation.Conversation) bool {
	return slices.ContainsFunc(request.Passages, func(p conversation.Passage) bool {
		return (p.Author == conversation.System || p.Via == conversation.ViaLocalFile) && strings.Contains(p.Text(), region.Reminder)
	})
}

// detectBeforeReminder gives a closing reminder only the rules for mixed text. It stays a part of the result all the same.
func detectBeforeReminder(ctx context.Context, ds detectors, text string) ([]detect.Finding, error) {
	start := region.ClosingReminder(text)
	if start < 0 {
		return ds.Detect(ctx, text)
	}
	found, err := ds.Detect(ctx, text[:start])
	inReminder, _ := reading{via: conversation.ViaLocalFile, narrow: true}.detect(ctx, ds, text[start:]) // It asks no model.
	for _, f := range inReminder {
		f.Start, f.End = f.Start+start, f.End+start
		found = append(found, f)
	}
	return found, err
}

// split returns the findings to act on, and those that are the application's or the user's own words.
func (r reading) split(text string, found []detect.Finding) (foreign, own []detect.Finding) {
	if len(found) == 0 || r.via == conversation.ViaRole && !r.narrow {
		return found, nil
	}
	var quotable material.Quotable
	if r.narrow {
		quotable = material.NewQuotable(text, r.via, r.asked)
	}
	for _, f := range found {
		if region.IsFixedLine(text, f.Start, f.End) || r.narrow && quotable.Spares(f.Start, f.End, f.Quoted) {
			own = append(own, f)
			continue
		}
		if r.narrow && r.via == conversation.ViaMaterial && !f.Quoted {
			f.Start, f.End = material.WithoutFrame(text, f.Start, f.End)
		}
		foreign = append(foreign, f)
	}
	return foreign, own
}

// detectorFunc makes a function a sanitize.Detector.
type detectorFunc func(ctx context.Context, text string) ([]detect.Finding, error)

func (f detectorFunc) Detect(ctx context.Context, text string) ([]detect.Finding, error) {
	return f(ctx, text)
}

// sanitize runs the edit loop. Findings in the application's or the user's own words are recorded as allowed.
func (r reading) sanitize(ctx context.Context, ds detectors, original string, options sanitize.Options) (sanitize.Result, error) {
	if r == (reading{}) {
		return sanitize.Text(ctx, ds, original, options)
	}
	var spared []detect.Finding
	options.Known, spared = r.split(original, options.Known)
	withoutOwn := detectorFunc(func(ctx context.Context, text string) ([]detect.Finding, error) {
		found, err := r.detect(ctx, ds, text)
		foreign, own := r.split(text, found)
		if text == original {
			spared = append(spared, own...)
		}
		return foreign, err
	})
	result, err := sanitize.Text(ctx, withoutOwn, original, options)
	for _, f := range detect.Resolve(original, spared) {
		if options.Except == nil || !options.Except(f.Rule, original[f.Start:f.End]) {
			result.Findings = append(result.Findings, sanitize.Finding{Finding: f, Action: detect.Allow, Pass: 1})
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b sanitize.Finding) int { return cmp.Compare(a.Start, b.Start) })
	return result, err
}
