package chat

import (
	"cmp"
	"strconv"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// geminiSignature is the field of a turn's first call without which Gemini refuses that turn when it comes back.
const geminiSignature = "extra_content.google.thought_signature"

// Parts implements wire.API.
func (API) Parts(events []frame.Event) *editable.Reply {
	// Upstreams refuse an empty list of calls when it comes back, so it gets no EmptyList.
	f := partFinder{reply: &editable.Reply{}, calls: map[*streamedCall]*editable.Part{}}
	s := &chatStream{choices: map[int]*chatDraft{}, discard: true}
	s.onFragment = func(c *streamedCall, _ gjson.Result) { f.owners = append(f.owners, c) }
	for i, e := range events {
		f.owners = nil
		if !e.IsWholeReply {
			_, _ = s.Read(e)
		}
		chunk, _ := wire.ParseEvent(e)
		f.reply.Events = append(f.reply.Events, chunk.Raw)
		for position, choice := range chunk.Get("choices").Array() {
			f.addChoice(editable.Place{Event: i, Path: "choices." + strconv.Itoa(position)}, choice)
		}
	}
	for call, part := range f.calls {
		part.Call = call.Call()
	}
	return f.reply
}

type partFinder struct {
	reply *editable.Reply
	// owners has the call of each fragment in the current event of a stream, and calls their parts.
	owners []*streamedCall
	calls  map[*streamedCall]*editable.Part
}

func (f *partFinder) addChoice(at editable.Place, choice gjson.Result) {
	other := editable.Part{Choice: int(choice.Get("index").Int())}
	f.reply.AddLogprobs(other, at, choice, "logprobs", "null")
	for _, key := range [...]string{"delta", "message"} {
		if message := choice.Get(key); message.IsObject() {
			f.addMessage(other, at.Member(key), message, key == "delta")
		}
	}
}

func (f *partFinder) addMessage(other editable.Part, at editable.Place, message gjson.Result, isDelta bool) {
	blocks, text := other, editable.TextID{Choice: other.Choice}
	if !isDelta {
		text.Item = at.Event + 1 // A whole text is not the one that deltas add to.
		if isSigned(message) {
			blocks.Kind = editable.SignedReasoning
		}
	}
	f.reply.AddMembers(blocks, at, message, blockLists[:]...)
	f.reply.AddMembers(other, at, message, "refusal", "reasoning", "reasoning_content", "audio")
	if annotations := message.Get("annotations"); annotations.IsArray() {
		citations := []editable.TextAt{{ID: text}}
		f.reply.Add(other, editable.Piece{Place: at.Member("annotations"), Raw: annotations.Raw, Citations: citations})
	}
	if content := message.Get("content"); content.Type != gjson.Null {
		piece := editable.Piece{Place: at.Member("content"), Raw: content.Raw, Texts: openai.Texts(content, "", text), IsDelta: isDelta}
		f.reply.Add(editable.Part{Kind: editable.Text, Choice: other.Choice}, piece)
	}
	for i, call := range message.Get("tool_calls").Array() {
		f.addCall(other.Choice, at.ItemOf("tool_calls", i), call)
	}
	if legacy := message.Get("function_call"); wire.IsSet(legacy) {
		f.addCall(other.Choice, at.Member("function_call"), legacy)
	}
}

// addCall takes a whole call, or a fragment of a streamed one.
func (f *partFinder) addCall(choice int, at editable.Place, call gjson.Result) {
	part := editable.Part{Kind: editable.ToolCall, Choice: choice, Call: chatCall(call)}
	piece := editable.Piece{Place: at, Raw: call.Raw, Number: "index"}
	if call.Get(geminiSignature).Str != "" {
		part.PassOn = editable.Field{Path: geminiSignature, Raw: `"skip_thought_signature_validator"`}
	}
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
	whole := f.calls[owner]
	whole.Pieces = append(whole.Pieces, &piece)
	whole.PassOn = cmp.Or(whole.PassOn, part.PassOn)
}

// AddText implements wire.API.
func (API) AddText(reply []byte, text string) []byte {
	const path = messagePath + ".content"
	body := wire.Set(string(reply), messagePath+".role", "assistant")
	if content := gjson.Get(body, path); content.IsArray() {
		body = wire.Append(body, path, wire.JSON(wire.Object{"type": "text", "text": text}))
	} else {
		body = wire.Set(body, path, content.Str+text)
	}
	if message := gjson.Get(body, messagePath); !wire.IsSet(message.Get("tool_calls")) && !wire.IsSet(message.Get("function_call")) {
		body = wire.Set(body, "choices.0.finish_reason", "stop")
	}
	return []byte(body)
}
