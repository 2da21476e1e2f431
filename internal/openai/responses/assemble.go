package responses

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// spellsOut matches the types of event that Continue writes afresh for a message or a function's call.
var spellsOut = regexp.MustCompile(`^response\.(output_item|content_part|output_text|refusal|` +
	`function_call_arguments|custom_tool_call_input)\.(added|delta|done|annotation\.added)$`)

// spelledFields are the known fields of those events.
var spelledFields = strings.Fields(`type sequence_number output_index item_id content_index annotation_index
	item part annotation delta text refusal arguments input name logprobs obfuscation`)

// Assemble implements wire.API. Some servers leave the output out of their last event.
func (API) Assemble(events []frame.Event) []byte {
	var last gjson.Result
	var done []gjson.Result
	var unknown []frame.Event
	// open has the events of each item so far by its index, and finished those of each item that is done by its id.
	open, finished := map[string][]frame.Event{}, map[string][]frame.Event{}
	for _, e := range events {
		event, _ := wire.ParseEvent(e)
		kind := cmp.Or(event.Get("type").Str, e.Name)
		switch index := cmp.Or(event.Get("output_index").Raw, event.Get("item_id").Raw, event.Get("item.id").Raw); {
		case event.Get("response").IsObject():
			last = event
		case kind == "response.output_item.done":
			done = append(done, event.Get("item"))
			finished[event.Get("item.id").Str] = append(open[index], e)
			delete(open, index)
		case index != "" || spellsOut.MatchString(kind):
			open[index] = append(open[index], e)
		case event.Exists() && kind != "keepalive" && kind != "ping" && kind != "error":
			unknown = append(unknown, e)
		}
	}
	response := cmp.Or(last.Get("response").Raw, `{"object":"response"}`)
	if !wire.IsSet(gjson.Get(response, "output")) {
		response = wire.SetRaw(response, "output", wire.List(done))
	}
	delete(finished, "")
	response = wire.EditList(response, "output", func(item gjson.Result) string { return withExtras(item, finished[item.Get("id").Str]) })
	response = wire.KeepFields(response, "last", []gjson.Result{last}, "type", "sequence_number", "response")
	return []byte(wire.KeepEvents(response, unknown))
}

// isSpelledOut reports whether Continue can write an item's events from the item alone.
func isSpelledOut(item gjson.Result) bool {
	kind := item.Get("type").Str
	return kind == "message" || kind == "function_call" || kind == "custom_tool_call"
}

// withExtras keeps in an item those of its events that Continue cannot write, and the unknown fields of the others.
func withExtras(item gjson.Result, events []frame.Event) string {
	byKind := map[string][]gjson.Result{}
	var others []frame.Event
	for _, e := range events {
		event, _ := wire.ParseEvent(e)
		kind := cmp.Or(event.Get("type").Str, e.Name)
		if kind == "response.output_item.done" || isSpelledOut(item) && spellsOut.MatchString(kind) {
			byKind[kind] = append(byKind[kind], event)
		} else {
			others = append(others, e)
		}
	}
	raw := wire.KeepEvents(item.Raw, others)
	for kind, events := range byKind {
		raw = wire.KeepFields(raw, kind, events, spelledFields...)
	}
	return raw
}
