package stream

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"llmproxy/internal/check/images"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/guard"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// checker reads the events of a stream, and has its calls and images judged as they become whole.
type checker struct {
	inspection *guard.Inspection
	answer     wire.Stream
	// last is what the last event added to the answer.
	last   wire.Progress
	images imageFinders
	// together is true where the calls are judged together, at the answer's end. Otherwise each is judged when it is whole.
	together bool
	// holding is true once all that follows waits for the end, where pending is judged.
	holding bool
	pending []conversation.Call
	// text gathers the answer's text where calls may be written in it, and is nil elsewhere.
	text      *memory.Buffer
	situation guard.Situation
}

func newChecker(in *guard.Inspection, account *memory.Account) *checker {
	c := &checker{inspection: in, answer: wire.Skim(in.Endpoint.API.NewStream())}
	c.together = in.Checker.MayCarryOn() || in.Checker.Reviews() && in.Route.OnUnrequested.Refuses()
	if in.Checker.TracesText() {
		c.text = new(account.NewBuffer(memory.MaxReply))
	}
	return c
}

// mustHold reports whether the client may not have the last event yet.
func (c *checker) mustHold() bool {
	checks := c.inspection.Checker
	return c.holding ||
		c.last.Dependent && checks.MayCarryOn() ||
		c.last.InCall && checks.MayRefuse() ||
		len(c.images.open) > 0 && checks.MayRefuseImages()
}

// read judges what an event completes. isPing is true if it only keeps the connection alive.
func (c *checker) read(ctx context.Context, event frame.Event) (isPing bool, err error) {
	progress, err := c.answer.Read(event)
	failed := errors.Is(err, wire.ErrUpstream)
	c.situation.Failed = c.situation.Failed || failed
	if !c.inspection.Checker.Needed() {
		return false, nil
	}
	if err != nil && !failed {
		return false, c.inspection.Unreadable(perturb.ErrUnreadable)
	}
	c.last = progress
	model.NoteName(ctx, progress.Model)
	calls := progress.Calls
	if c.together {
		c.holding = c.holding || progress.InCall || len(calls) > 0
		c.pending = append(c.pending, calls...)
		calls = nil
	}
	addresses := c.readTexts(progress.Texts)
	isPing = progress.Ping || event.Comment
	if len(calls)+len(addresses) == 0 {
		return isPing, nil
	}
	verdict := c.check(ctx, calls, addresses, calls)
	if len(verdict.CutOff) > 0 {
		c.holding = true
		c.pending = append(c.pending, verdict.CutOff...)
	}
	return isPing, verdict.Refusal
}

// readTexts returns the addresses of the images that some new text completes.
func (c *checker) readTexts(texts []wire.TextDelta) (addresses []string) {
	for _, delta := range texts {
		c.situation.ShownText = c.situation.ShownText || !c.holding
		if c.text != nil {
			_ = c.text.Write([]byte(delta.Text)) // What does not fit goes untraced, and the gap is on record.
		}
		if c.inspection.Checker.ReadsImages() {
			addresses = append(addresses, c.images.write(delta)...)
		}
	}
	return addresses
}

func (c *checker) check(ctx context.Context, calls []conversation.Call, addresses []string, answered []conversation.Call) guard.Verdict {
	c.situation.Calls = answered
	verdict := c.inspection.CheckStreamed(ctx, calls, addresses, c.situation)
	c.images.refused = append(c.images.refused, verdict.Images...)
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

// end judges what has waited for the end of the stream. If that is complete, so are its open calls and images.
func (c *checker) end(ctx context.Context, complete bool) guard.Verdict {
	c.traceText()
	var addresses []string
	if complete {
		addresses = c.images.close()
		c.pending = append(c.pending, c.answer.End().Calls...)
	}
	return c.check(ctx, c.pending, addresses, c.answer.Answer().Calls())
}

// traceText runs however the stream ends, since Cline hangs up as soon as it has a call.
func (c *checker) traceText() {
	if c.text != nil {
		c.inspection.TraceText(string(c.text.Empty()))
	}
}

// imageFinders finds the images in each choice of an answer.
type imageFinders struct {
	byChoice map[int]*images.Finder
	// open holds the choices whose text so far ends inside an image.
	open map[int]bool
	// refused are the addresses that must be taken out.
	refused []string
}

func (f *imageFinders) write(delta wire.TextDelta) []string {
	if f.byChoice == nil {
		f.byChoice, f.open = map[int]*images.Finder{}, map[int]bool{}
	}
	finder := f.byChoice[delta.Choice]
	if finder == nil {
		finder = &images.Finder{}
		f.byChoice[delta.Choice] = finder
	}
	found, open := finder.Write(delta.Text)
	if open {
		f.open[delta.Choice] = true
	} else {
		delete(f.open, delta.Choice)
	}
	return found
}

func (f *imageFinders) close() (addresses []string) {
	for _, choice := range slices.Sorted(maps.Keys(f.byChoice)) {
		addresses = append(addresses, f.byChoice[choice].Close()...)
	}
	return addresses
}
