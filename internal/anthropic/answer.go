package anthropic

import (
	"cmp"
	"errors"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
	"llmproxy/internal/wire/ingest"
)

// ReadAnswer implements wire.API.
func (Messages) ReadAnswer(body []byte) (conversation.Answer, error) {
	message, err := wire.ParseReply(body)
	if content := message.Get("content"); !content.IsArray() && (wire.IsSet(content) || !wire.IsSet(message.Get("stop_reason"))) {
		return conversation.Answer{}, cmp.Or(err, wire.ErrNoAnswer)
	}
	s := newStream()
	s.readMessage(&wire.Progress{}, message)
	return s.Answer(), err
}

// NewStream implements wire.API.
func (Messages) NewStream() wire.Stream { return newStream() }

// usageFields add up to the tokens spent. A stream's later figures replace its earlier ones.
var usageFields = [...]string{"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"}

type stream struct {
	draft wire.Draft
	// calls holds the tool_use blocks by index.
	calls                     map[int64]*streamedCall
	usage                     [len(usageFields)]int64
	signed, finished, discard bool
	running                   hostedCalls
}

type streamedCall struct {
	*wire.DraftCall
	// fromDeltas says that deltas have replaced the input that the block began with.
	fromDeltas bool
}

func newStream() *stream { return &stream{calls: map[int64]*streamedCall{}, running: hostedCalls{}} }

func (s *stream) DiscardText() { s.discard = true }

func (s *stream) Finished() bool { return s.finished }

func (s *stream) Answer() conversation.Answer {
	answer := conversation.Answer{Choices: []conversation.Choice{s.draft.Choice()}, Signed: s.signed}
	for _, n := range s.usage {
		answer.Tokens += int(n)
	}
	return answer
}

func (s *stream) Read(e frame.Event) (wire.Progress, error) {
	var p wire.Progress
	var err error
	if e.Name == "ping" {
		p.Ping = true
	} else if string(e.Data) != "[DONE]" { // gateways add it
		var event gjson.Result
		event, err = wire.ParseEvent(e)
		s.draft.Stopped = s.draft.Stopped || errors.Is(err, wire.ErrUpstream)
		s.readEvent(&p, e.Name, event)
	}
	p.InCall = s.draft.InCall()
	p.Dependent = len(s.running) > 0 && !s.finished
	return p, err
}

func (s *stream) End() (p wire.Progress) {
	s.draft.End(&p)
	return p
}

func (s *stream) readEvent(p *wire.Progress, kind string, event gjson.Result) {
	if inData := event.Get("type").Str; inData != "" {
		kind = inData
	}
	switch kind {
	case "ping":
		p.Ping = true
	case "message_start":
		s.readMessage(p, event.Get("message"))
	case "content_block_start":
		s.startBlock(p, event.Get("index").Int(), event.Get("content_block"))
	case "content_block_delta":
		s.readDelta(p, event.Get("index").Int(), event.Get("delta"))
	case "content_block_stop":
		index := event.Get("index").Int()
		if c := s.calls[index]; c != nil {
			c.Incomplete = event.Get("incomplete").Bool()
		}
		s.stopBlock(p, index)
	case "message_delta":
		s.readEnd(event.Get("delta.stop_reason"), event.Get("usage"))
	case "message_stop":
		s.draft.End(p)
		s.finished = true
	}
}

// readMessage reads a whole reply, or a stream's first event, which may hold whole blocks too.
func (s *stream) readMessage(p *wire.Progress, message gjson.Result) {
	for i, block := range message.Get("content").Array() {
		s.startBlock(p, int64(i), block)
		s.stopBlock(p, int64(i))
	}
	s.readEnd(message.Get("stop_reason"), message.Get("usage"))
}

func (s *stream) readEnd(reason, usage gjson.Result) {
	s.draft.Refused = s.draft.Refused || reason.Str == "refusal"
	s.draft.Stopped = s.draft.Stopped || s.draft.Refused || reason.Str == "max_tokens" || reason.Str == "model_context_window_exceeded"
	for i, field := range usageFields {
		s.usage[i] = max(s.usage[i], usage.Get(field).Int())
	}
}

func (s *stream) startBlock(p *wire.Progress, index int64, block gjson.Result) {
	s.stopBlock(p, index)
	delete(s.calls, index)
	s.running.read(block)
	switch block.Get("type").Str {
	case "text":
		s.draft.AddText(p, 0, block.Get("text").Str, s.discard)
	case "thinking":
		s.signed = s.signed || wire.IsSet(block.Get("signature"))
	case "redacted_thinking":
		s.signed = true
	case "tool_use":
		call := callOf(block)
		c := s.draft.NewCall(call.Name)
		c.SetArguments(call.Arguments)
		s.calls[index] = &streamedCall{DraftCall: c}
	}
}

func callOf(block gjson.Result) conversation.Call {
	name := ingest.QualifiedName(block.Get("toolset_name").Str, block.Get("name").Str)
	return conversation.Call{Name: name, Arguments: conversation.Arguments(block.Get("input"))}
}

func (s *stream) readDelta(p *wire.Progress, index int64, delta gjson.Result) {
	switch delta.Get("type").Str {
	case "text_delta":
		s.draft.AddText(p, 0, delta.Get("text").Str, s.discard)
	case "signature_delta":
		s.signed = s.signed || wire.IsSet(delta.Get("signature"))
	case "input_json_delta":
		if c := s.calls[index]; c != nil { // else the server runs it
			s.extend(p, c, delta.Get("partial_json").Str)
		}
	}
}

func (s *stream) extend(p *wire.Progress, c *streamedCall, fragment string) {
	s.draft.Open(c.DraftCall)
	if fragment != "" && !c.fromDeltas {
		if first := c.Call(); first.Arguments != "{}" && first.Arguments != "" {
			p.Calls = append(p.Calls, first) // a client may act on either
		}
		c.SetArguments("")
		c.fromDeltas = true
	}
	c.Arguments.WriteString(fragment)
}

func (s *stream) stopBlock(p *wire.Progress, index int64) {
	if c := s.calls[index]; c != nil {
		s.draft.Close(p, c.DraftCall)
	}
}
