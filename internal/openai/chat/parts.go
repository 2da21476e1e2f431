package chat

import (
	"strconv"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Parts implements wire.API.
func (API) Parts(events []frame.Event) *conversation.Reply {
	// Upstreams refuse an empty list of calls when it comes back, so it gets no EmptyList.
	f := partFinder{reply: &conversation.Reply{}, calls: map[*streamedCall]*conversation.Part{}}
	s := &chatStream{choices: map[int]*chatDraft{}, discard: true, onFragment: func(c *streamedCall) { f.owners = append(f.owners, c) }}
	for i, e := range events {
		f.owners = nil
		if !e.IsWholeReply {
			_, _ = s.Read(e)
		}
		chunk, _ := wire.ParseEvent(e)
		f.reply.Events = append(f.reply.Events, chunk.Raw)
		for position, choice := range chunk.Get("choices").Array() {
			f.addChoice(conversation.Place{Event: i, Path: "choices." + strconv.Itoa(position)}, choice)
		}
	}
	for call, part := range f.calls {
		part.Call = call.Call()
	}
	return f.reply
}

type partFinder struct {
	reply *conversation.Reply
	// owners has the call of each fragment in the current event of a stream, and calls their parts.
	owners []*streamedCall
	calls  map[*streamedCall]*conversation.Part
}

func (f *partFinder) addChoice(at conversation.Place, choice gjson.Result) {
	key := messageKey(choice)
	message := choice.Get(key)
	other := conversation.Part{Choice: int(choice.Get("index").Int())}
	in := func(path string, item int) conversation.Place {
		return conversation.Place{Event: at.Event, Path: at.Path + "." + key + path, Item: item}
	}
	blocks := other
	if isSigned(message) && key == "message" {
		blocks.Kind = conversation.SignedReasoning
	}
	f.reply.AddMembers(blocks, in("", 0), message, blockLists[:]...)
	f.reply.AddMembers(other, in("", 0), message, "refusal", "reasoning", "reasoning_content", "audio", "annotations")
	f.reply.AddMembers(other, at, choice, "logprobs")
	if content := message.Get("content"); content.Type != gjson.Null {
		piece := conversation.Piece{Place: in(".content", conversation.NoItem), Raw: content.Raw, Texts: openai.TextPaths(content, ""), IsDelta: key == "delta"}
		f.reply.Add(conversation.Part{Kind: conversation.Text, Choice: other.Choice}, piece)
	}
	for i, call := range message.Get("tool_calls").Array() {
		f.addCall(other.Choice, in(".tool_calls", i), call)
	}
	if legacy := message.Get("function_call"); wire.IsSet(legacy) {
		f.addCall(other.Choice, in(".function_call", conversation.NoItem), legacy)
	}
}

// addCall takes a whole call, or a fragment of a streamed one.
func (f *partFinder) addCall(choice int, at conversation.Place, call gjson.Result) {
	part := conversation.Part{Kind: conversation.ToolCall, Choice: choice, Call: chatCall(call)}
	piece := conversation.Piece{Place: at, Raw: call.Raw, Number: "index"}
	if len(f.owners) == 0 {
		f.reply.Add(part, piece)
		return
	}
	owner := f.owners[0]
	f.owners = f.owners[1:]
	if f.calls[owner] == nil {
		f.calls[owner] = &part
		f.reply.Parts = append(f.reply.Parts, &part)
	}
	f.calls[owner].Pieces = append(f.calls[owner].Pieces, &piece)
}

// AddText implements wire.API.
func (API) AddText(reply []byte, text string) []byte {
	const path = messagePath + ".content"
	body := wire.Set(string(reply), messagePath+".role", "assistant")
	if content := gjson.Get(body, path); content.IsArray() {
		body = wire.Append(body, path, wire.JSON(wire.Object{"type": "text", "text": text}))
	} else {
		body = wire.Set(body, path, content.Str+wire.AfterText(content.Str, text))
	}
	if message := gjson.Get(body, messagePath); !wire.IsSet(message.Get("tool_calls")) && !wire.IsSet(message.Get("function_call")) {
		body = wire.Set(body, "choices.0.finish_reason", "stop")
	}
	return []byte(body)
}
