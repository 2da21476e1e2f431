package ollama

import (
	"cmp"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// layout says where a reply or an event has its content.
type layout struct{ text, thinking, calls string }

var (
	chatLayout     = layout{"message.content", "message.thinking", "message.tool_calls"}
	generateLayout = layout{"response", "thinking", "tool_calls"}
)

func layoutOf(reply gjson.Result) layout {
	if reply.Get("response").Exists() && !reply.Get("message").Exists() {
		return generateLayout
	}
	return chatLayout
}

func callOf(call gjson.Result) conversation.Call { return openai.FunctionCall(call.Get("function")) }

// ReadAnswer implements wire.API. A whole reply has the form of a last event.
func (API) ReadAnswer(body []byte) (conversation.Answer, error) {
	reply, err := wire.ParseReply(body)
	if !reply.Get("message").IsObject() && !reply.Get("response").Exists() && !reply.Get("done").Bool() {
		return conversation.Answer{}, cmp.Or(err, wire.ErrNoAnswer)
	}
	s := &stream{}
	s.read(reply)
	return s.Answer(), err
}

// NewStream implements wire.API.
func (API) NewStream() wire.Stream { return &stream{} }

// stream has no open calls: the server sends each call whole.
type stream struct {
	draft         wire.Draft
	tokens        int
	done, discard bool
}

func (s *stream) DiscardText() { s.discard = true }

func (s *stream) Finished() bool { return s.done }

func (s *stream) End() wire.Progress { return wire.Progress{} }

func (s *stream) Answer() conversation.Answer {
	return conversation.Answer{Choices: []conversation.Choice{s.draft.Choice()}, Tokens: s.tokens}
}

func (s *stream) Read(e frame.Event) (wire.Progress, error) {
	chunk, err := wire.ParseEvent(e)
	return s.read(chunk), err
}

func (s *stream) read(chunk gjson.Result) (p wire.Progress) {
	at := layoutOf(chunk)
	s.draft.AddText(&p, 0, chunk.Get(at.text).Str, s.discard)
	for _, item := range chunk.Get(at.calls).Array() {
		call := callOf(item)
		s.draft.NewCall(call.Name).SetArguments(call.Arguments)
	}
	s.draft.End(&p)
	if chunk.Get("done").Bool() {
		s.draft.Stopped = chunk.Get("done_reason").Str == "length"
		s.done, s.tokens = true, int(chunk.Get("prompt_eval_count").Int()+chunk.Get("eval_count").Int())
	}
	return p
}
