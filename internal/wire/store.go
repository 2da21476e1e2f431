package wire

import (
	"llmproxy/internal/conversation"
)

// Store speaks to an upstream that keeps replies, so that a later request can follow one by its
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
