// Package wire holds what the LLM APIs share: passages, answers and tool
// calls, and the checking and splicing of their JSON.
package wire

import (
	"net/http"

	"github.com/tidwall/gjson"
)

// API is one request format: where its untrusted text sits, what its answers
// say, and how its errors look. Implementations hold no state.
type API interface {
	// Name is "chat", "responses" or "messages", for logs and metrics.
	Name() string

	// Recognizes reports whether a request has fields that only this API has.
	Recognizes(request gjson.Result) bool

	// Steps splits a recorded conversation, given as a request, into the requests
	// that led to it and the reply to each.
	Steps(conversation []byte) []Step

	// ReadRequest finds the text in a body. The body must not change while the
	// Request is in use. An error means that the upstream could read the body
	// differently from us, and its text tells the client why.
	ReadRequest(body []byte, markers []Marker) (*Request, error)

	// Repeat returns the body to send for an extra call, which the upstream
	// must not store. servable says that its answer may reach the client, who
	// may then refer to it by id.
	Repeat(body []byte, servable bool) ([]byte, error)

	// ReadAnswer reads a whole, unstreamed 2xx reply. With an error mark in it,
	// the error is ErrUpstream, and the answer is whatever the reply holds all the
	// same: SDKs hand that to the application.
	ReadAnswer(body []byte) (Answer, error)

	// WithoutCalls returns a whole reply without the calls for which drop is true.
	WithoutCalls(body []byte, drop func(Call) bool) []byte

	// EventsWithoutCalls does the same for a run of a stream's events, which starts
	// outside any call. It closes the gaps in their numbering, on which SDKs crash.
	EventsWithoutCalls(events []Event, drop func(Call) bool) []byte

	// NewStream returns a reader for the events of one streamed reply.
	NewStream() Stream

	// ErrorBody is the JSON body of an error response.
	ErrorBody(e Error) []byte

	// ErrorEvents ends a stream that has begun, such that SDKs raise the error
	// and do not retry.
	ErrorEvents(e Error) []byte

	// KeepAlive may be written between any two events, or before the first.
	KeepAlive() []byte
}

// Endpoint is a path whose request bodies an API can read.
type Endpoint struct {
	API API
	// Generates is false where text is only carried (token counts, batches,
	// stored items), so that the reply holds no answer to check.
	Generates bool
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
