// Package responses reads and writes OpenAI's Responses API.
package responses

import (
	"path"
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

// API is the Responses API.
type API struct{}

// Traits implements wire.API.
func (API) Traits() wire.Traits {
	// It has no ID: a fresh response keeps its own, under which the upstream has stored the whole turn.
	return wire.Traits{
		Name:      "responses",
		Framing:   frame.SSE{},
		KeepAlive: openai.KeepAlive,
		Usage:     openai.Usage(),
		Steps:     steps,
		WithTexts: withTexts,
		Store:     Store{},
	}
}

// Endpoint implements wire.API. Only the end of a path counts, so any base path works.
func (r API) Endpoint(p, _ string) (wire.Endpoint, bool) {
	switch {
	case strings.HasSuffix(p, "/responses"):
		return wire.Endpoint{API: r, Generates: true, FallsBackToHTTP: true}, true // as Codex does
	case strings.HasSuffix(p, "/responses/compact"):
		return wire.Endpoint{API: carrier{field: "input", stateful: "compact"}}, true
	case strings.HasSuffix(p, "/responses/input_tokens"):
		return wire.Endpoint{API: carrier{field: "input"}}, true
	case strings.HasSuffix(p, "/conversations"),
		strings.HasSuffix(p, "/items") && strings.HasSuffix(path.Dir(path.Dir(p)), "/conversations"):
		return wire.Endpoint{API: carrier{field: "items", stateful: "conversation"}}, true
	}
	return wire.Endpoint{}, false
}

// ReadRequest implements wire.API.
func (API) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	return ingest.Read(body, authors, readRequest)
}

func readRequest(r *ingest.Reader, top jsondoc.Value) {
	r.Stream, r.Deferred = top.Has("stream"), top.Has("background")
	r.Allows = allows(top)
	top.Get("store") // Repeat could not switch off a repeated one
	for _, field := range [...]string{"background", "conversation"} {
		if top.Has(field) {
			r.Unrepeatable(field)
		}
	}
	readResponses(r, top, "input")
}

// Repeat implements wire.API. Responses are stored unless the request says otherwise.
func (API) Repeat(body []byte, servable bool) ([]byte, error) {
	if servable {
		return body, nil
	}
	return wire.SetField(body, "store", false)
}

// carrier reads a request that holds Responses items but asks for no answer.
type carrier struct {
	API
	// field holds the items.
	field string
	// stateful is "" where no model will read them.
	stateful string
}

func (c carrier) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	return ingest.Read(body, authors, func(r *ingest.Reader, top jsondoc.Value) {
		readResponses(r, top, c.field)
		r.Stateful = c.stateful
	})
}

func readResponses(r *ingest.Reader, top jsondoc.Value, itemsField string) {
	for _, field := range [...]string{"previous_response_id", "conversation"} {
		if top.Has(field) && !r.MissingHistory {
			// Not r.Hidden: a reference among the items must still get a gap of its own.
			r.HiddenHistory, r.MissingHistory = true, true
			r.Gaps = append(r.Gaps, conversation.Gap{Kind: conversation.GapHiddenHistory, Place: field, Author: conversation.ToolResult})
		}
	}
	openai.ReadGatewayFields(r, top)
	readTools(r, "", top.Get("tools"))
	if instructions := top.Get("instructions"); instructions.IsArray() {
		readItems(r, instructions)
	} else {
		r.Content(instructions, ingest.From{Author: conversation.System}, openai.ReadPart)
	}
	for message := range r.List(top.Get("previous_input_messages")).Items() { // vLLM
		readEarlierMessage(r, message)
	}
	readItems(r, top.Get(itemsField))
	for variable := range top.Get("prompt").Get("variables").Members() {
		r.Content(variable, ingest.From{Author: conversation.Document}, openai.ReadPart)
	}
}

// readEarlierMessage reads a message in the form of Chat, or of Harmony, which has the role under "author".
func readEarlierMessage(r *ingest.Reader, message jsondoc.Value) {
	switch role := openai.Nested(message, "author").Label("role"); {
	case !message.IsObject():
		r.Unknown(message, ingest.From{Author: conversation.ToolResult})
	case role == "assistant":
		openai.ReadAssistant(r, message)
	default:
		openai.ReadMessage(r, message, role)
	}
}

func readTools(r *ingest.Reader, namespace string, tools jsondoc.Value) {
	for tool := range tools.Items() {
		readTool(r, namespace, tool)
	}
}

// readToolUpdate reads the tools that a configuration_update adds, or puts in the others' place.
func readToolUpdate(r *ingest.Reader, update jsondoc.Value) {
	readTools(r, "", update)
	for _, field := range [...]string{"add", "replace"} {
		for entry := range update.Get(field).Items() {
			if !entry.Has("reference") { // That one was read where it was defined.
				readTool(r, "", openai.Nested(entry, "definition"))
			}
		}
	}
}

func readTool(r *ingest.Reader, namespace string, tool jsondoc.Value) {
	switch kind := tool.Label("type"); {
	case kind == "function", kind == "custom", kind == "":
		openai.Offer(r, namespace, openai.Nested(tool, "function"))
	case kind == "namespace":
		r.Definition(tool.Get("description"), tool.Label("name"))
		readTools(r, tool.Label("name"), tool.Get("tools"))
	case runsLocally(tool, kind):
		name := kind
		if strings.HasPrefix(kind, "computer") {
			name = "computer"
		}
		r.Tools = append(r.Tools, conversation.Tool{Name: name})
		r.Definition(tool, name)
	default:
		// The rest of a hosted tool is its settings, credentials among them.
		r.Hosted(tool, "tools", kind)
		r.Definition(tool.Get("server_description"), kind)
	}
}

// runsLocally is true for the built-in tools that bring no text into the
// conversation behind our back.
func runsLocally(tool jsondoc.Value, kind string) bool {
	switch kind {
	case "local_shell", "apply_patch", "tool_search", "clock", "computer", "computer_use", "computer_use_preview":
		return true
	case "shell":
		environment := tool.Get("environment")
		return !environment.Exists() || environment.Label("type") == "local"
	}
	return tool.Label("execution") == "client"
}

// Recognizes implements wire.API.
func (API) Recognizes(request gjson.Result) bool {
	return request.Get("input").Exists() && !request.Get("messages").Exists()
}

// steps implements wire.Traits.Steps.
func steps(transcript []byte) []wire.Step {
	byModel := func(item gjson.Result) bool {
		kind := item.Get("type").Str
		_, isCall := itemCall(item)
		return isCall || kind == "reasoning" || wire.ByAssistant(item)
	}
	return wire.SplitSteps(transcript, "input", byModel, func(items []gjson.Result) string { return `{"output":` + wire.List(items) + `}` })
}

func withTexts(request []byte, assistant, user string) []byte {
	return []byte(wire.Append(withInputList(request), "input", wire.Message("assistant", assistant), wire.Message("user", user)))
}
