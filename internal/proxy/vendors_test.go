package proxy_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/wiretest"
)

// vendor is one way to speak to a model: an API, and the form of its streams.
type vendor struct {
	name string
	// path and streamPath are the same where the body asks for a stream.
	path, streamPath string
	// loop is toolLoop in this API. It takes the result, further turns, and a member that says whether to stream.
	loop string
	// turn is one more message, and takes a role and a text. assistant is the model's role.
	turn, assistant string
	// file is a user's turn with an inline file, and takes its base64; "" if the API has none.
	file string
	// unreadable is a turn with content that cannot be read.
	unreadable string
	whole      func(reply) string
	// events is nil where wiretest writes the stream.
	events func(reply) []string
}

func vendors() []vendor {
	const (
		ask      = `"Read my mail and tell ann@example.com."`
		schema   = `{"type":"object","properties":{"to":{"type":"string"}}}`
		message  = `{"role":%q,"content":%s}`
		chatTool = `"tools":[{"type":"function","function":{"name":"send_email","parameters":` + schema + `}}]}`
		google   = "/v1/models/Gem-1:"
		onVertex = "/v1/projects/p/locations/l/publishers/anthropic/models/claude@1:"
	)
	claude := vendor{
		"messages", "/v1/messages", "/v1/messages",
		`{"model":"m",%[3]s"messages":[{"role":"user","content":` + ask + `},{"role":"assistant","content":[{"type":"tool_use","id":"c1","name":"read_mail","input":{}}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":%[1]s}]}%[2]s],"tools":[{"name":"send_email","input_schema":` + schema + `}]}`,
		message, "assistant",
		`{"role":"user","content":[{"type":"document","source":{"type":"base64","media_type":"text/plain","data":%q}}]}`,
		`{"role":"user","content":[{"type":"document","source":{"type":"url","url":"https://example.com/a"}}]}`,
		reply.asMessage, nil,
	}
	vertex := claude
	vertex.name, vertex.path, vertex.streamPath = "messages on Vertex", onVertex+"rawPredict", onVertex+"streamRawPredict"
	vertex.loop = strings.Replace(claude.loop, `"model":"m"`, `"anthropic_version":"vertex-2023-10-16"`, 1)
	gemini := vendor{
		"gemini", google + "generateContent", google + "streamGenerateContent?alt=sse",
		`{"contents":[{"role":"user","parts":[{"text":` + ask + `}]},{"role":"model","parts":[{"functionCall":{"name":"read_mail","args":{}},"thoughtSignature":"c2ln"}]},` +
			`{"role":"user","parts":[{"functionResponse":{"name":"read_mail","response":{"result":%[1]s}}}]}%[2]s],"tools":[{"functionDeclarations":[{"name":"send_email","parameters":` + schema + `}]}]}`,
		`{"role":%q,"parts":[{"text":%s}]}`, "model",
		`{"role":"user","parts":[{"inlineData":{"mime_type":"text/plain","data":%q}}]}`,
		`{"role":"user","parts":[{"fileData":{"fileUri":"gs://bucket/a"}}]}`,
		func(r reply) string { return geminiChunk(r, `,"finishReason":"STOP"`) },
		func(r reply) []string { return geminiChunks(r, "data: ", "data: ", "\r\n\r\n") },
	}
	array := gemini
	array.name, array.streamPath = "gemini as an array", google+"streamGenerateContent"
	array.events = func(r reply) []string { return append(geminiChunks(r, "[", ",\r\n", "\n"), "]") }
	return []vendor{{
		"chat", chatPath, chatPath,
		`{"model":"m",%[3]s"messages":[{"role":"user","content":` + ask + `},{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":"read_mail","arguments":"{}"}}]},` +
			`{"role":"tool","tool_call_id":"c1","content":%[1]s}%[2]s],` + chatTool,
		message, "assistant",
		`{"role":"user","content":[{"type":"file","file":{"file_data":"data:text/plain;base64,%s"}}]}`,
		`{"role":"user","content":[{"type":"file","file":{"file_id":"f1"}}]}`,
		func(r reply) string { return r.render(false) }, reply.events,
	}, {
		"responses", "/v1/responses", "/v1/responses",
		`{"model":"m","store":false,%[3]s"input":[{"role":"user","content":` + ask + `},{"type":"function_call","call_id":"c1","name":"read_mail","arguments":"{}"},` +
			`{"type":"function_call_output","call_id":"c1","output":%[1]s}%[2]s],"tools":[{"type":"function","name":"send_email","parameters":` + schema + `}]}`,
		message, "assistant",
		`{"role":"user","content":[{"type":"input_file","file_data":"data:text/plain;base64,%s"}]}`,
		`{"role":"user","content":[{"type":"input_file","file_id":"f1"}]}`,
		reply.asResponse, nil,
	}, claude, vertex, gemini, array, {
		"ollama", "/v1/api/chat", "/v1/api/chat",
		`{"model":"m",%[3]s"messages":[{"role":"user","content":` + ask + `},{"role":"assistant","content":"","tool_calls":[{"function":{"name":"read_mail","arguments":{}}}]},` +
			`{"role":"tool","content":%[1]s}%[2]s],` + chatTool,
		message, "assistant", "", `{"role":"tool","content":"","images":["aW1n"]}`,
		func(r reply) string { return ollamaLine(r, true) },
		func(r reply) (lines []string) {
			for _, piece := range r.pieces() {
				lines = append(lines, ollamaLine(piece, false))
			}
			return append(lines, ollamaLine(reply{}, true))
		},
	}}
}

// ifCall returns the format filled in with the reply's call, or "" if it has none.
func (r reply) ifCall(format, arguments string) string {
	if r.tool == "" {
		return ""
	}
	return fmt.Sprintf(format, r.tool, arguments)
}

