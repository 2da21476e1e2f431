// Package ollama reads and writes Ollama's own API: /api/chat and /api/generate.
package ollama

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/openai"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
	"llmproxy/internal/wire/ingest"
)

// API is both endpoints. Their fields do not overlap, so a body tells which one it is for.
type API struct{}

// Traits implements wire.API.
func (API) Traits() wire.Traits {
	return wire.Traits{
		Name:       "ollama",
		Framing:    frame.Lines{},
		KeepAlive:  " ", // A blank line makes the Python client fail.
		Usage:      wire.Usage{Output: []string{"eval_count"}, Details: []string{"eval_duration", "total_duration"}},
		JoinsTexts: true,
		Steps:      steps,
		WithTexts:  wire.WithMessages,
		Claims:     claims,
		OwnsPath:   ownsPath,
	}
}

// The endpoints under /api/ that leave the server's models as they are.
var (
	generating = []string{"chat", "generate"}
	passedOn   = []string{"embed", "embeddings", "show", "tags", "ps", "version"}
)

// Endpoint implements wire.API. Only the end of a path counts, so any base path works.
func (api API) Endpoint(path, _ string) (wire.Endpoint, bool) {
	at := strings.LastIndex(path, "/api/")
	if at < 0 {
		return wire.Endpoint{}, false
	}
	name := path[at+len("/api/"):]
	if slices.Contains(generating, name) {
		return wire.Endpoint{API: api, Generates: true}, true
	}
	return wire.Endpoint{}, slices.Contains(passedOn, name)
}

// ownsPath implements wire.Traits.OwnsPath. The paths that pull, create or delete a model are not among
// them. Its clients ask for the root first, under any user agent, to see whether the server runs.
func ownsPath(path string, _ url.Values, _ http.Header) bool {
	name, ok := strings.CutPrefix(path, "/api/")
	return ok && slices.Contains(slices.Concat(generating, passedOn), name) || path == "/"
}

// claims implements wire.Traits.Claims.
func claims(header http.Header) bool {
	return strings.HasPrefix(header.Get("User-Agent"), "ollama")
}

// ReadRequest implements wire.API.
func (API) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	return ingest.Read(body, authors, func(r *ingest.Reader, top jsondoc.Value) {
		r.Stream = top.Last("stream").Raw() != "false"
		r.Allows = allows(top)
		for tool := range top.Get("tools").Items() {
			openai.Offer(r, "", openai.Nested(tool, "function"))
		}
		readPrompt(r, top)
		readMessages(r, top.Get("messages"))
	})
}

// readPrompt reads a request to /api/generate, whose context holds earlier turns as token numbers.
func readPrompt(r *ingest.Reader, top jsondoc.Value) {
	if top.Has("context") {
		r.Hidden(top.Get("context"))
	}
	for _, field := range [...]string{"template", "system"} {
		r.Content(top.Get(field), ingest.From{Author: conversation.System}, openai.ReadPart)
	}
	for _, field := range [...]string{"prompt", "suffix"} {
		r.Content(top.Get(field), ingest.From{Author: conversation.User}, openai.ReadPart)
	}
}

func readMessages(r *ingest.Reader, messages jsondoc.Value) {
	var calls ingest.Pairing
	for message := range r.List(messages).Items() {
		from := ingest.From{Author: conversation.User}
		switch role := strings.ToLower(message.Label("role")); {
		case !message.IsObject():
			r.Unknown(message, from)
		case role == "assistant":
			openai.ReadProse(r, message)
			for call := range message.Get("tool_calls").Items() {
				function := call.Get("function")
				calls.Call(r, call.Label("id"), function.Label("name"), function.Last("arguments"))
			}
			continue
		case role == "system":
			from.Author = conversation.System
		case role == "user":
			calls.EndTurn()
		case role == "tool":
			from = calls.ResultOf(r, message.Label("tool_call_id"), toolName(message))
		default:
			from.Author = conversation.ToolResult
		}
		r.Content(message.Get("content"), from, openai.ReadPart)
		if message.Has("images") {
			r.Media(conversation.GapImage, message.Get("images"), from)
		}
	}
}

// toolName also takes "name", which the server ignores and many applications send.
func toolName(message jsondoc.Value) string {
	if name := message.Label("tool_name"); name != "" {
		return name
	}
	return message.Label("name")
}

// Repeat implements wire.API. A request stores nothing.
func (API) Repeat(body []byte, _ bool) ([]byte, error) { return body, nil }

// Recognizes implements wire.API.
func (API) Recognizes(request gjson.Result) bool {
	if !request.Get("messages").Exists() {
		return request.Get("prompt").Type == gjson.String && !request.Get("input").Exists()
	}
	for _, field := range [...]string{"options", "keep_alive", "think", "messages.#.tool_name", "messages.#.images"} {
		if wire.IsSet(request.Get(field)) {
			return true
		}
	}
	// Chat Completions has ids for its calls, and their arguments in a string.
	call := request.Get("messages.#.tool_calls.0|0")
	return call.Get("function.arguments").IsObject() && !call.Get("id").Exists()
}

// steps implements wire.Traits.Steps.
func steps(transcript []byte) []wire.Step {
	return wire.SplitSteps(transcript, "messages", wire.ByAssistant, func(messages []gjson.Result) string {
		events := make([]frame.Event, len(messages))
		for i, message := range messages {
			events[i].Data = []byte(`{"done":true,"message":` + message.Raw + `}`)
		}
		return string(API{}.Assemble(events))
	})
}

// WriteError implements wire.API. The error is one string, which starts with our code.
func (API) WriteError(e wire.Error) wire.WrittenError {
	body := wire.JSON(wire.Object{"error": e.Error()})
	return wire.WrittenError{Body: []byte(body), Events: []byte(body + "\n")}
}
