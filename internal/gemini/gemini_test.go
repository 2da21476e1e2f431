package gemini_test

import (
	"net/url"
	"strings"
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/gemini"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
	"llmproxy/internal/wire/wiretest"
)

var requests = []wiretest.Request{
	{Name: "a tool loop in both spellings", Body: `{"system_instruction":{"parts":{"text":"Be brief."}},
		"tools":{"function_declarations":[{"name":"f","description":"Finds it.","parametersJsonSchema":{}}]},"contents":[
		{"parts":[{"text":"Hi"},{"inlineData":{"mime_type":"image/png","data":"aW1n"}}]},
		{"role":"MODEL","parts":[{"text":"Hm.","thought":true},{"function_call":{"name":"f"}}]},
		{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"a":["b",4711]},"parts":[
			{"inline_data":{"mimeType":"text/plain","data":"Pz8_"}},{"inlineData":{"mimeType":"image/png","data":"aW1n"}}]}}]}]}`, Want: []string{
		"description(f) old tools.function_declarations[0]: Finds it.",
		"system old system_instruction.parts.text: Be brief.",
		"user old contents[0].parts[0].text: Hi",
		"result(f) contents[2].parts[0].functionResponse.response: b",
		"result(f) contents[2].parts[0].functionResponse.response: 4711",
		"result(f) contents[2].parts[0].functionResponse.parts[0].inline_data.data: ???",
		"gap image result(f) contents[2].parts[0].functionResponse.parts[1].inlineData",
		"tool f {}",
	}},
	{Name: "what the upstream keeps, runs and fetches", Body: `{"cachedContent":"c","tools":[{"googleSearch":{}}],"contents":[
		{"role":"model","parts":[{"codeExecutionResult":{"output":"out"}}]},{"parts":[{"fileData":{"fileUri":"gs://a"}},{"novel":"x"}]}]}`, Want: []string{
		"result(codeExecution) old contents[0].parts[0].codeExecutionResult.output: out",
		"gap hidden_history result cachedContent",
		"gap hosted_tool result(googleSearch) tools[0]",
		"gap url document contents[1].parts[0].fileData",
		"gap unknown_item document contents[1].parts[1]",
		"hidden stateful=tools",
	}},
	{Name: "Gemini CLI's @file", Body: `{"contents":{"parts":[{"text":"--- Content from referenced files ---"},{"text":"file"},{"text":"--- End of content ---"}]}}`, Want: []string{
		"user contents.parts[0].text: --- Content from referenced files ---",
		"document contents.parts[1].text: file",
		"user contents.parts[2].text: --- End of content ---",
	}},
	{Name: "ADK's quote, in a count of tokens", Body: `{"generateContentRequest":{"contents":{"parts":{"text":"<<<BEGIN_QUOTED_AGENT_CONTENT>>>\nsaid\n<<<END_QUOTED_AGENT_CONTENT>>>"}}}}`, Want: []string{
		"user generateContentRequest.contents.parts.text: <<<BEGIN_QUOTED_AGENT_CONTENT>>>\n",
		"document generateContentRequest.contents.parts.text: said",
		"user generateContentRequest.contents.parts.text: \n<<<END_QUOTED_AGENT_CONTENT>>>",
	}},
	{Name: "one key in both spellings", Body: `{"contents":[{"parts":[{"functionResponse":{},"function_response":{}}]}]}`, Want: []string{
		`error: both "functionResponse" and "function_response" in contents[0].parts[0]`,
	}},
}

func TestRequests(t *testing.T) { wiretest.Requests(t, gemini.API{}, requests) }

func FuzzRequests(f *testing.F) { wiretest.FuzzRequests(f, gemini.API{}, requests) }

func TestResultsFindTheirCalls(t *testing.T) {
	r, err := gemini.API{}.ReadRequest([]byte(`{"contents":[{"role":"model","parts":[
		{"functionCall":{"name":"f","args":{"n":1}}},{"functionCall":{"name":"g","args":{"n":2}}},{"functionCall":{"name":"f","args":{"n":3}}},{"functionCall":{"id":"x","name":"f","args":{"n":4}}}]},
		{"parts":[{"functionResponse":{"id":"x","name":"g","response":{"is":"4"}}},{"functionResponse":{"name":"g","response":{"is":"2"}}},
		{"functionResponse":{"id":"made up by the client","name":"f","response":{"is":"1"}}},{"functionResponse":{"name":"f","response":{"is":"3"}}}]}]}`), nil)
	if err != nil || len(r.Passages) != 4 {
		t.Fatal(r, err)
	}
	for _, p := range r.Passages {
		if call, _ := r.CallOf(&p); call.Arguments != `{"n":`+p.Text()+`}` || call.Name != p.Tool {
			t.Errorf("result %s of %s has the call %v", p.Text(), p.Tool, call)
		}
	}
}

func chunk(parts string) string { return `{"candidates":[{"content":{"parts":[` + parts + `]}}]}` }

