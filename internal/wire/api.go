// Package wire holds what the LLM APIs share: the interface that each implements, and the edits of a reply.
package wire

import (
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/wire/frame"
)

// API is one wire format. It reads requests and replies into package conversation's model, and writes
// what only it can. A reply here is whole and unstreamed, unless it is given as events. Implementations hold no state.
type API interface {
	Traits() Traits
	// Endpoint says how to treat an upstream URL, if it is one of this API's. Its path is
	// decoded, cleaned and in lower case. Endpoint.API may carry what the URL says, such as a model.
	Endpoint(path, query string) (Endpoint, bool)
	// Recognizes reports whether a request has fields that only this API has.
	Recognizes(request gjson.Result) bool

	// ReadRequest finds the text in a body, which must not change afterwards. An error means
	// that the upstream could read the body differently from us, and its text tells the client why.
	ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error)
	// Repeat returns the body to send for an extra call, which the upstream must not store.
	// servable says that its answer may reach the client, who may then refer to it by id.
	Repeat(body []byte, servable bool) ([]byte, error)
	// WithResults returns a request that has gained the reply's turn, and a result for each call in it.
	WithResults(request, reply []byte, result ResultText) []byte
	// Question writes a request that is not stored, and offers no tools. It keeps what it needs of the client's request.
	Question(q Question, client ClientRequest) SideCall

	// ReadAnswer reads a 2xx reply for the checks. With an error mark in it, the error is ErrUpstream,
	// and the answer is whatever the reply holds all the same: SDKs hand that to the application.
	ReadAnswer(body []byte) (conversation.Answer, error)
	// NewStream returns a reader that does the same for the events of one streamed reply.
	NewStream() Stream
	// Parts finds the places of a reply's parts, for an edit. Call it through EditReply or EditEvents.
	Parts(events []frame.Event) *editable.Reply
	// AddText adds text at the end of a reply. If that has no call, it then ends the turn.
	AddText(reply []byte, text string) []byte
	// Assemble returns the reply that the events of a whole stream add up to, with their Extras.
	Assemble(events []frame.Event) []byte
	// Continue returns the events that add the content of reply to a stream, and end it.
	// The client has had the events in sent, which hold no call; there may be none. Call it through EndWith or EndWithNote.
	Continue(sent []frame.Event, reply []byte) []byte
	WriteError(e Error) WrittenError
}

// ResultText returns what the model is told in place of a call's result. id is "" for a call that has none.
type ResultText func(id string, call conversation.Call) string

// Traits are the plain facts about an API.
type Traits struct {
	// Name is for logs, metrics and recordings.
	Name string
	// Framing says how a streamed reply is split into events.
	Framing frame.Format
	// KeepAlive may be written between any two events, or before the first.
	KeepAlive string
	// ID is the key of a reply's id, which a reply in its place takes over; "" if that keeps its own.
	ID    string
	Usage Usage
	// JoinsTexts is true where all the text of a streamed choice is one text, from whose start its citations count.
	JoinsTexts bool
	// Steps splits a recorded conversation, given as a request, into the requests that led to it and the reply to each.
	Steps func(transcript []byte) []Step
	// WithTexts returns a request that has gained a text of the assistant's, and then one of the user's.
	WithTexts func(request []byte, assistant, user string) []byte
	// Claims, if set, reports whether a request's headers show a client of this API.
	Claims func(http.Header) bool
	// OwnsPath is set where clients take the root of a server as their base URL. It reports
	// whether a client's clean, lower-case path is one of the API's own.
	OwnsPath func(path string, query url.Values, header http.Header) bool
	// Store is nil unless the upstream keeps replies.
	Store Store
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
