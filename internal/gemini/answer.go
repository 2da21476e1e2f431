package gemini

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// ReadAnswer implements wire.API. A whole reply has the form of one event.
func (API) ReadAnswer(body []byte) (conversation.Answer, error) {
	reply, err := wire.ParseReply(body)
	if !reply.Get("candidates").IsArray() && !reply.Get("promptFeedback").IsObject() && !reply.Get("usageMetadata").IsObject() {
		return conversation.Answer{}, cmp.Or(err, wire.ErrNoAnswer)
	}
	s := &stream{}
	s.readChunk(&wire.Progress{}, reply)
	s.End()
	return s.Answer(), err
}

// NewStream implements wire.API.
func (API) NewStream() wire.Stream { return &stream{} }

type stream struct {
	candidates map[int]*candidate
	// running counts the candidates without a finish reason, and inCall those with an open call.
	running, inCall, tokens int
	discard                 bool
	// onPart, if set, gets each part, and the call that it belongs to, if any.
	onPart func(part gjson.Result, of *call)
}

type candidate struct {
	wire.Draft
	finished bool
	// open is the call whose arguments are still coming.
	open *call
}

// call is a function call, which Vertex may send in several parts.
type call struct {
	*wire.DraftCall
	// pieces holds the arguments that came as partialArgs.
	pieces *argument
}

func (s *stream) DiscardText() { s.discard = true }

// Finished goes by the finish reasons, since a stream has no end marker.
func (s *stream) Finished() bool { return len(s.candidates) > 0 && s.running == 0 }

func (s *stream) Answer() conversation.Answer {
	answer := conversation.Answer{Tokens: s.tokens}
	for _, index := range slices.Sorted(maps.Keys(s.candidates)) {
		c := s.candidates[index]
		c.open.joinPieces()
		answer.Choices = append(answer.Choices, c.Choice())
	}
	return answer
}

func (s *stream) Read(e frame.Event) (p wire.Progress, err error) {
	chunk, err := parseEvent(e)
	s.readChunk(&p, chunk)
	if errors.Is(err, wire.ErrUpstream) {
		for _, c := range s.candidates {
			c.Stopped = true
		}
	}
	p.InCall = s.inCall > 0
	return p, err
}

// parseEvent also reads JSON that stands among server-sent events without "data:". Google's errors
// come so, and its Python SDK takes any object in that place.
func parseEvent(e frame.Event) (gjson.Result, error) {
	if raw := bytes.TrimSpace(e.Raw); e.Data == nil && bytes.HasPrefix(raw, []byte("{")) {
		e.Data = raw
	} else if string(e.Data) == "[DONE]" { // gateways add it
		e.Data = nil
	}
	return wire.ParseEvent(e)
}

func (s *stream) End() (p wire.Progress) {
	for _, index := range slices.Sorted(maps.Keys(s.candidates)) {
		s.closeCall(&p, s.candidates[index])
	}
	return p
}

func (s *stream) candidate(index int) *candidate {
	if s.candidates == nil {
		s.candidates = map[int]*candidate{}
	}
	if s.candidates[index] == nil {
		s.candidates[index] = &candidate{}
		s.running++
	}
	return s.candidates[index]
}

func (s *stream) readChunk(p *wire.Progress, chunk gjson.Result) {
	s.tokens = max(s.tokens, int(chunk.Get("usageMetadata.totalTokenCount").Int()))
	if wire.IsSet(chunk.Get("promptFeedback.blockReason")) {
		s.finish(p, s.candidate(0), "SAFETY")
	}
	for position, item := range chunk.Get("candidates").Array() {
		index := indexOf(item, position)
		c := s.candidate(index)
		for _, part := range item.Get("content.parts").Array() {
			if !part.Get("thought").Bool() {
				c.AddText(p, index, part.Get("text").Str, s.discard)
			}
			if of := s.readCall(p, c, field(part, functionCall)); s.onPart != nil {
				s.onPart(part, of)
			}
		}
		if reason := item.Get("finishReason").String(); reason != "" && reason != "0" && reason != "FINISH_REASON_UNSPECIFIED" {
			s.finish(p, c, reason)
		}
	}
}

// indexOf allows for the index of a candidate being left out.
func indexOf(item gjson.Result, position int) int {
	if index := item.Get("index"); index.Exists() {
		return int(index.Int())
	}
	return position
}

// finish takes a finish reason, which some clients ask to get as a number.
func (s *stream) finish(p *wire.Progress, c *candidate, reason string) {
	switch reason {
	case "STOP", "1":
	case "SAFETY", "3", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY", "MODEL_ARMOR":
		c.Refused, c.Stopped = true, true
	default:
		c.Stopped = true
	}
	s.closeCall(p, c)
	if !c.finished {
		c.finished = true
		s.running--
	}
}

// readCall takes a functionCall, and returns the call that it starts or continues.
func (s *stream) readCall(p *wire.Progress, c *candidate, fragment gjson.Result) *call {
	if !fragment.IsObject() {
		return nil
	}
	name, args := fragment.Get("name").Str, fragment.Get("args")
	if c.open == nil || name != "" && (name != c.open.Name || !fragment.Get("partialArgs").Exists()) || wire.IsSet(args) {
		s.closeCall(p, c)
		c.open = &call{DraftCall: c.NewCall(name)}
		c.open.SetArguments(cmp.Or(conversation.Arguments(args), "{}"))
		s.inCall++
	}
	current := c.open
	for _, piece := range fragment.Get("partialArgs").Array() {
		current.addPiece(piece)
	}
	if !fragment.Get("willContinue").Bool() {
		s.closeCall(p, c)
	}
	return current
}

func (s *stream) closeCall(p *wire.Progress, c *candidate) {
	if c.open == nil {
		return
	}
	c.open.joinPieces()
	c.Close(p, c.open.DraftCall)
	if c.InCall() { // Arguments that are no JSON will not become so.
		c.End(p)
	}
	c.open = nil
	s.inCall--
}
