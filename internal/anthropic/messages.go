// Package anthropic reads Anthropic's Messages API.
package anthropic

import (
	"net/http"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
	"llmproxy/internal/wire/ingest"
)

// Messages is the Messages API.
type Messages struct{}

// Traits implements wire.API.
func (Messages) Traits() wire.Traits {
	return wire.Traits{
		Name:      "messages",
		Framing:   frame.SSE{},
		KeepAlive: "event: ping\ndata: {\"type\":\"ping\"}\n\n",
		ID:        "id",
		Usage: wire.Usage{
			Output:  []string{"usage.output_tokens"},
			Details: []string{"usage.output_tokens_details", "usage.server_tool_use"},
		},
		Steps:     steps,
		WithTexts: wire.WithMessages,
		Claims:    claims,
	}
}

// Endpoint implements wire.API. Only the end of a path counts, so any base path works.
func (m Messages) Endpoint(p, _ string) (wire.Endpoint, bool) {
	switch {
	case strings.HasSuffix(p, "/messages/count_tokens"):
		return wire.Endpoint{API: tokenCount{}}, true
	case strings.HasSuffix(p, "/messages/batches"):
		return wire.Endpoint{API: batch{}}, true
	case strings.HasSuffix(p, "/messages") && !strings.HasSuffix(path.Dir(path.Dir(p)), "/threads"): // OpenAI's Assistants
		return wire.Endpoint{API: m, Generates: true}, true
	}
	return vertexEndpoint(p)
}

// claims implements wire.Traits.Claims.
func claims(header http.Header) bool { return header.Get("Anthropic-Version") != "" }

// ReadRequest implements wire.API.
func (Messages) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	return ingest.Read(body, authors, func(r *ingest.Reader, top jsondoc.Value) {
		r.Stream = top.Has("stream")
		r.Allows = allows(top)
		readParams(r, top)
	})
}

// Repeat implements wire.API. A request that may be repeated stores nothing.
func (Messages) Repeat(body []byte, _ bool) ([]byte, error) { return body, nil }

type tokenCount struct{ Messages }

func (tokenCount) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	return ingest.Read(body, authors, func(r *ingest.Reader, top jsondoc.Value) {
		readParams(r, top)
		r.Stateful = ""
	})
}

type batch struct{ Messages }

func (batch) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	return ingest.Read(body, authors, func(r *ingest.Reader, top jsondoc.Value) {
		r.Stateful, r.Deferred = "batch", true
		for request := range r.List(top.Get("requests")).Items() {
			r.NextConversation()
			readParams(r, request.Get("params"))
		}
	})
}

func readParams(r *ingest.Reader, params jsondoc.Value) {
	readState(r, params)
	for tool := range params.Get("tools").Items() {
		readTool(r, tool)
	}
	r.Content(params.Get("system"), ingest.From{Author: conversation.System}, readBlock)
	for message := range r.List(params.Get("messages")).Items() {
		content := message.Get("content")
		switch role := message.Label("role"); {
		case !message.IsObject():
			r.Unknown(message, ingest.From{Author: conversation.User})
		case role == "assistant":
			readAssistant(r, content)
		case role == "user":
			r.Content(content, ingest.From{Author: conversation.User}, readBlock)
		case role == "system", role == "developer":
			r.Content(content, ingest.From{Author: conversation.System}, readBlock)
		default:
			r.Content(content, ingest.From{Author: conversation.ToolResult}, readBlock)
		}
	}
}

// readState reads the fields that act or keep state on the server.
func readState(r *ingest.Reader, params jsondoc.Value) {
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

func readTool(r *ingest.Reader, tool jsondoc.Value) {
	name := tool.Label("name")
	r.Definition(tool, name)
	if runsLocally(tool.Label("type")) {
		r.Tools = append(r.Tools, conversation.Tool{Name: name, Schema: tool.Get("input_schema").Raw()})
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

// Recognizes implements wire.API.
func (Messages) Recognizes(request gjson.Result) bool {
	for _, kind := range request.Get("messages.#.content.#.type|@flatten").Array() {
		switch kind.Str {
		case "thinking", "search_result", "document", "image":
			return true
		}
		if strings.HasSuffix(kind.Str, "tool_use") || strings.HasSuffix(kind.Str, "tool_result") {
			return true
		}
	}
	return request.Get("system").Exists() || request.Get("tools.0.input_schema").Exists()
}

// steps implements wire.Traits.Steps.
func steps(transcript []byte) []wire.Step {
	return wire.SplitSteps(transcript, "messages", wire.ByAssistant, func(messages []gjson.Result) string {
		var blocks []gjson.Result
		for _, message := range messages {
			content := message.Get("content")
			if content.Type == gjson.String {
				content = gjson.Parse(`{"type":"text","text":` + content.Raw + `}`)
			}
			blocks = append(blocks, content.Array()...)
		}
		return `{"content":` + wire.List(blocks) + `}`
	})
}
