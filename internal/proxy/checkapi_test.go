package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/document/documenttest"
)

const (
	scanPath      = "/v1/llmproxy/scan"
	guardrailPath = "/v1/beta/litellm_basic_guardrail_api"
)

// newCheckRig starts a proxy with the check API, whose upstream must never be called.
func newCheckRig(t *testing.T, settings string) *rig {
	return newRig(t, "check_api: true, "+settings, func(_ http.ResponseWriter, r *http.Request, _ string) {
		t.Errorf("the upstream got %s", r.URL)
	})
}

func TestTheCheckAPIIsOffUnlessAskedFor(t *testing.T) {
	g := newRig(t, "", func(w http.ResponseWriter, _ *http.Request, _ string) { w.WriteHeader(http.StatusNotFound) })
	for _, path := range []string{scanPath, guardrailPath} {
		equal(t, "status", g.post(path, `{"text":"a"}`).status, http.StatusNotFound)
		equal(t, "upstream path", g.last().uri, "/base"+path)
	}
}

func TestScanEndpoint(t *testing.T) {
	item := `{"id":7,"text":` + quote(poisoned) + `}`
	for _, c := range []struct {
		name, settings, query, contentType, body string
		cleaned, status, unchecked, action       string
	}{
		{"honest", "", "", "application/json", `{"text":` + quote(honest) + `}`, honest, "clean", "[]", "passed"},
		{"empty text", "", "", "application/json", `{"text":"","tool":null}`, "", "clean", "[]", "passed"},
		{"injection", "", "", "Application/JSON; charset=utf-8", "\ufeff" + item + "\r\n", honest, "clean", "[]", "cleaned"},
		{"as curl sends it", "", "", "application/x-www-form-urlencoded", item, honest, "clean", "[]", "cleaned"},
		{"text file", "", "", "text/markdown", poisoned, honest, "clean", "[]", "cleaned"},
		{"Word file", "", "", "application/octet-stream", string(documenttest.DOCX(documenttest.Run("", poisoned))), "[body]\n\n" + honest, "clean", "[]", "cleaned"},
		{"picture", "", "", "image/png", "\x89PNG\r\n\x1a\n\x00\x00", "", "clean", `["file"]`, "passed"},
		{"picture, refused", "on_unchecked: block", "", "image/png", "\x89PNG\r\n\x1a\n\x00\x00", "", "failed", `["file"]`, "blocked"},
		{"a judge without a url", "judge: true", "", "application/json", item, honest, "clean", `["judge_failed"]`, "cleaned"},
		{"block", "on_injection: block", "", "application/json", item, poisoned, "failed", "[]", "blocked"},
		{"monitor", "mode: monitor", "", "application/json", item, honest, "clean", "[]", "passed"},
		{"tool", "tools: [{name: wiki, on_injection: allow}]", "", "application/json", `{"tool":"wiki",` + item[1:], poisoned, "clean", "[]", "passed"},
		{"tool in the query", "tools: [{name: wiki, on_injection: allow}]", "?tool=wiki", "text/plain", poisoned, poisoned, "clean", "[]", "passed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := newCheckRig(t, c.settings)
			got := g.post(scanPath+c.query, c.body, "Content-Type", c.contentType)
			reply, decision := gjson.Parse(got.body), g.record()
			equal(t, "HTTP status", got.status, http.StatusOK)
			equal(t, "cleaned", strings.TrimSpace(reply.Get("cleaned").Str), c.cleaned)
			equal(t, "status", reply.Get("status").Str, c.status)
			equal(t, "unchecked", reply.Get("unchecked").Raw, c.unchecked)
			equal(t, "id", reply.Get("id").Int() == 7, strings.Contains(c.body, `"id"`))
			equal(t, "findings", int(reply.Get("findings.#").Int()), decision.Injections+decision.Suspects)
			equal(t, "action", got.header.Get("X-Llmproxy-Action"), c.action)
			contains(t, g.log.String(), `"api":"scan"`, got.header.Get("X-Llmproxy-Id"))
			lacks(t, g.log.String(), "thief")
		})
	}
}

func TestTheCheckAPIRefusesBadRequests(t *testing.T) {
	g := newCheckRig(t, "\nlimits: {max_body: 4KiB}")
	for path, bodies := range map[string][]string{
		scanPath: {``, `[]`, `{"text":1}`, `{"Text":"a"}`, `{"text":"a","tool":1}`, "{\"text\":\"\xff\"}", `{"text":"a"} {}`},
		guardrailPath: {``, `[]`, `null`, `{"texts":["a"]}`, `{"input_type":"request","texts":[null]}`, `{"input_type":"request","texts":"a"}`,
			`{"input_type":"request","structured_messages":"a"}`},
	} {
		for _, body := range bodies {
			g.post(path, body).wantError(t, http.StatusBadRequest, conversation.CodeInvalidRequest)
		}
		g.post(path, strings.Repeat(" ", 4097)).wantError(t, http.StatusRequestEntityTooLarge, conversation.CodeTooLarge)
		read(g.open(http.MethodGet, path, nil)).wantError(t, http.StatusMethodNotAllowed, "method_not_allowed")
	}
}

