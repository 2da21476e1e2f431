package gemini

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire/ingest"
)

// reader walks one request.
type reader struct {
	*ingest.Reader
	calls ingest.Pairing
	// err is the first key that stands in both spellings.
	err error
}

// ReadRequest implements wire.API.
func (api API) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	var r reader
	request, err := ingest.Read(body, authors, func(shared *ingest.Reader, top jsondoc.Value) {
		r.Reader = shared
		r.Stream = api.streams
		if api.model != "" || r.Model != "" {
			r.Model = cmp.Or(api.model, path.Base(r.Model))
		}
		r.Allows = allows(top)
		r.request(top)
		r.request(r.get(top, generateContentRequest)) // countTokens may wrap a whole request.
		r.Unknown(top.Get("instances"), ingest.From{Author: conversation.User})
		if api.carries {
			r.Stateful = ""
		}
	})
	err = cmp.Or(err, r.err)
	if err != nil {
		return nil, err
	}
	return request, nil
}

// get returns a member in either spelling. With both, the request is refused.
func (r *reader) get(object jsondoc.Value, k key) jsondoc.Value {
	camel, snake := object.Get(k.camel), object.Get(k.snake)
	if !camel.Exists() {
		return snake
	}
	if snake.Exists() && r.err == nil {
		r.err = fmt.Errorf("both %q and %q in %s: the upstream could read other text than was checked",
			k.camel, k.snake, cmp.Or(string(object.AppendPlace(nil)), "the body"))
	}
	return camel
}

// each yields the items of a list. The API also takes a single item in the place of a list.
func each(v jsondoc.Value) iter.Seq[jsondoc.Value] {
	return func(yield func(jsondoc.Value) bool) {
		if v.IsArray() {
			v.Items()(yield)
		} else if v.Exists() {
			yield(v)
		}
	}
}

func (r *reader) request(top jsondoc.Value) {
	for _, state := range [...]key{cachedContent, continuationToken} {
		if name := r.get(top, state); name.HasText() {
			r.Hidden(name)
			r.HiddenTools = true
		}
	}
	for tool := range each(top.Get("tools")) {
		r.tool(tool)
	}
	r.content(r.get(top, systemInstruction), ingest.From{Author: conversation.System})
	for content := range each(top.Get("contents")) {
		switch role := strings.ToLower(content.Label("role")); {
		case isModel(role):
			r.Turn()
			r.Content(content.Get("parts"), ingest.From{Author: conversation.User}, r.modelPart)
			r.Turn()
		case role == "system":
			r.content(content, ingest.From{Author: conversation.System})
		case role == "user", role == "":
			r.content(content, ingest.From{Author: conversation.User})
			r.calls.EndTurn()
		default:
			r.content(content, ingest.From{Author: conversation.ToolResult})
		}
	}
}

func (r *reader) content(content jsondoc.Value, from ingest.From) {
	if parts := content.Get("parts"); parts.Exists() {
		r.Content(parts, from, r.part)
	} else if !content.IsObject() {
		r.Content(content, from, r.part)
	}
}

// tool reads one entry of "tools". Each of its members is a kind of tool, and the upstream runs all but two.
func (r *reader) tool(tool jsondoc.Value) {
	for declaration := range each(r.get(tool, functionDeclarations)) {
		name := declaration.Label("name")
		schema := cmp.Or(declaration.Get("parameters").Raw(), r.get(declaration, parametersJSONSchema).Raw())
		r.Tools = append(r.Tools, conversation.Tool{Name: name, Schema: schema})
		r.Definition(declaration, name)
	}
	for kind, settings := range tool.Entries() {
		switch name := kind.String(); name {
		case functionDeclarations.camel, functionDeclarations.snake, "computerUse", "computer_use":
		default:
			if settings.Exists() && settings.Raw() != "[]" {
				r.Hosted(tool, "tools", name)
			}
		}
	}
}

// part reads a part outside the model's words, and returns its author's text.
func (r *reader) part(_ *ingest.Reader, part jsondoc.Value, from ingest.From) jsondoc.Value {
	text := part.Get("text")
	if !r.attachments(part, from) && !text.Exists() && !r.get(part, thoughtSignature).Exists() {
		r.Unknown(part, from)
	}
	return text
}

// modelPart reads the calls in a part of the model's, and what hosted tools left there.
func (r *reader) modelPart(_ *ingest.Reader, part jsondoc.Value, from ingest.From) jsondoc.Value {
	if part.Last("thought").Raw() != "true" {
		r.Prose(part.Last("text"))
	}
	if call := r.get(part, functionCall); call.Label("name") != "" {
		r.calls.Call(r.Reader, call.Label("id"), call.Label("name"), call.Last("args"))
	}
	first := len(r.Passages)
	if r.attachments(part, from) && r.get(part, thoughtSignature).Exists() {
		r.KeepVerbatim(first)
	}
	return jsondoc.Value{}
}

