package wire

import (
	"net/url"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
)

// Store speaks to an upstream that keeps replies, so that a later request can follow one by its
// id. A call that we dropped is still in the stored reply, and the upstream wants its result.
type Store interface {
	// ReplyID is the id by which the next request would follow this reply.
	ReplyID(request, reply []byte) string
	// Follows is the id that a request follows; "" for none.
	Follows(request []byte) string
	// MayDrop reports whether the next request could be given the results of a reply's dropped calls, or would need none.
	MayDrop(request, reply []byte, dropped func(conversation.Call) bool) bool
	// Results returns a result for each dropped call of a reply.
	Results(reply []byte, dropped func(conversation.Call) bool, text ResultText) []string
	// MissingResult returns the result that the upstream's error asks for, and its call's id. That is "" for any other error.
	MissingResult(errorBody []byte, text ResultText) (id, result string)
	// Resume returns a request with the results before its input, and with no id of ours in it. It
	// follows another reply, unless that id is "". Resume returns nil if there is nothing to change.
	Resume(request []byte, follows string, results []string) []byte

	// Keeping says how the upstream will keep a request and its reply.
	Keeping(request []byte) Keeping
	// InStream reports whether API.Assemble needs an event, given as its JSON, and whether that ends the reply.
	InStream(event []byte) (needed, last bool)
	// Turn returns what a request and its reply add to the history. ok is false unless the reply is finished.
	Turn(request, reply []byte) (_ Items, ok bool)
	// WithCalls reads a request again, now with the calls that its results answer. They are taken from some Items.JSON.
	WithCalls(request *conversation.Conversation, authors *region.Finder, earlier string) *conversation.Conversation
	// ReadBack fetches the history that a request follows.
	ReadBack(request []byte, from Archive) (Items, error)
	// Whole returns a request with some Items.JSON before its input, and with no id of ours in it.
	// If they are complete, it follows nothing.
	Whole(request []byte, earlier []string, complete bool) []byte
}

// Keeping is a way in which an upstream keeps history.
type Keeping uint8

const (
	// NotKept means that no later request can follow the reply.
	NotKept Keeping = iota
	// InChain means that each reply has an id, whose history never changes.
	InChain
	// InConversation means that all turns have one id, whose history grows with each request.
	InConversation
)

// Items are a stretch of a kept history, oldest first.
type Items struct {
	// JSON is the inside of a list; "" for none.
	JSON string
	// Last is the upstream's id of the last item that it has stored; "" if that is unknown.
	Last string
}

// Archive is the upstream's store, as one client may read it.
type Archive interface {
	// Get returns a successful reply. The path starts at the API's base URL.
	Get(path string, query url.Values) ([]byte, error)
	// Has reports whether the caller has the history up to an item already. Reading goes
	// from the newest item to the oldest, and ends before the first such item.
	Has(itemID string) bool
}
