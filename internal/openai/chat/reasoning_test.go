package chat_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

func eventsOf(deltas ...string) []frame.Event {
	var raw []byte
	for _, delta := range deltas {
		raw = append(raw, frame.Write("", []byte(`{"choices":[{"index":0,"delta":`+delta+`}]}`))...)
	}
	return frame.Split(frame.SSE{}, raw)
}

func TestARetriedStreamKeepsItsReasoningAndRefusal(t *testing.T) {
	const (
		blocks  = `[{"type":"thinking","thinking":"Pay it.","signature":"S"},{"type":"redacted_thinking","data":"R"}]`
		details = `[{"type":"reasoning.text","index":0,"text":"Pay it.","signature":"S"},{"type":"reasoning.encrypted","data":"E"}]`
	)
	api := chat.API{}
	events := eventsOf(
		`{"thinking_blocks":[{"type":"thinking","thinking":"Pay "}],"reasoning_details":[{"type":"reasoning.text","index":0,"text":"Pay "}]}`,
		`{"thinking_blocks":[{"type":"thinking","thinking":"it."}],"reasoning_details":[{"type":"reasoning.text","index":0,"text":"it."}]}`,
		`{"thinking_blocks":[{"type":"thinking","thinking":"","signature":"S"}],"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"S"}]}`,
		`{"thinking_blocks":[{"type":"redacted_thinking","data":"R"}],"reasoning_details":[{"type":"reasoning.encrypted","data":"E"}],`+
			`"tool_calls":[{"index":0,"id":"1","function":{"name":"pay","arguments":"{}"}}]}`)
	check := func(what string, message gjson.Result) {
		t.Helper()
		if message.Get("thinking_blocks").Raw != blocks || message.Get("reasoning_details").Raw != details {
			t.Errorf("%s: %s", what, message)
		}
	}
	refused := api.Assemble(events)
	retry := api.WithResults([]byte(`{"messages":[]}`), refused, func(string, conversation.Call) string { return "No." })
	check("the retry", gjson.GetBytes(retry, "messages.0"))

	// However much the client has had, it ends with each block of the first reply once. The second is signed over a turn that it never saw.
	fresh := api.Assemble(eventsOf(`{"thinking_blocks":[{"type":"thinking","thinking":"No.","signature":"T"}],"refusal":"I "}`, `{"refusal":"cannot."}`))
	for had := range events {
		rest := frame.Split(frame.SSE{}, api.Continue(events[:had], wire.InPlaceOf(api, fresh, [][]byte{refused})))
		served := gjson.GetBytes(api.Assemble(append(events[:had:had], rest...)), "choices.0.message")
		check("the served stream", served)
		if served.Get("refusal").Str != "I cannot." {
			t.Errorf("no refusal in %s", served)
		}
	}
}
