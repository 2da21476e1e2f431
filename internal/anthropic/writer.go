package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// deltaFields names, for each kind of delta that adds text, its own field and that of the block.
var deltaFields = map[string][2]string{
	"text_delta": {"text", "text"}, "thinking_delta": {"thinking", "thinking"},
	"signature_delta": {"signature", "signature"}, "input_json_delta": {"partial_json", "input"},
}

// streamedBlock is a content block while its deltas come in.
type streamedBlock struct {
	start string
	added map[string][]byte
	// events are its events by their type, and unknown those of a type that we do not know.
	events  map[string][]gjson.Result
	unknown []frame.Event
}

// add takes a delta. One of a kind that we do not know sets the block's fields, as compaction_delta does.
func (b *streamedBlock) add(delta gjson.Result) {
	fields, addsText := deltaFields[delta.Get("type").Str]
	switch citation := delta.Get("citation"); {
	case addsText:
		b.added[fields[1]] = append(b.added[fields[1]], delta.Get(fields[0]).Str...)
		b.events["delta"] = append(b.events["delta"], delta)
	case citation.IsObject():
		b.start = wire.Append(b.start, "citations", citation.Raw)
	default:
		b.start = wire.Merge([]gjson.Result{gjson.Parse(b.start), gjson.Parse(wire.Delete(delta.Raw, "type"))})
	}
}

func (b *streamedBlock) whole() string {
	block := b.start
	for field, added := range b.added {
		if field != "input" {
			block = wire.Set(block, field, gjson.Get(block, field).Str+string(added))
		} else if json.Valid(added) {
			block = wire.SetRaw(block, field, string(added))
		}
	}
	for kind, events := range b.events {
		known := []string{"type", "index", "content_block", "delta", "text", "thinking", "signature", "partial_json"}
		block = wire.KeepFields(block, kind, events, known...)
	}
	return wire.KeepEvents(block, b.unknown)
}

// assembler gathers the events of a stream.
type assembler struct {
	// fields are the objects that make up the message, and usage those that make up its usage.
	fields, usage []gjson.Result
	blocks        []*streamedBlock
	byIndex       map[int64]*streamedBlock
	// events and unknown are as in streamedBlock, for the events that belong to no block.
	events  map[string][]gjson.Result
	unknown []frame.Event
}

// Assemble implements wire.API.
func (Messages) Assemble(events []frame.Event) []byte {
	a := assembler{byIndex: map[int64]*streamedBlock{}, events: map[string][]gjson.Result{}}
	a.fields = []gjson.Result{gjson.Parse(`{"type":"message","role":"assistant","content":[]}`)}
	for _, e := range events {
		a.add(e)
	}
	message := wire.KeepEvents(wire.SetRaw(wire.Merge(a.fields), "usage", wire.Merge(a.usage)), a.unknown)
	for kind, events := range a.events {
		message = wire.KeepFields(message, kind, events, "type", "message", "delta", "usage")
	}
	content := make([]string, len(a.blocks))
	for i, b := range a.blocks {
		content[i] = b.whole()
	}
	return []byte(wire.Append(message, "content", content...))
}

func (a *assembler) add(e frame.Event) {
	event, _ := wire.ParseEvent(e)
	switch kind := cmp.Or(event.Get("type").Str, e.Name); {
	case !event.Exists(), kind == "ping", kind == "error":
	case kind == "message_start", kind == "message_delta", kind == "message_stop":
		a.fields = append(a.fields, event.Get("message"), event.Get("delta"))
		a.usage = append(a.usage, event.Get("message.usage"), event.Get("usage"))
		a.events[kind] = append(a.events[kind], event)
	case strings.HasPrefix(kind, "content_block_"), event.Get("index").Exists() && a.byIndex[event.Get("index").Int()] != nil:
		a.addToBlock(e, kind, event)
	default:
		a.unknown = append(a.unknown, e)
	}
}

func (a *assembler) addToBlock(e frame.Event, kind string, event gjson.Result) {
	index := event.Get("index").Int()
	if kind == "content_block_start" {
		start := event.Get("content_block").Raw
		a.byIndex[index] = &streamedBlock{start: start, added: map[string][]byte{}, events: map[string][]gjson.Result{}}
		a.blocks = append(a.blocks, a.byIndex[index])
	}
	b := a.byIndex[index]
	if b == nil {
		return
	}
	switch kind {
	case "content_block_start":
	case "content_block_delta":
		b.add(event.Get("delta"))
	case "content_block_stop":
		if event.Get("incomplete").Bool() {
			a.blocks = slices.DeleteFunc(a.blocks, func(other *streamedBlock) bool { return other == b })
		}
	default:
		b.unknown = append(b.unknown, e)
		return
	}
	b.events[kind] = append(b.events[kind], event)
}

// WithResults implements wire.API. The thinking blocks stay, since all that comes before them is unchanged.
func (Messages) WithResults(request, reply []byte, result wire.ResultText) []byte {
	var results []string
	turn := wire.CopyFields(`{"role":"assistant"}`, gjson.ParseBytes(reply), "content")
	turn = wire.EditList(turn, "content", func(block gjson.Result) string {
		switch kind := block.Get("type").Str; {
		case kind == "tool_use":
			text := result(block.Get("id").Str, callOf(block))
			answer := wire.Object{"type": "tool_result", "tool_use_id": block.Get("id").Str, "is_error": true, "content": text}
			results = append(results, wire.CopyFields(wire.JSON(answer), block, "toolset_name"))
		case kind == "text" && strings.TrimSpace(block.Get("text").Str) == "":
			return "" // The API sends such blocks, and refuses them when they come back.
		}
		return wire.WithoutExtras(block.Raw)
	})
	body := inContainer(string(wire.TrimMark(request)), gjson.GetBytes(reply, "container.id").Str)
	return []byte(wire.Append(body, "messages", turn, wire.Append(`{"role":"user"}`, "content", results...)))
}

