package stream

import (
	"context"
	"errors"
	"io"

	"llmproxy/internal/check/links"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/guard"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// checker reads the events of a stream, and has its calls and links judged as they become whole.
type checker struct {
	inspection *guard.Inspection
	answer     *wire.Skimmer
	// last is what the last event added to the answer.
	last  wire.Progress
	texts texts
	// together is true where the calls are judged together, at the answer's end. Otherwise each is judged when it is whole.
	together bool
	// holding is true once all that follows waits for the end, where pending is judged.
	holding bool
	pending []conversation.Call
	// refused are the links that must be taken out.
	refused   []links.Link
	situation guard.Situation
}

func newChecker(in *guard.Inspection, account *memory.Account) *checker {
	return &checker{
		inspection: in,
		answer:     wire.Skim(in.Endpoint.API.NewStream()),
		texts:      texts{checks: in.Checker, account: account},
		together:   in.Checker.MayCarryOn() || in.Checker.Reviews() && in.Route.OnUnrequested.Refuses(),
	}
}

// mustHold reports whether the client may not have the last event yet.
func (c *checker) mustHold() bool {
	checks := c.inspection.Checker
	return c.holding ||
		c.last.Dependent && checks.MayCarryOn() ||
		(c.last.InCall || c.texts.inMark > 0) && checks.MayRefuse() ||
		c.texts.inLink > 0 && checks.MayRefuseLinks()
}

// incoming is an event, or a run of events that bring only text, and what it adds to the answer.
type incoming struct {
	frame.Event
	progress wire.Progress
	// fault is the upstream's own error, or says that the event cannot be read.
	fault error
}

// next reads the stream. Its error is the one that ended it.
func (c *checker) next(events frame.Reader) (in incoming, err error) {
	if !c.mustHold() {
		in.Raw, in.progress = c.answer.ReadRun(events, c.texts.opensNothing)
	}
	if len(in.Raw) > 0 {
		return in, nil
	}
	in.Event, err = events.Next()
	if err == nil {
		in.progress, in.fault = c.answer.Read(in.Event)
	}
	return in, err
}

// read judges what an event completes. isPing is true if it only keeps the connection alive.
func (c *checker) read(ctx context.Context, in incoming) (isPing bool, err error) {
	event, progress, err := in.Event, in.progress, in.fault
	failed := errors.Is(err, wire.ErrUpstream)
	c.situation.Failed = c.situation.Failed || failed
	if !c.inspection.Checker.Needed() {
		return false, nil
	}
	if err != nil && !failed || isStrayJSON(event, progress) && !failed {
		return false, c.inspection.Unreadable(perturb.ErrUnreadable)
	}
	c.last = progress
	model.NoteName(ctx, progress.Model)
	content := guard.Content{Calls: progress.Calls}
	content.Links, err = c.texts.write(progress.Texts)
	if err != nil {
		return false, c.inspection.Unreadable(err)
	}
	if c.together {
		c.holding = c.holding || progress.InCall || len(content.Calls) > 0
		c.pending = append(c.pending, content.Calls...)
		content.Calls = nil
	}
	c.holding = c.holding || c.texts.inCall && c.inspection.Checker.MayRefuse()
	c.situation.ShownText = c.situation.ShownText || len(progress.Texts) > 0 && !c.holding
	isPing = progress.Ping || event.Comment
	if len(content.Calls)+len(content.Links) == 0 {
		return isPing, nil
	}
	verdict := c.check(ctx, content, content.Calls)
	if len(verdict.CutOff) > 0 {
		c.holding = true
		c.pending = append(c.pending, verdict.CutOff...)
	}
	return isPing, verdict.Refusal
}

// isStrayJSON finds a whole reply that calls itself a stream. It is no event, so its calls would pass unread.
func isStrayJSON(event frame.Event, progress wire.Progress) bool {
	return event.Data == nil && len(progress.Texts)+len(progress.Calls) == 0 && !progress.InCall && wire.StartsObject(event.Raw)
}

func (c *checker) check(ctx context.Context, content guard.Content, answered []conversation.Call) guard.Verdict {
	c.situation.Calls = answered
	verdict := c.inspection.CheckStreamed(ctx, content, c.situation)
	c.refused = append(c.refused, verdict.Links...)
	return verdict
}

// fault takes the error that ended the upstream's stream. It returns nil if the stream is complete.
func (c *checker) fault(ctx context.Context, cause error) error {
	ended := c.situation.Failed || c.answer.Finished()
	hungUpAtEnd := ended && ctx.Err() != nil // Some clients hang up as soon as they have the last event.
	switch {
	case !errors.Is(cause, io.EOF) && !hungUpAtEnd:
		return cause
	case !ended:
		return wire.ErrCutShort
	}
	return nil
}

// end judges what has waited for the end of the stream. If that is complete, so are its open calls and links.
// Calls in text count either way, since Cline hangs up as soon as it has one.
func (c *checker) end(ctx context.Context, complete bool) guard.Verdict {
	content := guard.Content{Calls: c.pending, Written: c.texts.writtenCalls()}
	if complete {
		content.Calls = append(content.Calls, c.answer.End().Calls...)
		content.Links = c.texts.lastLinks()
	}
	return c.check(ctx, content, c.answer.Answer().Calls())
}
