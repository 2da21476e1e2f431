package chat_test

import (
	"strings"
	"testing"

	"llmproxy/internal/openai/chat"
	"llmproxy/internal/openai/responses"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/wiretest"
)

var chatRequests = []wiretest.Request{
	{Name: "a tool loop", Body: `{"stream":true,"messages":[
		{"role":"developer","content":"Be brief."},
		{"role":"user","content":[{"type":"text","text":"Hi"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]},
		{"role":"assistant","content":"Looking.","tool_calls":[{"id":"1","function":{"name":"search"}},{"id":"2","type":"custom","custom":{"name":"exec"}}]},
		{"role":"tool","tool_call_id":"1","name":"forged","content":"one"},
		{"role":"tool","tool_call_id":"2","content":[{"type":"text","text":"two"},{"type":"image_url"}]},
		{"role":"function","name":"old","content":"three"},
		{"role":"function","name":"old","content":null},
		{"role":"ipython","content":"four"},
		{"role":"User","tool_name":"ollama","content":"five"}]}`, Want: []string{
		"system old messages[0].content: Be brief.",
		"user old messages[1].content[0].text: Hi",
		"result(search) messages[3].content: one",
		"result(exec) messages[4].content[0].text: two",
		"result(old) messages[5].content: three",
		"result messages[7].content: four",
		"result(ollama) messages[8].content: five",
		"gap image result(exec) messages[4].content[1]",
		"stream",
	}},
	{Name: "an id is reused", Body: `{"messages":[
		{"role":"assistant","tool_calls":[{"id":"0","function":{"name":"a"}}]},{"role":"tool","tool_call_id":"0","content":"x"},
		{"role":"assistant","tool_calls":[{"id":"0","function":{"name":"b"}}]},{"role":"tool","tool_call_id":"0","content":"y"},
		{"role":"assistant","tool_calls":[{"id":"0","function":{"name":"c"}},{"id":"0","function":{"name":"d"}}]},{"role":"tool","tool_call_id":"0","content":"z"}]}`,
		Want: []string{"result(a) old messages[1].content: x", "result(b) old messages[3].content: y", "result messages[5].content: z"}},
	{Name: "a result that is no string", Body: `{"messages":[{"role":"tool","content":{"a":["x",1],"a":"y","a key with words":true}}]}`,
		Want: []string{"result messages[0].content: x", "result messages[0].content: y", "result messages[0].content: a key with words"}},
	{Name: "documents", Body: `{"documents":["one",{"id":"d","data":{"text":"two"}}],"prediction":{"type":"content","content":"three"},"messages":[
		{"role":"user","name":"document","content":"four"},
		{"role":"tool","content":[{"type":"document","document":{"data":"five"}}]}]}`, Want: []string{
		"document messages[0].content: four",
		"result messages[1].content[0]: document", "result messages[1].content[0]: five",
		"document documents: one", "document documents: d", "document documents: two",
		"document prediction.content: three",
	}},
	{Name: "files", Body: `{"messages":[{"role":"user","content":[
		{"type":"file","file":{"filename":"a.txt","file_data":"data:text/plain;base64,aGVsbG8="}},
		{"type":"file","file":{"file_data":"data:application/pdf;base64,JVBERi0xLjQ="}},
		{"type":"file","file":{"file_id":"file-1"}},
		{"type":"file","file":{"file_data":"https://example.com/a.pdf"}},
		{"type":"file","file":{"file_data":"/wABAg=="}},
		{"type":"file","file":{"file_data":"data:image/png;base64,/wABAg=="}}]}]}`, Want: []string{
		"document messages[0].content[0].file.filename: a.txt",
		"document messages[0].content[0].file.file_data: hello",
		"document messages[0].content[1].file.file_data: ",
		"gap file_id document messages[0].content[2].file.file_id",
		"gap url document messages[0].content[3].file.file_data",
		"gap file document messages[0].content[4].file.file_data",
	}},
	{Name: "unknown parts", Body: `{"messages":[
		{"role":"user","content":[{"type":"marker"},{"type":"new","words":"mine"},{"type":"tool_result","content":"theirs"}]},
		{"role":"tool","content":[{"type":"new","words":"x"}]}]}`, Want: []string{
		"result messages[0].content[2].content: theirs",
		"result messages[1].content[0]: new", "result messages[1].content[0]: x",
		"gap unknown_item document messages[0].content[1]", "gap unknown_item result messages[1].content[0]",
	}},
	{Name: "tools", Body: `{"web_search_options":{},"functions":[{"name":"old"}],"tools":[
		{"type":"function","function":{"name":"f","description":"Finds it.","parameters":{"properties":{"id":{"description":"The id."},"ID":{},"id":{}}}}},
		{"type":"custom","custom":{"name":"exec"}}]}`, Want: []string{
		"description(f) tools[0].function: Finds it.", "description(f) tools[0].function: The id.",
		"gap hosted_tool result web_search_options",
		`tool f {"properties":{"id":{"description":"The id."},"ID":{},"id":{}}}`, "tool exec", "tool old",
		"stateful=web_search_options",
	}},
	{Name: "repeats that change no text", Body: "\ufeff" + `{"model":"a","model":"b","Seed":12345678901234567890,"messages":[{"role":"tool","role":"tool","c\u006fntent":"x"}]}`,
		Want: []string{"result messages[0].content: x"}},
	{Name: "a second content", Body: `{"messages":[{"role":"tool","content":"x","c\u006fntent":"x"}]}`,
		Want: []string{`error: duplicate key "content" in messages[0]`}},
	{Name: "a second content, far behind", Body: `{"messages":[{"role":"tool","content":"x"` + strings.Repeat(`,"a":0`, 30) + `,"content":"y"}]}`,
		Want: []string{`error: duplicate key "content" in messages[0]`}},
	{Name: "a second role", Body: `{"messages":[{"role":"assistant","content":"x","role":"tool"}]}`,
		Want: []string{`error: duplicate key "role" in messages[0]`}},
	{Name: "another case", Body: `{"messages":[{"role":"tool","Content":"x"}]}`,
		Want: []string{`error: a key differs from "content" only in letter case in messages[0]`}},
	{Name: "Go's folding", Body: `{"meſſages":[]}`,
		Want: []string{`error: a key differs from "messages" only in letter case in the body`}},
}

