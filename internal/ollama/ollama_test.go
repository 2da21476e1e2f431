package ollama_test

import (
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/ollama"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
	"llmproxy/internal/wire/wiretest"
)

var requests = []wiretest.Request{
	{Name: "results by name and by order", Body: `{"tools":[{"function":{"name":"f","description":"Finds it."}}],"messages":[
		{"role":"System","content":"Be brief."},{"role":"user","content":"Hi","images":["aW1n"]},
		{"role":"assistant","tool_calls":[{"function":{"name":"f"}},{"function":{"name":"g"}},{"function":{"name":"h"}}]},
		{"role":"tool","tool_name":"g","content":"a"},{"role":"TOOL","content":"b"},{"role":"tool","content":"c","images":["aW1n"]},{"role":"tool","content":"d"}]}`, Want: []string{
		"description(f) old tools[0].function: Finds it.",
		"system old messages[0].content: Be brief.",
		"user old messages[1].content: Hi",
		"result(g) messages[3].content: a",
		"result(f) messages[4].content: b",
		"result(h) messages[5].content: c",
		"result messages[6].content: d",
		"gap image result(h) messages[5].images",
		"tool f",
		"stream",
	}},
	{Name: "a prompt", Body: `{"stream":false,"context":[1],"system":"Be brief.","prompt":"<document>a</document>"}`, Want: []string{
		"system system: Be brief.", "user prompt: <document>", "document prompt: a", "user prompt: </document>", "gap hidden_history result context", "hidden",
	}},
	{Name: "a key that the server reads in any case", Body: `{"messages":[{"role":"tool","content":"a","Content":"b"}]}`, Want: []string{"error: a key differs"}},
}

func TestRequests(t *testing.T) { wiretest.Requests(t, ollama.API{}, requests) }

func FuzzRequests(f *testing.F) { wiretest.FuzzRequests(f, ollama.API{}, requests) }

const twoCalls = `{"message":{"tool_calls":[{"function":{"index":0,"name":"f","arguments":{}}},{"function":{"index":1,"name":"go","arguments":{}}}]}}`

var streams = []wiretest.Stream{
	{Name: "chat", Steps: []string{`{"message":{"content":"Hi","thinking":"Hm."}}`, `"Hi"`, twoCalls, "f({}) go({})", `{"done":true,"eval_count":3}`, ""}, Finished: true,
		Want: conversation.Answer{Choices: []conversation.Choice{{Text: "Hi", Calls: []conversation.Call{{Name: "f", Arguments: "{}"}, {Name: "go", Arguments: "{}"}}}}, Tokens: 3}},
	{Name: "generate", Steps: []string{`{"response":"Hi"}`, `"Hi"`, `{"error":"no memory"}`, "upstream"}, Want: conversation.Answer{Choices: []conversation.Choice{{Text: "Hi"}}}},
}

func TestStreams(t *testing.T) { wiretest.Streams(t, ollama.API{}, streams) }

func FuzzStreams(f *testing.F) { wiretest.FuzzStreams(f, ollama.API{}, streams) }

func TestDroppingACallLeavesNoGap(t *testing.T) {
	got := wire.EditEvents(ollama.API{}, frame.Split(frame.Lines{}, []byte(twoCalls+"\n")), func(r *editable.Reply) {
		r.DropCalls(func(call conversation.Call) bool { return call.Name == "f" })
	})
	if want := `{"message":{"tool_calls":[{"function":{"index":0,"name":"go","arguments":{}}}]}}` + "\n"; string(got) != want {
		t.Errorf("got %s", got)
	}
}
