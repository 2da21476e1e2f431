package openai

import (
	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// Chat is the Chat Completions API.
type Chat struct{}

// Name implements wire.API.
func (Chat) Name() string { return "chat" }

// ReadRequest implements wire.API.
func (Chat) ReadRequest(body []byte, markers []wire.Marker) (*wire.Request, error) {
	return wire.Read(body, markers, readChat)
}

func readChat(r *wire.Reader, top wire.Value) {
	r.Stream = top.Has("stream")
	top.Get("store") // Repeat could not switch off a repeated one
	readChatTools(r, top)
	for message := range r.List(top.Get("messages")).Items() {
		switch role := message.Label("role"); {
		case !message.IsObject():
			r.Unknown(message, wire.From{Origin: wire.User})
		case role == "assistant":
			readChatCalls(r, message)
		default:
			readMessage(r, message, role)
		}
	}
	documents := wire.From{Origin: wire.Document}
	r.Data(top.Get("documents"), documents)
	r.Data(top.Get("chat_template_kwargs").Get("documents"), documents) // vLLM and llama.cpp
	r.Content(top.Get("prediction").Get("content"), documents, readPart)
}

func readChatTools(r *wire.Reader, top wire.Value) {
	for tool := range top.Get("tools").Items() {
		switch kind := tool.Label("type"); kind {
		case "function", "":
			offer(r, nested(tool, "function"))
		case "custom":
			offer(r, nested(tool, "custom"))
		default:
			r.Hosted(tool, "tools", kind)
			r.Definition(tool, kind)
		}
	}
	for function := range top.Get("functions").Items() {
		offer(r, function)
	}
	// The searches of OpenAI, Azure and xAI.
	for _, field := range [...]string{"web_search_options", "data_sources", "search_parameters"} {
		if top.Has(field) {
			r.Hosted(top.Get(field), field, "")
		}
	}
}

// nested returns v's member, or v itself where the sender left out that level.
func nested(v wire.Value, key string) wire.Value {
	if member := v.Get(key); member.Exists() {
		return member
	}
	return v
}

func readChatCalls(r *wire.Reader, message wire.Value) {
	r.Turn()
	for call := range message.Get("tool_calls").Items() {
		details := call.Get("function")
		if !details.Exists() {
			details = call.Get("custom")
		}
		r.Call(call.Label("id"), details.Label("name"))
	}
}

// Repeat implements wire.API. Nothing refers to a completion by its id, so none is stored.
func (Chat) Repeat(body []byte, _ bool) ([]byte, error) {
	if !gjson.GetBytes(wire.TrimMark(body), "store").Bool() {
		return body, nil
	}
	body, err := wire.SetField(body, "store", false)
	if err != nil {
		return nil, err
	}
	return wire.SetField(body, "metadata", nil) // only allowed on stored completions
}
