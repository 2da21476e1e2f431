package wire

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire/frame"
)

// Writer is the part of an API that writes requests and replies of our own. A reply here is
// always whole and unstreamed: Assemble and Continue translate from and to a stream.
type Writer interface {
	// Question writes a request that is not streamed or stored, and offers no tools. It goes
	// to the returned URL, which is derived from the one that the client's request goes to.
	Question(q Question, client *url.URL) (body []byte, target *url.URL)

	// Assemble returns the reply that the events of a whole stream add up to.
	Assemble(events []frame.Event) []byte

	// WithResults returns a request that has gained the reply's turn, and a result for each call in it.
	WithResults(request, reply []byte, result func(conversation.Call) string) []byte

	// Notice returns a reply that ends the turn with text alone, and keeps the id, model and usage of reply.
	Notice(reply []byte, text string) []byte

	// Instead returns fresh as it may be served in place of the refused replies that came before
	// it: with their usage added, and with no signature over turns that the client has not seen.
	Instead(fresh []byte, refused [][]byte) []byte

	// Continue returns the events that add the content of reply to a stream, and end it.
	// The client has had the events in sent, which hold no call; there may be none.
	Continue(sent []frame.Event, reply []byte) []byte

	// EditText lets edit replace each text for the user in a reply, or in the data of one event.
	// isDelta is true for a piece of a streamed text, and false for a whole one.
	EditText(data []byte, edit func(text string, isDelta bool) string) []byte
}

// Store is an API whose upstream keeps replies, so that a later request can follow one by its
// id. A call that we dropped is still in the stored reply, and the upstream wants its result.
type Store interface {
	// ReplyID is the id by which the next request would follow this reply.
	ReplyID(request, reply []byte) string
	// Follows is the id that a request follows; "" for none.
	Follows(request []byte) string
	// Results returns a result with this text for each dropped call of a reply.
	Results(reply []byte, dropped func(conversation.Call) bool, text string) []string
	// MissingResult returns the result that the upstream's error asks for, if it is such an error.
	MissingResult(errorBody []byte, text string) (result string, ok bool)
	// Resume returns a request with the results before its input, and with no id of ours in it. It
	// follows another reply, unless that id is "". Resume returns nil if there is nothing to change.
	Resume(request []byte, follows string, results []string) []byte
}

// Question is a question of ours to a model, which is to answer in JSON.
type Question struct {
	// Model is "" for the one that the client's URL names.
	Model, System string
	// Turns are the user's and the assistant's by turns, the user's first and last.
	Turns []string
	// Schema is the JSON Schema of the answer, and SchemaName its name.
	Schema, SchemaName string
	// Plain leaves out the temperature and the schema, which some models and servers refuse.
	Plain bool
	// Settings has the short members of the client's request, where the question goes to the same upstream.
	Settings gjson.Result
}

// Messages lists the turns in the form that most APIs have.
func (q Question) Messages() (messages []Object) {
	for i, turn := range q.Turns {
		messages = append(messages, Object{"role": [...]string{"user", "assistant"}[i%2], "content": turn})
	}
	return messages
}

// Object is a JSON object of ours.
type Object = map[string]any

// JSON encodes a value of ours, which holds only strings, numbers and valid raw JSON.
func JSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n")
}

// Set is sjson.Set for a path of ours, which cannot fail.
func Set(object, path string, value any) string {
	return SetRaw(object, path, JSON(value))
}

// SetRaw is Set for a value that is JSON already.
func SetRaw(object, path, value string) string {
	object, _ = sjson.SetRaw(object, path, value)
	return object
}

// CopyFields copies those of the keys that are set in from.
func CopyFields(object string, from gjson.Result, keys ...string) string {
	for _, key := range keys {
		if value := from.Get(key); IsSet(value) {
			object = SetRaw(object, key, value.Raw)
		}
	}
	return object
}

// NewParagraph sets text apart from other text that the client has had.
func NewParagraph(text string) string { return "\n\n" + strings.TrimLeft(text, "\n") }

// Delete removes the values at some paths of ours.
func Delete(object string, paths ...string) string {
	for _, path := range paths {
		object, _ = sjson.Delete(object, path)
	}
	return object
}

// Append adds items, which are JSON, to the list at path.
func Append(object, path string, items ...string) string {
	all := gjson.Get(object, path).Array()
	for _, item := range items {
		all = append(all, gjson.Result{Raw: item})
	}
	return SetRaw(object, path, List(all))
}

// EditString lets edit replace the string at path, if there is one.
func EditString(object, path string, edit func(string) string) string {
	if text := gjson.Get(object, path); text.Type == gjson.String {
		if edited := edit(text.Str); edited != text.Str {
			return Set(object, path, edited)
		}
	}
	return object
}

// AddUsage adds to each number under path in reply the same number of the other replies.
func AddUsage(reply, path string, others [][]byte) string {
	switch usage := gjson.Get(reply, path); {
	case usage.IsObject():
		for key := range usage.Map() {
			reply = AddUsage(reply, path+"."+gjson.Escape(key), others)
		}
	case usage.Type == gjson.Number:
		sum := usage.Num
		for _, other := range others {
			sum += gjson.GetBytes(other, path).Num
		}
		reply = Set(reply, path, sum)
	}
	return reply
}
