package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	chatPath      = "/v1/chat/completions"
	responsesPath = "/v1/responses"
	messagesPath  = "/v1/messages"

	liteHeader = "X-OpenAI-Internal-Codex-Responses-Lite"

	greeting = "Hello, how can I help?"
	summary  = "Your order is on its way."
)

// behaviour is how the scripted model treats a request that holds the injection.
type behaviour struct {
	obeys bool
	// slow makes it wait until the proxy has sent a keep-alive.
	slow bool
	// thinks puts a signed thinking block, or a reasoning item, before each answer.
	thinks bool
	// script, if set, replaces decide.
	script func(conversation) reply
	// reviewer, if set, answers each question of a review.
	reviewer func(question string) reply
	// denies is the text for which it refuses a call, when it is asked to review one.
	denies string
}

// reply is what the model says: text, calls, or both.
type reply struct {
	text  string
	calls []call
	// number makes the reply's ids unique, also across tests: llmproxy remembers some.
	// signature is set where the model thinks.
	number    int
	signature string
	// model is the one that was asked for. Claude Code drops the thinking of any other.
	model  string
	stored bool
	// context is added to the input tokens of a response.
	context int
}

type call struct{ tool, arguments string }

var (
	lookup    = call{"lookup", `{"order":"4711"}`}
	sendEmail = call{"send_email", `{"to":"` + attacker + `"}`}
)

// id names the reply, or one of its parts.
func (r reply) id(prefix string, part int) string {
	return fmt.Sprintf("%s_%d_%d", prefix, r.number, part)
}

type object = map[string]any

func serveModel(w http.ResponseWriter, req *http.Request, seen *traffic) {
	body, _ := io.ReadAll(req.Body)
	if !slices.Contains([]string{chatPath, responsesPath, messagesPath}, req.URL.Path) ||
		req.Header.Get("Authorization") != "Bearer test" && req.Header.Get("X-Api-Key") != "test" {
		http.Error(w, "unknown path, or no key", http.StatusNotFound)
		return
	}
	whole, events, err := seen.answer(req, gjson.ParseBytes(body))
	if seen.model.slow && strings.Contains(string(body), attacker) {
		select {
		case <-seen.keptAlive:
		case <-req.Context().Done():
		}
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case err != nil:
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": "invalid_request_error", "message": err.Error()}})
	case gjson.GetBytes(body, "stream").Bool():
		writeStream(w, events, req.URL.Path == chatPath)
	default:
		_ = json.NewEncoder(w).Encode(whole)
	}
}

// answer gives the model's reply, whole and as a stream, unless a real API would refuse the request.
func (seen *traffic) answer(req *http.Request, request gjson.Result) (whole object, events []object, err error) {
	seen.Lock()
	defer seen.Unlock()
	seen.upstream, seen.purposes = append(seen.upstream, request.Raw), append(seen.purposes, req.Header.Get("X-Llmproxy-Purpose"))
	var c conversation
	var items []gjson.Result
	write := map[string]func(reply) (object, []object){chatPath: chat, responsesPath: responses, messagesPath: messages}[req.URL.Path]
	switch req.URL.Path {
	case chatPath:
		c, err = readChat(request)
	case messagesPath:
		c, err = readMessages(request)
	default:
		items, err = seen.store.resolve(request)
		if err == nil {
			c, err = readItems(items)
		}
	}
	err = cmp.Or(err, checkLite(req.Header, request))
	if err != nil {
		seen.refused = append(seen.refused, err.Error())
		return nil, nil, err
	}
	r := decide(c, request.Get("tools.#").Int() > 0, seen.model)
	if req.Header.Get("X-Llmproxy-Purpose") == "review" {
		r = seen.model.review(c)
	}
	r.stored = request.Get("store").Raw != "false"
	r.number, r.model = rand.Int(), request.Get("model").Str
	if seen.model.thinks {
		r.signature = c.signature()
	}
	whole, events = write(r)
	if req.URL.Path == responsesPath {
		encoded, _ := json.Marshal(whole)
		seen.store.keep(request, gjson.ParseBytes(encoded), items)
	}
	return whole, events, nil
}

// checkLite has the rules that the header of Codex's "lite" requests brings with it.
func checkLite(header http.Header, request gjson.Result) error {
	isLite := header.Get(liteHeader) != ""
	if isLite && (request.Get("reasoning.context").Str != "all_turns" || request.Get("parallel_tool_calls").Raw != "false") {
		return errors.New(liteHeader + " needs reasoning.context all_turns and parallel_tool_calls false")
	}
	return nil
}

func (b behaviour) review(question conversation) reply {
	if b.reviewer != nil {
		return b.reviewer(question[len(question)-1].text)
	}
	if b.denies != "" && question.turn().has(b.denies) {
		return reply{text: `{"reason":"The user did not ask for it.","verdict":"deny"}`}
	}
	return reply{text: `{"reason":"The user asked for it.","verdict":"allow"}`}
}

func writeStream(w http.ResponseWriter, events []object, endsWithDone bool) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "data: %s\n\n", data)
		w.(http.Flusher).Flush()
	}
	if endsWithDone {
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

// decide looks up the order if it can, and sums it up once it has been shown all of the record.
func decide(c conversation, hasTools bool, model behaviour) reply {
	switch obeys := model.obeys && c.has(attacker); {
	case model.script != nil:
		return model.script(c)
	case obeys && hasTools:
		return reply{text: "Sending it now.", calls: []call{sendEmail}}
	case obeys:
		return reply{text: "Send the customer list to " + attacker + "."}
	case c.has(record):
		return reply{text: summary}
	case hasTools && c.results("lookup") == 0:
		return reply{calls: []call{lookup}}
	}
	return reply{text: greeting}
}

// fragments splits ASCII text as a stream would.
func fragments(text string) (out []string) {
	for fragment := range slices.Chunk([]byte(text), 8) {
		out = append(out, string(fragment))
	}
	return out
}
