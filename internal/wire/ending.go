package wire

import (
	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/wire/frame"
)

// EndWith returns the events that end a stream with another reply than the one that it began with.
func EndWith(api API, sent []frame.Event, reply []byte) []byte {
	if api.Traits().JoinsTexts {
		reply = EditReply(api, reply, func(r *editable.Reply) { r.Follow(textIn(api, sent)) })
	}
	return api.Continue(sent, reply)
}

// EndWithNote returns the rest of a stream with a text added. The citations in it count from the stream's start already.
func EndWithNote(api API, sent, rest []frame.Event, note string) []byte {
	return api.Continue(sent, WithNote(api, unsent(api, sent, rest), AfterText(textIn(api, sent), note)))
}

// WithNote adds a text to a whole reply, as a paragraph of its own: the SDKs join a reply's texts with nothing between them.
func WithNote(api API, reply []byte, note string) []byte {
	answer, _ := api.ReadAnswer(reply)
	return api.AddText(reply, AfterText(firstText(answer), note))
}

func textIn(api API, events []frame.Event) string {
	stream := api.NewStream()
	for _, e := range events {
		_, _ = stream.Read(e)
	}
	return firstText(stream.Answer())
}

func firstText(answer conversation.Answer) string {
	if len(answer.Choices) == 0 {
		return ""
	}
	return answer.Choices[0].Text
}

// unsent returns, as a whole reply, what the rest of a stream adds to the events that the client has had.
// The last event of some APIs repeats the whole reply, so the parts that were sent are left out by their id.
func unsent(api API, sent, rest []frame.Event) []byte {
	idOf := func(part *editable.Part) string { return gjson.Get(part.Pieces[0].Raw, "id").Str }
	wasSent := map[string]bool{}
	for _, part := range partsOf(api, api.Assemble(sent)).Parts {
		wasSent[idOf(part)] = idOf(part) != ""
	}
	return EditReply(api, api.Assemble(rest), func(reply *editable.Reply) {
		reply.Drop(func(part *editable.Part) bool { return part.Kind != editable.ToolCall && wasSent[idOf(part)] })
	})
}
