package wire

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire/frame"
)

// A stream may hold fields and whole events that have no place in the reply which it adds up to. API.Assemble keeps these
// extras in a member of the reply, or of the item that they belong to, and API.Continue writes them into the new stream.
const (
	extrasMember = "llmproxy_extras"
	extraEvents  = extrasMember + ".events"
)

// KeepFields keeps in a reply or an item what its events of one kind have besides the known fields.
func KeepFields(object, kind string, events []gjson.Result, known ...string) string {
	if fields := Merge(events, known...); fields != "{}" {
		return SetRaw(object, extrasMember+".fields."+gjson.Escape(kind), fields)
	}
	return object
}

// KeepEvents keeps whole events in a reply or an item, before any that it has.
func KeepEvents(object string, events []frame.Event) string {
	if len(events) == 0 {
		return object
	}
	_, extras := TakeExtras(object)
	var list []Object
	for _, e := range slices.Concat(events, extras.Events(nil)) {
		list = append(list, Object{"name": e.Name, "data": string(e.Data)})
	}
	return Set(object, extraEvents, list)
}

// SplitUnknown is for an API whose events have no types. It sets apart those that have none of the keys.
func SplitUnknown(events []frame.Event, keys ...string) (known, unknown []frame.Event) {
	for _, e := range events {
		event, _ := ParseEvent(e)
		if event.Exists() && !slices.ContainsFunc(keys, func(key string) bool { return event.Get(key).Exists() }) {
			unknown = append(unknown, e)
		} else {
			known = append(known, e)
		}
	}
	return known, unknown
}

// Extras are the fields and events that were kept in a reply or an item.
type Extras struct{ kept gjson.Result }

// TakeExtras returns a reply or an item as its API has it, and what was kept in it.
func TakeExtras(object string) (rest string, _ Extras) {
	return WithoutExtras(object), Extras{gjson.Get(object, extrasMember)}
}

// WithoutExtras returns a reply or an item as its API has it.
func WithoutExtras(object string) string { return Delete(object, extrasMember) }

// Fields is the object that was kept for events of a kind.
func (x Extras) Fields(kind string) gjson.Result { return x.kept.Get("fields." + gjson.Escape(kind)) }

// Events returns the events that were kept, with their data on one line, less those that the client has had.
func (x Extras) Events(sent []frame.Event) (events []frame.Event) {
	kept := x.kept.Get("events").Array()
	had := map[string]int{}
	for i := 0; i < len(sent) && len(kept) > 0; i++ {
		had[string(sent[i].Data)]++
	}
	for _, e := range kept {
		data := e.Get("data").Str
		had[data]--
		if had[data] < 0 {
			events = append(events, frame.Event{Name: e.Get("name").Str, Data: bytes.ReplaceAll([]byte(data), []byte("\n"), []byte(" "))})
		}
	}
	return events
}

// WithMembers adds the members of an object to one of ours, which keeps its own.
func WithMembers(ours Object, from gjson.Result) Object {
	for key, value := range from.Map() {
		if _, taken := ours[key]; !taken {
			ours[key] = json.RawMessage(value.Raw)
		}
	}
	return ours
}
