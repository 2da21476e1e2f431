package responses

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// NewStream implements wire.API.
func (API) NewStream() wire.Stream { return newResponsesStream() }

func newResponsesStream() *responsesStream {
	return &responsesStream{byIndex: map[int64]*streamedItem{}, byID: map[string]*streamedItem{}, running: programs{}}
}

// responsesStream reads a stream that says everything up to four times: in
// deltas, in their .done event, in the finished item and in the whole response.
// Clients act on different ones, so each repetition of a call is reported.
type responsesStream struct {
	draft   wire.Draft
	byIndex map[int64]*streamedItem
	byID    map[string]*streamedItem
	// last is the item of the last event that had one. current is the same, for a caller to clear.
	last, current     *streamedItem
	tokens            int
	model             string
	hasText           bool
	finished, discard bool
	// inReasoning is true from the start of a reasoning item until the next item of another kind.
	inReasoning bool
	running     programs
}

type streamedItem struct {
	call *wire.DraftCall
	// fromDeltas says that call holds what deltas spelled out.
	fromDeltas                 bool
	hasText, done, isReasoning bool
}

func (s *responsesStream) DiscardText() { s.discard = true }

func (s *responsesStream) Finished() bool { return s.finished }

func (s *responsesStream) Answer() conversation.Answer {
	return conversation.Answer{Choices: []conversation.Choice{s.draft.Choice()}, Tokens: s.tokens, Model: s.model}
}

func (s *responsesStream) Read(e frame.Event) (wire.Progress, error) {
	var p wire.Progress
	err := s.read(&p, e)
	p.InCall = s.draft.InCall()
	p.Dependent = (s.inReasoning || len(s.running) > 0) && !s.finished
	s.draft.Stopped = s.draft.Stopped || errors.Is(err, wire.ErrUpstream)
	return p, err
}

func (s *responsesStream) End() (p wire.Progress) {
	s.draft.End(&p)
	return p
}

func (s *responsesStream) read(p *wire.Progress, e frame.Event) error {
	if bytes.HasPrefix(e.Data, []byte("[DONE]")) { // gateways add it
		return nil
	}
	event, err := wire.ParseEvent(e)
	if !event.Exists() {
		return err
	}
	kind := event.Get("type").Str
	if kind == "" {
		kind = e.Name
	}
	kind = strings.TrimPrefix(kind, "response.")
	switch kind {
	case "keepalive", "ping":
		p.Ping = err == nil
	case "output_text.delta":
		s.addText(p, s.itemOf(event), event.Get("delta").Str)
		if len(p.Texts) > 0 {
			text := streamedText(event)
			p.Texts[0].Item, p.Texts[0].Part = text.Item, text.Part
		}
	case "output_text.done":
		if item := s.itemOf(event); !item.hasText {
			s.addText(p, item, event.Get("text").Str)
		}
	case "refusal.delta", "refusal.done":
		s.draft.Refused = true
	case "function_call_arguments.delta", "custom_tool_call_input.delta":
		s.readArguments(event)
	case "function_call_arguments.done":
		s.setCall(p, s.itemOf(event), openai.FunctionCall(event))
	case "custom_tool_call_input.done":
		s.setCall(p, s.itemOf(event), conversation.Call{Arguments: event.Get("input").Str})
	case "output_item.added", "output_item.done":
		s.readItemEvent(p, event, kind == "output_item.done")
	default:
		if response := event.Get("response"); response.IsObject() || kind == "completed" || kind == "failed" {
			return cmp.Or(s.readResponse(p, kind, response), err)
		}
		if strings.HasPrefix(kind, "reasoning") {
			s.itemOf(event)
		}
		if strings.HasPrefix(kind, "shell_call_command.") || strings.HasPrefix(kind, "apply_patch_call_") {
			s.openCall(s.itemOf(event))
		}
	}
	return err
}

// readArguments adds a piece to a call's arguments. The pieces replace what the item began with.
func (s *responsesStream) readArguments(event gjson.Result) {
	item := s.itemOf(event)
	c := s.openCall(item)
	if !item.fromDeltas {
		c.SetArguments("")
	}
	item.fromDeltas = true
	item.call.Arguments.WriteString(event.Get("delta").Str)
}

