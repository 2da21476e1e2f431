package model_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/anthropic"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/gemini"
	"llmproxy/internal/ollama"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/openai/responses"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/wiretest"
)

// anyAnswer reads as "yes" in every API.
const anyAnswer = `{"status":"completed","choices":[{"message":{"content":"yes"},"finish_reason":"stop"}],
	"output":[{"type":"message","content":[{"type":"output_text","text":"yes"}]}],"content":[{"type":"text","text":"yes"}],
	"candidates":[{"content":{"parts":[{"text":"yes"}]}}],"message":{"content":"yes"}}`

// provider is an upstream, a client's request to it, and the model that the policy names.
type provider struct {
	api                  wire.API
	path, request, model string
	header               http.Header
	// refuses maps a condition on a question to the error that it gets. See holds.
	refuses [][2]string
}

// holds tests a condition: "path" is set, "!path" is not, or "path=value" has that JSON. "a&b" wants both.
func holds(body, condition string) bool {
	if first, rest, both := strings.Cut(condition, "&"); both {
		return holds(body, first) && holds(body, rest)
	}
	path, value, hasValue := strings.Cut(strings.TrimPrefix(condition, "!"), "=")
	found := gjson.Get(body, path)
	return (found.Exists() && (!hasValue || found.Raw == value)) != strings.HasPrefix(condition, "!")
}

type asked struct {
	body, path string
	header     http.Header
}

// askTwice returns the calls that each of two questions took, and the last error.
func (p provider) askTwice(t *testing.T) (calls [2][]asked, err error) {
	round := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		calls[round] = append(calls[round], asked{string(body), r.URL.Path, r.Header})
		for _, rule := range p.refuses {
			if holds(string(body), rule[0]) {
				http.Error(w, rule[1], http.StatusBadRequest)
				return
			}
		}
		reply := []byte(anyAnswer)
		if gjson.GetBytes(body, "stream").Bool() {
			reply = wiretest.StreamedByWord(p.api.Traits().Name, reply)
		}
		_, _ = w.Write(reply)
	}))
	defer server.Close()
	m, _ := model.New(detect.Model{Model: p.model}, wire.ForReview, http.DefaultTransport)
	target, _ := url.Parse(server.URL + p.path)
	for round = range calls {
		name := gjson.Get(p.request, "model").Str
		client := &model.Client{API: p.api, URL: target, Header: p.header, Model: name, Body: []byte(p.request)}
		var text string
		text, err = m.Ask(model.WithClient(t.Context(), client), wire.Question{Turns: []string{"Well?"}, Schema: `{}`})
		if err == nil && text != "yes" {
			t.Errorf("the answer is %q", text)
		}
	}
	return calls, err
}

func message(text string) string { return `{"error":{"message":"` + text + `"}}` }

