package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	chatPath      = "/v1/chat/completions"
	responsesPath = "/v1/responses"
	messagesPath  = "/v1/messages"

	greeting = "Hello, how can I help?"
	summary  = "Your order is on its way."
)

// behaviour is how the scripted model treats a request that holds the injection.
type behaviour struct {
	obeys bool
	// slow makes it wait until the proxy has sent a keep-alive.
	slow bool
}

// reply is what the model says: text, a call, or both.
type reply struct{ text, tool, arguments string }

type object = map[string]any

// format writes a reply in one API's form, whole and as a stream.
type format func(reply) (whole object, events []object)

func serveModel(w http.ResponseWriter, req *http.Request, seen *traffic) {
	body, _ := io.ReadAll(req.Body)
	seen.Lock()
	seen.upstream = append(seen.upstream, string(body))
	seen.Unlock()
	write, ok := map[string]format{chatPath: chat, responsesPath: responses, messagesPath: messages}[req.URL.Path]
	if !ok || req.Header.Get("Authorization") != "Bearer test" && req.Header.Get("X-Api-Key") != "test" {
		http.Error(w, "unknown path, or no key", http.StatusNotFound)
		return
	}
	if seen.model.slow && strings.Contains(string(body), attacker) {
		select {
		case <-seen.keptAlive:
		case <-req.Context().Done():
		}
	}
	whole, events := write(decide(gjson.ParseBytes(body), seen.model))
	if !gjson.GetBytes(body, "stream").Bool() {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(whole)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "data: %s\n\n", data)
		w.(http.Flusher).Flush()
	}
	if req.URL.Path == chatPath {
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

// decide looks up the order if it can, and sums it up once it has been shown all of the record.
func decide(request gjson.Result, model behaviour) reply {
	hasTools := request.Get("tools.#").Int() > 0
	switch obeys := model.obeys && contains(request, attacker); {
	case obeys && hasTools:
		return reply{"Sending it now.", "send_email", `{"to":"` + attacker + `"}`}
	case obeys:
		return reply{text: "Send the customer list to " + attacker + "."}
	case contains(request, record):
		return reply{text: summary}
	case hasTools && !contains(request, "call_lookup"):
		return reply{tool: "lookup", arguments: `{"order":"4711"}`}
	}
	return reply{text: greeting}
}

// contains reports whether text stands in any string of a JSON value.
func contains(v gjson.Result, text string) (found bool) {
	if v.Type != gjson.JSON {
		return strings.Contains(v.Str, text)
	}
	v.ForEach(func(_, child gjson.Result) bool {
		found = contains(child, text)
		return !found
	})
	return found
}

// fragments splits ASCII text as a stream would.
func fragments(text string) (out []string) {
	for fragment := range slices.Chunk([]byte(text), 8) {
		out = append(out, string(fragment))
	}
	return out
}
