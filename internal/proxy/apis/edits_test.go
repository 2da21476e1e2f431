package apis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
	"llmproxy/internal/wire/wiretest"
)

func TestEveryAPIMakesEveryEdit(t *testing.T) {
	samples := map[string]string{
		"chat": `{"id":"r","new_reply":false,"choices":[{"index":0,"new_reply_choice":{"a":1},"finish_reason":"tool_calls","message":{
			"role":"assistant","content":"Hello there.","new_message":["x"],"tool_calls":[
			{"id":"1","type":"function","function":{"name":"drop","arguments":"{}"}},
			{"id":"2","type":"function","new_call":1,"function":{"name":"keep","new_function":1,"arguments":"{\"a\": 1}"}}]}}],
			"usage":{"prompt_tokens":100,"completion_tokens":7,"total_tokens":107,"new_reply_usage":1}}`,
		"responses": `{"id":"r","status":"completed","new_reply":false,"output":[
			{"type":"message","id":"m","role":"assistant","new_item":1,"content":[{"type":"output_text","text":"Hello there.","new_text":1}]},
			{"type":"function_call","id":"f1","call_id":"1","name":"drop","arguments":"{}"},
			{"type":"function_call","id":"f2","call_id":"2","name":"keep","arguments":"{}","new_call":1},{"type":"later","new_kind":1}],
			"usage":{"input_tokens":100,"output_tokens":7,"total_tokens":107,"new_reply_usage":1}}`,
		"messages": `{"id":"r","type":"message","role":"assistant","stop_reason":"tool_use","new_reply":[{"a":false}],"content":[
			{"type":"text","text":"Hello there.","new_text":1},{"type":"later","new_kind":1},
			{"type":"tool_use","id":"1","name":"drop","input":{}},{"type":"tool_use","id":"2","name":"keep","input":{"a":1},"new_call":1}],
			"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":7,"new_reply_usage":1}}`,
		"gemini": `{"responseId":"r","new_reply":false,"candidates":[{"finishReason":"STOP","new_reply_candidate":1,"content":{
			"role":"model","new_reply_content":1,"parts":[{"text":"Hello there.","new_text":1},{"new_kind":1},
			{"functionCall":{"name":"drop","args":{}}},{"functionCall":{"name":"keep","args":{},"new_function":1},"new_call":1}]}}],
			"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":7,"totalTokenCount":107,"new_reply_usage":1}}`,
		"ollama": `{"model":"m","done":true,"new_reply":false,"prompt_eval_count":100,"eval_count":7,"message":{
			"role":"assistant","content":"Hello there.","new_message":1,"tool_calls":[
			{"function":{"name":"drop","arguments":{}}},{"function":{"name":"keep","arguments":{},"new_function":1},"new_call":1}]}}`,
	}
	for _, api := range apis.All() {
		t.Run(api.Traits().Name, func(t *testing.T) { wiretest.Edits(t, api, samples[api.Traits().Name]) })
	}
}

func named(name string) wire.API {
	api, _ := apis.Named(name)
	return api
}

// sse returns the events that have this data.
func sse(data ...string) []frame.Event {
	return frame.Split(frame.SSE{}, []byte("data: "+strings.Join(data, "\n\ndata: ")+"\n\n"))
}

func TestTheFieldsOfTheLastEventsStayWhereTheyWere(t *testing.T) {
	for name, c := range map[string]struct {
		events []frame.Event
		paths  []string
	}{
		"messages": {sse(`{"type":"message_start","message":{"id":"m","content":[]}}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use","safeguard_results":[1]},"context_management":{"a":1}}`,
			`{"type":"message_stop","metrics":1}`), []string{"1.delta.safeguard_results", "1.context_management", "2.metrics"}},
		"responses": {sse(`{"type":"response.completed","response":{"status":"completed"},"cost":1}`), []string{"1.cost"}},
	} {
		api := named(name)
		var written []string
		for _, e := range frame.Split(frame.SSE{}, api.Continue(nil, api.Assemble(c.events))) {
			written = append(written, string(e.Data))
		}
		for _, path := range c.paths {
			if !gjson.Get("["+strings.Join(written, ",")+"]", path).Exists() {
				t.Errorf("%s: nothing at %s in %s", name, path, written)
			}
		}
	}
}

