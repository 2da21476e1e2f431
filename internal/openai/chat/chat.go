// Package chat reads and writes OpenAI's Chat Completions API.
package chat

import (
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

// API is the Chat Completions API.
type API struct{}

// Traits implements wire.API.
func (API) Traits() wire.Traits {
	return wire.Traits{
		Name:       "chat",
		Framing:    frame.SSE{},
		KeepAlive:  openai.KeepAlive,
		ID:         "id",
		Usage:      openai.Usage(),
		JoinsTexts: true,
		Steps:      steps,
		WithTexts:  wire.WithMessages,
	}
}

// Endpoint implements wire.API, also for OpenAI's paths whose bodies are not read.
// Only the end of a path counts, so any base path works.
func (c API) Endpoint(path, _ string) (wire.Endpoint, bool) {
	endsIn := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(path, suffix) })
	}
	switch {
	case endsIn("/chat/completions"):
		return wire.Endpoint{API: c, Generates: true}, true
	case endsIn("/embeddings", "/moderations", "/cancel", "/audio/speech", "/audio/transcriptions", "/audio/translations",
		"/images/generations", "/images/edits", "/images/variations"):
		return wire.Endpoint{}, true
	case endsIn("/batches"):
		return wire.Endpoint{Gap: "batch"}, true
	case endsIn("/files"), strings.Contains(path+"/", "/uploads/"):
		return wire.Endpoint{Gap: "file_upload"}, true
	}
	return wire.Endpoint{}, false
}

// ReadRequest implements wire.API.
func (API) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	return ingest.Read(body, authors, readChat)
}

func readChat(r *ingest.Reader, top jsondoc.Value) {
	r.Stream = top.Has("stream")
	r.Allows = allows(top)
	top.Get("store") // Repeat could not switch off a repeated one
	readChatTools(r, top)
	openai.ReadGatewayFields(r, top)
	for message := range r.List(top.Get("messages")).Items() {
		switch role := message.Label("role"); {
		case !message.IsObject():
			r.Unknown(message, ingest.From{Author: conversation.User})
		case role == "assistant":
			openai.ReadAssistant(r, message)
		default:
			openai.ReadMessage(r, message, role)
		}
	}
	documents := ingest.From{Author: conversation.Document}
	r.Data(top.Get("documents"), documents)
	r.Data(top.Get("chat_template_kwargs").Get("documents"), documents) // vLLM and llama.cpp
	r.Content(top.Get("prediction").Get("content"), documents, openai.ReadPart)
}

func readChatTools(r *ingest.Reader, top jsondoc.Value) {
	for tool := range top.Get("tools").Items() {
		switch kind := tool.Label("type"); kind {
		case "function", "":
			openai.Offer(r, "", openai.Nested(tool, "function"))
		case "custom":
			openai.Offer(r, "", openai.Nested(tool, "custom"))
		default:
			r.Hosted(tool, "tools", kind)
			r.Definition(tool, kind)
		}
	}
	for function := range top.Get("functions").Items() {
		openai.Offer(r, "", function)
	}
	// The searches of OpenAI, Azure and xAI.
	for _, field := range [...]string{"web_search_options", "data_sources", "search_parameters"} {
		if top.Has(field) {
			r.Hosted(top.Get(field), field, "")
		}
	}
}

// Repeat implements wire.API. Nothing refers to a completion by its id, so none is stored.
func (API) Repeat(body []byte, _ bool) ([]byte, error) {
	if !gjson.GetBytes(wire.TrimMark(body), "store").Bool() {
		return body, nil
	}
	body, err := wire.SetField(body, "store", false)
	if err != nil {
		return nil, err
	}
	return wire.SetField(body, "metadata", nil) // only allowed on stored completions
}

// Recognizes implements wire.API.
func (API) Recognizes(request gjson.Result) bool {
	return request.Get(`messages.#(role=="tool")`).Exists() || len(request.Get("messages.#.tool_calls.0").Array()) > 0
}

// steps implements wire.Traits.Steps.
func steps(transcript []byte) []wire.Step {
	return wire.SplitSteps(transcript, "messages", wire.ByAssistant, func(messages []gjson.Result) string {
		asChoice := func(message gjson.Result) string { return `{"message":` + message.Raw + `}` }
		return wire.EditList(`{"choices":`+wire.List(messages)+`}`, "choices", asChoice)
	})
}
