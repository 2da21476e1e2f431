package openai

import "llmproxy/internal/wire"

// author returns who wrote a message that is not the assistant's. ok is false
// for the role of a tool, and for any role that we don't know.
func author(role string) (from wire.From, ok bool) {
	switch role {
	case "system", "developer":
		return wire.From{Origin: wire.System}, true
	case "user":
		return wire.From{Origin: wire.User}, true
	}
	return wire.From{}, false
}

// readMessage reads a message that is not the assistant's, in either API.
func readMessage(r *wire.Reader, message wire.Value, role string) {
	from, ok := author(role)
	switch {
	case !ok:
		name := message.Label("name")
		if name == "" {
			name = message.Label("tool_name") // Ollama
		}
		from = r.ResultOf(message.Label("tool_call_id"), name)
	case from.Origin == wire.User && message.Label("name") == "document":
		from = from.Attached()
		defer r.InUserText(len(r.Passages))
	}
	r.Content(message.Get("content"), from, readPart)
}

// readPart reads a content part of either API, and returns its author's text.
func readPart(r *wire.Reader, part wire.Value, from wire.From) (text wire.Value) {
	switch part.Label("type") {
	case "text", "input_text", "output_text":
		if text = part.Get("text"); !text.Exists() {
			r.Unknown(part, from)
		}
	case "refusal":
		return part.Get("refusal")
	case "image_url", "input_image":
		r.Image(part, nested(part.Get("image_url"), "url"), from)
	case "image", "computer_screenshot", "video_url", "input_video":
		r.Media(wire.GapImage, part, from)
	case "encrypted_content":
		r.Gap(wire.GapHiddenHistory, part, from)
	case "input_audio", "audio_url":
		r.Media(wire.GapAudio, part, from)
	case "file":
		readFile(r, part.Get("file"), from)
	case "input_file":
		readFile(r, part, from)
	case "document", "search_result": // Cohere's, and Anthropic's through a gateway
		readDocument(r, part, from.Attached())
	case "tool_result":
		if from.Own() {
			from = r.ResultOf(part.Label("tool_use_id"), "")
		}
		r.Content(part.Get("content"), from, readPart)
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

func untypedText(r *wire.Reader, part wire.Value, from wire.From) wire.Value {
	text := part.Get("text")
	if !text.Exists() {
		r.Unknown(part, from)
	}
	return text
}

func readFile(r *wire.Reader, file wire.Value, from wire.From) {
	if !file.IsObject() {
		r.Unknown(file, from.Attached())
		return
	}
	r.Text(file.Get("filename"), from.Attached())
	r.File(file.Get("file_data"), "", from)
	r.Gap(wire.GapFileID, file.Get("file_id"), from.Attached())
	r.Gap(wire.GapURL, file.Get("file_url"), from.Attached())
}

func readDocument(r *wire.Reader, part wire.Value, from wire.From) {
	switch source := part.Get("source"); source.Label("type") {
	case "base64":
		r.File(source.Get("data"), source.Label("media_type"), from)
		r.Fields(part, from, "title", "context")
		return
	case "url":
		r.Gap(wire.GapURL, source, from)
	case "file":
		r.Gap(wire.GapFileID, source, from)
	}
	r.Data(part, from)
}

// offer adds a tool that the client runs. definition holds its name and schema.
func offer(r *wire.Reader, namespace string, definition wire.Value) {
	name := wire.QualifiedName(namespace, definition.Label("name"))
	r.Tools = append(r.Tools, wire.Tool{Name: name, Schema: definition.Get("parameters").Raw()})
	r.Definition(definition, name)
}
