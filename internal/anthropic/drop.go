package anthropic

import (
	"slices"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// WithoutCalls implements wire.API.
func (Messages) WithoutCalls(body []byte, drop func(wire.Call) bool) []byte {
	return []byte(wire.EditList(string(wire.TrimMark(body)), "content", func(block gjson.Result) string {
		if block.Get("type").Str == "tool_use" && drop(callOf(block)) {
			return ""
		}
		return block.Raw
	}))
}

// EventsWithoutCalls implements wire.API.
func (Messages) EventsWithoutCalls(events []wire.Event, drop func(wire.Call) bool) (out []byte) {
	s, owners := newStream(), make([]*streamedCall, len(events))
	for i, e := range events {
		_, _ = s.Read(e)
		if event, _ := wire.ParseEvent(e); event.Get("index").Exists() {
			owners[i] = s.calls[event.Get("index").Int()]
		}
	}
	var dropped []int64
	for i, e := range events {
		event, _ := wire.ParseEvent(e)
		switch index := event.Get("index"); {
		case !index.Exists():
			out = append(out, e.Raw...)
		case owners[i] == nil || !drop(owners[i].Call()):
			out = append(out, e.WithData(wire.Renumber(event.Raw, "index", dropped))...)
		case !slices.Contains(dropped, index.Int()):
			dropped = append(dropped, index.Int())
		}
	}
	return out
}
