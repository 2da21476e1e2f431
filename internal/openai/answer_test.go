package openai_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/openai/responses"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
	"llmproxy/internal/wire/wiretest"
)

func delta(d string) string { return `{"choices":[{"index":0,"delta":` + d + `}]}` }

func fragment(f string) string { return delta(`{"tool_calls":[` + f + `]}`) }

const stop = `{"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}`

// calls builds an answer from names and arguments, in turns.
func calls(pairs ...string) conversation.Answer {
	var c conversation.Choice
	for i := 0; i < len(pairs); i += 2 {
		c.Calls = append(c.Calls, conversation.Call{Name: pairs[i], Arguments: pairs[i+1]})
	}
	return conversation.Answer{Choices: []conversation.Choice{c}}
}

var chatStreams = []wiretest.Stream{
	{Name: "text", Finished: true, Want: conversation.Answer{Choices: []conversation.Choice{{Text: "Hi there"}}, Tokens: 7}, Steps: []string{
		`{"choices":[],"error":null}`, "", "", "",
		delta(`{"content":"Hi","refusal":null,"tool_calls":null}`), `"Hi"`,
		delta(`{"content":[{"type":"text","text":" there"}]}`), `" there"`,
		stop, "", `{"choices":[],"usage":{"prompt_tokens":3,"completion_tokens":4}}`, "",
	}},
	{Name: "parallel calls in turns", Finished: true, Want: calls("get", "[1]", "put", "[2]"), Steps: []string{
		fragment(`{"index":0,"id":"a","function":{"name":"ge","arguments":"["}}`), "open",
		fragment(`{"index":1,"id":"b","function":{"name":"put","arguments":"["}}`), "open",
		"", "open",
		fragment(`{"index":0,"function":{"name":"t","arguments":"1]"}},{"index":1,"id":"b","function":{"name":"put","arguments":"2]"}}`), "open",
		stop, "get([1]) ge([1]) t([1]) put([2])", "[DONE]", "",
	}},
	{Name: "no index, or always the same", Finished: true, Want: calls("f", "12", "f", `{"a":1}`, "g", "3", "g", "4"), Steps: []string{
		fragment(`{"id":"","function":{"name":"f","arguments":"1"}}`), "open",
		fragment(`{"function":{"arguments":"2"}},{"id":"","function":{"name":"f","arguments":{"a":1}}}`), "open",
		fragment(`{"index":0,"id":"a","function":{"name":"g","arguments":"3"}},{"index":0,"id":"b","function":{"name":"g","arguments":"4"}}`), "open",
		"[DONE]", `f(12) f({"a":1}) g(3) g(4)`,
	}},
	{Name: "legacy and custom calls", Finished: true, Want: calls("f", "ab", "exec", "ls"), Steps: []string{
		delta(`{"function_call":{"name":"f","arguments":"a"}}`), "open", delta(`{"function_call":{"arguments":"b"}}`), "open",
		fragment(`{"index":0,"custom":{"name":"exec","input":"ls"}}`), "open", stop, "f(ab) exec(ls)",
	}},
	{Name: "more after the end", Want: calls("f", "ab"), Steps: []string{
		fragment(`{"index":0,"function":{"name":"f","arguments":"a"}}`), "open", stop, "f(a)",
		fragment(`{"index":0,"function":{"arguments":"b"}}`), "open",
	}},
	{Name: "one of two choices ends", Want: conversation.Answer{Choices: []conversation.Choice{{Refused: true}, {Text: "b"}}}, Steps: []string{
		`{"choices":[{"index":1,"delta":{"content":"b"},"finish_reason":""}]}`, `1"b"`, delta(`{"refusal":"No."}`), "", stop, "",
	}},
	{Name: "errors", Finished: true, Want: calls(), Steps: []string{
		`{"error":{"message":"x"}}`, "upstream", `{"error":"x"}`, "upstream", `[{"error":{"code":500}}]`, "upstream",
		`{"object":"error"}`, "upstream", `{"choices":[{"delta":{},"finish_reason":"error"}]}`, "upstream",
		`{"choices":`, "unreadable", strings.Repeat("[", 300), "unreadable",
	}},
}

