package wire

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire/frame"
)

// ErrUpstream is the upstream's own error, sent in a 2xx reply or in a stream.
var ErrUpstream = errors.New("the upstream reported an error")

// ErrNoAnswer means that a reply is valid JSON, but no answer of its API.
var ErrNoAnswer = errors.New("the reply holds no answer")

// ParseReply checks a reply, and returns
// its top-level object. Any form of error in it gives ErrUpstream, beside
// that object. The result shares memory with body.
func ParseReply(body []byte) (gjson.Result, error) {
	reply, err := jsondoc.Check(jsondoc.Alias(body))
	switch {
	case err != nil:
		return reply, fmt.Errorf("the reply cannot be read: %w", err)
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
func ParseEvent(e frame.Event) (gjson.Result, error) {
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

// TrimMark drops a byte-order mark, which gjson and sjson do not read past.
func TrimMark(body []byte) []byte { return bytes.TrimPrefix(body, []byte(jsondoc.ByteOrderMark)) }

// SetField returns a copy of a request body with a top-level field set, or, if
// value is nil, deleted.
func SetField(body []byte, key string, value any) ([]byte, error) {
	body = TrimMark(body)
	if value == nil {
		return sjson.DeleteBytes(body, key)
	}
	return sjson.SetBytes(body, key, value)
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
