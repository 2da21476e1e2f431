package openai

import (
	"strings"

	"llmproxy/internal/wire"
)

// Responses is the Responses API.
type Responses struct{}

// Name implements wire.API.
func (Responses) Name() string { return "responses" }

// ReadRequest implements wire.API.
func (Responses) ReadRequest(body []byte, markers []wire.Marker) (*wire.Request, error) {
	return wire.Read(body, markers, func(r *wire.Reader, top wire.Value) {
		r.Stream = top.Has("stream")
		top.Get("store") // Repeat could not switch off a repeated one
		for _, field := range [...]string{"background", "conversation"} {
			if top.Has(field) {
				r.Unrepeatable(field)
			}
		}
		readResponses(r, top, "input")
	})
}

// Repeat implements wire.API. Responses are stored unless the request says otherwise.
func (Responses) Repeat(body []byte, servable bool) ([]byte, error) {
	if servable {
		return body, nil
	}
	return wire.SetField(body, "store", false)
}

// carrier reads a request that holds Responses items but asks for no answer.
type carrier struct {
	Responses
	// field holds the items.
	field string
	// stateful is "" where no model will read them.
	stateful string
}

func (c carrier) ReadRequest(body []byte, markers []wire.Marker) (*wire.Request, error) {
	return wire.Read(body, markers, func(r *wire.Reader, top wire.Value) {
		readResponses(r, top, c.field)
		r.Stateful = c.stateful
	})
}

func readResponses(r *wire.Reader, top wire.Value, itemsField string) {
	for _, field := range [...]string{"previous_response_id", "conversation"} {
		if top.Has(field) {
			r.Hidden(top.Get(field))
		}
	}
	readGatewayFields(r, top)
	readTools(r, "", top.Get("tools"))
	if instructions := top.Get("instructions"); instructions.IsArray() {
		readItems(r, instructions)
	} else {
		r.Content(instructions, wire.From{Origin: wire.System}, readPart)
	}
	for message := range r.List(top.Get("previous_input_messages")).Items() { // vLLM
		readEarlierMessage(r, message)
	}
	readItems(r, top.Get(itemsField))
	for variable := range top.Get("prompt").Get("variables").Members() {
		r.Content(variable, wire.From{Origin: wire.Document}, readPart)
	}
}

// readEarlierMessage reads a message in the form of Chat, or of Harmony, which has the role under "author".
func readEarlierMessage(r *wire.Reader, message wire.Value) {
	switch role := nested(message, "author").Label("role"); {
	case !message.IsObject():
		r.Unknown(message, wire.From{Origin: wire.ToolResult})
	case role == "assistant":
		readAssistant(r, message)
	default:
		readMessage(r, message, role)
	}
}

func readTools(r *wire.Reader, namespace string, tools wire.Value) {
	for tool := range tools.Items() {
		readTool(r, namespace, tool)
	}
}

// readToolUpdate reads the tools that a configuration_update adds, or puts in the others' place.
func readToolUpdate(r *wire.Reader, update wire.Value) {
	readTools(r, "", update)
	for _, field := range [...]string{"add", "replace"} {
		for entry := range update.Get(field).Items() {
			if !entry.Has("reference") { // That one was read where it was defined.
				readTool(r, "", nested(entry, "definition"))
			}
		}
	}
}

func readTool(r *wire.Reader, namespace string, tool wire.Value) {
	switch kind := tool.Label("type"); {
	case kind == "function", kind == "custom", kind == "":
		offer(r, namespace, nested(tool, "function"))
	case kind == "namespace":
		r.Definition(tool.Get("description"), tool.Label("name"))
		readTools(r, tool.Label("name"), tool.Get("tools"))
	case runsLocally(tool, kind):
		name := kind
		if strings.HasPrefix(kind, "computer") {
			name = "computer"
		}
		r.Tools = append(r.Tools, wire.Tool{Name: name})
		r.Definition(tool, name)
	default:
		// The rest of a hosted tool is its settings, credentials among them.
		r.Hosted(tool, "tools", kind)
		r.Definition(tool.Get("server_description"), kind)
	}
}

// runsLocally is true for the built-in tools that bring no text into the
// conversation behind our back.
func runsLocally(tool wire.Value, kind string) bool {
	switch kind {
	case "local_shell", "apply_patch", "tool_search", "clock", "computer", "computer_use", "computer_use_preview":
		return true
	case "shell":
		environment := tool.Get("environment")
		return !environment.Exists() || environment.Label("type") == "local"
	}
	return tool.Label("execution") == "client"
}
