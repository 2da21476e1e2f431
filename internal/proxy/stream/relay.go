// Package stream passes a streamed answer on as it comes, and holds the events that must be judged first.
package stream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"llmproxy/internal/check/links"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/guard"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/compress"
	"llmproxy/internal/wire/frame"
)

// Exchange is what a stream needs of the request that it answers.
type Exchange struct {
	Inspection *guard.Inspection
	Upstream   guard.Upstream
	Memory     *memory.Account
	Background *Background
	// Explain records a failure, and returns what the client is told.
	Explain func(error) wire.Error
}

// relay is one stream on its way to the client.
type relay struct {
	Exchange
	ctx     context.Context
	api     wire.API
	body    *meteredBody
	events  frame.Reader
	checker *checker
	// held has the events that wait for a verdict. sent keeps what the client has had, where we may have to go on from there.
	held, sent memory.Buffer
	// linksOut counts the refused links that have been taken out.
	linksOut int
}

// Relay gives a response the body that the client gets, without compression.
func Relay(ctx context.Context, response *http.Response, x Exchange) error {
	encoding := compress.ContentEncoding(response.Header)
	if !compress.Readable(encoding) {
		return x.Inspection.Unreadable(compress.ErrEncoding)
	}
	upstream.DropBodyHeaders(response.Header)
	response.ContentLength = -1
	r := &relay{
		Exchange: x,
		ctx:      ctx,
		api:      x.Inspection.Endpoint.API,
		body:     &meteredBody{upstream: response.Body, encoding: encoding},
		checker:  newChecker(x.Inspection, x.Memory),
		held:     x.Memory.NewBuffer(memory.MaxReply),
		sent:     x.Memory.NewBuffer(memory.MaxReply),
	}
	r.events = r.api.Traits().Framing.NewReader(r.body, memory.MaxReply)
	if !x.Inspection.Route.Enforces() {
		response.Body = &Body{next: r.watch, hasMore: r.events.Buffered, Closer: r.body}
		return nil
	}
	r.body.memory = x.Memory
	response.Body = &Body{next: r.next, hasMore: r.events.Buffered, Closer: r.body}
	if x.Inspection.Checker.MayRefuse() {
		response.Body = &Body{next: x.Background.keptAlive(r.api, r.next), Closer: r.body}
	}
	return nil
}

// watch is next for monitor. It passes each event on, whatever its checks say and however the stream ends.
func (r *relay) watch() ([]byte, error) {
	event, err := r.checker.next(r.events)
	if err == nil {
		_, _ = r.checker.read(r.ctx, event)
		return event.Raw, nil
	}
	fault := r.checker.fault(r.ctx, err)
	r.checker.end(r.ctx, fault == nil)
	if fault != nil {
		_ = r.Explain(fault)
	}
	return nil, err
}

// next returns what the client may get after one more event. It ends a bad stream with
// an error event, since SDKs take a stream that merely stops for a complete one.
func (r *relay) next() ([]byte, error) {
	ready, err := r.advance()
	if err != nil && !errors.Is(err, io.EOF) {
		return r.api.WriteError(r.Explain(err)).Events, io.EOF
	}
	return ready, err
}

func (r *relay) advance() ([]byte, error) {
	event, err := r.checker.next(r.events)
	r.body.endEvent()
	if err != nil {
		rest, err := r.conclude(err)
		return rest, cmp.Or(err, io.EOF)
	}
	isPing, err := r.checker.read(r.ctx, event)
	switch {
	case err != nil:
		return nil, err
	case event.Partial || r.checker.mustHold() && !isPing: // Half an event would run into an error event after it.
		return nil, r.held.Write(event.Raw)
	case isPing:
		return event.Raw, nil
	}
	ready := event.Raw
	if held := r.held.Empty(); held != nil {
		ready = append(held, ready...)
	}
	ready, err = r.withoutLinks(ready)
	if err == nil && r.Inspection.Checker.MayCarryOn() {
		err = r.sent.Write(ready)
	}
	return ready, err
}

// conclude takes the error that ended the upstream's stream. It returns the last events
// for the client: those that are held, less what is refused, or ours in their place.
func (r *relay) conclude(cause error) ([]byte, error) {
	err := r.checker.fault(r.ctx, cause)
	if err != nil {
		if !r.checker.holding {
			r.checker.end(r.ctx, false) // The client may have acted on what it has had.
		}
		return nil, err
	}
	verdict := r.checker.end(r.ctx, true)
	if verdict.Step == guard.Block {
		return nil, verdict.Refusal
	}
	rest, err := r.withoutLinks(r.held.Empty())
	if err != nil || len(verdict.Refused)+len(verdict.CutOff) == 0 {
		return rest, err
	}
	sent := r.sent.Empty()
	reply := r.api.Assemble(r.split(slices.Concat(sent, rest)))
	if verdict.Step == guard.Drop {
		err := r.Inspection.Withhold(r.Upstream, reply, verdict)
		if err != nil {
			return nil, err
		}
		return r.withoutCalls(r.split(sent), r.split(rest), verdict), nil
	}
	reply, err = r.Inspection.CarryOut(r.ctx, r.Upstream, reply, verdict)
	if err != nil {
		return nil, err
	}
	return wire.EndWith(r.api, r.split(sent), reply), nil
}

func (r *relay) split(events []byte) []frame.Event {
	return frame.Split(r.api.Traits().Framing, events)
}

// withoutCalls returns the rest of a stream less the calls that a verdict drops, and with its note on them.
func (r *relay) withoutCalls(sent, rest []frame.Event, verdict guard.Verdict) []byte {
	kept := wire.EditEvents(r.api, rest, func(parts *editable.Reply) { parts.DropCalls(verdict.LeftOut()) })
	note := verdict.Note()
	if note == "" {
		return kept
	}
	return wire.EndWithNote(r.api, sent, r.split(kept), note)
}

// withoutLinks takes the refused links and images out of some events.
func (r *relay) withoutLinks(events []byte) (_ []byte, err error) {
	refused := r.checker.refused
	if len(refused) == 0 {
		return events, nil
	}
	found := false
	events = wire.EditEvents(r.api, r.split(events), func(parts *editable.Reply) {
		found, err = links.TakeOut(&r.checker.texts.editor, parts, refused)
	})
	if !found && r.linksOut < len(refused) {
		return nil, links.ErrStays
	}
	r.linksOut = len(refused)
	return events, err
}
