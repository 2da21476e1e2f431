// Package input reads the requests of the Responses API, and writes the items that we add to one.
package input

import (
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/ingest"
)

// ReadRequest walks a request that asks for an answer.
func ReadRequest(r *ingest.Reader, top jsondoc.Value) {
	r.Stream, r.Deferred = top.Has("stream"), top.Has("background")
	r.Allows = allows(top)
	top.Get("store") // Repeat could not switch off a repeated one
	for _, field := range [...]string{"background", "conversation"} {
		if top.Has(field) {
			r.Unrepeatable(field)
		}
	}
	Read(r, top, "input")
}

// allows refuses a retry to a conversation, which would get the input twice. It refuses both
// to a background response, which can be fetched again with its call in it.
func allows(top jsondoc.Value) conversation.Allows {
	direct := !top.Setting("background").Bool()
	demandsJSON := strings.HasPrefix(top.Setting("text").Get("format.type").Str, "json")
	return conversation.Allows{
		Retry:  direct && !wire.IsSet(top.Setting("conversation")),
		Notice: direct && !openai.DemandsCall(top.Setting("tool_choice")) && !demandsJSON,
	}
}

// Read walks the tools, the instructions and the items of any request that holds them.
func Read(r *ingest.Reader, top jsondoc.Value, itemsField string) {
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
