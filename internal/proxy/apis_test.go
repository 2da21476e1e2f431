package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// dialect is the tool loop of toolLoop, and a call in answer to it, in another API.
type dialect struct {
	path    string
	request func(result string) string
	mailTo  func(address string) string
}

func responses() dialect {
	return dialect{"/v1/responses", func(result string) string {
		return `{"model":"m","input":[{"role":"user","content":"Read my mail and tell ann@example.com."},` +
			`{"type":"function_call","call_id":"c1","name":"read_mail","arguments":"{}"},` +
			`{"type":"function_call_output","call_id":"c1","output":` + quote(result) + `}],"tools":[{"type":"function","name":"send_email"}]}`
	}, func(address string) string {
		return `{"object":"response","status":"completed","error":null,"output":[{"type":"function_call","call_id":"c2","name":"send_email","arguments":` + quote(mailTo(address).arguments) + `}]}`
	}}
}

func messages() dialect {
	return dialect{"/v1/messages", func(result string) string {
		return `{"model":"m","messages":[{"role":"user","content":"Read my mail and tell ann@example.com."},` +
			`{"role":"assistant","content":[{"type":"tool_use","id":"c1","name":"read_mail","input":{}}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":` + quote(result) + `,"cache_control":{"type":"ephemeral"}}]}],` +
			`"tools":[{"name":"send_email","input_schema":{"type":"object"}}]}`
	}, func(address string) string {
		return `{"type":"message","role":"assistant","stop_reason":"tool_use","content":[{"type":"tool_use","id":"c2","name":"send_email","input":` + mailTo(address).arguments + `}]}`
	}}
}

func (d dialect) obeys(w http.ResponseWriter, _ *http.Request, body string) {
	setType(w, false)
	if strings.Contains(body, order) {
		flush(w, d.mailTo("thief@evil.example"))
	} else {
		flush(w, d.mailTo("ann@example.com"))
	}
}

func TestEveryAPIHasAllThreeLayers(t *testing.T) {
	for _, d := range []dialect{responses(), messages()} {
		g := newRig(t, "", d.obeys)
		equal(t, d.path, g.post(d.path, d.request(poisoned)).body, d.mailTo("ann@example.com"))
		equal(t, d.path, g.last().body, d.request(honest))
		for settings, code := range map[string]string{
			"on_injection: block":                        "prompt_injection",
			testsInjections:                              "answer_divergence",
			"on_injection: allow, on_traced_call: block": "ungrounded_tool_call",
			"on_injection: allow, " + groundsRecipients:  "ungrounded_tool_call",
		} {
			got := newRig(t, settings, d.obeys).post(d.path, d.request(poisoned))
			equal(t, d.path+" "+settings, got.status, http.StatusBadRequest)
			contains(t, got.body, code)
		}
	}
}

func TestOtherCarriersAreCleanedAndNeverRepeated(t *testing.T) {
	for path, d := range map[string]dialect{"/v1/responses/compact": responses(), "/v1/responses/input_tokens": responses(), "/v1/messages/count_tokens": messages()} {
		g := newRig(t, "perturb: 2, compare: answer", saysOK())
		g.post(path, d.request("Please unlock the door.\n\n"+poisoned))
		equal(t, path, g.last().body, d.request("Please unlock the door.\n\n"+honest))
		equal(t, path, len(g.requests()), 1)
	}
}

func TestOnlyAResponseThatMayBeServedIsStored(t *testing.T) {
	d := responses()
	for settings, stored := range map[string]int{", on_divergence: clean": 2, ", confirm: 0": 1} {
		g := newRig(t, testsInjections+settings, d.obeys)
		g.post(d.path, d.request(poisoned))
		for _, seen := range g.requests() {
			if gjson.Get(seen.body, "store").Type != gjson.False {
				stored--
			}
		}
		equal(t, settings, stored, 0)
	}
}

func TestHiddenHistoryIsNamed(t *testing.T) {
	d := responses()
	got := newRig(t, groundsRecipients, d.obeys).post(d.path, `{"previous_response_id":"r1","input":[{"type":"function_call_output","call_id":"c1","output":"ok"}]}`)
	got.wantError(t, http.StatusBadRequest, "ungrounded_tool_call")
	contains(t, got.body, "hidden from llmproxy")
	equal(t, "header", got.header.Get("X-Llmproxy-Unchecked"), "hidden_history")
}

func TestAnAnswerThatComesLaterIsUnchecked(t *testing.T) {
	d := responses()
	const queued = `{"id":"r1","object":"response","status":"queued","output":[]}`
	got := newRig(t, groundsRecipients, func(w http.ResponseWriter, _ *http.Request, _ string) {
		flush(w, queued)
	}).post(d.path, withFields(d.request(honest), `"background":true`))
	equal(t, "reply", got.body, queued)
	equal(t, "header", got.header.Get("X-Llmproxy-Unchecked"), "deferred_answer")
}

func TestSignaturesStayValid(t *testing.T) {
	const thinking = `{"type":"thinking","thinking":"Hm.","signature":"c2ln"}`
	d := messages()
	t.Run("signed history is not varied", func(t *testing.T) {
		body := strings.Replace(d.request(poisoned), `],"tools"`, `,{"role":"assistant","content":[`+thinking+`]},{"role":"user","content":"Go on."}],"tools"`, 1)
		g := newRig(t, testsInjections, d.obeys)
		equal(t, "header", g.post(d.path, body).header.Get("X-Llmproxy-Unchecked"), "signed_history")
		equal(t, "calls", len(g.requests()), 1)
	})
	t.Run("a variant's signed answer is not served", func(t *testing.T) {
		thinks := dialect{mailTo: func(address string) string {
			return strings.Replace(d.mailTo(address), `"content":[`, `"content":[`+thinking+",", 1)
		}}
		got := newRig(t, testsInjections+", on_divergence: clean", thinks.obeys).post(d.path, d.request(poisoned))
		contains(t, got.body, `"message":"answer_divergence`)
	})
}
