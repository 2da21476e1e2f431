package responses

import (
	"slices"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// WithoutCalls implements wire.API.
func (API) WithoutCalls(body []byte, drop func(conversation.Call) bool) []byte {
	return []byte(withoutItems(string(wire.TrimMark(body)), "output", drop))
}

// withoutItems also drops the reasoning right before a dropped call: the upstream refuses it without its successor.
func withoutItems(object, path string, drop func(conversation.Call) bool) string {
	items := gjson.Get(object, path).Array()
	goes, i := make([]bool, len(items)+1), -1
	for i, item := range slices.Backward(items) {
		call, isCall := itemCall(item)
		goes[i] = isCall && drop(call) || item.Get("type").Str == "reasoning" && goes[i+1]
	}
	return wire.EditList(object, path, func(item gjson.Result) string {
		if i++; goes[i] {
			return ""
		}
		return item.Raw
	})
}

// EventsWithoutCalls implements wire.API.
func (API) EventsWithoutCalls(events []frame.Event, drop func(conversation.Call) bool) (out []byte) {
	s, owners := newResponsesStream(), make([]*streamedItem, len(events))
	for i, e := range events {
		s.current = nil
		_, _ = s.Read(e)
		owners[i] = s.current
	}
	goes, nextGoes := map[*streamedItem]bool{}, false
	for _, owner := range slices.Backward(owners) {
		if _, known := goes[owner]; !known && owner != nil {
			nextGoes = owner.call != nil && drop(owner.call.Call()) || owner.isReasoning && nextGoes
			goes[owner] = nextGoes
		}
	}
	var dropped []int64
	var skipped int64
	for i, e := range events {
		event, _ := wire.ParseEvent(e)
		switch {
		case goes[owners[i]]:
			skipped++
			if index := event.Get("output_index"); index.Exists() && !slices.Contains(dropped, index.Int()) {
				dropped = append(dropped, index.Int())
			}
		case event.Exists():
			data := withoutItems(wire.Renumber(event.Raw, "output_index", dropped), "response.output", drop)
			if number := event.Get("sequence_number"); number.Exists() && skipped > 0 {
				data = wire.Set(data, "sequence_number", number.Int()-skipped)
			}
			out = append(out, e.WithData(data)...)
		default:
			out = append(out, e.Raw...)
		}
	}
	return out
}
