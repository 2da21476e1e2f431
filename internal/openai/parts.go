// Package openai holds what OpenAI's two APIs share, as OpenAI, Azure and the
// compatible servers speak them: messages, their parts, tools and errors.
package openai

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire/ingest"
)

// author returns who wrote a message that is not the assistant's. ok is false
// for the role of a tool, and for any role that we don't know.
func author(role string) (from ingest.From, ok bool) {
	switch role {
	case "system", "developer":
		return ingest.From{Author: conversation.System}, true
	case "user":
		return ingest.From{Author: conversation.User}, true
	}
	return ingest.From{}, false
}

// ReadMessage reads a message that is not the assistant's, in either API.
func ReadMessage(r *ingest.Reader, message jsondoc.Value, role string) {
	from, ok := author(role)
	switch {
	case !ok:
		name := message.Label("name")
		if name == "" {
			name = message.Label("tool_name") // Ollama
		}
		from = r.ResultOf(message.Label("tool_call_id"), name)
	case from.Author == conversation.User && message.Label("name") == "document":
		from = from.Attached()
		defer r.InUserText(len(r.Passages))
	}
	r.Content(message.Get("content"), from, ReadPart)
}

// ReadPart reads a content part of either API, and returns its author's text.
func ReadPart(r *ingest.Reader, part jsondoc.Value, from ingest.From) (text jsondoc.Value) {
	switch part.Label("type") {
	case "text", "input_text", "output_text":
		text = part.Get("text")
		if !text.Exists() {
			r.Unknown(part, from)
		}
	case "refusal":
		return part.Get("refusal")
	case "image_url", "input_image":
		r.Image(part, Nested(part.Get("image_url"), "url"), from, textPart(part))
	case "image", "computer_screenshot", "video_url", "input_video":
		r.Media(conversation.GapImage, part, from)
	case "encrypted_content":
		r.Gap(conversation.GapHiddenHistory, part, from)
	case "input_audio", "audio_url":
		r.Media(conversation.GapAudio, part, from)
	case "file":
		readFile(r, part.Get("file"), from, textPart(part))
	case "input_file":
		readFile(r, part, from, textPart(part))
	case "document", "search_result": // Cohere's, and Anthropic's through a gateway
		readDocument(r, part, from.Attached())
	case "tool_result":
		if from.Own() {
			from = r.ResultOf(part.Label("tool_use_id"), "")
			if part.Last("is_error").Raw() == "true" {
				r.Failed(from)
			}
		}
		r.Content(part.Get("content"), from, ReadPart)
	case "":
		if from.Own() {
			return untypedText(r, part, from)
		}
		r.Data(part, from) // a result that was never made a string
	default:
		r.Unknown(part, from)
	}
	return text
}

func untypedText(r *ingest.Reader, part jsondoc.Value, from ingest.From) jsondoc.Value {
	text := part.Get("text")
	if !text.Exists() {
		r.Unknown(part, from)
	}
	return text
}

// textPart describes the part of the same API that takes the place of one with a file. It keeps
// the mark for a prompt cache, which gateways hand on to Anthropic.
func textPart(part jsondoc.Value) ingest.TextPart {
	as := ingest.TextPart{Replaces: part, TextFrame: conversation.TextFrame{Before: `{"type":"text","text":`, After: "}"}}
	if strings.HasPrefix(part.Label("type"), "input_") {
		as.Before = `{"type":"input_text","text":`
	}
	for key, member := range part.Entries() {
		if name := key.String(); name == "cache_control" || name == "prompt_cache_breakpoint" {
			as.After = `,"` + name + `":` + cmp.Or(member.Raw(), "null") + as.After
		}
	}
	return as
}

func readFile(r *ingest.Reader, file jsondoc.Value, from ingest.From, as ingest.TextPart) {
	if !file.IsObject() {
		r.Unknown(file, from.Attached())
		return
	}
	as.Name = file.Get("filename")
	r.File(file.Get("file_data"), "", from, as)
	r.Gap(conversation.GapFileID, file.Get("file_id"), from.Attached())
	r.Gap(conversation.GapURL, file.Get("file_url"), from.Attached())
}

func readDocument(r *ingest.Reader, part jsondoc.Value, from ingest.From) {
	switch source := part.Get("source"); source.Label("type") {
	case "base64":
		r.File(source.Get("data"), source.Label("media_type"), from, ingest.TextSource(source))
		r.Fields(part, from, "title", "context")
		return
	case "url":
		r.Gap(conversation.GapURL, source, from)
	case "file":
		r.Gap(conversation.GapFileID, source, from)
	}
	r.Data(part, from)
}

// Offer adds a tool that the client runs. definition holds its name and schema.
func Offer(r *ingest.Reader, namespace string, definition jsondoc.Value) {
	name := ingest.QualifiedName(namespace, definition.Label("name"))
	r.Tools = append(r.Tools, conversation.Tool{Name: name, Schema: definition.Get("parameters").Raw()})
	r.Definition(definition, name)
}

// Nested returns v's member, or v itself where the sender left out that level.
func Nested(v jsondoc.Value, key string) jsondoc.Value {
	if member := v.Get(key); member.Exists() {
		return member
	}
	return v
}

// ReadGatewayFields reads what gateways add to either API.
func ReadGatewayFields(r *ingest.Reader, top jsondoc.Value) {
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
	for _, holder := range [...]jsondoc.Value{top, top.Get("google"), top.Get("extra_body"), top.Get("extra_body").Get("google")} {
		if holder.Has("cached_content") {
			r.Hidden(holder.Get("cached_content"))
		}
	}
}

// ReadAssistant reads what matters in the assistant's message: signatures, calls, and
// the text of parsed files, which OpenRouter has the client send back.
func ReadAssistant(r *ingest.Reader, message jsondoc.Value) {
	for annotation := range message.Get("annotations").Items() {
		file := annotation.Get("file")
		r.Text(file.Get("name"), ingest.From{Author: conversation.Document})
		r.Content(file.Get("content"), ingest.From{Author: conversation.Document}, ReadPart)
	}
	if message.Has("thinking_blocks") || HasSignature(message.Get("reasoning_details").Raw()) {
		r.Signature()
	}
	for part := range message.Get("content").Items() {
		if part.Has("signature") || part.Label("type") == "redacted_thinking" {
			r.Signature()
		}
	}
	ReadProse(r, message)
	for call := range message.Get("tool_calls").Items() {
		details, arguments := call.Get("function"), "arguments"
		if !details.Exists() {
			details, arguments = call.Get("custom"), "input"
		}
		r.Call(call.Label("id"), details.Label("name"), details.Last(arguments))
	}
	if legacy := message.Last("function_call"); legacy.IsObject() {
		r.Call("", legacy.Label("name"), legacy.Last("arguments"))
	}
}

// ReadProse reads the prose in an assistant's message, in either API.
func ReadProse(r *ingest.Reader, message jsondoc.Value) {
	r.Turn()
	content := message.Last("content")
	r.Prose(content)
	for part := range content.Items() {
		r.Prose(part)
		if kind := part.Last("type").String(); kind == "text" || kind == "output_text" || kind == "input_text" {
			r.Prose(part.Last("text"))
		}
	}
}

// HasSignature reports whether OpenRouter's reasoning_details hold one of Claude's signatures.
func HasSignature(details string) bool {
	return details != "" && gjson.Get(details, `#(signature%"?*")`).Exists()
}
