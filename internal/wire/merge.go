package wire

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Merge returns one object with the members of all, except those named. The last value that is not null counts.
// Replies are assembled so, and not from lists of fields, because clients need fields that we do not know.
func Merge(objects []gjson.Result, except ...string) string {
	return combine(objects, except, func(values []gjson.Result) string { return values[len(values)-1].Raw })
}

// Join is Merge for deltas, whose strings and lists continue each other.
func Join(deltas []gjson.Result, except ...string) string { return combine(deltas, except, joinValues) }

func joinValues(values []gjson.Result) string {
	last := values[len(values)-1]
	switch {
	case last.IsObject():
		return Join(values)
	case last.IsArray():
		var items []gjson.Result
		for _, value := range values {
			items = append(items, value.Array()...)
		}
		return List(items)
	case last.Type == gjson.String:
		var text strings.Builder
		for _, value := range values {
			text.WriteString(value.Str)
		}
		return JSON(text.String())
	}
	return last.Raw
}

func combine(objects []gjson.Result, except []string, valueOf func([]gjson.Result) string) string {
	var keys []string
	values := map[string][]gjson.Result{}
	for _, object := range objects {
		if !object.IsObject() {
			continue
		}
		object.ForEach(func(key, value gjson.Result) bool {
			known, seen := values[key.Str]
			if !seen {
				keys = append(keys, key.Str)
			}
			if value.Type != gjson.Null {
				known = append(known, value)
			}
			values[key.Str] = known
			return true
		})
	}
	var members []string
	for _, key := range keys {
		switch {
		case slices.Contains(except, key):
		case len(values[key]) == 0:
			members = append(members, JSON(key)+":null")
		default:
			members = append(members, JSON(key)+":"+valueOf(values[key]))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// eventFields is the member of an assembled reply that holds the fields of its last events which have no place in a reply.
const eventFields = "llmproxy_event_fields"

// KeepEventFields is for API.Assemble. It keeps in a reply what its events of one kind have besides the known fields.
func KeepEventFields(reply, kind string, events []gjson.Result, known ...string) string {
	if fields := Merge(events, known...); fields != "{}" {
		return SetRaw(reply, eventFields+"."+kind, fields)
	}
	return reply
}

// TakeEventFields undoes KeepEventFields for API.Continue. fields has an object for each kind of event.
func TakeEventFields(reply []byte) (rest string, fields gjson.Result) {
	return Delete(string(reply), eventFields), gjson.GetBytes(reply, eventFields)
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

// OneLine returns an event's data without the line breaks of indented JSON.
func OneLine(data string) []byte {
	var line bytes.Buffer
	if json.Compact(&line, []byte(data)) != nil {
		return []byte(data)
	}
	return line.Bytes()
}