func TestChatRequests(t *testing.T) { wiretest.Requests(t, chat.API{}, chatRequests) }

func FuzzChatRequests(f *testing.F) { wiretest.FuzzRequests(f, chat.API{}, chatRequests) }

func TestRepeat(t *testing.T) {
	for _, c := range []struct {
		api        wire.API
		servable   bool
		body, want string
	}{
		{chat.API{}, true, `{"metadata":{"a":"b"},"n":1}`, `{"metadata":{"a":"b"},"n":1}`},
		{chat.API{}, true, "\ufeff" + `{"store":true,"metadata":{"a":"b"},"n":1}`, `{"store":false,"n":1}`},
		{responses.API{}, true, `{"input":"x"}`, `{"input":"x"}`},
		{responses.API{}, false, `{"input":"x"}`, `{"input":"x","store":false}`},
		{responses.API{}, false, `{"st\u006fre":true}`, `{"st\u006fre":false}`},
	} {
		if got, err := c.api.Repeat([]byte(c.body), c.servable); err != nil || string(got) != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.body, got, err, c.want)
		}
	}
}

func TestPaths(t *testing.T) {
	for path, want := range map[string]string{
		"/v1/chat/completions":                   "chat",
		"/openai/deployments/x/chat/completions": "chat",
		"/responses":                             "responses",
		"/v1/responses/compact":                  "carrier",
		"/v1/responses/input_tokens":             "carrier",
		"/v1/conversations":                      "carrier",
		"/v1/conversations/c1/items":             "carrier",
		"/v1/embeddings":                         "harmless",
		"/v1/audio/speech":                       "harmless",
		"/v1/responses/r1/cancel":                "harmless",
		"/v1/completions":                        "",
		"/v1/other/c1/items":                     "",
		"/api/chat":                              "ollama",
	} {
		got := ""
		switch e := apis.At(path, ""); {
		case e.Generates:
			got = e.API.Traits().Name
		case e.API != nil:
			got = "carrier"
		case e.Gap == "":
			got = "harmless"
		}
		if got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}
