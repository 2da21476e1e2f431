package wire

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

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