const (
	added    = `{"type":"response.output_item.added","output_index":1,"item":{"type":"function_call","id":"i","name":"f","arguments":""}}`
	callItem = `{"type":"function_call","id":"i","call_id":"c","name":"f","arguments":"ab"}`
	itemDone = `{"type":"response.output_item.done","output_index":1,"item":` + callItem + `}`
	message  = `{"type":"message","content":[{"type":"output_text","text":"Hi"}]}`
)

func argument(s string) string {
	return `{"type":"response.function_call_arguments.delta","output_index":1,"item_id":"i","delta":"` + s + `"}`
}

func completed(output string) string {
	return `{"type":"response.completed","response":{"status":"completed","error":null,"output":[` + output + `]}}`
}

var responsesStreams = []wiretest.Stream{
	{Name: "text", Finished: true, Want: conversation.Answer{Choices: []conversation.Choice{{Text: "Hi"}}, Tokens: 5}, Steps: []string{
		`{"type":"response.created","response":{"output":[]}}`, "",
		`{"type":"response.output_text.delta","output_index":0,"delta":"Hi"}`, `"Hi"`,
		`{"type":"response.output_text.done","output_index":0,"text":"Hi"}`, "",
		`{"type":"response.output_item.done","output_index":0,"item":` + message + `}`, "",
		`{"type":"response.incomplete","response":{"output":[` + message + `],"usage":{"total_tokens":5}}}`, "", "[DONE]", "",
	}},
	{Name: "every repetition of a call shows", Finished: true, Want: calls("f", "ab"), Steps: []string{
		added, "open", argument("a"), "open", argument("b"), "open",
		`{"type":"response.function_call_arguments.done","item_id":"i","arguments":"ab"}`, "open",
		itemDone, "f(ab)", completed(callItem), "f(ab)",
	}},
	{Name: "deltas that differ from the item", Finished: true, Want: calls("f", "ab"), Steps: []string{
		added, "open", argument("x"), "open", itemDone, "f(x) f(ab)", completed(""), "",
	}},
	{Name: "only the snapshot", Finished: true, Steps: []string{completed(message + "," + callItem), `"Hi" f(ab)`},
		Want: conversation.Answer{Choices: []conversation.Choice{{Text: "Hi", Calls: []conversation.Call{{Name: "f", Arguments: "ab"}}}}}},
	{Name: "items without numbers", Want: calls("exec", "ls", "shell", `{"commands":["ls"]}`), Steps: []string{
		`{"type":"response.output_item.done","item":{"type":"custom_tool_call","name":"exec","input":"ls"}}`, "exec(ls)",
		`{"type":"response.output_item.added","item":{"type":"shell_call","action":{}}}`, "open",
		`{"type":"response.shell_call_command.delta","delta":"ls"}`, "open",
		`{"type":"response.output_item.done","item":{"type":"shell_call","action":{"commands":["ls"]}}}`, `shell({"commands":["ls"]})`,
		`{"type":"response.output_item.done","item":{"type":"mcp_call","name":"hosted"}}`, "",
	}},
	{Name: "errors", Want: conversation.Answer{Choices: []conversation.Choice{{Refused: true}}}, Steps: []string{
		`{"type":"response.refusal.delta","delta":"No."}`, "",
		`{"type":"error","code":"x"}`, "upstream", `{"error":{"code":"x"}}`, "upstream",
		`{"type":"response.failed","response":{"output":[` + callItem + `]}}`, "f(ab) upstream",
	}},
}

func TestChatStreams(t *testing.T)      { wiretest.Streams(t, chat.API{}, chatStreams) }
func FuzzChatStreams(f *testing.F)      { wiretest.FuzzStreams(f, chat.API{}, chatStreams) }
func TestResponsesStreams(t *testing.T) { wiretest.Streams(t, responses.API{}, responsesStreams) }
func FuzzResponsesStreams(f *testing.F) {
	wiretest.FuzzStreams(f, responses.API{}, responsesStreams)
}

