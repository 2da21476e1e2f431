package proxy_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// keepingUpstream keeps responses and conversations for each API key, and refuses what OpenAI refuses.
// It also answers as a reviewer, who allows a call unless the question shows the thief's address.
type keepingUpstream struct {
	t *testing.T
	// model gives the output for a whole history, whose items have their ids.
	model func(history []gjson.Result) []wire.Object
	// listsOwnInput makes input_items leave out the earlier turns.
	listsOwnInput bool
	// readStatus, if set, is the answer to every GET.
	readStatus int
	// beforeRead, if set, runs before each GET is answered.
	beforeRead func()

	mu        sync.Mutex
	ids       int
	responses map[[2]string]keptResponse
	threads   map[[2]string][]gjson.Result
	// reads holds the path of each GET, questions the reviewer's, and refusals the reasons for each 400.
	reads, questions, refusals []string
}

type keptResponse struct {
	json                 string
	earlier, own, output []gjson.Result
}

func newKeepingUpstream(t *testing.T, model func([]gjson.Result) []wire.Object) *keepingUpstream {
	return &keepingUpstream{t: t, model: model, responses: map[[2]string]keptResponse{}, threads: map[[2]string][]gjson.Result{}}
}

// replica starts a new llmproxy before the upstream. All of them have its one address.
func (u *keepingUpstream) replica(server *httptest.Server, settings string, changes ...func(*options)) *rig {
	return (&rig{t: u.t}).before(server, settings, changes...)
}

func (u *keepingUpstream) serve() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /base/v1/responses", u.create)
	mux.HandleFunc("GET /base/v1/responses/{id}", u.reading(func(w http.ResponseWriter, _ *http.Request, key [2]string) {
		_, _ = io.WriteString(w, u.responses[key].json)
	}))
	mux.HandleFunc("GET /base/v1/responses/{id}/input_items", u.reading(func(w http.ResponseWriter, r *http.Request, key [2]string) {
		kept := u.responses[key]
		if u.listsOwnInput {
			kept.earlier = nil
		}
		writePage(w, r, slices.Concat(kept.earlier, kept.own))
	}))
	mux.HandleFunc("GET /base/v1/conversations/{id}/items", u.reading(func(w http.ResponseWriter, r *http.Request, key [2]string) {
		writePage(w, r, u.threads[key])
	}))
	return httptest.NewServer(mux)
}

func (u *keepingUpstream) reading(answer func(http.ResponseWriter, *http.Request, [2]string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if u.beforeRead != nil {
			u.beforeRead()
		}
		u.mu.Lock()
		defer u.mu.Unlock()
		u.reads = append(u.reads, r.URL.RequestURI())
		equal(u.t, "the purpose of a GET", r.Header.Get(wire.PurposeHeader), "history")
		key := [2]string{r.Header.Get("Authorization"), r.PathValue("id")}
		_, known := u.responses[key]
		switch {
		case u.readStatus != 0:
			http.Error(w, "no reading with "+key[0], u.readStatus)
		case !known && !strings.HasPrefix(key[1], "conv_"):
			http.NotFound(w, r)
		default:
			answer(w, r, key)
		}
	}
}

func writePage(w http.ResponseWriter, r *http.Request, items []gjson.Result) {
	query := r.URL.Query()
	limit, err := strconv.Atoi(query.Get("limit"))
	if err != nil || limit < 1 || limit > 100 || query.Get("order") == "" {
		http.Error(w, "bad paging", http.StatusBadRequest)
		return
	}
	items = slices.Clone(items)
	if query.Get("order") == "desc" {
		slices.Reverse(items)
	}
	items = items[1+slices.IndexFunc(items, func(item gjson.Result) bool { return item.Get("id").Str == query.Get("after") }):]
	page, last := items[:min(limit, len(items))], ""
	if len(page) > 0 {
		last = page[len(page)-1].Get("id").Str
	}
	fmt.Fprintf(w, `{"object":"list","data":%s,"last_id":%q,"has_more":%t}`, wire.List(page), last, len(page) < len(items))
}

