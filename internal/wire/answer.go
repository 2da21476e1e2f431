package wire

import (
	"encoding/json"
	"slices"
)

// Answer is what a reply says, whatever its API, streamed or not.
type Answer struct {
	// Choices has one entry, or n where the request asked for several.
	Choices []Choice
	// Tokens is the input and output that the upstream reported; 0 if it did not.
	Tokens int
	// Signed is true where the answer holds a signature over its own request,
	// so that it cannot stand in a conversation that began otherwise.
	Signed bool
}

// Choice is one alternative of an answer.
type Choice struct {
	Text string
	// Refused is true where the API's own field says so. A refusal's wording is not in Text.
	Refused bool
	// Calls are the calls that the client is asked to run.
	Calls []Call
}

// Call is a tool call.
type Call struct {
	Name string
	// Arguments are usually a JSON object, but may be any text.
	Arguments string
	// CutOff is true where the answer stopped in the middle of this call: at the
	// token limit, a content filter or an error.
	CutOff bool
}

// Stopped returns the call as it stands in an answer that stopped early.
func (c Call) Stopped() Call {
	c.CutOff = c.Arguments != "" && !json.Valid([]byte(c.Arguments))
	return c
}

// Empty is true for an answer without a call or any text.
func (a Answer) Empty() bool {
	return !slices.ContainsFunc(a.Choices, func(c Choice) bool { return c.Text != "" || len(c.Calls) > 0 })
}

// Stream reads the events of one streamed reply, in order.
type Stream interface {
	// Read takes the next event. An error means that the event is the
	// upstream's own error (ErrUpstream) or cannot be read. An error event may
	// hold calls and text too, and those are in the Progress.
	Read(e Event) (Progress, error)
	// End takes the end of the stream, and reports the calls that were still open.
	End() Progress
	// DiscardText, called before the first event, leaves the texts out of
	// Answer, so that a long stream takes no growing memory.
	DiscardText()
	// Finished is true once the reply has properly ended.
	Finished() bool
	// Answer is all that was read. Calls still open are in it as far as they came.
	Answer() Answer
}

// Event is one server-sent event, or a comment or blank line between events.
type Event struct {
	// Raw is the event as it came, line ends included.
	Raw  []byte
	Name string
	Data []byte
}

// Progress is what one event added to the answer.
type Progress struct {
	// Texts is the new text for the user.
	Texts []TextDelta
	// InCall is true while part of a call has come and the rest may follow.
	InCall bool
	// Calls are the calls that this event completed, or changed or repeated
	// after completion.
	Calls []Call
	// Ping is true for an event that only keeps the connection alive.
	Ping bool
}

// TextDelta is more text for one choice.
type TextDelta struct {
	Choice int
	Text   string
}
