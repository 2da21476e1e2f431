package openai

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// NewStream implements wire.API.
func (Chat) NewStream() wire.Stream { return &chatStream{choices: map[int]*chatDraft{}} }

type chatStream struct {
	choices map[int]*chatDraft
	// running counts the choices without a finish reason, and inCall those with an open call.
	running, inCall int
	tokens          int
	done, discard   bool
}

// chatDraft is one choice. Fragments of parallel calls may alternate, so no
// call is complete before the choice is.
type chatDraft struct {
	wire.Draft
	finished bool
	byIndex  map[int64]*streamedCall
	byID     map[string]*streamedCall
	last     *streamedCall
	legacy   *wire.DraftCall
}

type streamedCall struct {
	*wire.DraftCall
	id string
}

func (s *chatStream) DiscardText() { s.discard = true }

func (s *chatStream) Finished() bool { return s.done || len(s.choices) > 0 && s.running == 0 }

func (s *chatStream) Answer() wire.Answer {
	answer := wire.Answer{Tokens: s.tokens}
	for _, index := range slices.Sorted(maps.Keys(s.choices)) {
		answer.Choices = append(answer.Choices, s.choices[index].Choice())
	}
	return answer
}

func (s *chatStream) Read(e wire.Event) (wire.Progress, error) {
	var p wire.Progress
	err := s.read(&p, e)
	p.InCall = s.inCall > 0
	return p, err
}

func (s *chatStream) read(p *wire.Progress, e wire.Event) error {
	if bytes.HasPrefix(e.Data, []byte("[DONE]")) {
		if s.inCall > 0 {
			for _, index := range slices.Sorted(maps.Keys(s.choices)) {
				s.choices[index].CloseAll(p)
			}
		}
		s.done, s.inCall = true, 0
		return nil
	}
	chunk, err := wire.ParseEvent(e)
	if err != nil {
		return err
	}
	chunk.ForEach(func(key, value gjson.Result) bool {
		switch {
		case key.Str == "usage" && value.IsObject():
			s.tokens = tokens(value)
		case key.Str == "choices" && value.IsArray():
			value.ForEach(func(_, choice gjson.Result) bool {
				if s.readChoice(p, choice); choiceFailed(choice) {
					err = wire.ErrUpstream
				}
				return true
			})
		}
		return true
	})
	return err
}

func (s *chatStream) readChoice(p *wire.Progress, choice gjson.Result) {
	index := int(choice.Get("index").Int())
	d := s.choices[index]
	if d == nil {
		d = &chatDraft{}
		s.choices[index] = d
		s.running++
	}
	wasFinished, wasInCall := d.finished, d.InCall()

	delta := choice.Get("delta")
	if !delta.IsObject() {
		delta = choice.Get("message")
	}
	text, refused := chatText(delta)
	d.AddText(p, index, text, s.discard)
	d.Refused = d.Refused || refused
	d.readCalls(delta)
	if reason := choice.Get("finish_reason").Str; reason != "" && reason != "error" {
		d.CloseAll(p)
		d.finished = true
	}

	s.running -= count(d.finished) - count(wasFinished)
	s.inCall += count(d.InCall()) - count(wasInCall)
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (d *chatDraft) readCalls(delta gjson.Result) {
	for _, fragment := range delta.Get("tool_calls").Array() {
		part := chatCall(fragment)
		d.extend(d.callOf(fragment, part.Name).DraftCall, part)
	}
	if fragment := delta.Get("function_call"); wire.IsSet(fragment) {
		if d.legacy == nil {
			d.legacy = d.NewCall("")
		}
		d.extend(d.legacy, functionCall(fragment))
	}
}

// callOf finds the call that a fragment continues, or starts one. Gemini sends
// no index, or the same for all calls: there a name starts a call, unless its id is known.
func (d *chatDraft) callOf(fragment gjson.Result, name string) *streamedCall {
	if d.byID == nil {
		d.byID, d.byIndex = map[string]*streamedCall{}, map[int64]*streamedCall{}
	}
	id, index := fragment.Get("id").Str, fragment.Get("index")
	indexed := index.Type == gjson.Number
	var c *streamedCall
	switch {
	case indexed:
		if c = d.byIndex[index.Int()]; c != nil && name != "" && id != "" && c.id != "" && id != c.id {
			c = nil
		}
	case d.byID[id] != nil:
		c = d.byID[id]
	case name == "":
		c = d.last
	}
	if c == nil {
		c = &streamedCall{DraftCall: d.NewCall(""), id: strings.Clone(id)}
		if id != "" {
			d.byID[c.id] = c
		}
		if indexed {
			d.byIndex[index.Int()] = c
		}
	}
	d.last = c
	return c
}

// maxName bounds a name that comes in fragments; real ones have at most 128 bytes.
const maxName = 1024

// extend adds a fragment. Some servers split the name, and others repeat it.
func (d *chatDraft) extend(c *wire.DraftCall, fragment wire.Call) {
	d.Open(c)
	d.finished = false
	if fragment.Name != c.Name && len(c.Name) < maxName {
		c.Name += strings.Clone(fragment.Name)
	}
	c.Arguments.WriteString(fragment.Arguments)
}