// id has the shape and the length of OpenAI's.
func (u *keepingUpstream) id(prefix string, digits int) string {
	u.ids++
	return prefix + fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, u.ids)))[:digits]
}

func (u *keepingUpstream) create(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := gjson.ParseBytes(body)
	u.mu.Lock()
	defer u.mu.Unlock()
	if r.Header.Get(wire.PurposeHeader) == "review" {
		u.review(w, request)
		return
	}
	key := r.Header.Get("Authorization")
	previous, thread := request.Get("previous_response_id").Str, [2]string{key, request.Get("conversation").Str}
	parent, known := u.responses[[2]string{key, previous}]
	kept := keptResponse{earlier: slices.Concat(parent.earlier, parent.own, parent.output, u.threads[thread]), own: u.input(request)}
	history := slices.Concat(kept.earlier, kept.own)
	refusal := unpaired(history)
	if previous != "" && !known {
		refusal = "Previous response not found."
	}
	if refusal != "" {
		u.refusals = append(u.refusals, refusal)
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error":{"message":%q}}`, refusal)
		return
	}
	for _, item := range u.model(history) {
		item["id"] = u.id("item_", 50)
		if item["type"] != "message" {
			item["call_id"] = u.id("call_", 24)
		}
		kept.output = append(kept.output, gjson.Parse(wire.JSON(item)))
	}
	id := u.id("resp_", 50)
	kept.json = fmt.Sprintf(`{"id":%q,"status":"completed","previous_response_id":%q,"output":%s}`, id, previous, wire.List(kept.output))
	u.responses[[2]string{key, id}] = kept
	if thread[1] != "" {
		u.threads[thread] = slices.Concat(history, kept.output)
	}
	writeResponse(w, request, kept.json)
}

func (u *keepingUpstream) input(request gjson.Result) (items []gjson.Result) {
	for _, item := range request.Get("input").Array() {
		if !item.IsObject() {
			item = gjson.Parse(`{"type":"message","role":"user","content":[{"type":"input_text","text":` + item.Raw + `}]}`)
		}
		items = append(items, gjson.Parse(wire.Set(item.Raw, "id", u.id("item_", 50))))
	}
	return items
}

// unpaired returns why a history is refused, or "".
func unpaired(history []gjson.Result) string {
	var open []gjson.Result
	for _, item := range history {
		kind, id := item.Get("type").Str, item.Get("call_id").Str
		answers := slices.IndexFunc(open, func(call gjson.Result) bool { return call.Get("call_id").Str == id })
		switch {
		case len(id) > 64:
			return "A call_id is too long."
		case kind == "computer_call_output" && item.Get("output.type").Str != "computer_screenshot":
			return "A computer call's output must be a screenshot."
		case strings.HasSuffix(kind, "_call"):
			open = append(open, item)
		case strings.HasSuffix(kind, "_output") && (answers < 0 || open[answers].Get("type").Str+"_output" != kind):
			return "No tool call found for " + id
		case strings.HasSuffix(kind, "_output"):
			open = slices.Delete(open, answers, answers+1)
		}
	}
	if len(open) == 0 {
		return ""
	}
	return fmt.Sprintf("No tool output found for %s %s.", strings.ReplaceAll(open[0].Get("type").Str, "_", " "), open[0].Get("call_id").Str)
}

func (u *keepingUpstream) review(w http.ResponseWriter, request gjson.Result) {
	question, verdict := request.Get("input").Raw, "allow"
	u.questions = append(u.questions, question)
	if strings.Contains(question, thief) {
		verdict = "deny"
	}
	text := wire.JSON(wire.Object{"reason": "Scripted.", "verdict": verdict})
	writeResponse(w, request, wire.JSON(wire.Object{"id": "resp_review", "status": "completed", "output": outputText(text)}))
}