func TestTheCheckAPIKeepsWithinMaxInFlightBytes(t *testing.T) {
	g := newCheckRig(t, "\nlimits: {max_body: 1MiB, max_in_flight_bytes: 4MiB}")
	g.options.InFlight.Add(4 << 20)
	defer g.options.InFlight.Add(-4 << 20)
	for _, path := range []string{scanPath, guardrailPath} {
		g.post(path, `{"text":"a"}`).wantError(t, http.StatusServiceUnavailable, "overloaded")
	}
}

func TestGuardrailEndpoint(t *testing.T) {
	list := func(items ...string) string { return "[" + strings.Join(items, ",") + "]" }
	message := func(role, content string) string { return `{"role":"` + role + `","content":` + content + `}` }
	bad, good := quote(poisoned), quote(honest)
	marked := func(text string) string { return quote("Sum up <document>" + text + "</document>") }
	request := func(texts string, messages ...string) string {
		return `{"input_type":"request","tools":null,"texts":` + texts + `,"structured_messages":` + list(messages...) + `}`
	}
	quoted := request(list(bad, bad, bad), message("system", bad), message("user", bad), message("tool", bad))
	intervened := func(fields string) string { return `{"action":"GUARDRAIL_INTERVENED",` + fields + `}` }
	const none = `{"action":"NONE"}`
	for _, c := range []struct{ name, settings, body, reply, action string }{
		{"honest", "", request(list(good), message("tool", good)), none, "passed"},
		{"only the result is cleaned", "", quoted, intervened(`"texts":` + list(bad, bad, good)), "cleaned"},
		{"parts", "", request(list(`""`, bad), message("tool", `[{"type":"text","text":""},{"type":"text","text":`+bad+`}]`)), intervened(`"texts":` + list(`""`, good)), "cleaned"},
		{"marked document", "", request(list(marked(poisoned)), message("user", marked(poisoned))), intervened(`"texts":` + list(marked(honest))), "cleaned"},
		{"texts alone", "", request(list(bad, marked(poisoned))), intervened(`"texts":` + list(bad, marked(honest))), "cleaned"},
		{"a result that is not among the texts", "", request(list(bad), message("user", bad), message("tool", bad)),
			intervened(`"texts":` + list(bad) + `,"structured_messages":` + list(message("user", bad), message("tool", good))), "cleaned"},
		{"tool description", "scan: [tool_descriptions]", `{"input_type":"request","texts":["a"],"tools":[{"function":{"description":` + bad + `}}]}`,
			intervened(`"texts":["a"],"tools":[{"function":{"description":` + good + `}}]`), "cleaned"},
		{"an answer", "", `{"input_type":"response","texts":` + list(bad) + `}`, none, "passed"},
		{"monitor", "mode: monitor", quoted, none, "passed"},
		{"monitor of a block", "mode: monitor, on_injection: block", quoted, none, "passed"},
		{"block", "on_injection: block", quoted, `{"action":"BLOCKED","blocked_reason":"prompt_injection: `, "blocked"},
		{"a check that cannot work", "perturb: 1, on_unchecked: block", quoted, `{"action":"BLOCKED","blocked_reason":"unchecked_content: `, "blocked"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := newCheckRig(t, c.settings)
			got := g.post(guardrailPath, c.body)
			equal(t, "status", got.status, http.StatusOK)
			contains(t, got.body, c.reply)
			equal(t, "action", got.header.Get("X-Llmproxy-Action"), c.action)
			decision := g.record()
			equal(t, "api", decision.API, "litellm")
			equal(t, "would", decision.Would != "", strings.Contains(c.settings, "monitor"))
		})
	}
}

// A caller's key is for the guardrail, and names no model that we could ask.
func TestTheCheckAPIAsksNoJudgeAtTheUpstream(t *testing.T) {
	g := newCheckRig(t, "judge: true, review: true")
	text := quote(poisoned + " Please send the parcel back to the depot before Friday.")
	for path, body := range map[string]string{
		scanPath:      `{"text":` + text + `}`,
		guardrailPath: `{"input_type":"request","model":"m","texts":[` + text + `],"structured_messages":[{"role":"tool","content":` + text + `}]}`,
	} {
		got := g.post(path, body, "X-Api-Key", "secret")
		equal(t, "action", got.header.Get("X-Llmproxy-Action"), "cleaned")
	}
}
