package responses

import (
	"slices"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// WithoutCalls implements wire.API.
func (API) WithoutCalls(body []byte, drop func(wire.Call) bool) []byte {
	return []byte(withoutItems(string(wire.TrimMark(body)), "output", drop))
}

func withoutItems(object, path string, drop func(wire.Call) bool) string {
	return wire.EditList(object, path, func(item gjson.Result) string {
		if call, ok := itemCall(item); ok && drop(call) {
			return ""
		}
		return item.Raw
	})
}

// EventsWithoutCalls implements wire.API.
func (API) EventsWithoutCalls(events []frame.Event, drop func(wire.Call) bool) (out []byte) {
	s, owners := newResponsesStream(), make([]*streamedItem, len(events))
	for i, e := range events {
		s.current = nil
		_, _ = s.Read(e)
		owners[i] = s.current
	}
	var dropped []int64
	for i, e := range events {
		event, _ := wire.ParseEvent(e)
		switch owner := owners[i]; {
		case owner != nil && owner.call != nil && drop(owner.call.Call()):
			if index := event.Get("output_index"); index.Exists() && !slices.Contains(dropped, index.Int()) {
				dropped = append(dropped, index.Int())
			}
		case event.Exists():
			out = append(out, e.WithData(withoutItems(wire.Renumber(event.Raw, "output_index", dropped), "response.output", drop))...)
		default:
			out = append(out, e.Raw...)
		}
	}
	return out
}