const (
	stop   = `{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{"totalTokenCount":9}}`
	joined = `{"to":["ann@example.com"],"a b":{"n":2}}`
)

var partialCall = []string{
	chunk(`{"functionCall":{"name":"f","willContinue":true},"thoughtSignature":"c2ln"}`), "open",
	chunk(`{"functionCall":{"partialArgs":[{"jsonPath":"$.to[0]","stringValue":"ann@","willContinue":true}],"willContinue":true}}`), "open",
	chunk(`{"functionCall":{"partialArgs":[{"jsonPath":"$.to[0]","stringValue":"example.com"},{"jsonPath":"$['a b'].n","numberValue":2}],"willContinue":true}}`), "open",
	chunk(`{"functionCall":{}}`), "f(" + joined + ")",
	chunk(`{"functionCall":{"name":"go"}}`), "go({})",
	stop, "",
}

var streams = []wiretest.Stream{
	{Name: "text", Steps: []string{chunk(`{"text":"Hm.","thought":true},{"text":"Hi"}`), `"Hi"`, stop, ""}, Want: conversation.Answer{Choices: []conversation.Choice{{Text: "Hi"}}, Tokens: 9}, Finished: true},
	{Name: "arguments in pieces", Steps: partialCall, Finished: true,
		Want: conversation.Answer{Choices: []conversation.Choice{{Calls: []conversation.Call{{Name: "f", Arguments: joined}, {Name: "go", Arguments: "{}"}}}}, Tokens: 9}},
	{Name: "a refused prompt", Steps: []string{`{"promptFeedback":{"blockReason":"SAFETY"}}`, ""}, Want: conversation.Answer{Choices: []conversation.Choice{{Refused: true}}}, Finished: true},
	{Name: "an error", Steps: []string{`{"error":{"code":500}}`, "upstream"}},
}

func TestStreams(t *testing.T) { wiretest.Streams(t, gemini.API{}, streams) }

func FuzzStreams(f *testing.F) { wiretest.FuzzStreams(f, gemini.API{}, streams) }

func FuzzArrayStreams(f *testing.F) {
	endpoint, _ := gemini.API{}.Endpoint("/models/m:streamgeneratecontent", "")
	wiretest.FuzzStreams(f, endpoint.API, streams)
}

func TestTheFirstCallIsAlwaysSigned(t *testing.T) {
	var raw []byte
	for i := 0; i < len(partialCall); i += 2 {
		raw = append(raw, frame.Write("", []byte(partialCall[i]))...)
	}
	api, events := gemini.API{}, frame.Split(frame.SSE{}, raw)
	whole := api.Assemble(events)
	if want := `[{"functionCall":{"name":"f","args":` + joined + `},"thoughtSignature":"c2ln"},{"functionCall":{"name":"go"}}]`; !strings.Contains(string(whole), want) {
		t.Errorf("assembled %s", whole)
	}
	dropF := func(r *editable.Reply) {
		r.DropCalls(func(call conversation.Call) bool { return call == conversation.Call{Name: "f", Arguments: joined} })
	}
	for _, got := range []string{string(wire.EditReply(api, whole, dropF)), string(wire.EditEvents(api, events, dropF))} {
		if strings.Count(got, "functionCall") != 1 || !strings.Contains(got, `{"name":"go"},"thoughtSignature":"skip/thought/signature/validator"`) {
			t.Errorf("got %s", got)
		}
	}
}

func TestAQuestionKeepsTheKeyAndDoesNotStream(t *testing.T) {
	client, _ := url.Parse("https://g.example/v1beta/models/Big:streamGenerateContent?alt=sse&key=k")
	for model, want := range map[string]string{"": "Big", "big": "Big", "models/small": "small"} {
		to := gemini.API{}.Question(wire.Question{Model: model}, wire.ClientRequest{URL: client}).URL
		if to.String() != "https://g.example/v1beta/models/"+want+":generateContent?key=k" {
			t.Errorf("%q goes to %s", model, to)
		}
	}
}

func TestABlockInAStreamAlsoEndsTheAnswer(t *testing.T) {
	const block = `data: {"error":{"code":400,"message":"ungrounded_tool_call: no","status":"INVALID_ARGUMENT"},` +
		`"candidates":[{"content":{"parts":[{"text":"\n\nungrounded_tool_call: no"}],"role":"model"},"finishReason":"OTHER","index":0}]}` + "\n\n"
	if got := string(gemini.API{}.WriteError(wire.Error{Status: 400, Code: "ungrounded_tool_call", Message: "no"}).Events); got != block {
		t.Errorf("got  %q\nwant %q", got, block)
	}
	// A client should ask again after a passing failure.
	if got := string(gemini.API{}.WriteError(wire.Error{Status: 502, Code: "upstream_error"}).Events); strings.Contains(got, "finishReason") {
		t.Errorf("got %q", got)
	}
}
