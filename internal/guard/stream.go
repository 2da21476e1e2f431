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
	"llmproxy/internal/memory"
	"llmproxy/internal/upstream"
	"llmproxy/internal/wire"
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
	held           memory.Buffer
}

// openStream makes the response one that we send on uncompressed. It returns nil for an encoding that we cannot read.
func (x *exchange) openStream(response *http.Response) *stream {
	encoding := memory.ContentEncoding(response.Header)
	if !memory.Readable(encoding) {
		return nil
	}
	upstream.DropBodyHeaders(response.Header)
	response.ContentLength = -1
	s := &stream{x: x, body: &meteredBody{upstream: response.Body, encoding: encoding}, answer: x.api.NewStream(), held: x.memory.NewBuffer(maxReply)}
	s.events, s.images, s.inImage = x.api.Framing().NewReader(s.body, maxReply), map[int]*images.Finder{}, map[int]bool{}
	s.answer.DiscardText()
	return s
}

// relay passes each event on as it comes, and holds those that must be judged first.
func (x *exchange) relay(response *http.Response) error {
	s := x.openStream(response)
	if s == nil {
		return x.unreadableReply(memory.ErrEncoding)
	}
	s.body.memory = x.memory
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
		rest := s.held.Empty()
		if err = s.end(err); len(s.x.leftOut) > 0 {
			rest = s.x.api.EventsWithoutCalls(frame.Split(s.x.api.Framing(), rest), s.x.leavesOut)
		}
		return rest, cmp.Or(err, io.EOF)
	}
	switch ping, err := s.check(event); {
	case err != nil:
		return nil, err
	case event.Partial || s.mustHold() && !ping: // Half an event would run into an error event after it.
		return nil, s.held.Write(event.Raw)
	case !ping:
		if held := s.held.Empty(); held != nil {
			return append(held, event.Raw...), nil
		}
	}
	return event.Raw, nil
}

func (s *stream) mustHold() bool {
	c := s.x.checker
	return s.inCall && c.MayRefuse() || len(s.inImage) > 0 && c.MayRefuseImages() || len(s.x.leftOut) > 0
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
	s.inCall = progress.InCall
	return progress.Ping || event.Comment, s.judge(progress.Calls, s.findImages(progress.Texts))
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

func (s *stream) judge(calls []wire.Call, imageAddresses []string) error {
	if len(calls)+len(imageAddresses) == 0 || !s.x.checker.Needed() {
		return nil
	}
	return s.x.judge(func() []check.Failure { return s.x.checker.Part(calls, imageAddresses) })
}

// end takes the error that ended the upstream's stream, and judges what is still
// open. It returns nil if the stream is complete, and what is held may be relayed.
func (s *stream) end(cause error) error {
	// Some clients hang up as soon as they have the last event.
	switch ended := s.failed || s.answer.Finished(); {
	case !errors.Is(cause, io.EOF) && (!ended || s.x.out.Context().Err() == nil):
		return cause
	case !ended:
		return wire.ErrCutShort
	}
	var addresses []string
	for _, choice := range slices.Sorted(maps.Keys(s.images)) {
		addresses = append(addresses, s.images[choice].Close()...)
	}
	return s.judge(s.answer.End().Calls, addresses)
}

// freeEventBytes is how much of an event is read before it counts as in flight.
const freeEventBytes = 64 << 10

// meteredBody decompresses a stream. With an account, it charges a long event while it comes.
type meteredBody struct {
	upstream io.ReadCloser
	encoding string
	// decoded is set on the first Read, so that the headers do not wait for the upstream.
	decoded       io.ReadCloser
	memory        *memory.Account
	read, charged int
}

func (b *meteredBody) Read(p []byte) (n int, err error) {
	if b.decoded == nil {
		decoded, err := memory.Decoder(b.upstream, b.encoding)
		if err != nil {
			return 0, err
		}
		b.decoded = decoded
	}
	if b.memory != nil && b.read > freeEventBytes+b.charged {
		if err := b.memory.Take(freeEventBytes); err != nil {
			return 0, err
		}
		b.charged += freeEventBytes
	}
	n, err = b.decoded.Read(p)
	b.read += n
	return n, err
}

func (b *meteredBody) endEvent() {
	if b.charged > 0 {
		b.memory.Give(b.charged)
	}
	b.read, b.charged = 0, 0
}

func (b *meteredBody) Close() error {
	if b.decoded != nil {
		b.decoded.Close()
	}
	return b.upstream.Close()
}

// piecewise is a body that next produces piece by piece. A piece may be empty, and an error comes with the last.
type piecewise struct {
	next func() ([]byte, error)
	// hasMore, if set, is true while next will not wait. Each Read costs a write to the client.
	hasMore func() bool
	io.Closer
	ready []byte
	end   error
}

func (b *piecewise) Read(p []byte) (n int, err error) {
	for n < len(p) {
		switch {
		case len(b.ready) > 0:
			copied := copy(p[n:], b.ready)
			if n, b.ready = n+copied, b.ready[copied:]; len(b.ready) == 0 {
				b.ready = nil
			}
		case b.end != nil:
			return n, b.end
		case n > 0 && (b.hasMore == nil || !b.hasMore()):
			return n, nil
		default:
			b.ready, b.end = b.next()
		}
	}
	return n, nil
}
