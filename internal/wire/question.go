package wire

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// QuestionTokens caps the output of a question. It leaves a model room to think, and is the most that every Claude model takes.
const QuestionTokens = 4096

// Question is a question of ours to a model, which is to answer in JSON.
type Question struct {
	// Model is "" for the one that the client's URL names.
	Model, System string
	// Turns are the user's and the assistant's by turns, the user's first and last.
	Turns []string
	// Schema is the JSON Schema of the answer, and SchemaName its name.
	Schema, SchemaName string
}

// Messages lists the turns in the form that most APIs have.
func (q Question) Messages() (messages []Object) {
	for i, turn := range q.Turns {
		messages = append(messages, Object{"role": [...]string{"user", "assistant"}[i%2], "content": turn})
	}
	return messages
}

// ClientRequest is the request on whose behalf a question is asked.
type ClientRequest struct {
	URL    *url.URL
	Header http.Header
	Model  string
	// Settings has the short members of its body.
	Settings gjson.Result
}

// HeaderWithout returns the client's headers, less those that describe its own request and no other. Besides the usual ones,
// those are the ones that start with one of the prefixes. All others stay: a gateway may route, bill or admit by any name.
func (c ClientRequest) HeaderWithout(prefixes ...string) http.Header {
	prefixes = append(prefixes, "accept", "content-", "digest", "repr-digest", "expect", "if-", "range", "idempotency-key",
		"x-idempotency-key", "x-client-request-id", "x-ms-client-request-id", "x-stainless-helper", "x-stainless-retry-count")
	header := http.Header{}
	for name, values := range c.Header {
		if !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(name), prefix) }) {
			header[name] = values
		}
	}
	return header
}

// Keep copies those of the client's settings that it has set, if only to false, into a question's body.
func (c ClientRequest) Keep(body string, paths ...string) string {
	for _, path := range paths {
		if value := c.Settings.Get(path); value.Type != gjson.Null {
			body = SetRaw(body, path, value.Raw)
		}
	}
	return body
}

// SideCall is a Question in the form of an API.
type SideCall struct {
	URL *url.URL
	// StreamURL is set where a URL asks for a stream, in place of the body's "stream".
	StreamURL *url.URL
	Header    http.Header
	// Body has all that is never given up.
	Body string
	// Binding are the paths in Body of the client's settings for residency and privacy, which some models refuse.
	Binding []string
	// Options are in the order in which to give them up.
	Options []Option
}

// Option is a setting of ours that some models or servers refuse.
type Option struct {
	// Words are those by which an upstream's error names it, in lower case.
	Words []string
	// Choices are its forms, the best first. Each maps paths of the body to values, and may be empty.
	Choices []Object
}

// Temperature asks for the likeliest answer, by the setting at path. Gemini can loop at that, from version 3 on.
func (q Question) Temperature(path string) Option {
	option := Option{Words: []string{"temperature"}, Choices: []Object{{path: 0}, {}}}
	_, version, isGemini := strings.Cut(strings.ToLower(q.Model), "gemini-")
	if isGemini && !strings.HasPrefix(version, "1.") && !strings.HasPrefix(version, "2.") {
		option.Choices = []Object{{}}
	}
	return option
}

// LeastThinking tries the ways to ask for less thinking in turn, and at last leaves it to the model.
func LeastThinking(choices ...Object) Option {
	words := []string{"reasoning", "effort", "think", "thinking", "thinkingconfig", "thinkinglevel", "thinkingbudget"}
	return Option{words, append(choices, Object{})}
}

// OutputCap tries the names of the limit on output tokens in turn, and at last sets none.
func OutputCap(paths ...string) Option {
	option := Option{Words: []string{"max", "maximum", "maxoutputtokens", "predict"}}
	for _, path := range paths {
		option.Choices = append(option.Choices, Object{path: QuestionTokens})
	}
	option.Choices = append(option.Choices, Object{})
	return option
}

// Format tries the ways to ask for JSON in turn, and at last relies on the prompt.
func Format(choices ...Object) Option {
	return Option{[]string{"format", "schema", "json", "structured", "grammar", "responsejsonschema"}, append(choices, Object{})}
}

// Streams reports whether the client's body asks for a stream.
func (c ClientRequest) Streams() bool { return c.Settings.Get("stream").Bool() }

// Streaming asks for a whole reply, and else for the stream that some upstreams insist on. Their clients ask for one too.
func Streaming(clientStreams bool, choices ...Object) Option {
	option := Option{[]string{"stream", "streams", "streaming", "streamed", "streamgeneratecontent"}, []Object{{}}}
	if clientStreams {
		option.Choices = slices.Concat(option.Choices, choices, []Object{{"stream": true}})
	}
	return option
}
