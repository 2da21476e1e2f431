package gemini

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

const partsPath = "candidates.0.content.parts"

func textContent(role, text string) wire.Object {
	return wire.Object{"role": role, "parts": []any{wire.Object{"text": text}}}
}

// withParts returns a reply whose first candidate has these parts, which are a JSON array.
func withParts(reply, parts string) string {
	return wire.SetRaw(wire.Set(reply, "candidates.0.content.role", "model"), partsPath, parts)
}

// wholePart is a part of an assembled reply: the first of its pieces, and what the others add to it.
type wholePart struct {
	first string
	text  []byte
	call  *call
}

func (w *wholePart) String() string {
	switch {
	case w.call != nil && w.call.pieces != nil:
		whole := wire.Delete(w.first, "functionCall.partialArgs", "functionCall.willContinue")
		return wire.SetRaw(whole, "functionCall.args", w.call.Arguments.String())
	case w.call != nil:
		return wire.Delete(w.first, "functionCall.willContinue")
	case len(w.text) > 0:
		return wire.Set(w.first, "text", string(w.text))
	}
	return w.first
}

// Assemble implements wire.API, for a stream with one candidate. A signed part is never joined with another.
func (API) Assemble(events []frame.Event) []byte {
	var parts []*wholePart
	last, lastKind := &wholePart{}, ""
	s := &stream{discard: true, onPart: func(part gjson.Result, of *call) {
		kind := textKind(part)
		switch {
		case of != nil && of == last.call:
			last.first = wire.CopyFields(last.first, part, thoughtSignature.camel)
		case kind != "" && (kind == lastKind || part.Get("text").Str == ""):
			last.text = append(last.text, part.Get("text").Str...)
			if len(part.Map()) > 1 && kind == lastKind {
				last.first = wire.Merge([]gjson.Result{gjson.Parse(last.first), part})
			}
		default:
			last, lastKind = &wholePart{part.Raw, []byte(part.Get("text").Str), of}, kind
			parts = append(parts, last)
		}
	}}
	var chunks, candidates, contents, citations []gjson.Result
	events, unknown := wire.SplitUnknown(events, "candidates", "usageMetadata", "promptFeedback")
	for _, e := range events {
		_, _ = s.Read(e)
		chunk, _ := parseEvent(e)
		candidate := chunk.Get("candidates.0")
		chunks = append(chunks, chunk)
		candidates = append(candidates, candidate)
		contents = append(contents, candidate.Get("content"))
		citations = append(citations, candidate.Get("citationMetadata"))
	}
	s.End()
	whole := make([]string, len(parts))
	for i, part := range parts {
		whole[i] = part.String()
	}
	candidate := wire.SetRaw(wire.Set(wire.Merge(candidates), "index", 0), "content", wire.Merge(contents, "parts"))
	if joined := wire.Join(citations); joined != "{}" {
		candidate = wire.SetRaw(candidate, "citationMetadata", joined)
	}
	reply := wire.Append(wire.KeepEvents(wire.Merge(chunks, "candidates"), unknown), "candidates", candidate)
	return []byte(withParts(reply, "["+strings.Join(whole, ",")+"]"))
}

// textKind is "text" or "thought" for a part that holds nothing else, and "" for any other.
func textKind(part gjson.Result) string {
	switch {
	case part.Get("text").Type != gjson.String || field(part, thoughtSignature).Exists() || field(part, functionCall).Exists():
		return ""
	case part.Get("thought").Bool():
		return "thought"
	}
	return "text"
}

// WithResults implements wire.API. The reply's signatures stay, since Gemini wants them back beside its calls.
func (API) WithResults(request, reply []byte, result wire.ResultText) []byte {
	var results []string
	turn := wire.SetRaw(`{"role":"model"}`, "parts", cmp.Or(gjson.GetBytes(reply, partsPath).Raw, "[]"))
	turn = wire.EditList(turn, "parts", func(part gjson.Result) string {
		if made := field(part, functionCall); made.IsObject() {
			call := conversation.Call{Name: made.Get("name").Str, Arguments: cmp.Or(conversation.Arguments(made.Get("args")), "{}")}
			text := result(made.Get("id").Str, call)
			answer := wire.Set(wire.CopyFields(`{}`, made, "id", "name"), "response.error", text)
			results = append(results, wire.SetRaw(`{}`, functionResponse.camel, answer))
		} else if textKind(part) != "" && part.Get("text").Str == "" {
			return "" // The API sends such parts, and refuses them when they come back.
		}
		return part.Raw
	})
	return []byte(wire.Append(string(wire.TrimMark(request)), "contents", turn, wire.Append(`{"role":"user"}`, "parts", results...)))
}

// Continue implements wire.API. One event can hold a whole reply.
func (api API) Continue(sent []frame.Event, reply []byte) (out []byte) {
	whole, extras := wire.TakeExtras(string(reply))
	for _, e := range extras.Events(sent) {
		if api.array {
			out = append(append(out, ','), e.Data...)
		} else {
			out = append(out, frame.Write(e.Name, e.Data)...)
		}
	}
	return append(out, api.lastEvent(wire.OneLine(whole))...)
}

// allows refuses both to several candidates, which cannot go on as one conversation.
func allows(top jsondoc.Value) conversation.Allows {
	setting := func(k key) gjson.Result { return gjson.Parse(cmp.Or(top.Last(k.camel).Raw(), top.Last(k.snake).Raw())) }
	config := setting(generationConfig)
	single := field(config, candidateCount).Int() <= 1
	prefilled := isModel(top.Last("contents").LastItem().Last("role").String())
	mode := field(setting(toolConfig), functionCallingConfig).Get("mode").String()
	demandsCall := strings.EqualFold(mode, "ANY") || mode == "2"
	return conversation.Allows{
		Retry:  single && !prefilled && !wire.IsSet(setting(continuationToken)),
		Notice: single && !demandsCall && !demandsFormat(config),
	}
}

// demandsFormat reports whether a generationConfig wants another kind of text than prose. Vertex takes a list of formats.
func demandsFormat(config gjson.Result) bool {
	types := []string{field(config, responseMimeType).Str}
	for _, format := range field(config, responseFormat).Array() {
		types = append(types, field(format.Get("text"), mimeType).Str)
	}
	return slices.ContainsFunc(types, func(name string) bool { return name != "" && name != "text/plain" && name != "TEXT_PLAIN" })
}
