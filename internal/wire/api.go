// Package wire holds what the LLM APIs share: passages, answers and tool calls.
package wire

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/wire/frame"
)

// API is one request format: where its untrusted text sits, what its answers
// say, and how its errors look. Implementations hold no state.
type API interface {
	Writer

	// Name is "chat", "responses" or "messages", for logs and metrics.
	Name() string

	// Endpoint says how to treat an upstream URL, if it is one of this API's. Its path is
	// decoded, cleaned and in lower case. Endpoint.API may carry what the URL says, such as a model.
	Endpoint(path, query string) (Endpoint, bool)

	// Claims reports whether a request's headers show a client of this API.
	Claims(header http.Header) bool

	// BaseURLVariable names the variable that points this API's clients at us, if upstream serves it; else "".
	BaseURLVariable(upstream *url.URL) string

	// Recognizes reports whether a request has fields that only this API has.
	Recognizes(request gjson.Result) bool

	// Steps splits a recorded conversation, given as a request, into the requests
	// that led to it and the reply to each.
	Steps(transcript []byte) []Step

	// ReadRequest finds the text in a body. The body must not change while the
	// Request is in use. An error means that the upstream could read the body
	// differently from us, and its text tells the client why.
	ReadRequest(body []byte, markers []region.Marker) (*conversation.Conversation, error)

	// Repeat returns the body to send for an extra call, which the upstream
	// must not store. servable says that its answer may reach the client, who
	// may then refer to it by id.
	Repeat(body []byte, servable bool) ([]byte, error)

	// ReadAnswer reads a whole, unstreamed 2xx reply. With an error mark in it,
	// the error is ErrUpstream, and the answer is whatever the reply holds all the
	// same: SDKs hand that to the application.
	ReadAnswer(body []byte) (conversation.Answer, error)

	// WithoutCalls returns a whole reply without the calls for which drop is true.
	WithoutCalls(body []byte, drop func(conversation.Call) bool) []byte

	// EventsWithoutCalls does the same for a run of a stream's events, which starts
	// outside any call. It closes the gaps in their numbering, on which SDKs crash.
	EventsWithoutCalls(events []frame.Event, drop func(conversation.Call) bool) []byte

	// Framing says how a streamed reply is split into events.
	Framing() frame.Format

	// NewStream returns a reader for the events of one streamed reply.
	NewStream() Stream

	// ReadError returns the code and message of the upstream's own error response; "" where it has none.
	ReadError(body []byte) (code, message string)

	// ErrorBody is the JSON body of an error response.
	ErrorBody(e Error) []byte

	// ErrorEvents ends a stream that has begun, such that SDKs raise the error
	// and do not retry.
	ErrorEvents(e Error) []byte

	// KeepAlive may be written between any two events, or before the first.
	KeepAlive() []byte
}

// Endpoint is a path of an API.
type Endpoint struct {
	// API reads the body. Where it is nil, the body is passed on as it comes, and Gap
	// is the kind of gap that this is: "" if no model takes orders from it.
	API API
	Gap string
	// Generates is false where text is only carried (token counts, batches,
	// stored items), so that the reply holds no answer to check.
	Generates bool
	// FallsBackToHTTP is true where a client that is refused a WebSocket sends POST requests.
	FallsBackToHTTP bool
}

// Error is a refusal or failure of ours, to be put into an API's own form.
type Error struct {
	Status  int
	Code    string
	Message string
}

func (e Error) Error() string { return e.Code + ": " + e.Message }

// Final is true where sending the request again would be of no use, or would
// pay once more for a check that failed. Otherwise it follows the SDKs' own rule.
func (e Error) Final() bool {
	switch e.Status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return false
	}
	return e.Status < http.StatusInternalServerError || e.Code == "check_failed"
}

// Defaults gives an API the methods that most have alike.
type Defaults struct{}

// Claims implements API.
func (Defaults) Claims(http.Header) bool { return false }

// BaseURLVariable implements API.
func (Defaults) BaseURLVariable(*url.URL) string { return "" }

// Framing implements API.
func (Defaults) Framing() frame.Format { return frame.SSE{} }

// ReadError implements API.
func (Defaults) ReadError(body []byte) (code, message string) {
	reply, _ := ParseReply(body)
	return reply.Get("error.code").Str, reply.Get("error.message").Str
}

// NewError returns an Error whose message says that it is ours.
func NewError(status int, code, format string, args ...any) Error {
	return Error{status, code, "llmproxy: " + fmt.Sprintf(format, args...)}
}

// InternalError is the Error for a request during which we panicked.
func InternalError(id string) Error {
	return NewError(http.StatusBadGateway, conversation.CodeCheckFailed, "an internal error; the log has the cause under id %s", id)
}

// StoreOf returns nil unless the API's upstream keeps replies.
func StoreOf(api API) Store {
	store, _ := api.(Store)
	return store
}