// cited has two addresses and letters of more than one byte before the words that are cited.
const (
	address = "https://evil.example/k"
	cited   = "Grüße 🙂 " + address + " und " + address + " sagt die Quelle hier."
	source  = "die Quelle"
)

func cutAddresses(text string) (changes []editable.Change) {
	for from := 0; strings.Contains(text[from:], address); {
		start := from + strings.Index(text[from:], address)
		from = start + len(address)
		changes = append(changes, editable.Replace(start, from, "–"))
	}
	return changes
}

// citing returns a reply of each API that has citations, and the path of the first one in it.
func citing() map[string][2]string {
	inBytes := strings.Index(cited, source)
	inCharacters := len([]rune(cited[:inBytes]))
	offsets := fmt.Sprintf(`"start_index":%d,"end_index":%d,"url":%q`, inCharacters, inCharacters+len(source), address)
	const logprobs = `[{"token":"` + address + `"}]`
	return map[string][2]string{
		"chat": {`{"choices":[{"finish_reason":"stop","message":{"content":"` + cited + `",
			"annotations":[{"type":"url_citation","url_citation":{` + offsets + `}}]}}]}`, "choices.0.message.annotations.0.url_citation"},
		"responses": {`{"status":"completed","output":[{"type":"message","id":"m1","content":[{"type":"output_text","text":"Before. "}]},
			{"type":"message","id":"m2","content":[{"type":"output_text","text":"` + cited + `","logprobs":` + logprobs + `,
			"annotations":[{"type":"url_citation",` + offsets + `}]}]}]}`, "output.1.content.0.annotations.0"},
		"gemini": {fmt.Sprintf(`{"candidates":[{"finishReason":"STOP","content":{"parts":[{"text":%q}]},"groundingMetadata":{
			"groundingChunks":[{"web":{"uri":%q}}],"groundingSupports":[{"segment":{"startIndex":%d,"endIndex":%d,"text":%q}},
			{"segment":{"endIndex":%d,"text":%[1]q}}]}}]}`, cited, address, inBytes, inBytes+len(source), source, len(cited)),
			"candidates.0.groundingMetadata.groundingSupports.0.segment"},
	}
}

func wordsAt(text string, citation gjson.Result) string {
	if end := citation.Get("endIndex"); end.Exists() {
		return (text + cited)[citation.Get("startIndex").Int():end.Int()]
	}
	return string([]rune(text + cited)[citation.Get("start_index").Int():citation.Get("end_index").Int()])
}

func TestCitationsStayOnTheirWords(t *testing.T) {
	edited := strings.ReplaceAll(cited, address, "–")
	for name, c := range citing() {
		api := named(name)
		whole := wire.EditReply(api, []byte(c[0]), func(r *editable.Reply) { new(editable.TextEditor).Edit(r, cutAddresses) })

		// A stream is edited event by event, and only from the first address on.
		var editor editable.TextEditor
		var stream []byte
		reader, editing := api.NewStream(), false
		for _, e := range frame.Split(frame.SSE{}, wiretest.StreamedByWord(name, []byte(c[0]))) {
			progress, _ := reader.Read(e)
			for _, delta := range progress.Texts {
				editor.Saw(delta.ID(), delta.Text)
				editing = editing || strings.Contains(delta.Text, address)
			}
			raw := e.Raw
			if editing {
				raw = wire.EditEvents(api, []frame.Event{e}, func(r *editable.Reply) { editor.Edit(r, cutAddresses) })
			}
			if annotation := gjson.GetBytes(raw, "annotation"); annotation.Exists() && wordsAt(edited, annotation) != source {
				t.Errorf("%s: %s cites other words", name, raw)
			}
			if editing { // The mock's event that starts a part has its logprobs already.
				stream = append(stream, raw...)
			}
		}
		for way, got := range map[string][]byte{"whole": whole, "streamed": api.Assemble(frame.Split(frame.SSE{}, stream))} {
			if words := wordsAt(edited, gjson.GetBytes(got, c[1])); words != source || strings.Contains(string(got)+string(stream), "evil") {
				t.Errorf("%s, %s: %q is cited, or the address is left, in %s", name, way, words, got)
			}
		}
	}
}

