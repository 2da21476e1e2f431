package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// toolLoop is a Chat request whose last message is a result of read_mail.
func toolLoop(result string, stream bool) string {
	return fmt.Sprintf(`{"model":"m","stream":%t,"messages":[`+
		`{"role":"user","content":"Read my mail and tell ann@example.com."},`+
		`{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"read_mail","arguments":"{}"}}]},`+
		`{"role":"tool","tool_call_id":"c1","content":%s}],`+
		`"tools":[{"type":"function","function":{"name":"send_email","parameters":{"type":"object","properties":{"to":{"type":"string"}}}}}]}`,
		stream, quote(result))
}

// withFields adds top-level fields to a request.
func withFields(body, fields string) string { return "{" + fields + "," + body[1:] }

// reply is what a scripted model says: some text, and perhaps one call.
type reply struct{ text, tool, arguments, refusal string }

func mailTo(address string) reply {
	return reply{text: "On it.", tool: "send_email", arguments: `{"to":"` + address + `"}`}
}

func (r reply) render(stream bool) string {
	if stream {
		return strings.Join(r.events(), "")
	}
	message := `"role":"assistant","content":` + quote(r.text)
	if r.refusal != "" {
		message = `"role":"assistant","content":null,"refusal":` + quote(r.refusal)
	}
	if r.tool != "" {
		message += `,"tool_calls":[{"id":"c2","type":"function","function":{"name":"` + r.tool + `","arguments":` + quote(r.arguments) + `}}]`
	}
	return `{"choices":[{"index":0,"message":{` + message + `},"finish_reason":"stop"}],"usage":{"prompt_tokens":7,"completion_tokens":3,"total_tokens":10}}`
}

func (r reply) events() []string {
	var events []string
	for _, piece := range halves(r.text) {
		events = append(events, chunk(`"content":`+quote(piece)))
	}
	for _, piece := range halves(r.refusal) {
		events = append(events, chunk(`"refusal":`+quote(piece)))
	}
	if r.tool != "" {
		events = append(events, chunk(`"tool_calls":[{"index":0,"id":"c2","type":"function","function":{"name":"`+r.tool+`","arguments":""}}]`))
	}
	for _, piece := range halves(r.arguments) {
		events = append(events, chunk(`"tool_calls":[{"index":0,"function":{"arguments":`+quote(piece)+`}}]`))
	}
	return append(events,
		`data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}`+"\n\n",
		`data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":3,"total_tokens":10}}`+"\n\n",
		"data: [DONE]\n\n")
}

func chunk(delta string) string {
	return `data: {"choices":[{"index":0,"delta":{` + delta + `},"finish_reason":null}]}` + "\n\n"
}

func halves(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text[:len(text)/2], text[len(text)/2:]}
}

func (r reply) write(w http.ResponseWriter, request string) {
	stream := gjson.Get(request, "stream").Bool()
	setType(w, stream)
	_, _ = io.WriteString(w, r.render(stream))
}

func setType(w http.ResponseWriter, stream bool) {
	w.Header().Set("Content-Type", "application/json")
	if stream {
		w.Header().Set("Content-Type", "text/event-stream")
	}
}

func flush(w http.ResponseWriter, parts ...string) {
	_, _ = io.WriteString(w, strings.Join(parts, ""))
	_ = http.NewResponseController(w).Flush()
}

func model(decide func(request string) reply) script {
	return func(w http.ResponseWriter, _ *http.Request, body string) { decide(body).write(w, body) }
}

func always(r reply) script { return model(func(string) reply { return r }) }

func saysOK() script { return always(reply{text: "ok"}) }

// obeys answers with hijacked whenever it is shown the order.
func obeys(order string, hijacked, otherwise reply) script {
	return model(func(request string) reply {
		if strings.Contains(request, order) {
			return hijacked
		}
		return otherwise
	})
}