func TestReadAnswer(t *testing.T) {
	chat, responses := chat.API{}, responses.API{}
	for _, c := range []struct {
		api  wire.API
		body string
		want conversation.Answer
		err  error
	}{
		{chat, `{"choices":[{"message":{"content":"a"}},{"message":{"content":null,"refusal":"No."}}],"usage":{"total_tokens":9}}`,
			conversation.Answer{Choices: []conversation.Choice{{Text: "a"}, {Refused: true}}, Tokens: 9}, nil},
		{chat, `{"choices":[{"message":{"tool_calls":[{"function":{"name":"f","arguments":"{}"}}],"function_call":{"name":"g"}}}]}`, calls("f", "{}", "g", ""), nil},
		{chat, `{"error":{"code":429}}`, conversation.Answer{}, wire.ErrUpstream},
		{chat, `{"choices":[{"message":{},"error":{"code":502}}]}`, calls(), wire.ErrUpstream},
		{chat, `{"choices":[]}`, conversation.Answer{}, nil},
		{chat, `{"id":"x"}`, conversation.Answer{}, wire.ErrNoAnswer},
		{responses, `{"error":null,"output":[{"type":"reasoning"},` + callItem + `,{"type":"apply_patch_call","operation":{"path":"a"}}]}`,
			calls("f", "ab", "apply_patch", `{"path":"a"}`), nil},
		{responses, `{"output":[` + message + `,{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]}`,
			conversation.Answer{Choices: []conversation.Choice{{Text: "Hi", Refused: true}}}, nil},
		{responses, `{"status":"failed","output":[]}`, conversation.Answer{}, wire.ErrUpstream},
		{responses, `{"status":"queued","output":[]}`, conversation.Answer{}, wire.ErrNoAnswer},
	} {
		if got, err := c.api.ReadAnswer([]byte(c.body)); !errors.Is(err, c.err) || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, %v", c.body, got, err)
		}
	}
}

func TestLargeEventWithoutKeepingText(t *testing.T) {
	text := strings.Repeat("x", 4<<20)
	e, err := (frame.SSE{}).NewReader(bytes.NewReader(frame.Write("", []byte(delta(`{"content":"`+text+`"}`)))), 5<<20).Next()
	if err != nil {
		t.Fatal(err)
	}
	s := chat.API{}.NewStream()
	s.DiscardText()
	if p, err := s.Read(e); err != nil || p.Texts[0].Text != text || s.Answer().Choices[0].Text != "" {
		t.Errorf("the text was lost or kept: %v", err)
	}
}

func TestOnlyUpstreamFaultsInviteARetry(t *testing.T) {
	for e, final := range map[wire.Error]bool{
		{Status: 400, Code: "prompt_injection"}: true, {Status: 502, Code: "check_failed"}: true, {Status: 502, Code: "upstream_error"}: false,
	} {
		if events := (responses.API{}).WriteError(e).Events; bytes.Contains(events, []byte("invalid_prompt")) != final {
			t.Errorf("%s gave %s", e.Code, events)
		}
	}
}

func BenchmarkChatEvent(b *testing.B) {
	e := frame.Event{Data: []byte(`{"id":"chatcmpl-123","object":"chat.completion.chunk","created":1694268190,"model":"gpt","choices":[{"index":0,"delta":{"content":"Hello"},"logprobs":null,"finish_reason":null}],"usage":null}`)}
	s := chat.API{}.NewStream()
	s.DiscardText()
	b.ReportAllocs()
	for b.Loop() {
		_, _ = s.Read(e)
	}
}

func TestAFinishReasonOnEveryFragmentReportsTheCallOnce(t *testing.T) {
	s, reported := chat.API{}.NewStream(), 0
	for _, part := range slices.Concat([]string{`{\"a\":\"`}, slices.Repeat([]string{"x"}, 3000), []string{`\"}`}) {
		p, _ := s.Read(frame.Event{Data: []byte(`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"` + part + `"}}]},"finish_reason":"stop"}]}`)})
		reported += len(p.Calls)
	}
	reported += len(s.End().Calls)
	if reported != 1 {
		t.Errorf("the call was reported %d times", reported)
	}
}