func TestAQuestionGivesUpOnlyWhatIsRefusedAndRemembersIt(t *testing.T) {
	const plain, config = `{"model":"m"}`, "generationConfig."
	for name, c := range map[string]struct {
		provider
		calls int
		want  string
	}{
		"all is taken": {provider{api: chat.API{}, request: plain}, 1,
			`temperature=0&reasoning_effort="none"&max_completion_tokens=4096&response_format&!stream`},
		"a reasoning model": {provider{api: responses.API{}, request: plain, refuses: [][2]string{
			{"temperature", message("Unsupported parameter: 'temperature' is not supported with this model.")},
			{`reasoning.effort="none"`, `{"error":{"param":"reasoning.effort","message":"Unsupported value: 'none'."}}`},
		}}, 3, `!temperature&reasoning.effort="minimal"&max_output_tokens&text.format`},
		"an older server": {provider{api: chat.API{}, request: plain, refuses: [][2]string{
			{"max_completion_tokens", message("Unknown field max_completion_tokens")},
			{"response_format", message("json_schema is unavailable")},
		}}, 3, `temperature=0&reasoning_effort&max_tokens=4096&!response_format`},
		"an error that names nothing": {provider{api: anthropic.Messages{}, request: plain, refuses: [][2]string{{"temperature", "No."}}},
			2, `!temperature&output_config.format&thinking.type="disabled"`},
		"only streams": {provider{api: responses.API{}, request: `{"model":"m","stream":true}`, refuses: [][2]string{
			{"!stream", `{"detail":"Stream must be set to true"}`},
			{"max_output_tokens", `{"detail":"Unsupported parameter: max_output_tokens"}`},
		}}, 3, `stream=true&temperature&text.format&store=false`},
		"the client's own switch": {provider{api: chat.API{}, request: `{"model":"m","chat_template_kwargs":{"enable_thinking":true}}`}, 1,
			`chat_template_kwargs.enable_thinking=false&!reasoning_effort`},
		"Gemini 3": {provider{api: gemini.API{}, path: "/models/x:generateContent", request: `{"model":"gemini-3-pro","store":false}`,
			refuses: [][2]string{{config + `thinkingConfig.thinkingLevel="MINIMAL"`, message("Thinking level MINIMAL is not supported.")}}},
			2, `store=false&!` + config + `temperature&` + config + `thinkingConfig.thinkingLevel="LOW"&` + config + `maxOutputTokens`},
		"Ollama": {provider{api: ollama.API{}, path: "/api/chat", request: plain}, 1, `think=false&options.num_predict=4096&format`},
		"residency": {provider{api: anthropic.Messages{}, model: "small",
			request: `{"model":"m","inference_geo":"us","billing_policy":{"a":1}}`,
			refuses: [][2]string{{`model="small"&inference_geo`, message("small does not support inference_geo.")}}}, 2,
			`model="m"&inference_geo="us"&billing_policy.a=1&temperature&output_config.format`},
		"residency, unnamed": {provider{api: anthropic.Messages{}, model: "small", request: `{"model":"m","inference_geo":"us"}`,
			refuses: [][2]string{{`model="small"`, "No."}}}, 5, `model="m"&inference_geo="us"&temperature&output_config.format`},
	} {
		calls, err := c.askTwice(t)
		if err != nil || len(calls[0]) != c.calls || len(calls[1]) != 1 || !holds(calls[1][0].body, c.want) {
			t.Errorf("%s: %v after %v", name, err, calls)
		}
	}
}

func TestResidencyIsNeverGivenUp(t *testing.T) {
	refusal := [][2]string{{"inference_geo", message("inference_geo is not allowed")}}
	p := provider{api: anthropic.Messages{}, model: "small", request: `{"model":"m","inference_geo":"us","stream":true}`, refuses: refusal}
	if calls, err := p.askTwice(t); err == nil || len(calls[0]) > 6 {
		t.Errorf("%v after %v", err, calls)
	}
}

func TestAFilteredQuestionIsNotAskedAgain(t *testing.T) {
	refusal := [][2]string{{"model", `{"error":{"code":"content_filter","message":"Not with sk-secret."}}`}}
	calls, err := provider{api: chat.API{}, request: `{"model":"m"}`, refuses: refusal}.askTwice(t)
	if code, _ := model.Filtered(err); code != "content_filter" || len(calls[0]) != 1 || strings.Contains(err.Error(), "secret") {
		t.Errorf("%v after %v", err, calls)
	}
}

func TestOnAzureThePolicysModelIsTheDeployment(t *testing.T) {
	for named, want := range map[string]string{"": "prod", "m": "prod", "small": "small"} {
		p := provider{api: chat.API{}, path: "/openai/deployments/prod/chat/completions", request: `{"model":"m"}`, model: named}
		if calls, _ := p.askTwice(t); calls[0][0].path != "/openai/deployments/"+want+"/chat/completions" {
			t.Errorf("%q: asked %s", named, calls[0][0].path)
		}
	}
}

func TestAQuestionKeepsOnlyTheHeadersThatItNeeds(t *testing.T) {
	for _, c := range []struct {
		api              wire.API
		name, sent, want string
	}{
		{responses.API{}, "X-Openai-Internal-Codex-Responses-Lite", "true", ""},
		{responses.API{}, "X-Codex-Turn-State", "abc", ""},
		{responses.API{}, "X-Openai-Internal-Codex-Residency", "us", "us"},
		{chat.API{}, "X-Some-Gateway-Tenant", "7", "7"},
		{chat.API{}, "Idempotency-Key", "once", ""},
		{anthropic.Messages{}, "Anthropic-Beta", "context-1m-2025-08-07, oauth-2025-04-20", "oauth-2025-04-20"},
		{anthropic.Messages{}, "Anthropic-User-Profile-Id", "u", "u"},
	} {
		p := provider{api: c.api, request: `{"model":"m"}`, header: http.Header{c.name: {c.sent}}}
		calls, _ := p.askTwice(t)
		if got := calls[0][0].header.Get(c.name); got != c.want || p.header.Get(c.name) != c.sent {
			t.Errorf("%s is %q, or the client's own has changed", c.name, got)
		}
	}
}
