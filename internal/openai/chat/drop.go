package chat

import (
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// WithoutCalls implements wire.API.
func (API) WithoutCalls(body []byte, drop func(conversation.Call) bool) []byte {
	return []byte(editChatCalls(string(wire.TrimMark(body)), func(_ int, call gjson.Result) string {
		if drop(chatCall(call)) {
			return ""
		}
		return call.Raw
	}))
}

// EventsWithoutCalls implements wire.API.
func (API) EventsWithoutCalls(events []frame.Event, drop func(conversation.Call) bool) (out []byte) {
	var owners []*streamedCall // of each fragment, in order
	s := &chatStream{choices: map[int]*chatDraft{}, discard: true, onFragment: func(c *streamedCall) { owners = append(owners, c) }}
	for _, e := range events {
		_, _ = s.Read(e)
	}
	dropped := map[int][]int64{} // the indexes that each choice loses
	for choice, d := range s.choices {
		for index, c := range d.byIndex {
			if c.before == nil && drop(c.Call()) {
				dropped[choice] = append(dropped[choice], index)
			}
		}
	}
	for _, e := range events {
		chunk, _ := wire.ParseEvent(e)
		if !chunk.Get("choices").IsArray() {
			out = append(out, e.Raw...)
			continue
		}
		out = append(out, e.WithData(editChatCalls(chunk.Raw, func(choice int, fragment gjson.Result) string {
			owner := owners[0]
			if owners = owners[1:]; drop(owner.Call()) {
				return ""
			}
			return wire.Renumber(fragment.Raw, "index", dropped[choice])
		}))...)
	}
	return out
}

// editChatCalls lets edit replace each call of a reply, or each fragment of a chunk. It returns "" to leave one out.
func editChatCalls(reply string, edit func(choice int, call gjson.Result) string) string {
	return wire.EditList(reply, "choices", func(choice gjson.Result) string {
		key, index := messageKey(choice), int(choice.Get("index").Int())
		edited := wire.EditList(choice.Raw, key+".tool_calls", func(call gjson.Result) string { return edit(index, call) })
		if edited != choice.Raw && !wire.IsSet(gjson.Get(edited, key+".tool_calls")) {
			edited, _ = sjson.Delete(edited, key+".tool_calls") // Upstreams refuse an empty list when it comes back.
		}
		if legacy := choice.Get(key + ".function_call"); wire.IsSet(legacy) && edit(index, legacy) == "" {
			edited, _ = sjson.Delete(edited, key+".function_call")
		}
		return edited
	})
}
