package openai

import (
	"cmp"
	"strings"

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
	readGatewayFields(r, top)
	for message := range r.List(top.Get("messages")).Items() {
		switch role := message.Label("role"); {
		case !message.IsObject():
			r.Unknown(message, wire.From{Origin: wire.User})
		case role == "assistant":
			readAssistant(r, message)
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
			offer(r, "", nested(tool, "function"))
		case "custom":
			offer(r, "", nested(tool, "custom"))
		default:
			r.Hosted(tool, "tools", kind)
			r.Definition(tool, kind)
		}
	}
	for function := range top.Get("functions").Items() {
		offer(r, "", function)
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

// readGatewayFields reads what gateways add to either API.
func readGatewayFields(r *wire.Reader, top wire.Value) {
	// OpenRouter searches the web for its plugin, and for a model such as "gpt-5:online".
	for plugin := range top.Get("plugins").Items() {
		if plugin.Label("id") == "web" && plugin.Get("enabled").Raw() != "false" {
			r.Hosted(plugin, "plugins", "web")
		}
	}
	for _, field := range [...]string{"model", "models"} {
		for model := range top.All(field) {
			if strings.Contains(strings.ToLower(cmp.Or(model.String(), model.Raw())), ":online") {
				r.Hosted(model, field, "web")
			}
		}
	}
	// Gemini keeps earlier turns in a cache. Some SDKs merge extra_body into the body.
	for _, holder := range [...]wire.Value{top, top.Get("google"), top.Get("extra_body"), top.Get("extra_body").Get("google")} {
		if holder.Has("cached_content") {
			r.Hidden(holder.Get("cached_content"))
		}
	}
}

// readAssistant reads what matters in the assistant's message: signatures, calls, and
// the text of parsed files, which OpenRouter has the client send back.
func readAssistant(r *wire.Reader, message wire.Value) {
	for annotation := range message.Get("annotations").Items() {
		file := annotation.Get("file")
		r.Text(file.Get("name"), wire.From{Origin: wire.Document})
		r.Content(file.Get("content"), wire.From{Origin: wire.Document}, readPart)
	}
	if message.Has("thinking_blocks") || hasSignature(message.Get("reasoning_details").Raw()) {
		r.Signature()
	}
	for part := range message.Get("content").Items() {
		if part.Has("signature") || part.Label("type") == "redacted_thinking" {
			r.Signature()
		}
	}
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

// hasSignature reports whether OpenRouter's reasoning_details hold one of Claude's signatures.
func hasSignature(details string) bool {
	return details != "" && gjson.Get(details, `#(signature%"?*")`).Exists()
}