// readItemEvent reads the event that begins an item or, if done, ends it.
func (s *responsesStream) readItemEvent(p *wire.Progress, event gjson.Result, done bool) {
	item := event.Get("item")
	state := s.item(item.Get("id").Str, event.Get("output_index"))
	if state.done { // the next item, from a gateway that does not number them
		state = s.newItem(item.Get("id").Str, event.Get("output_index"))
	}
	s.readItem(p, state, item, done)
	s.running.read(item)
	state.done, s.inReasoning = done, item.Get("type").Str == "reasoning"
	state.isReasoning = s.inReasoning
}

func (s *responsesStream) readResponse(p *wire.Progress, kind string, response gjson.Result) error {
	failed := kind == "failed" || response.Get("status").Str == "failed" || wire.IsSet(response.Get("error"))
	s.draft.Stopped = s.draft.Stopped || failed || kind == "incomplete" || response.Get("status").Str == "incomplete"
	s.model = cmp.Or(s.model, strings.Clone(response.Get("model").Str))
	p.Model = s.model
	known := map[conversation.Call]int{}
	output := response.Get("output").Array()
	if len(output) > 0 {
		for _, call := range s.draft.Choice().Calls {
			known[call]++
		}
	}
	ended := kind == "completed" || kind == "incomplete" || kind == "done"
	if ended {
		defer s.draft.End(p)
	}
	// Positions and ids in this list need not be those of the events.
	hadText := s.hasText
	for _, item := range output {
		call, isCall := openai.ItemCall(item)
		if s.draft.Stopped {
			call = call.Stopped()
		}
		switch {
		case isCall && (known[call] > 0 || !ended):
			known[call]--
			p.Calls = append(p.Calls, call)
		case ended && (isCall || !hadText):
			s.readItem(p, &streamedItem{}, item, true)
		}
	}
	if usage := response.Get("usage"); usage.IsObject() {
		s.tokens = openai.Tokens(usage)
	}
	if failed {
		return wire.ErrUpstream
	}
	s.finished = s.finished || ended
	return nil
}

func (s *responsesStream) readItem(p *wire.Progress, state *streamedItem, item gjson.Result, done bool) {
	if call, ok := openai.ItemCall(item); ok {
		s.setCall(p, state, call)
		if done {
			s.draft.Close(p, state.call)
		}
		return
	}
	text, refused := itemText(item)
	s.draft.Refused = s.draft.Refused || refused
	if done && !state.hasText {
		s.addText(p, state, text)
	}
}

// setCall takes a whole call. If its deltas said otherwise, their version is reported too.
func (s *responsesStream) setCall(p *wire.Progress, item *streamedItem, call conversation.Call) {
	c := s.openCall(item)
	// The event that ends the arguments repeats the name without its namespace.
	if call.Name != "" && !strings.HasSuffix(c.Name, "."+call.Name) {
		if c.Name != "" && c.Name != call.Name {
			earlier := c.Name // A client may keep either name.
			c.Readings = func() []conversation.Call {
				return []conversation.Call{{Name: earlier, Arguments: c.Arguments.String()}}
			}
		}
		c.Name = strings.Clone(call.Name)
	}
	if call.Arguments == "" {
		return
	}
	if item.fromDeltas && call.Arguments != c.Arguments.String() {
		p.Calls = append(p.Calls, c.Call())
		item.fromDeltas = false
	}
	c.SetArguments(call.Arguments)
}

func (s *responsesStream) openCall(item *streamedItem) *wire.DraftCall {
	if item.call == nil {
		item.call = s.draft.NewCall("")
	}
	s.draft.Open(item.call)
	return item.call
}

func (s *responsesStream) addText(p *wire.Progress, item *streamedItem, text string) {
	if text != "" {
		item.hasText, s.hasText = true, true
		s.draft.AddText(p, 0, text, s.discard)
	}
}

func (s *responsesStream) itemOf(event gjson.Result) *streamedItem {
	return s.item(event.Get("item_id").Str, event.Get("output_index"))
}

// item finds an item by its index, or else by its id: some gateways give every
// event a new id, and others send no index.
func (s *responsesStream) item(id string, index gjson.Result) *streamedItem {
	indexed := index.Type == gjson.Number
	item := s.last
	if indexed {
		item = s.byIndex[index.Int()]
	} else if id != "" {
		item = s.byID[id]
	}
	if item == nil {
		return s.newItem(id, index)
	}
	s.last, s.current = item, item
	return item
}

func (s *responsesStream) newItem(id string, index gjson.Result) *streamedItem {
	item := &streamedItem{}
	s.byID[strings.Clone(id)], s.last, s.current = item, item, item
	if index.Type == gjson.Number {
		s.byIndex[index.Int()] = item
	}
	return item
}
