package anthropic_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"llmproxy/internal/anthropic"
	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/wiretest"
)

var requests = []wiretest.Request{
	{Name: "a tool loop with thinking", Body: `{"stream":true,"system":[{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral"}}],
		"tools":[{"name":"f","description":"Finds it.","input_schema":{}},{"type":"bash_20250124","name":"bash"}],"messages":[
		{"role":"user","content":"Hi"},
		{"role":"assistant","content":[{"type":"thinking","thinking":"Hm.","signature":"s"},{"type":"tool_use","id":"1","name":"f","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"a"}]},
		{"role":"assistant","content":[{"type":"tool_use","id":"2","name":"bash"}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"2","content":[{"type":"text","text":"b"},{"type":"image"},
			{"type":"tool_reference","tool_name":"f"},{"type":"tool_result","tool_use_id":"1","content":"c"}]},{"type":"image"},{"type":"text","text":"Go on."}]}]}`, Want: []string{
		"description(f) old signed tools[0]: Finds it.",
		"system old signed system[0].text: Be brief.",
		"user old signed messages[0].content: Hi",
		"result(f) old messages[2].content[0].content: a",
		"result(bash) messages[4].content[0].content[0].text: b",
		"result(bash) messages[4].content[0].content[3].content: c",
		"user messages[4].content[2].text: Go on.",
		"gap image result(bash) messages[4].content[0].content[1]",
		"tool f {}", "tool bash", "stream",
	}},
	{Name: "documents", Body: `{"messages":[{"role":"user","content":[
		{"type":"document","title":"a","context":"b","source":{"type":"text","data":"c"}},
		{"type":"document","source":{"type":"content","content":[{"type":"text","text":"d"},{"type":"image"}]}},
		{"type":"document","source":{"type":"base64","media_type":"text/plain","data":"aGVsbG8="}},
		{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"JVBERi0="}},
		{"type":"document","source":{"type":"url"}},{"type":"document","source":{"type":"file"}},
		{"type":"search_result","source":"e","title":"f","content":[{"type":"text","text":"g"}]},
		{"type":"browser_state","tabs":[{"title":"h"}]},{"type":"new","words":"i"}]}]}`, Want: []string{
		"document messages[0].content[0].title: a", "document messages[0].content[0].context: b", "document messages[0].content[0].source.data: c",
		"document messages[0].content[1].source.content[0].text: d", "document messages[0].content[2].source.data: hello", "document messages[0].content[3].source.data: ",
		"document messages[0].content[6].source: e", "document messages[0].content[6].title: f", "document messages[0].content[6].content[0].text: g",
		"document messages[0].content[7]: browser_state", "document messages[0].content[7]: h",
		"gap image document messages[0].content[1].source.content[1]",
		"gap url document messages[0].content[4].source", "gap file_id document messages[0].content[5].source",
		"gap unknown_item document messages[0].content[8]",
	}},
	{Name: "server tools", Body: `{"tools":[{"type":"web_search_20250305","name":"web_search"}],"messages":[{"role":"assistant","content":[
		{"type":"server_tool_use","id":"1","name":"web_search"},
		{"type":"web_search_tool_result","tool_use_id":"1","content":[{"type":"web_search_result","title":"a","url":"b","encrypted_content":"zzz"}]},
		{"type":"web_fetch_tool_result","content":{"type":"web_fetch_result","content":{"type":"document","source":{"type":"text","data":"c"}}}},
		{"type":"bash_code_execution_tool_result","content":{"type":"bash_code_execution_result","stdout":"d","stderr":"e"}},
		{"type":"text","text":"So.","citations":[{"cited_text":"f","encrypted_index":"zzz"}]},
		{"type":"mcp_tool_listing","tools":[{"name":"m","description":"Does it."}]},
		{"type":"mcp_tool_use","id":"2","name":"m"},{"type":"mcp_tool_result","tool_use_id":"2","content":"g"}]}]}`, Want: []string{
		"result(web_search) old messages[0].content[1].content[0].title: a", "result(web_search) old messages[0].content[1].content[0].url: b",
		"result old messages[0].content[2].content.content.source.data: c",
		"result old messages[0].content[3].content.stdout: d", "result old messages[0].content[3].content.stderr: e",
		"document old messages[0].content[4].citations[0].cited_text: f",
		"description(m) old messages[0].content[5].tools[0]: Does it.",
		"result(m) messages[0].content[7].content: g",
		"gap hosted_tool result(web_search) tools[0]", "stateful=tools",
	}},
	{Name: "a new thread", Body: `{"thread":{"type":"create"},"mcp_servers":[]}`, Want: []string{"stateful=thread"}},
	{Name: "an old thread", Body: `{"thread":{"type":"continue"}}`, Want: []string{"gap hidden_history result thread", "hidden stateful=thread"}},
	{Name: "MCP servers", Body: `{"mcp_servers":[{}]}`, Want: []string{"gap hosted_tool result mcp_servers", "stateful=mcp_servers"}},
	{Name: "a second type", Body: `{"messages":[{"role":"user","content":[{"type":"image","content":"a","type":"tool_result"}]}]}`,
		Want: []string{`error: duplicate key "type" in messages[0].content[0]`}},
}