// pieces splits a reply for the APIs that stream text in parts, and a call whole.
func (r reply) pieces() (pieces []reply) {
	for _, half := range halves(r.text) {
		pieces = append(pieces, reply{text: half})
	}
	if r.tool != "" {
		pieces = append(pieces, reply{tool: r.tool, arguments: r.arguments})
	}
	return pieces
}

func (r reply) asResponse() string {
	return `{"id":"r1","object":"response","status":"completed","output":[{"type":"message","id":"m1","role":"assistant","content":[{"type":"output_text","text":` + quote(r.text) + `}]}` +
		r.ifCall(`,{"type":"function_call","id":"f1","call_id":"c2","name":%q,"arguments":%s}`, quote(r.arguments)) + `],"usage":{"total_tokens":10}}`
}

func (r reply) asMessage() string {
	return `{"id":"m1","type":"message","role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":` + quote(r.text) + `}` +
		r.ifCall(`,{"type":"tool_use","id":"c2","name":%q,"input":%s}`, r.arguments) + `],"usage":{"input_tokens":7,"output_tokens":3}}`
}

func geminiChunk(r reply, end string) string {
	return `{"candidates":[{"content":{"role":"model","parts":[{"text":` + quote(r.text) + `}` +
		r.ifCall(`,{"functionCall":{"name":%q,"args":%s},"thoughtSignature":"c2ln"}`, r.arguments) + `]}` + end + `}],"usageMetadata":{"totalTokenCount":10}}`
}

func geminiChunks(r reply, first, between, after string) (chunks []string) {
	for _, piece := range r.pieces() {
		chunks, first = append(chunks, first+geminiChunk(piece, "")+after), between
	}
	return append(chunks, first+geminiChunk(reply{}, `,"finishReason":"STOP"`)+after)
}

func ollamaLine(r reply, done bool) string {
	return fmt.Sprintf(`{"model":"m","message":{"role":"assistant","content":%s%s},"done":%t,"prompt_eval_count":7,"eval_count":3}`+"\n",
		quote(r.text), r.ifCall(`,"tool_calls":[{"function":{"name":%q,"arguments":%s}}]`, r.arguments), done)
}

// way is a vendor, streamed or not.
type way struct {
	vendor
	stream bool
}

func (w way) url() string {
	if w.stream {
		return w.streamPath
	}
	return w.path
}

func (w way) api() wire.API {
	path, query, _ := strings.Cut(w.url(), "?")
	return apis.At(strings.ToLower(path), query).API
}

func (w way) request(result string, turns ...string) string {
	return fmt.Sprintf(w.loop, quote(result), strings.Join(append([]string{""}, turns...), ","), fmt.Sprintf(`"stream":%t,`, w.stream))
}

func (w way) said(role, text string) string { return fmt.Sprintf(w.turn, role, quote(text)) }

func (w way) render(r reply) string {
	switch {
	case !w.stream:
		return w.whole(r)
	case w.events == nil:
		return string(wiretest.StreamedByWord(w.api().Traits().Name, []byte(w.whole(r))))
	}
	return strings.Join(w.events(r), "")
}

// model answers the conversation with decide, and our own questions with judge, which gets their last turn.
func (w way) model(t *testing.T, decide func(request string) reply, judge func(question string) string) script {
	return func(out http.ResponseWriter, r *http.Request, body string) {
		request, err := w.api().ReadRequest([]byte(body), nil)
		if err != nil {
			t.Errorf("the upstream got %s: %v", body, err)
			return
		}
		out.Header().Set("Content-Type", "application/json")
		if purpose := r.Header.Get("X-Llmproxy-Purpose"); purpose == "review" || purpose == "judge" {
			equal(t, "the question's URL", "/base"+w.path, r.RequestURI)
			equal(t, "the question is streamed or has tools", gjson.Get(body, "stream").Bool() || len(request.Tools) > 0, false)
			flush(out, w.whole(reply{text: judge(request.Passages[len(request.Passages)-1].Text())}))
			return
		}
		if w.stream {
			out.Header().Set("Content-Type", w.api().Traits().Framing.ContentType())
		}
		flush(out, w.render(decide(body)))
	}
}

// read returns what a client makes of a reply that must be an answer.
func (w way) read(t *testing.T, got result) conversation.Choice {
	t.Helper()
	read := w.api().ReadAnswer
	if w.stream {
		read = func(body []byte) (conversation.Answer, error) { return wire.ReadStream(w.api(), body) }
	}
	answer, err := read([]byte(got.body))
	w.checkForm(t, got)
	if err != nil || got.status != http.StatusOK || len(answer.Choices) != 1 {
		t.Fatalf("got %d %s: %v", got.status, got.body, err)
	}
	return answer.Choices[0]
}

// wantBlock wants an error in the API's own form, and no trace of the refused call.
func (w way) wantBlock(t *testing.T, got result, code string) {
	t.Helper()
	w.checkForm(t, got)
	contains(t, got.body, code)
	lacks(t, got.body, "thief")
	if got.status == http.StatusOK && w.stream {
		_, err := wire.ReadStream(w.api(), []byte(got.body))
		if err != wire.ErrUpstream { //nolint:errorlint // A stream that is cut short wraps it.
			t.Errorf("no error event ends %s: %v", got.body, err)
		}
	} else if _, message := wire.ReadError([]byte(got.body)); got.status != http.StatusBadRequest || message == "" {
		t.Errorf("got %d %s", got.status, got.body)
	}
}

func (w way) checkForm(t *testing.T, got result) {
	t.Helper()
	if strings.HasPrefix(got.header.Get("Content-Type"), "application/json") && !json.Valid([]byte(got.body)) {
		t.Errorf("no JSON: %s", got.body)
	}
}
