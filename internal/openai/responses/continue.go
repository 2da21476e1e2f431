package responses

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"llmproxy/internal/openai/responses/store"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Continue implements wire.API. A stream keeps the id that it began with, or OpenAI's Python SDK throws.
func (API) Continue(sent []frame.Event, reply []byte) []byte {
	had := streamSoFar(sent)
	if had.id != "" {
		reply = store.UnderID(reply, had.id)
	}
	response, extras := wire.TakeExtras(string(reply))
	w := eventWriter{sequence: had.sequence}
	if !had.started {
		empty := wire.Set(wire.SetRaw(response, "output", "[]"), "status", "in_progress")
		w.write("created", wire.Object{"response": json.RawMessage(wire.Delete(empty, "usage"))})
	}
	output := had.output
	for _, item := range gjson.Get(response, "output").Array() {
		raw, own := wire.TakeExtras(item.Raw)
		if !slices.ContainsFunc(had.output, func(other gjson.Result) bool { return other.Raw == raw }) {
			w.item(len(output), gjson.Parse(raw), own)
			output = append(output, gjson.Parse(raw))
		}
	}
	for _, e := range extras.Events(sent) {
		w.repeat(e.Name, string(e.Data))
	}
	last := wire.Object{"response": json.RawMessage(wire.SetRaw(response, "output", wire.List(output)))}
	w.write(cmp.Or(gjson.Get(response, "status").Str, "completed"), wire.WithMembers(last, extras.Fields("last")))
	return w.out
}

// sentSoFar is what the client has had of a stream.
type sentSoFar struct {
	started bool
	id      string
	// sequence is the number of the next event.
	sequence int64
	output   []gjson.Result
}

func streamSoFar(sent []frame.Event) (had sentSoFar) {
	for _, e := range sent {
		event, _ := wire.ParseEvent(e)
		if number := event.Get("sequence_number"); number.Exists() {
			had.sequence = number.Int() + 1
		}
		switch cmp.Or(event.Get("type").Str, e.Name) {
		case "response.created":
			had.started, had.id = true, event.Get("response.id").Str
		case "response.output_item.added":
			had.output = append(had.output, event.Get("item"))
		case "response.output_item.done":
			if index := int(event.Get("output_index").Int()); index >= 0 && index < len(had.output) {
				had.output[index] = event.Get("item")
			}
		}
	}
	return had
}

type eventWriter struct {
	out      []byte
	sequence int64
	// extras are those of the item that is being written.
	extras wire.Extras
}

func (w *eventWriter) write(kind string, fields ...wire.Object) {
	kind = "response." + kind
	event := wire.Object{"type": kind, "sequence_number": w.sequence}
	for _, more := range fields {
		maps.Copy(event, more)
	}
	w.repeat(kind, wire.JSON(wire.WithMembers(event, w.extras.Fields(kind))))
}

// repeat writes an event as it is, but for its number.
func (w *eventWriter) repeat(name, data string) {
	if gjson.Get(data, "sequence_number").Exists() {
		data = wire.Set(data, "sequence_number", w.sequence)
		w.sequence++
	}
	w.out = append(w.out, frame.Write(name, []byte(data))...)
}

// item writes the events of one output item. SDKs build some items from their deltas, and others from the last event.
func (w *eventWriter) item(index int, item gjson.Result, extras wire.Extras) {
	w.extras = extras
	at, kept := wire.Object{"output_index": index, "item_id": item.Get("id").Str}, extras.Events(nil)
	begin := func(empty string) {
		w.write("output_item.added", wire.Object{"output_index": index, "item": json.RawMessage(empty)})
	}
	switch kind := item.Get("type").Str; {
	case kind == "message":
		begin(wire.Set(wire.SetRaw(item.Raw, "content", "[]"), "status", "in_progress"))
		for i, part := range item.Get("content").Array() {
			w.part(at, wire.Object{"content_index": i}, part)
		}
	case isSpelledOut(item):
		key := map[string]string{"function_call": "arguments", "custom_tool_call": "input"}[kind]
		begin(wire.Set(wire.Set(item.Raw, key, ""), "status", "in_progress"))
		w.write(kind+"_"+key+".delta", at, wire.Object{"delta": item.Get(key).Str})
		w.write(kind+"_"+key+".done", at, wire.Object{key: item.Get(key).Str, "name": item.Get("name").Str})
	case len(kept) == 0 || !gjson.GetBytes(kept[0].Data, "item").IsObject(): // Otherwise it begins with its own event.
		begin(item.Raw)
	}
	for _, e := range kept {
		data := wire.EditString(string(e.Data), "item.call_id", func(string) string { return item.Get("call_id").Str })
		w.repeat(e.Name, wire.Set(data, "output_index", index))
	}
	w.write("output_item.done", wire.Object{"output_index": index, "item": json.RawMessage(item.Raw)})
}

func (w *eventWriter) part(item, index wire.Object, part gjson.Result) {
	if part.Get("type").Str == "output_text" {
		text := part.Get("text").Str
		empty := wire.SetRaw(wire.Set(part.Raw, "text", ""), "annotations", "[]")
		w.write("content_part.added", item, index, wire.Object{"part": json.RawMessage(empty)})
		w.write("output_text.delta", item, index, wire.Object{"delta": text, "logprobs": []any{}})
		for i, annotation := range part.Get("annotations").Array() {
			added := wire.Object{"annotation_index": i, "annotation": json.RawMessage(annotation.Raw)}
			w.write("output_text.annotation.added", item, index, added)
		}
		w.write("output_text.done", item, index, wire.Object{"text": text, "logprobs": []any{}})
	} else {
		w.write("content_part.added", item, index, wire.Object{"part": json.RawMessage(part.Raw)})
	}
	w.write("content_part.done", item, index, wire.Object{"part": json.RawMessage(part.Raw)})
}
