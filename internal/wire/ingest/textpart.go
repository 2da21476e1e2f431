package ingest

import (
	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
)

// TextPart says how an API sends text in the place of a PDF, which cannot be
// edited as it is. The zero value means that it has no way to, so that the file stays a gap.
type TextPart struct {
	// Replaces is the JSON value that gives way. It holds the file's data.
	Replaces jsondoc.Value
	// Name is the file's name, if it has one. Reader.File reads it as a passage.
	Name jsondoc.Value
	conversation.TextFrame
}

// TextSource replaces the source of one of Anthropic's document blocks, which gateways take in
// other APIs too. The block keeps its title, its citations and its mark for the prompt cache.
func TextSource(source jsondoc.Value) TextPart {
	frame := conversation.TextFrame{Before: `{"type":"text","media_type":"text/plain","data":`, After: "}"}
	return TextPart{Replaces: source, TextFrame: frame}
}

// addFile takes v, the string that holds the file.
func (r *Reader) addFile(f conversation.File, v jsondoc.Value, from From, as TextPart) {
	if !as.Replaces.Exists() {
		r.Gap(conversation.GapOf(f.Format), v, from)
		return
	}
	start, end := as.Replaces.Inside()
	f.Passage, f.Frame = len(r.Passages), as.TextFrame
	whole := conversation.Source{Start: start - 1, End: end + 1, Encoding: conversation.WholePart}
	r.add(jsondoc.TextOf(f.Data), from, r.place(v), whole)
	if !r.tooMany {
		r.Passages[f.Passage].Value = jsondoc.Text{}
		r.Files = append(r.Files, f)
	}
}
