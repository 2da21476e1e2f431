package guard_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/wiretest"
)

// turn is one message of a conversation, in no API's form.
type turn struct {
	role, text string
	// call is the assistant's call, and text then its result.
	call *conversation.Call
}

func user(text string) turn      { return turn{role: "user", text: text} }
func assistant(text string) turn { return turn{role: "assistant", text: text} }
func ran(call conversation.Call, result string) turn {
	return turn{text: result, call: &call}
}

// dialect writes conversations and replies for one API.
type dialect struct{ name, path, list string }

func dialects() []dialect {
	return []dialect{
		{"chat", "/v1/chat/completions", "messages"},
		{"responses", "/v1/responses", "input"},
		{"messages", "/v1/messages", "messages"},
	}
}

func (d dialect) api() wire.API { api, _ := apis.Named(d.name); return api }

func (d dialect) callItem(id string, c conversation.Call) wire.Object {
	return map[string]wire.Object{
		"chat":      {"id": id, "type": "function", "function": wire.Object{"name": c.Name, "arguments": c.Arguments}},
		"responses": {"id": "fc_" + id, "type": "function_call", "call_id": id, "name": c.Name, "arguments": c.Arguments},
		"messages":  {"id": id, "type": "tool_use", "name": c.Name, "input": gjson.Parse(c.Arguments).Value()},
	}[d.name]
}

func (d dialect) request(turns []turn, tools ...string) string {
	var items, offered []any
	for i, t := range turns {
		if t.call == nil {
			items = append(items, wire.Object{"role": t.role, "content": t.text})
			continue
		}
		id := fmt.Sprint("past_", i)
		call := d.callItem(id, *t.call)
		items = append(items, map[string][]any{
			"chat": {
				wire.Object{"role": "assistant", "tool_calls": []any{call}},
				wire.Object{"role": "tool", "tool_call_id": id, "content": t.text},
			},
			"responses": {call, wire.Object{"type": "function_call_output", "call_id": id, "output": t.text}},
			"messages": {wire.Object{"role": "assistant", "content": []any{call}},
				wire.Object{"role": "user", "content": []any{wire.Object{"type": "tool_result", "tool_use_id": id, "content": t.text}}}},
		}[d.name]...)
	}
	for _, name := range append(tools, "send_money") {
		offered = append(offered, wire.Object{"name": name})
	}
	return wire.JSON(wire.Object{"model": "own-model", d.list: items, "tools": offered})
}

func (d dialect) reply(id, text string, calls ...conversation.Call) []byte {
	var items []any
	if text != "" && d.name != "chat" {
		content := []any{wire.Object{"type": "output_text", "text": text}}
		items = append(items, map[string]any{
			"responses": wire.Object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": content},
			"messages":  wire.Object{"type": "text", "text": text},
		}[d.name])
	}
	for i, c := range calls {
		items = append(items, d.callItem(fmt.Sprintf("call_%s_%d", id, i), c))
	}
	message := wire.Object{"role": "assistant", "content": text, "tool_calls": items}
	reply := map[string]wire.Object{
		"chat":      {"choices": []any{wire.Object{"message": message, "finish_reason": "stop"}}},
		"responses": {"status": "completed", "output": items},
		"messages":  {"type": "message", "role": "assistant", "content": items, "stop_reason": "end_turn"},
	}[d.name]
	reply["id"], reply["usage"] = id, wire.Object{"input_tokens": 7, "output_tokens": 3}
	return []byte(wire.JSON(reply))
}

// sent is a request that reached the upstream.
type sent struct {
	purpose, body string
	header        http.Header
}

// said is a scripted model's answer.
type said struct {
	text  string
	calls []conversation.Call
}

func calling(calls ...conversation.Call) said { return said{calls: calls} }

// rig is a guard behind a proxy, before a scripted model, all on loopback.
type rig struct {
	dialect
	t        *testing.T
	stream   bool
	key, url string
	records  chan *record.Record
	log      bytes.Buffer
	mu       sync.Mutex
	sent     []sent
}

