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

// OneLine returns an event's data without the line breaks of indented JSON.
func OneLine(data string) []byte {
	var line bytes.Buffer
	if json.Compact(&line, []byte(data)) != nil {
		return []byte(data)
	}
	return line.Bytes()
}