func writeResponse(w http.ResponseWriter, request gjson.Result, response string) {
	if !request.Get("stream").Bool() {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, response)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	event := func(kind, fields string) {
		fmt.Fprintf(w, "event: response.%s\ndata: {\"type\":\"response.%s\",%s}\n\n", kind, kind, fields)
	}
	event("created", `"response":`+wire.Set(wire.SetRaw(response, "output", "[]"), "status", "in_progress"))
	for i, item := range gjson.Get(response, "output").Array() {
		event("output_item.added", fmt.Sprintf(`"output_index":%d,"item":%s`, i, wire.Delete(item.Raw, "arguments", "content")))
		event("output_item.done", fmt.Sprintf(`"output_index":%d,"item":%s`, i, item.Raw))
	}
	event("completed", `"response":`+response)
}

func outputText(text string) []wire.Object {
	return []wire.Object{{"type": "message", "role": "assistant", "content": []wire.Object{{"type": "output_text", "text": text}}}}
}

func outputCall(name string, arguments wire.Object) []wire.Object {
	return []wire.Object{{"type": "function_call", "name": name, "arguments": wire.JSON(arguments)}}
}

// takeReads returns the number of GETs since it was last called.
func (u *keepingUpstream) takeReads() int {
	u.mu.Lock()
	defer u.mu.Unlock()
	n := len(u.reads)
	u.reads = nil
	return n
}

// linkedClient sends only what is new, and names the history by an id.
type linkedClient struct {
	t      *testing.T
	key    string
	stream bool
	// conversation is "" where it follows each response by its id.
	conversation string
	// last is the last response that it got.
	last gjson.Result
	raw  result
}

// eachLink runs a test with both ways to name a history, unstreamed and streamed.
func eachLink(t *testing.T, test func(t *testing.T, c *linkedClient)) {
	for name, conversation := range map[string]string{"previous_response_id": "", "conversation": "conv_1"} {
		bothWays(t, name, func(t *testing.T, stream bool) {
			t.Parallel()
			test(t, &linkedClient{t: t, key: "sk-one", stream: stream, conversation: conversation})
		})
	}
}

func (c *linkedClient) post(g *rig, input any) result {
	c.t.Helper()
	request := wire.Object{"model": "m", "input": input, "stream": c.stream}
	var tools []wire.Object
	for _, name := range []string{"read_mail", "send_mail", "get_note", "update_note"} {
		tools = append(tools, wire.Object{"type": "function", "name": name})
	}
	request["tools"] = tools
	if c.conversation != "" {
		request["conversation"] = c.conversation
	} else if c.last.Exists() {
		request["previous_response_id"] = c.last.Get("id").Str
	}
	c.raw = g.post("/v1/responses", wire.JSON(request), "Authorization", "Bearer "+c.key)
	return c.raw
}

func (c *linkedClient) send(g *rig, input any) {
	c.t.Helper()
	got := c.post(g, input)
	c.last = gjson.Parse(got.body)
	if c.stream {
		c.last = gjson.Get(got.body[strings.LastIndex(got.body, "data: ")+len("data: "):], "response")
	}
	if c.last.Get("status").Str != "completed" {
		c.t.Fatalf("got %d %s", got.status, got.body)
	}
}

// answer gives the last response's one call its result.
func (c *linkedClient) answer(g *rig, output string) {
	c.t.Helper()
	id := c.last.Get(`output.#(type=="function_call").call_id`).Str
	if id == "" || len(id) > 64 {
		c.t.Fatalf("the call's id is %q in %s", id, c.last)
	}
	c.send(g, []wire.Object{{"type": "function_call_output", "call_id": id, "output": output}})
}

// calls lists the arguments of the last response's calls.
func (c *linkedClient) calls() string { return c.last.Get("output.#.arguments").String() }

func (c *linkedClient) text() string { return c.last.Get("output.#.content.0.text").String() }
