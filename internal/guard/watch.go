package guard

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"llmproxy/internal/check/images"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Watch checks a streamed answer as it comes.
type Watch struct {
	x      *Exchange
	stream wire.Stream
	// holds and checks are Holds and ChecksAnswer, which every event needs.
	holds, checks bool
	// images has a finder for each choice, and open the choices that are inside an image.
	images map[int]*images.Finder
	open   map[int]bool

	upstreamFailed bool
}

// Watch starts on the events of the reply.
func (x *Exchange) Watch() *Watch {
	w := &Watch{x: x, stream: x.endpoint.API.NewStream(), holds: x.Holds(), checks: x.ChecksAnswer()}
	w.stream.DiscardText()
	if x.traces() {
		w.images, w.open = map[int]*images.Finder{}, map[int]bool{}
	}
	return w
}

// Verdict says what to do with an event, and with those held before it.
type Verdict uint8

const (
	// Release relays the held events, then this one.
	Release Verdict = iota
	// Hold keeps this event too: it is part of something not yet judged.
	Hold
	// Pass relays this event, which only keeps the connection alive, ahead of the held ones.
	Pass
)

// Event takes the next event. After an error, no held event may be relayed.
func (w *Watch) Event(event frame.Event) (Verdict, error) {
	progress, err := w.stream.Read(event)
	if errors.Is(err, wire.ErrUpstream) {
		w.upstreamFailed, err = true, nil
	}
	switch {
	case !w.checks:
		return Release, nil
	case err != nil:
		return Release, w.x.UnreadableReply(ErrUnreadable)
	case progress.Ping || bytes.HasPrefix(event.Raw, []byte(":")):
		return Pass, nil
	}
	if err := w.checkCalls(progress.Calls); err != nil {
		return Hold, err
	}
	if err := w.checkTexts(progress.Texts); err != nil {
		return Hold, err
	}
	if w.holds && (progress.InCall || len(w.open) > 0 || w.x.LeavesOut() != nil) {
		return Hold, nil
	}
	return Release, nil
}

func (w *Watch) checkCalls(calls []wire.Call) error {
	if len(calls) == 0 {
		return nil
	}
	return w.x.InTurn(func() error { return w.x.checkCalls(calls) })
}

func (w *Watch) checkTexts(texts []wire.TextDelta) error {
	if w.images == nil {
		return nil
	}
	for _, delta := range texts {
		if w.images[delta.Choice] == nil {
			w.images[delta.Choice] = &images.Finder{}
		}
		addresses, open := w.images[delta.Choice].Write(delta.Text)
		if delete(w.open, delta.Choice); open && w.x.route.OnTracedCall == policy.Block {
			w.open[delta.Choice] = true
		}
		if err := w.x.checkImages(addresses); err != nil {
			return err
		}
	}
	return nil
}

// Ended reports whether the client has been told how the stream ends: by its
// last event, or by the upstream's own error.
func (w *Watch) Ended() bool { return w.upstreamFailed || w.stream.Finished() }

// Close judges what is still open at the end of the stream. Without an error,
// the held events may be relayed.
func (w *Watch) Close() error {
	for _, choice := range slices.Sorted(maps.Keys(w.images)) {
		if err := w.x.checkImages(w.images[choice].Close()); err != nil {
			return err
		}
	}
	if !w.checks {
		return nil
	}
	return w.checkCalls(w.stream.End().Calls)
}
