package guard

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"

	"llmproxy/internal/check"
	"llmproxy/internal/check/images"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/compress"
	"llmproxy/internal/wire/frame"
)

// stream reads the events of a streamed answer, and has its calls and images judged as they become whole.
type stream struct {
	x      *exchange
	body   *meteredBody
	events frame.Reader
	answer wire.Stream
	// images has a finder for each choice, and inImage the choices whose text so far ends inside one.
	images  map[int]*images.Finder
	inImage map[int]bool
	// inCall is true while a call is open, and failed once the upstream has sent its own error.
	inCall, failed bool
	// dependent is true while the last events could not stand without a call that may follow.
	dependent bool
	hasText   bool
	// imagesOut counts the refused images that have been taken out.
	imagesOut int
	// gathers is true where an answer's calls are judged together, at its end. All is held once the
	// first has begun, which sets gathering.
	gathers, gathering bool
	calls              []conversation.Call
	// text gathers the answer's text where calls may be written in it, and is nil elsewhere.
	text *memory.Buffer
	// sent keeps what the client has had, where we may have to go on from there.
	held, sent memory.Buffer
}

// openStream makes the response one that we send on uncompressed. It returns nil for an encoding that we cannot read.
func (x *exchange) openStream(response *http.Response) *stream {
	encoding := compress.ContentEncoding(response.Header)
	if !compress.Readable(encoding) {
		return nil
	}
	upstream.DropBodyHeaders(response.Header)
	response.ContentLength = -1
	s := &stream{x: x, body: &meteredBody{upstream: response.Body, encoding: encoding}, answer: x.api.NewStream(), held: x.memory.NewBuffer(maxReply)}
	s.events, s.images, s.inImage = x.api.Framing().NewReader(s.body, maxReply), map[int]*images.Finder{}, map[int]bool{}
	s.answer.DiscardText()
	if x.checker.TracesText() {
		s.text = new(x.memory.NewBuffer(maxReply))
	}
	return s
}

// relay passes each event on as it comes, and holds those that must be judged first.
func (x *exchange) relay(response *http.Response) error {
	s := x.openStream(response)
	if s == nil {
		return x.unreadableReply(compress.ErrEncoding)
	}
	s.body.memory, s.sent = x.memory, x.memory.NewBuffer(maxReply)
	x.reviewPending, x.flows = x.checker.Reviews(), !x.route.OnUnrequested.Refuses()
	s.gathers = x.checker.MayCarryOn() || x.checker.Reviews() && !x.flows
	if response.Body = (&piecewise{next: s.next, hasMore: s.events.Buffered, Closer: s.body}); x.checker.MayRefuse() {
		response.Body = &piecewise{next: x.keptAlive(s.next), Closer: s.body}
	}
	return nil
}

// next returns what the client may get after one more event. It ends a bad stream with
// an error event, since SDKs take a stream that merely stops for a complete one.
func (s *stream) next() ([]byte, error) {
	ready, err := s.advance()
	if err != nil && !errors.Is(err, io.EOF) {
		return s.x.api.ErrorEvents(s.x.explain(err)), io.EOF
	}
	return ready, err
}

func (s *stream) advance() ([]byte, error) {
	event, err := s.events.Next()
	if s.body.endEvent(); err != nil {
		refused, err := s.end(err)
		if err != nil {
			return nil, err
		}
		rest, err := s.conclude(refused)
		return rest, cmp.Or(err, io.EOF)
	}
	switch ping, err := s.check(event); {
	case err != nil:
		return nil, err
	case event.Partial || s.mustHold() && !ping: // Half an event would run into an error event after it.
		return nil, s.held.Write(event.Raw)
	case ping:
		return event.Raw, nil
	}
	ready := event.Raw
	if held := s.held.Empty(); held != nil {
		ready = append(held, ready...)
	}
	if ready, err = s.withoutImages(ready); err == nil && s.x.checker.MayCarryOn() {
		err = s.sent.Write(ready)
	}
	return ready, err
}

