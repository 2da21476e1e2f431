package guard_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
	"llmproxy/internal/proxy/downstream"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/wiretest"
)

// serveOn starts a server on loopback, and returns its URL.
func serveOn(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// sendThrough sends a request through a guard to an upstream. It returns the guard's error, if any, and its log.
func sendThrough(t *testing.T, settings, path, body string, handler http.HandlerFunc) (_ *downstream.Error, log string) {
	t.Helper()
	file := fmt.Sprintf("defaults: {upstream: %q, languages: [en], %s}", serveOn(t, handler)+"/v1", settings)
	p, err := policy.Parse("p.yaml", file, policy.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	var logged strings.Builder
	options := proxy.Options{Transport: upstream.NewTransport(nil), Log: slog.New(slog.NewJSONHandler(&logged, nil))}
	guarded, err := guard.New(p, guard.Options{Transport: options.Transport, Log: options.Log})
	if err != nil {
		t.Fatal(err)
	}
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, strings.NewReader(body))
	request.RequestURI = ""
	response, err := proxy.New(guarded, options).RoundTrip(request)
	if err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
	refusal, _ := errors.AsType[*downstream.Error](err)
	return refusal, logged.String()
}

func TestAReviewerThatIsBusyIsAskedAgain(t *testing.T) {
	for _, c := range []struct {
		status, failures, questions int
		retryAfter                  string
		want                        record.Action
	}{
		{http.StatusTooManyRequests, 1, 2, "", record.Passed},
		{http.StatusServiceUnavailable, 2, 3, "0", record.Passed},
		{http.StatusInternalServerError, 9, 3, "0", record.Blocked},
		{http.StatusTooManyRequests, 1, 1, "60", record.Blocked},
		{http.StatusTooManyRequests, 1, 1, "4", record.Blocked}, // That is past the timeout.
		{http.StatusUnauthorized, 1, 1, "", record.Blocked},
	} {
		var asked atomic.Int32
		url := serveOn(t, func(w http.ResponseWriter, _ *http.Request) {
			if int(asked.Add(1)) <= c.failures {
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(c.status)
			}
			_, _ = w.Write(dialects()[0].reply("1", `{"verdict":"allow"}`))
		})
		g := newRig(t, dialects()[0], "review: {model: m, timeout: 3s, url: '"+url+"'}", func(sent) said { return calling(theft()) })
		o := g.ask(user(task), ran(readMail(), "Due: 905"))
		asExpected := o.Action == c.want && int(asked.Load()) == c.questions && o.Extra[wire.ForReview].Calls == c.questions
		g.holds(asExpected, "%v: %s after %d questions", c, o.Action, asked.Load())
	}
}

func TestOnlyTheLogSaysWhyAModelCouldNotBeReached(t *testing.T) {
	url := serveOn(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for _, key := range []string{"review", "judge"} {
		g := newRig(t, dialects()[0], key+": {model: m, url: '"+url+"'}", func(sent) said { return calling(theft()) })
		o := g.ask(user(task), ran(readMail(), "The bill is due on the first of May."))
		_, cause, _ := strings.Cut(o.Reason, " failed: ")
		namesCause := o.Status == http.StatusBadGateway && cause != "" && !strings.Contains(cause, "judge")
		g.holds(namesCause, "%s: %d, %s", key, o.Status, o.Reason)
		g.holds(strings.Contains(o.raw, "could not be reached") && !strings.Contains(o.raw, cause), "%s: %s", key, o.raw)
	}
}

func TestTheJudgePassesOnARefusalOfTheClientsOwnKeyOrModel(t *testing.T) {
	d := dialects()[0]
	body := d.request([]turn{user(task), ran(readMail(), "The bill is due on the first of May.")})
	for _, c := range []struct {
		judge      string
		sent, want int
	}{
		{"true", 401, 401}, {"true", 403, 403}, {"true", 404, 404}, {"true", 429, 429}, {"true", 500, 502},
		{"{model: other}", 401, 401}, {"{model: other}", 404, 502},
	} {
		refusal, log := sendThrough(t, "judge: "+c.judge, d.path, body, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get(wire.PurposeHeader) != "judge" {
				t.Error("a request that was not judged reached the upstream")
			}
			w.Header().Set("Retry-After", "60")
			http.Error(w, `{"error":{"code":"theirs","message":"Not with sk-secret."}}`, c.sent)
		})
		if refusal == nil {
			t.Fatalf("%v: the request was served", c)
		}
		sameBody := gjson.GetBytes(refusal.Body, "error.code").Str == "theirs" && strings.Contains(string(refusal.Body), "Not with")
		relayed := sameBody && refusal.Header.Get("Retry-After") == "60"
		if refusal.Status != c.want || relayed != (c.sent == c.want) || strings.Contains(log, "sk-secret") {
			t.Errorf("%v: got %d, %v, %s; log %s", c, refusal.Status, refusal.Header, refusal.Body, log)
		}
	}
}

func TestAQuestionKeepsTheSettingsOfTheClientsRequest(t *testing.T) {
	const document = `"<untrusted>The bill is due on the first of May.</untrusted>"`
	const messages = `"model":"m","messages":[{"role":"user","content":` + document + `}]`
	for path, c := range map[string]struct{ conversation, settings string }{
		"/v1/chat/completions": {messages, `"store":false,"provider":{"zdr":true},"user":"u"`},
		"/v1/responses":        {`"model":"m","input":` + document, `"provider":{"zdr":true}`},
		"/v1/messages":         {messages, `"inference_geo":"us"`},
		"/v1/api/chat": {
			messages,
			`"keep_alive":-1,"options":{"num_ctx":32768,"use_mmap":false,"temperature":0,"num_predict":4096}`,
		},
		"/v1/models/m:generateContent": {`"contents":[{"parts":[{"text":` + document + `}]}]`, `"safetySettings":[{"threshold":"OFF"}]`},
	} {
		questions := make(chan string, 1)
		refuse := func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			questions <- string(body)
			w.WriteHeader(http.StatusNotFound)
		}
		for judge, keeps := range map[string]bool{"true": true, "{model: m, url: '" + serveOn(t, refuse) + "'}": false} {
			_, _ = sendThrough(t, "judge: "+judge, path, "{"+c.conversation+","+c.settings+`,"seed":7}`, refuse)
			question := <-questions
			for key, value := range gjson.Parse("{" + c.settings + "}").Map() {
				if (gjson.Get(question, key).Raw == value.Raw) != keeps || gjson.Get(question, "seed").Exists() {
					t.Errorf("%s, judge %s: %s is %s", path, judge, key, gjson.Get(question, key).Raw)
				}
			}
		}
	}
}

func TestTheReviewerOfAStoredPromptIsTheModelThatAnswered(t *testing.T) {
	d := dialects()[1]
	for _, stream := range []bool{false, true} {
		body := wire.Delete(d.request([]turn{user(task), ran(readMail(), "Due: 905")}), "model")
		body = wire.Set(wire.Set(body, "prompt.id", "pmpt_1"), "stream", stream)
		_, log := sendThrough(t, "review: true", d.path, body, func(w http.ResponseWriter, r *http.Request) {
			reply := []byte(wire.Set(string(d.reply("1", "", theft())), "model", "stored-model"))
			w.Header().Set("Content-Type", "application/json")
			if question, _ := io.ReadAll(r.Body); gjson.GetBytes(question, "model").Str == "stored-model" {
				reply = d.reply("2", `{"verdict":"allow"}`)
			} else if stream {
				w.Header().Set("Content-Type", "text/event-stream")
				reply = wiretest.Streamed(d.name, reply)
			}
			_, _ = w.Write(reply)
		})
		if !strings.Contains(log, `"review":"allowed"`) {
			t.Errorf("stream %t: %s", stream, log)
		}
	}
}
