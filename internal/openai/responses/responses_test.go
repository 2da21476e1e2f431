package responses_test

import (
	"testing"

	"llmproxy/internal/openai/responses"
	"llmproxy/internal/wire/wiretest"
)

var responsesRequests = []wiretest.Request{
	{Name: "strings", Body: `{"input":"Hi","instructions":"Be brief.","prompt":{"id":"p","variables":{"a b":"x","c":{"type":"input_text","text":"y"}}}}`, Want: []string{
		"system instructions: Be brief.", "user input: Hi", "document prompt.variables: x", "document prompt.variables.text: y",
	}},
	{Name: "the client's tools", Body: `{"input":[
		{"role":"user","content":[{"type":"input_text","text":"Hi"},{"type":"input_image","file_id":"f"},{"type":"input_file","file_url":"https://example.com"}]},
		{"type":"reasoning","encrypted_content":"abc"},
		{"type":"function_call","call_id":"1","name":"f"},{"type":"custom_tool_call","call_id":"2","name":"exec"},
		{"type":"function_call_output","call_id":"1","output":"a"},
		{"type":"custom_tool_call_output","call_id":"2","output":[{"type":"input_text","text":"b"},{"type":"input_file","file_data":"aGVsbG8"},{"type":"input_image"}]},
		{"type":"local_shell_call_output","output":"c"},{"type":"apply_patch_call_output","output":"d"},
		{"type":"shell_call_output","output":[{"stdout":"e","stderr":"f","outcome":{"type":"exit"}}]},
		{"type":"program_output","result":"g"},
		{"type":"computer_call_output","output":{"type":"computer_screenshot"}}]}`, Want: []string{
		"user old input[0].content[0].text: Hi",
		"result(f) input[4].output: a",
		"result(exec) input[5].output[0].text: b", "result(exec) input[5].output[1].file_data: hello",
		"result(local_shell) input[6].output: c", "result(apply_patch) input[7].output: d",
		"result(shell) input[8].output[0].stdout: e", "result(shell) input[8].output[0].stderr: f",
		"result(program) input[9].result: g",
		"gap url document input[0].content[2].file_url",
		"gap image result(exec) input[5].output[2]", "gap image result(computer) input[10].output",
	}},
	{Name: "hosted tools, replayed", Body: `{"input":[
		{"type":"mcp_list_tools","tools":[{"name":"m","description":"Does it.","annotations":{"title":"The M"}}],"error":"a"},
		{"type":"mcp_call","name":"m","output":"b","error":"c"},
		{"type":"file_search_call","results":[{"text":"d","filename":"e","attributes":{"k":"f"}}]},
		{"type":"web_search_call","id":"w"},
		{"type":"code_interpreter_call","outputs":[{"type":"logs","logs":"g"},{"type":"image"}]}]}`, Want: []string{
		"description(m) old input[0].tools[0]: Does it.", "description(m) old input[0].tools[0]: The M", "result old input[0].error: a",
		"result(m) old input[1].output: b", "result(m) old input[1].error: c",
		"result(file_search) old input[2].results[0].filename: e", "result(file_search) old input[2].results[0].text: d",
		"result(file_search) old input[2].results[0].attributes: f",
		"result(code_interpreter) input[4].outputs[0].logs: g",
		"gap hosted_tool result(web_search) input[3]", "gap image result(code_interpreter) input[4].outputs[1]",
	}},
	{Name: "tools", Body: `{"tools":[
		{"type":"namespace","name":"n","description":"A group.","tools":[{"type":"function","name":"f","parameters":{}}]},
		{"type":"shell"},{"type":"mcp","server_description":"A server.","authorization":"Bearer secret"}],
		"input":[{"type":"additional_tools","tools":[{"type":"custom","name":"c","description":"Added later."}]}]}`, Want: []string{
		"description(n) tools[0].description: A group.", "description(mcp) tools[2].server_description: A server.",
		"description(c) input[0].tools[0]: Added later.",
		"gap hosted_tool result(mcp) tools[2]", "tool n.f {}", "tool shell", "tool c", "stateful=tools",
	}},
	{Name: "a container", Body: `{"tools":[{"type":"shell","environment":{"type":"container_auto"}}]}`,
		Want: []string{"gap hosted_tool result(shell) tools[0]", "stateful=tools"}},
	{Name: "a previous response", Body: `{"previous_response_id":"r","store":true,"background":false,"conversation":null}`,
		Want: []string{"gap hidden_history result previous_response_id", "hidden"}},
	{Name: "background wins", Body: `{"conversation":{"id":"c"},"background":true}`,
		Want: []string{"gap hidden_history result conversation", "hidden stateful=background"}},
	{Name: "a reference without a type", Body: `{"input":[{"id":"msg_1"}]}`, Want: []string{"gap hidden_history result input[0]", "hidden"}},
	{Name: "unknown items", Body: `{"input":[{"type":"new","words":"a"},{"type":"new_call","call_id":"1"},{"type":"new_call_output","call_id":"1","output":"b"}]}`, Want: []string{
		"result(new) input[2]: new_call_output", "result(new) input[2]: 1", "result(new) input[2]: b",
		"gap unknown_item document input[0]", "gap unknown_item result(new) input[2]",
	}},
	{Name: "a second output", Body: `{"input":[{"type":"function_call_output","output":"a","output":"b"}]}`,
		Want: []string{`error: duplicate key "output" in input[0]`}},
}

func TestResponsesRequests(t *testing.T) { wiretest.Requests(t, responses.API{}, responsesRequests) }

func FuzzResponsesRequests(f *testing.F) {
	wiretest.FuzzRequests(f, responses.API{}, responsesRequests)
}

func TestCarriers(t *testing.T) {
	const item = `[{"type":"function_call_output","output":"a"}]`
	for path, c := range map[string]wiretest.Request{
		"/responses/compact":      {Body: `{"input":` + item + `}`, Want: []string{"result input[0].output: a", "stateful=compact"}},
		"/responses/input_tokens": {Body: `{"stream":true,"input":` + item + `}`, Want: []string{"result input[0].output: a"}},
		"/conversations/c/items":  {Body: `{"items":` + item + `}`, Want: []string{"result items[0].output: a", "stateful=conversation"}},
	} {
		e, _ := responses.API{}.Endpoint(path, "")
		c.Name = path
		wiretest.Requests(t, e.API, []wiretest.Request{c})
	}
}
