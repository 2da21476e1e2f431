// Package anthropic reads Anthropic's Messages API.
package anthropic

import (
	"path"
	"strings"

	"llmproxy/internal/wire"
)

// Endpoint returns the API that reads POSTs to an upstream path, which must be
// decoded, cleaned and in lower case. Only its end counts, so any base path works.
func Endpoint(upstreamPath string) (wire.Endpoint, bool) {
	switch p := upstreamPath; {
	case strings.HasSuffix(p, "/messages/count_tokens"):
		return wire.Endpoint{API: tokenCount{}}, true
	case strings.HasSuffix(p, "/messages/batches"):
		return wire.Endpoint{API: batch{}}, true
	case strings.HasSuffix(p, "/messages") && !strings.HasSuffix(path.Dir(path.Dir(p)), "/threads"): // OpenAI's Assistants
		return wire.Endpoint{API: Messages{}, Generates: true}, true
	}
	return wire.Endpoint{}, false
}

// Messages is the Messages API.
type Messages struct{}

// Name implements wire.API.
func (Messages) Name() string { return "messages" }

// ReadRequest implements wire.API.
func (Messages) ReadRequest(body []byte, markers []wire.Marker) (*wire.Request, error) {
	return wire.Read(body, markers, func(r *wire.Reader, top wire.Value) {
		r.Stream = top.Has("stream")
		readParams(r, top)
	})
}

// Repeat implements wire.API. A request that may be repeated stores nothing.
func (Messages) Repeat(body []byte, _ bool) ([]byte, error) { return body, nil }

type tokenCount struct{ Messages }

func (tokenCount) ReadRequest(body []byte, markers []wire.Marker) (*wire.Request, error) {
	return wire.Read(body, markers, func(r *wire.Reader, top wire.Value) {
		readParams(r, top)
		r.Stateful = ""
	})
}

type batch struct{ Messages }

func (batch) ReadRequest(body []byte, markers []wire.Marker) (*wire.Request, error) {
	return wire.Read(body, markers, func(r *wire.Reader, top wire.Value) {
		r.Stateful = "batch"
		for request := range r.List(top.Get("requests")).Items() {
			r.NextConversation()
			readParams(r, request.Get("params"))
		}
	})
}

func readParams(r *wire.Reader, params wire.Value) {
	readState(r, params)
	for tool := range params.Get("tools").Items() {
		readTool(r, tool)
	}
	r.Content(params.Get("system"), wire.From{Origin: wire.System}, readBlock)
	for message := range r.List(params.Get("messages")).Items() {
		content := message.Get("content")
		switch role := message.Label("role"); {
		case !message.IsObject():
			r.Unknown(message, wire.From{Origin: wire.User})
		case role == "assistant":
			readAssistant(r, content)
		case role == "user":
			r.Content(content, wire.From{Origin: wire.User}, readBlock)
		case role == "system", role == "developer":
			r.Content(content, wire.From{Origin: wire.System}, readBlock)
		default:
			r.Content(content, wire.From{Origin: wire.ToolResult}, readBlock)
		}
	}
}

// readState reads the fields that act or keep state on the server.
func readState(r *wire.Reader, params wire.Value) {
	if params.Has("mcp_servers") {
		r.Hosted(params.Get("mcp_servers"), "mcp_servers", "")
	}
	for _, field := range [...]string{"container", "thread", "resumption", "fallback_credit_token"} {
		if params.Has(field) && params.Get(field).Label("type") != "disabled" {
			r.Unrepeatable(field)
		}
	}
	if thread := params.Get("thread"); thread.Exists() && thread.Label("type") != "create" {
		r.Hidden(thread)
	}
}

func readTool(r *wire.Reader, tool wire.Value) {
	name := tool.Label("name")
	r.Definition(tool, name)
	if runsLocally(tool.Label("type")) {
		r.Tools = append(r.Tools, wire.Tool{Name: name, Schema: tool.Get("input_schema").Raw()})
	} else {
		r.Hosted(tool, "tools", name)
	}
}

// runsLocally is true for the types of tool that bring no text into the
// conversation behind our back. Built-in types end in a date.
func runsLocally(kind string) bool {
	for _, prefix := range [...]string{"bash_2", "text_editor_2", "computer_", "browser_", "memory_2", "wait_2", "tool_search_tool_"} {
		if strings.HasPrefix(kind, prefix) {
			return true
		}
	}
	return kind == "" || kind == "custom"
}