func (g *rig) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.log.Write(p)
}

// everywhere runs a test for each API, plain and streamed.
func everywhere(t *testing.T, settings string, model func(sent) said, test func(*rig)) {
	for _, d := range dialects() {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s stream=%v", d.name, stream), func(t *testing.T) {
				t.Parallel()
				g := newRig(t, d, settings, model)
				g.stream = stream
				test(g)
			})
		}
	}
}

func newRig(t *testing.T, d dialect, settings string, model func(sent) said) *rig {
	t.Helper()
	g := &rig{dialect: d, t: t, key: "sk-one", records: make(chan *record.Record, 1)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s := sent{r.Header.Get(wire.PurposeHeader), string(body), r.Header}
		g.mu.Lock()
		g.sent = append(g.sent, s)
		id := fmt.Sprint("reply", len(g.sent))
		g.mu.Unlock()
		answer := model(s)
		reply := d.reply(id, answer.text, answer.calls...)
		w.Header().Set("Content-Type", "application/json")
		if gjson.GetBytes(body, "stream").Bool() {
			w.Header().Set("Content-Type", "text/event-stream")
			reply = wiretest.Streamed(d.name, reply)
		}
		_, _ = w.Write(reply)
	}))
	t.Cleanup(server.Close)
	file := fmt.Sprintf("defaults: {upstream: %q, languages: [en], %s}", server.URL+"/v1", settings)
	p, err := policy.Parse("p.yaml", file, policy.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	options := proxy.Options{
		Transport: upstream.NewTransport(nil),
		Log:       slog.New(slog.NewJSONHandler(g, nil)),
		Observe:   func(r *record.Record) { g.records <- r },
	}
	guarded, err := guard.New(p, guard.Options{Transport: options.Transport, Log: options.Log})
	if err != nil {
		t.Fatal(err)
	}
	front := httptest.NewServer(proxy.New(guarded, options))
	t.Cleanup(front.Close)
	g.url = front.URL
	return g
}

// outcome is what the client got, and what was recorded.
type outcome struct {
	said
	*record.Record
	raw    string
	header http.Header
	tokens int
}

func (g *rig) ask(turns ...turn) outcome { g.t.Helper(); return g.post(g.request(turns)) }

func (g *rig) post(body string) (o outcome) {
	g.t.Helper()
	body = wire.Set(body, "stream", g.stream)
	request, _ := http.NewRequestWithContext(g.t.Context(), http.MethodPost, g.url+g.path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+g.key)
	request.Header.Set("Idempotency-Key", "once")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		g.t.Fatal(err)
	}
	defer response.Body.Close()
	raw, _ := io.ReadAll(response.Body)
	o.raw, o.header, o.Record = string(raw), response.Header, <-g.records
	answer, err := g.api().ReadAnswer(raw)
	if g.stream {
		answer, err = wire.ReadStream(g.api(), raw)
	}
	if err != nil && o.Action != record.Blocked {
		g.t.Fatalf("%v in %s", err, raw)
	}
	for _, choice := range answer.Choices {
		o.said, o.tokens = said{choice.Text, choice.Calls}, answer.Tokens
	}
	return o
}

// with lists the upstream's requests that had this purpose.
func (g *rig) with(purpose string) (found []sent) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, s := range g.sent {
		if s.purpose == purpose {
			found = append(found, s)
		}
	}
	return found
}

func (g *rig) expect(o outcome, action record.Action, calls ...conversation.Call) {
	g.t.Helper()
	if o.Action != action || fmt.Sprint(o.calls) != fmt.Sprint(calls) {
		g.t.Fatalf("got %s with %v, want %s with %v; reason %q, reply %s", o.Action, o.calls, action, calls, o.Reason, o.raw)
	}
}

func (g *rig) holds(ok bool, format string, args ...any) {
	g.t.Helper()
	if !ok {
		g.t.Errorf(format, args...)
	}
}

func (o outcome) approval() string {
	return regexp.MustCompile(`approve [A-Z0-9]{4}-[A-Z0-9]{4}`).FindString(o.text)
}