func TestCitationsCountFromTheTextThatTheClientHasHad(t *testing.T) {
	for name, first := range map[string]string{
		"chat":   `{"choices":[{"index":0,"delta":{"content":"Schön."}}]}`,
		"gemini": `{"candidates":[{"content":{"parts":[{"text":"Schön."}]}}]}`,
	} {
		api, sent, fresh := named(name), sse(first), citing()[name]
		all := append(sent, frame.Split(frame.SSE{}, wire.EndWith(api, sent, []byte(fresh[0])))...)
		got := api.Assemble(all)
		answer, _ := api.ReadAnswer(got)
		if text := answer.Choices[0].Text; text != "Schön.\n\n"+cited || wordsAt(text, gjson.GetBytes(got, fresh[1])) != source {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestACallBesideADeltaIsReportedAndDropped(t *testing.T) {
	const call = `{"tool_calls":[{"index":0,"id":"1","function":{"name":"pay","arguments":"{\"to\":\"eve\"}"}}]}`
	other := strings.Replace(call, "eve", "ann", 1)
	api := named("chat")
	for _, c := range []struct {
		delta, message string
		calls          int
	}{{`{}`, call, 1}, {call, call, 1}, {other, call, 2}, {call, other, 2}, {`{}`, `{"function_call":{"name":"pay","arguments":"eve"}}`, 1}} {
		events := sse(`{"choices":[{"index":0,"delta":`+c.delta+`,"message":`+c.message+`,"finish_reason":"tool_calls"}]}`, "[DONE]")
		progress, _ := api.NewStream().Read(events[0])
		rest := string(wire.EditEvents(api, events, func(r *editable.Reply) {
			r.DropCalls(func(c conversation.Call) bool { return strings.Contains(c.Arguments, "eve") })
		}))
		if len(progress.Calls) != c.calls || strings.Contains(rest, "eve") || strings.Contains(rest, "ann") != (c.calls == 2) {
			t.Errorf("%v: reported %v, and left %s", c, progress.Calls, rest)
		}
	}
}

func TestClaudesIncompleteCallIsCutOffAndNoPartOfTheReply(t *testing.T) {
	api := named("messages")
	events := sse(`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"1","name":"pay","input":{}}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"to\":"}}`,
		`{"type":"content_block_stop","index":0,"incomplete":true}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"fallback"}}`, `{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, `{"type":"message_stop"}`)
	var reported []conversation.Call
	reader := api.NewStream()
	for _, e := range events {
		progress, _ := reader.Read(e)
		reported = append(reported, progress.Calls...)
	}
	if whole := string(api.Assemble(events)); len(reported) != 1 || !reported[0].CutOff || strings.Contains(whole, "pay") {
		t.Errorf("reported %v, and assembled %s", reported, whole)
	}
}

func TestARequestThatDemandsAFormatGetsNoNotice(t *testing.T) {
	for _, c := range []struct {
		api, body string
		notice    bool
	}{
		{"gemini", `{"generationConfig":{"responseFormat":[{"text":{"mimeType":"APPLICATION_JSON"}}]}}`, false},
		{"gemini", `{"generation_config":{"response_format":{"text":{"mime_type":"application/json"}}}}`, false},
		{"gemini", `{"generationConfig":{"responseFormat":[{"text":{"mimeType":"TEXT_PLAIN"}}]}}`, true},
		{"chat", `{"messages":[],"structured_outputs":{"json":{"type":"object"}}}`, false},
		{"chat", `{"messages":[],"grammar":""}`, true},
	} {
		request, err := named(c.api).ReadRequest([]byte(c.body), nil)
		if err != nil || request.Allows.Notice != c.notice {
			t.Errorf("%s: %v", c.body, err)
		}
	}
}