// attachments reads the results and files in a part, and reports whether it has any.
func (r *reader) attachments(part jsondoc.Value, from ingest.From) (found bool) {
	if result := r.get(part, functionResponse); result.Exists() {
		found = true
		r.result(result, from)
	}
	if blob := r.get(part, inlineData); blob.Exists() {
		found = true
		r.inline(part, blob, from, textPart(part, blob))
	}
	if file := r.get(part, fileData); file.Exists() {
		found = true
		r.remote(file, from)
	}
	if result := r.get(part, codeExecutionResult); result.Exists() {
		found = true
		r.Text(result.Get("output"), hostedResult(from, "codeExecution"))
	}
	if result := r.get(part, toolResponse); result.Exists() {
		found = true
		r.Data(result.Get("response"), hostedResult(from, ""))
	}
	return found
}

// hostedResult is the origin of a hosted tool's result. One inside another result stays the outer tool's.
func hostedResult(from ingest.From, tool string) ingest.From {
	if from.Call != 0 || from.Tool != "" {
		return from
	}
	return ingest.From{Author: conversation.ToolResult, Tool: tool}
}

// result reads a function's response.
func (r *reader) result(result jsondoc.Value, from ingest.From) {
	if !result.IsObject() {
		r.Data(result, hostedResult(from, ""))
		return
	}
	from = r.calls.ResultOf(r.Reader, result.Label("id"), result.Label("name"))
	if result.Get("response").Last("error").Exists() {
		r.Failed(from)
	}
	r.Structured(result.Get("response"), from)
	for part := range each(result.Get("parts")) {
		if blob := r.get(part, inlineData); blob.Exists() {
			r.inline(part, blob, from, textBlob(blob))
		} else if file := r.get(part, fileData); file.Exists() {
			r.remote(file, from)
		} else {
			r.Unknown(part, from)
		}
	}
}

// textPart replaces a whole part, unless it holds text or a result as well, which would be lost.
func textPart(part, blob jsondoc.Value) ingest.TextPart {
	for _, other := range [...]string{"text", functionResponse.camel, functionResponse.snake, functionCall.camel, functionCall.snake} {
		if part.Get(other).Exists() {
			return textBlob(blob)
		}
	}
	return ingest.TextPart{Replaces: part, TextFrame: conversation.TextFrame{Before: `{"text":`, After: "}"}}
}

// textBlob replaces a file with a text file, since the parts of a function's response have no
// "text". It keeps the name, by which that response may refer to it.
func textBlob(blob jsondoc.Value) ingest.TextPart {
	frame := conversation.TextFrame{Before: `{"mimeType":"text/plain","data":`, Base64: true, BeforeName: `,"displayName":`, After: "}"}
	return ingest.TextPart{Replaces: blob, TextFrame: frame}
}

// inline reads a file in base64.
func (r *reader) inline(part, blob jsondoc.Value, from ingest.From, as ingest.TextPart) {
	data, mediaType := blob.Get("data"), strings.ToLower(r.get(blob, mimeType).String())
	if kind := mediaKind(mediaType); kind != "" && !ingest.MayBeDocument(data) {
		r.Media(kind, blob, from)
		r.Text(r.get(blob, displayName), from.Attached())
		return
	}
	as.Name = r.get(blob, displayName)
	pages := gjson.Parse(r.get(part, documentMetadata).Raw())
	as.FirstPage, as.LastPage = int(field(pages, startPage).Int()), int(field(pages, endPage).Int())
	r.File(data, mediaType, from, as)
}

// remote reads a file that the upstream fetches itself.
func (r *reader) remote(file jsondoc.Value, from ingest.From) {
	r.Text(r.get(file, displayName), from.Attached())
	switch kind := mediaKind(strings.ToLower(r.get(file, mimeType).String())); {
	case kind != "":
		r.Media(kind, file, from)
	case strings.Contains(r.get(file, fileURI).String(), "generativelanguage.googleapis.com/"):
		r.Gap(conversation.GapFileID, file, from.Attached())
	default:
		r.Gap(conversation.GapURL, file, from.Attached())
	}
}

// mediaKind is the kind of gap for a type that the model sees or hears, and "" for one that it reads.
func mediaKind(mediaType string) string {
	switch family, subtype, _ := strings.Cut(mediaType, "/"); {
	case strings.HasPrefix(subtype, "text"), strings.HasPrefix(subtype, "svg"): // "video/text/timestamp" is a transcript.
	case family == "image", family == "video":
		return conversation.GapImage
	case family == "audio":
		return conversation.GapAudio
	}
	return ""
}
