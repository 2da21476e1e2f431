package wire

import (
	"errors"
	"fmt"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/wire/frame"
)

// Stream reads the events of one streamed reply, in order.
type Stream interface {
	// Read takes the next event. An error means that the event is the
	// upstream's own error (ErrUpstream) or cannot be read. An error event may
	// hold calls and text too, and those are in the Progress.
	Read(e frame.Event) (Progress, error)
	// End takes the end of the stream, and reports the calls that were still open.
	End() Progress
	// DiscardText, called before the first event, leaves the texts out of
	// Answer, so that a long stream takes no growing memory.
	DiscardText()
	// Finished is true once the reply has properly ended.
	Finished() bool
	// Answer is all that was read. Calls still open are in it as far as they came.
	Answer() conversation.Answer
}

// Progress is what one event added to the answer.
type Progress struct {
	// Texts is the new text for the user.
	Texts []TextDelta
	// InCall is true while part of a call has come and the rest may follow.
	InCall bool
	// Dependent is true for an event that must go if a call that follows it goes, as Responses' reasoning must.
	Dependent bool
	// Calls are the calls that this event completed, or changed or repeated
	// after completion.
	Calls []conversation.Call
	// Model is set where the event has Answer.Model.
	Model string
	// Ping is true for an event that only keeps the connection alive.
	Ping bool
}

// TextDelta is more text for one choice.
type TextDelta struct {
	Choice int
	// Item and Part tell the texts of a choice apart, where citations count from the start of each.
	Item, Part int
	Text       string
}

// ID names the text that the delta adds to.
func (d TextDelta) ID() editable.TextID {
	return editable.TextID{Choice: d.Choice, Item: d.Item, Part: d.Part}
}

// ErrCutShort means that a stream ended before its last event.
var ErrCutShort = errors.New("the stream ended before its last event")

// ReadStream is API.ReadAnswer for a stream that is held in memory. One that broke off gives ErrUpstream too.
func ReadStream(api API, body []byte) (answer conversation.Answer, failure error) {
	stream := api.NewStream()
	for _, event := range frame.Split(api.Traits().Framing, body) {
		_, err := stream.Read(event)
		if errors.Is(err, ErrUpstream) {
			failure = err
		} else if err != nil {
			return answer, err
		}
	}
	if failure == nil && !stream.Finished() {
		failure = fmt.Errorf("%w: %w", ErrUpstream, ErrCutShort)
	}
	return stream.Answer(), failure
}