// inContainer sends a request to the container whose code waits for its results, if there is one.
func inContainer(request, id string) string {
	switch {
	case id == "":
		return request
	case gjson.Get(request, "container").IsObject(): // It names skills too.
		return wire.Set(request, "container.id", id)
	}
	return wire.Set(request, "container", id)
}

// Continue implements wire.API.
func (m Messages) Continue(sent []frame.Event, reply []byte) []byte {
	whole, extras := wire.TakeExtras(string(reply))
	var w eventWriter
	started, next, open := streamSoFar(sent)
	if !started {
		empty := wire.SetRaw(wire.SetRaw(whole, "content", "[]"), "stop_reason", "null")
		w.write("message_start", wire.Object{"message": json.RawMessage(empty)}, extras)
	}
	for _, index := range open {
		w.write("content_block_stop", wire.Object{"index": index}, wire.Extras{})
	}
	message, had := gjson.Parse(whole), gjson.GetBytes(m.Assemble(sent), "content").Array()
	for _, block := range message.Get("content").Array() {
		if kindOf(block) != editable.SignedReasoning || !slices.ContainsFunc(had, hasSignatureOf(block)) {
			w.block(next, block.Raw)
			next++
		}
	}
	for _, e := range extras.Events(sent) {
		w.out = append(w.out, frame.Write(e.Name, e.Data)...)
	}
	reason := cmp.Or(message.Get("stop_reason").Str, "end_turn")
	end := wire.Object{"stop_reason": reason, "stop_sequence": message.Get("stop_sequence").Value()}
	w.write("message_delta", wire.Object{
		"delta": wire.WithMembers(end, gjson.Parse(wire.Delete(whole, "id", "type", "role", "model", "content", "usage"))),
		"usage": json.RawMessage(wire.Merge([]gjson.Result{gjson.Parse(`{"output_tokens":0}`), message.Get("usage")})),
	}, extras)
	w.write("message_stop", wire.Object{}, extras)
	return w.out
}

// hasSignatureOf returns a test for the same block of reasoning. A redacted one has its signature in its data.
func hasSignatureOf(block gjson.Result) func(gjson.Result) bool {
	const identity = "[type,signature,data]"
	return func(other gjson.Result) bool { return other.Get(identity).Raw == block.Get(identity).Raw }
}

type eventWriter struct{ out []byte }

func (w *eventWriter) write(kind string, event wire.Object, extras wire.Extras) {
	event["type"] = kind
	w.out = append(w.out, frame.Write(kind, []byte(wire.JSON(wire.WithMembers(event, extras.Fields(kind)))))...)
}

func (w *eventWriter) block(index int64, block string) {
	block, extras := wire.TakeExtras(block)
	start, deltas := splitBlock(gjson.Parse(block))
	w.write("content_block_start", wire.Object{"index": index, "content_block": json.RawMessage(start)}, extras)
	for _, delta := range deltas {
		w.write("content_block_delta", wire.Object{"index": index, "delta": wire.WithMembers(delta, extras.Fields("delta"))}, extras)
	}
	for _, e := range extras.Events(nil) {
		w.out = append(w.out, frame.Write(e.Name, []byte(wire.Set(string(e.Data), "index", index)))...)
	}
	w.write("content_block_stop", wire.Object{"index": index}, extras)
}

// streamSoFar reports whether a message has begun, the index of its next block, and those of its open ones.
func streamSoFar(sent []frame.Event) (started bool, next int64, open []int64) {
	for _, e := range sent {
		event, _ := wire.ParseEvent(e)
		switch index := event.Get("index").Int(); cmp.Or(event.Get("type").Str, e.Name) {
		case "message_start":
			started = true
		case "content_block_start":
			next, open = index+1, append(open, index)
		case "content_block_stop":
			open = slices.DeleteFunc(open, func(i int64) bool { return i == index })
			if event.Get("incomplete").Bool() { // The next block takes its place.
				next = index
			}
		}
	}
	return started, next, open
}

// splitBlock returns a block as it starts in a stream, and the deltas that complete it.
func splitBlock(block gjson.Result) (start string, deltas []wire.Object) {
	start = block.Raw
	for _, kind := range [...]string{"text_delta", "thinking_delta", "signature_delta", "input_json_delta"} {
		fields := deltaFields[kind]
		// The signature of another kind of block is no delta.
		if value := block.Get(fields[1]); value.Exists() && (kind != "signature_delta" || block.Get("thinking").Exists()) {
			deltas = append(deltas, wire.Object{"type": kind, fields[0]: conversation.Arguments(value)})
			start = wire.Set(start, fields[1], "")
			if value.IsObject() {
				start = wire.SetRaw(start, fields[1], "{}")
			}
		}
	}
	return start, deltas
}

// allows refuses both to a thread, which would keep the refused call where no later turn could answer it.
func allows(top jsondoc.Value) conversation.Allows {
	stateless := !wire.IsSet(top.Setting("thread"))
	prefilled := top.Last("messages").LastItem().Last("role").String() == "assistant"
	choice := top.Setting("tool_choice").Get("type").Str
	demandsJSON := wire.IsSet(top.Setting("output_config").Get("format")) || wire.IsSet(top.Setting("output_format"))
	return conversation.Allows{Retry: stateless && !prefilled, Notice: stateless && choice != "any" && choice != "tool" && !demandsJSON}
}
