package wire

import (
	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire/frame"
)

// Unsent returns, as a whole reply, what the rest of a stream adds to the events that the client has had.
// The last event of some APIs repeats the whole reply, so the parts that were sent are left out by their id.
func Unsent(api API, sent, rest []frame.Event) []byte {
	idOf := func(part *conversation.Part) string { return gjson.Get(part.Pieces[0].Raw, "id").Str }
	wasSent := map[string]bool{}
	for _, part := range partsOf(api, api.Assemble(sent)).Parts {
		wasSent[idOf(part)] = idOf(part) != ""
	}
	return EditReply(api, api.Assemble(rest), func(reply *conversation.Reply) {
		reply.Drop(func(part *conversation.Part) bool { return part.Kind != conversation.ToolCall && wasSent[idOf(part)] })
	})
}
