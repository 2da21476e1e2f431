package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// NewStream implements wire.API.
func (API) NewStream() wire.Stream { return &chatStream{choices: map[int]*chatDraft{}} }

type chatStream struct {
	choices map[int]*chatDraft
	// running counts the choices without a finish reason, and inCall those with an open call.
	running, inCall               int
	tokens                        int
	done, failed, discard, signed bool
	// onFragment, if set, learns which call each fragment belongs to.
	onFragment func(of *streamedCall, fragment gjson.Result)
}

// chatDraft is one choice. Fragments of parallel calls may alternate, so no
// call is complete before the choice is.
type chatDraft struct {
	wire.Draft
	finished bool
	byIndex  map[int64]*streamedCall
	byID     map[string]*streamedCall
	last     *streamedCall
	legacy   *streamedCall
	// besideDeltas holds the calls that stood only in a message beside a delta.
	besideDeltas map[conversation.Call]*streamedCall
	hasText      bool
}

type streamedCall struct {
	*wire.DraftCall
	id    string
	index int64
	// names are the distinct names that its fragments gave.
	names []string
	// isLegacy is true for a function_call.
	isLegacy bool
	// before is the earlier call that had the same index, if any.
	before *streamedCall
}

// readings allows for SDKs that join the fragments of one index whatever they
// say, and keep the first name or the last.
func (c *streamedCall) readings() (others []conversation.Call) {
	if len(c.names) > 1 {
		for _, name := range c.names {
			others = append(others, conversation.Call{Name: name, Arguments: c.Arguments.String()})
		}
	}
	if c.before != nil {
		first, second := c.before.Call(), c.Call()
		if joined := first.Arguments + second.Arguments; strings.HasPrefix(joined, "{") && json.Valid([]byte(joined)) {
			others = append(others, conversation.Call{Name: first.Name, Arguments: joined})
			others = append(others, conversation.Call{Name: second.Name, Arguments: joined})
		}
	}
	return others
}

func (s *chatStream) DiscardText() { s.discard = true }

func (s *chatStream) Finished() bool { return s.done || len(s.choices) > 0 && s.running == 0 }

func (s *chatStream) Answer() conversation.Answer {
	answer := conversation.Answer{Tokens: s.tokens, Signed: s.signed}
	for _, index := range slices.Sorted(maps.Keys(s.choices)) {
		answer.Choices = append(answer.Choices, s.choices[index].Choice())
	}
	return answer
}

func (s *chatStream) Read(e frame.Event) (wire.Progress, error) {
	var p wire.Progress
	err := s.read(&p, e)
	p.InCall = s.inCall > 0
	return p, err
}

func (s *chatStream) End() (p wire.Progress) {
	if s.inCall > 0 {
		for _, index := range slices.Sorted(maps.Keys(s.choices)) {
			d := s.choices[index]
			d.Stopped = d.Stopped || s.failed
			d.End(&p)
		}
	}
	s.inCall = 0
	return p
}