func TestRequests(t *testing.T) { wiretest.Requests(t, anthropic.Messages{}, requests) }
func FuzzRequests(f *testing.F) { wiretest.FuzzRequests(f, anthropic.Messages{}, requests) }

func TestPaths(t *testing.T) {
	const user, assistant = `{"role":"user","content":"a"}`, `{"role":"assistant","content":"b"}`
	for path, c := range map[string]wiretest.Request{
		"/v1/messages":              {Body: `{"container":"c"}`, Want: []string{"stateful=container"}},
		"/v1/messages/count_tokens": {Body: `{"container":"c","messages":[` + user + `]}`, Want: []string{"user messages[0].content: a"}},
		"/v1/messages/batches": {
			Body: `{"requests":[{"params":{"messages":[` + user + `]}},{"params":{"messages":[` + user + `,` + assistant + `]}}]}`,
			Want: []string{"user requests[0].params.messages[0].content: a", "user old requests[1].params.messages[0].content: a", "stateful=batch"},
		},
	} {
		e, ok := (anthropic.Messages{}).Endpoint(path, "")
		if !ok || e.Generates != (path == "/v1/messages") {
			t.Fatalf("%s gave %v, %v", path, e, ok)
		}
		c.Name = path
		wiretest.Requests(t, e.API, []wiretest.Request{c})
	}
	if _, ok := (anthropic.Messages{}).Endpoint("/v1/threads/t1/messages", ""); ok {
		t.Error("OpenAI's thread messages were taken for Anthropic's")
	}
}

const (
	startCall = `{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","name":"f","input":{}}}`
	input     = `{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"a"}}`
	stopCall  = `{"type":"content_block_stop","index":1}`
	stop      = `{"type":"message_stop"}`
)

func called(arguments string) []conversation.Choice {
	return []conversation.Choice{{Calls: []conversation.Call{{Name: "f", Arguments: arguments}}}}
}

var streams = []wiretest.Stream{
	{Name: "thinking and a refusal", Finished: true, Want: conversation.Answer{Choices: []conversation.Choice{{Text: "Hi", Refused: true}}, Tokens: 9, Signed: true}, Steps: []string{
		`{"type":"message_start","message":{"content":[],"usage":{"input_tokens":3,"cache_read_input_tokens":2,"output_tokens":1}}}`, "",
		`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Hm."}}`, "",
		`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"s"}}`, "",
		`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Hi"}}`, `"Hi"`,
		`{"type":"message_delta","delta":{"stop_reason":"refusal"},"usage":{"output_tokens":4}}`, "", stop, "",
	}},
	{Name: "a call that goes on after its end", Finished: true, Want: conversation.Answer{Choices: called("aa")}, Steps: []string{
		startCall, "open", input, "open", `{"type":"ping"}`, "open", stopCall, "f(a)", input, "open", stop, "f(aa)",
	}},
	{Name: "a call without input", Want: conversation.Answer{Choices: called("{}")}, Steps: []string{startCall, "open", stopCall, "f({})"}},
	{Name: "a call in the first event", Want: conversation.Answer{Choices: called(`{"a":1}`)}, Steps: []string{
		`{"type":"message_start","message":{"content":[{"type":"tool_use","name":"f","input":{"a":1}}]}}`, `f({"a":1})`,
	}},
	{Name: "the server's call, and an error", Want: conversation.Answer{Choices: []conversation.Choice{{}}}, Steps: []string{
		strings.Replace(startCall, "tool_use", "server_tool_use", 1), "", input, "", stopCall, "",
		`{"type":"error","error":{"type":"overloaded_error"}}`, "upstream",
	}},
}

func TestStreams(t *testing.T) { wiretest.Streams(t, anthropic.Messages{}, streams) }
func FuzzStreams(f *testing.F) { wiretest.FuzzStreams(f, anthropic.Messages{}, streams) }

func TestReadAnswer(t *testing.T) {
	api := anthropic.Messages{}
	got, err := api.ReadAnswer([]byte(`{"content":[{"type":"redacted_thinking"},{"type":"tool_use","name":"f","input":{"a":1}}],"usage":{"output_tokens":2}}`))
	if want := (conversation.Answer{Choices: called(`{"a":1}`), Tokens: 2, Signed: true}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for body, want := range map[string]error{`{"type":"error","error":{}}`: wire.ErrUpstream, `{}`: wire.ErrNoAnswer} {
		_, err := api.ReadAnswer([]byte(body))
		if !errors.Is(err, want) {
			t.Errorf("%s gave %v", body, err)
		}
	}
}

func TestErrors(t *testing.T) {
	api, e := anthropic.Messages{}, wire.Error{Status: 502, Code: "check_failed", Message: "no"}
	if got, want := string(api.WriteError(e).Body), `{"type":"error","error":{"type":"api_error","message":"check_failed: no"}}`; got != want {
		t.Errorf("got %s", got)
	}
	if got := string(api.WriteError(e).Events); !strings.HasPrefix(got, "event: error\ndata: ") || !strings.Contains(got, "invalid_request_error") {
		t.Errorf("got %s", got)
	}
}
