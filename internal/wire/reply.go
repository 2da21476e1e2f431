package wire

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// ErrUpstream is the upstream's own error, sent in a 2xx reply or in a stream.
var ErrUpstream = errors.New("the upstream reported an error")

// ErrNoAnswer means that a reply is valid JSON, but no answer of its API.
var ErrNoAnswer = errors.New("the reply holds no answer")

// ParseReply checks a reply, which gjson must not see unchecked, and returns
// its top-level object. Any form of error in it gives ErrUpstream, beside
// that object. The result shares memory with body.
func ParseReply(body []byte) (gjson.Result, error) {
	c := checker{body: body}
	start, end := c.document()
	if c.err != nil {
		return gjson.Result{}, fmt.Errorf("the reply cannot be read: %w", c.err)
	}
	reply := gjson.Parse(alias(body[start:end]))
	switch {
	case reply.IsArray() && IsSet(reply.Get("0.error")): // Gemini
		return gjson.Result{}, ErrUpstream
	case !reply.IsObject():
		return gjson.Result{}, ErrNoAnswer
	case strings.Contains(reply.Raw, `"error"`) &&
		(IsSet(reply.Get("error")) || reply.Get("type").Str == "error" || reply.Get("object").Str == "error"):
		return reply, ErrUpstream
	}
	return reply, nil
}

// ParseEvent is ParseReply for an event. One without data gives a result that does not exist.
func ParseEvent(e Event) (gjson.Result, error) {
	switch {
	case e.Name == "error":
		event, _ := ParseReply(e.Data)
		return event, ErrUpstream
	case len(bytes.TrimSpace(e.Data)) == 0:
		return gjson.Result{}, nil
	}
	return ParseReply(e.Data)
}

// IsSet is false for a value that is absent, null, false or empty.
func IsSet(v gjson.Result) bool {
	switch v.Raw {
	case "", "null", "false", `""`, "{}", "[]":
		return false
	}
	return true
}

// Arguments returns a call's arguments, which some upstreams send as JSON
// rather than as a string.
func Arguments(v gjson.Result) string {
	if v.Type == gjson.JSON {
		return v.Raw
	}
	return v.String()
}

// TrimMark drops a byte-order mark, which gjson and sjson do not read past.
func TrimMark(body []byte) []byte { return bytes.TrimPrefix(body, []byte(byteOrderMark)) }

// SetField returns a copy of a request body with a top-level field set, or, if
// value is nil, deleted.
func SetField(body []byte, key string, value any) ([]byte, error) {
	body = TrimMark(body)
	if value == nil {
		return sjson.DeleteBytes(body, key)
	}
	return sjson.SetBytes(body, key, value)
}

// FormatEvent writes an event with one line of data. name may be "".
func FormatEvent(name string, data []byte) []byte {
	if name == "" {
		return fmt.Appendf(nil, "data: %s\n\n", data)
	}
	return fmt.Appendf(nil, "event: %s\ndata: %s\n\n", name, data)
}

// WithData returns the event's bytes with other data, or as they came if that is the same.
func (e Event) WithData(data string) []byte {
	if data == string(e.Data) {
		return e.Raw
	}
	return FormatEvent(e.Name, []byte(strings.ReplaceAll(data, "\n", " ")))
}

// EditList returns an object in which edit has replaced each item of the list at
// path. An item for which edit returns "" is left out.
func EditList(object, path string, edit func(item gjson.Result) string) string {
	var items []string
	changed := false
	for _, item := range gjson.Get(object, path).Array() {
		edited := edit(item)
		if changed = changed || edited != item.Raw; edited != "" {
			items = append(items, edited)
		}
	}
	if changed {
		object, _ = sjson.SetRaw(object, path, "["+strings.Join(items, ",")+"]") // The path is ours, and valid.
	}
	return object
}

// Renumber closes the gaps that dropped items leave: it lowers the number under
// key by one for each dropped number below it.
func Renumber(object, key string, dropped []int64) string {
	number, below := gjson.Get(object, key).Int(), int64(0)
	for _, n := range dropped {
		if n < number {
			below++
		}
	}
	if below > 0 {
		object, _ = sjson.Set(object, key, number-below)
	}
	return object
}