func (s *chatStream) read(p *wire.Progress, e frame.Event) error {
	if bytes.HasPrefix(e.Data, []byte("[DONE]")) {
		*p, s.done = s.End(), true
		return nil
	}
	chunk, err := wire.ParseEvent(e)
	s.failed = s.failed || errors.Is(err, wire.ErrUpstream)
	chunk.ForEach(func(key, value gjson.Result) bool {
		switch {
		case key.Str == "usage" && value.IsObject():
			s.tokens = openai.Tokens(value)
		case key.Str == "choices" && value.IsArray():
			value.ForEach(func(_, choice gjson.Result) bool {
				s.readChoice(p, choice)
				if choiceFailed(choice) {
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

	delta := choice.Get(messageKey(choice))
	var beside gjson.Result
	if messageKey(choice) == "delta" {
		beside = choice.Get("message")
	}
	text, refused := chatText(delta)
	if text == "" && !d.hasText {
		text, _ = chatText(beside)
	}
	d.AddText(p, index, text, s.discard)
	d.hasText = d.hasText || text != ""
	d.Refused = d.Refused || refused
	s.signed = s.signed || isSigned(delta)
	s.readCalls(d, delta)
	s.readCallsBeside(d, beside)
	if choice.Get("finish_reason").Str != "" || choiceFailed(choice) {
		d.Stopped = stoppedEarly(choice)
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

func (s *chatStream) readCalls(d *chatDraft, delta gjson.Result) {
	for _, fragment := range delta.Get("tool_calls").Array() {
		part := chatCall(fragment)
		c := d.callOf(fragment, part)
		d.extend(c, part)
		s.note(c, fragment)
	}
	if fragment := delta.Get("function_call"); wire.IsSet(fragment) {
		if d.legacy == nil {
			d.legacy = d.newCall("")
			d.legacy.isLegacy = true
		}
		d.extend(d.legacy, openai.FunctionCall(fragment))
		s.note(d.legacy, fragment)
	}
}

// readCallsBeside reads the message that some servers send beside a delta. A client may act on either.
func (s *chatStream) readCallsBeside(d *chatDraft, message gjson.Result) {
	for position, call := range message.Get("tool_calls").Array() {
		streamed := cmp.Or(d.byID[call.Get("id").Str], d.byIndex[int64(position)])
		s.note(d.wholeCall(call, streamed), call)
	}
	if call := message.Get("function_call"); wire.IsSet(call) {
		c := d.wholeCall(call, d.legacy)
		c.isLegacy = true
		s.note(c, call)
	}
}

// wholeCall returns streamed, which may be nil, if a message only repeats what has come of it. Any other call is one of its own.
func (d *chatDraft) wholeCall(raw gjson.Result, streamed *streamedCall) *streamedCall {
	call := chatCall(raw)
	if streamed != nil && streamed.Call() == call {
		return streamed
	}
	if d.besideDeltas == nil {
		d.besideDeltas = map[conversation.Call]*streamedCall{}
	}
	if d.besideDeltas[call] == nil {
		c := d.newCall(raw.Get("id").Str)
		d.extend(c, call)
		d.besideDeltas[c.Call()] = c
		return c
	}
	return d.besideDeltas[call]
}

func (s *chatStream) note(c *streamedCall, fragment gjson.Result) {
	if s.onFragment != nil {
		s.onFragment(c, fragment)
	}
}

func (d *chatDraft) newCall(id string) *streamedCall {
	c := &streamedCall{DraftCall: d.NewCall(""), id: strings.Clone(id), index: -1}
	c.Readings = c.readings
	return c
}

// startsAnother reports whether a fragment with c's index is the start of another
// call: it has a name, and another id or, where ids are empty, c is whole already.
func (c *streamedCall) startsAnother(id string, fragment conversation.Call) bool {
	switch arguments := c.Arguments.String(); {
	case fragment.Name == "":
		return false
	case id != "" && c.id != "" && id != c.id:
		return true
	default:
		opens := fragment.Name != c.Name || strings.HasPrefix(fragment.Arguments, "{") || fragment.Arguments == "" && c.id == ""
		return opens && strings.HasSuffix(strings.TrimSpace(arguments), "}") && json.Valid([]byte(arguments))
	}
}

// callOf finds the call that a fragment continues, or starts one. Gemini sends
// no index, or the same for all calls: there a name starts a call, unless its id is known.
func (d *chatDraft) callOf(fragment gjson.Result, part conversation.Call) *streamedCall {
	if d.byID == nil {
		d.byID, d.byIndex = map[string]*streamedCall{}, map[int64]*streamedCall{}
	}
	id, index := fragment.Get("id").Str, fragment.Get("index")
	indexed := index.Type == gjson.Number
	var c, before *streamedCall
	switch {
	case indexed:
		c = d.byIndex[index.Int()]
		if c != nil && c.startsAnother(id, part) {
			c, before = nil, c
		}
	case d.byID[id] != nil && !d.byID[id].startsAnother(id, part):
		c = d.byID[id]
	case part.Name == "":
		c = d.last
	}
	if c == nil {
		c = d.newCall(id)
		if id != "" {
			d.byID[c.id] = c
		}
		if indexed {
			d.byIndex[index.Int()], c.index, c.before = c, index.Int(), before
		}
	}
	d.last = c
	return c
}

// maxName bounds a name that comes in fragments; real ones have at most 128 bytes.
// maxNames bounds the fragments that count as names of their own; the last always does.
const maxName, maxNames = 1024, 8

// extend adds a fragment. Some servers split the name, and others repeat it.
func (d *chatDraft) extend(c *streamedCall, fragment conversation.Call) {
	d.Open(c.DraftCall)
	d.finished = false
	if fragment.Name != "" && fragment.Name != c.Name && !slices.Contains(c.names, fragment.Name) {
		c.names = append(c.names[:min(len(c.names), maxNames-1)], strings.Clone(fragment.Name))
	}
	if fragment.Name != c.Name && len(c.Name) < maxName {
		c.Name += strings.Clone(fragment.Name)
	}
	c.Arguments.WriteString(fragment.Arguments)
}