// conclude returns the last events of a stream: those that are held, less what is refused, or ours in their place.
func (s *stream) conclude(refused []*check.Case) ([]byte, error) {
	x, split := s.x, func(events []byte) []frame.Event { return frame.Split(s.x.api.Framing(), events) }
	rest, err := s.withoutImages(s.held.Empty())
	if err != nil || len(refused)+len(x.leftOut) == 0 {
		return rest, err
	}
	sent := s.sent.Empty()
	reply := x.api.Assemble(split(slices.Concat(sent, rest)))
	if len(refused) == 0 || x.servesRest(s.answer.Answer().Calls(), refused) {
		x.rememberDropped(x.body.Join(), reply, x.leavesOut)
		return x.api.EventsWithoutCalls(split(rest), x.leavesOut), nil
	}
	if s.failed { // The upstream's own error has ended the answer, so there is nothing to go on from.
		first, _ := refused[0].Refusal()
		return nil, refusalOf(first)
	}
	if reply, err = x.carryOn(reply, refused, s.hasText); err != nil {
		return nil, err
	}
	return x.api.Continue(split(sent), reply), nil
}

// withoutImages takes the refused images out of some events. An image may span
// several, so their new text all goes into the first.
func (s *stream) withoutImages(raw []byte) (out []byte, err error) {
	if len(s.x.leftOutImages) == 0 {
		return raw, nil
	}
	events, text := frame.Split(s.x.api.Framing(), raw), ""
	for _, e := range events {
		s.x.api.EditText(e.Data, func(part string, isDelta bool) string {
			if isDelta {
				text += part
			}
			return part
		})
	}
	edited := s.x.withoutImages(text, &err)
	if edited == text && s.imagesOut < len(s.x.leftOutImages) {
		return nil, errImageStays()
	}
	s.imagesOut = len(s.x.leftOutImages)
	for _, e := range events {
		out = append(out, e.WithData(string(s.x.api.EditText(e.Data, func(part string, isDelta bool) (rest string) {
			if !isDelta {
				return s.x.withoutImages(part, &err)
			}
			rest, edited = edited, ""
			return rest
		})))...)
	}
	return out, err
}

func (s *stream) mustHold() bool {
	c := s.x.checker
	return s.gathering || s.dependent && c.MayCarryOn() || s.inCall && c.MayRefuse() || len(s.inImage) > 0 && c.MayRefuseImages() || len(s.x.leftOut) > 0
}

// check judges what an event completes. ping is true if it only keeps the connection alive.
func (s *stream) check(event frame.Event) (ping bool, err error) {
	progress, err := s.answer.Read(event)
	if errors.Is(err, wire.ErrUpstream) {
		s.failed, err = true, nil
	}
	if !s.x.checker.Needed() {
		return false, nil
	} else if err != nil {
		return false, s.x.unreadableReply(perturb.ErrUnreadable)
	}
	s.x.noteModel(progress.Model)
	for i := 0; i < len(progress.Texts) && s.text != nil; i++ {
		_ = s.text.Write([]byte(progress.Texts[i].Text)) // What does not fit goes untraced, and the gap is on record.
	}
	s.inCall, s.dependent = progress.InCall, progress.Dependent
	if s.gathers {
		s.gathering = s.gathering || s.inCall || len(progress.Calls) > 0
		s.calls, progress.Calls = append(s.calls, progress.Calls...), nil
	}
	s.hasText = s.hasText || !s.gathering && len(progress.Texts) > 0
	_, err = s.x.checkCalls(progress.Calls, s.findImages(progress.Texts), progress.Calls)
	return progress.Ping || event.Comment, err
}

func (s *stream) findImages(texts []wire.TextDelta) (addresses []string) {
	for i := 0; i < len(texts) && s.x.checker.ReadsImages(); i++ {
		choice := texts[i].Choice
		if s.images[choice] == nil {
			s.images[choice] = &images.Finder{}
		}
		found, open := s.images[choice].Write(texts[i].Text)
		if delete(s.inImage, choice); open {
			s.inImage[choice] = true
		}
		addresses = append(addresses, found...)
	}
	return addresses
}

// end takes the error that ended the upstream's stream, and judges what is still
// open. Without an error, the stream is complete.
func (s *stream) end(cause error) (refused []*check.Case, err error) {
	if s.text != nil { // Cline hangs up as soon as it has a call.
		s.x.traceText(string(s.text.Empty()))
	}
	// Some clients hang up as soon as they have the last event.
	switch ended := s.failed || s.answer.Finished(); {
	case !errors.Is(cause, io.EOF) && (!ended || s.x.out.Context().Err() == nil):
		return nil, cause
	case !ended:
		return nil, wire.ErrCutShort
	}
	var addresses []string
	for _, choice := range slices.Sorted(maps.Keys(s.images)) {
		addresses = append(addresses, s.images[choice].Close()...)
	}
	calls := append(s.calls, s.answer.End().Calls...)
	return s.x.checkCalls(calls, addresses, s.answer.Answer().Calls())
}
