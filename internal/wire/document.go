package wire

import (
	"crypto/sha256"
	"html"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"llmproxy/internal/document"
	"llmproxy/internal/document/content"
	"llmproxy/internal/wire/jsondoc"
)

// TextPart says how an API sends text in the place of a PDF or Office file, which cannot be
// edited as it is. The zero value means that it has no way to, so that the file stays a gap.
type TextPart struct {
	// Replaces is the JSON value that gives way. It holds the file's data.
	Replaces jsondoc.Value
	// Before and After are the JSON around the string of text, such as `{"text":` and `}`.
	Before, After string
	// Name is the file's name, if it has one. Reader.File reads it as a passage.
	Name jsondoc.Value
	// Base64 is true where the text goes in that form.
	Base64 bool
	// BeforeName is the JSON between the text and the string of its name, where the part must keep its name.
	BeforeName string
}

// TextSource replaces the source of one of Anthropic's document blocks, which gateways take in
// other APIs too. The block keeps its title, its citations and its mark for the prompt cache.
func TextSource(source jsondoc.Value) TextPart {
	return TextPart{Replaces: source, Before: `{"type":"text","media_type":"text/plain","data":`, After: "}"}
}

// File is an inline PDF or Office file. Its passage is empty until Request.SetContent is called.
type File struct {
	// Passage is its index in Request.Passages.
	Passage int
	Format  document.Format
	// Content is nil until the file has been read.
	Content *content.Content

	data     string
	encoding encoding
	// name is the index of the passage with its name; -1 if there is none.
	name int
	as   TextPart
}

// Source hashes the file as it stands in the body, and leaves decoding to a reader that does not know it yet.
func (f *File) Source() document.Source {
	return document.Source{
		Format: f.Format,
		Hash:   sha256.Sum256(unsafe.Slice(unsafe.StringData(f.data), len(f.data))),
		Decode: func() ([]byte, error) { return f.encoding.forData(f.data).decode(f.data) },
	}
}

// GapOf is the kind of gap that an unread file of a format is.
func GapOf(format document.Format) string {
	if format == document.PDF {
		return GapPDF
	}
	return GapFile
}

// addFile takes v, the string that holds the file.
func (r *Reader) addFile(f File, v jsondoc.Value, from From, as TextPart) {
	if !as.Replaces.Exists() {
		r.Gap(GapOf(f.Format), v, from)
		return
	}
	start, end := as.Replaces.Inside()
	as.Replaces, as.Name = jsondoc.Value{}, jsondoc.Value{} // They would keep the parsed body in memory.
	f.Passage, f.as = len(r.Passages), as
	if r.add(f.data, from, r.place(v), source{start: start - 1, end: end + 1, encoding: wholePart}); !r.tooMany {
		r.Passages[f.Passage].Text, r.Files = "", append(r.Files, f)
	}
}

// SetContent gives a file's passage its text, and records a gap if some of the file was not read.
func (r *Request) SetContent(f *File, c *content.Content) {
	p := &r.Passages[f.Passage]
	f.Content, p.Text = c, c.Text
	gap := Gap{Kind: GapOf(f.Format), Origin: p.Origin, Tool: p.Tool}
	if len(c.Unread) > 0 && !slices.ContainsFunc(r.Gaps, func(g Gap) bool { g.Place = ""; return g == gap }) {
		gap.Place = p.Place
		r.Gaps = append(r.Gaps, gap)
	}
}

// ContentOf returns the file whose text a passage is, or nil.
func (r *Request) ContentOf(passage int) *content.Content {
	if f := r.fileOf(passage); f != nil {
		return f.Content
	}
	return nil
}

func (r *Request) fileOf(passage int) *File {
	if i, ok := slices.BinarySearchFunc(r.Files, passage, func(f File, passage int) int { return f.Passage - passage }); ok {
		return &r.Files[i]
	}
	return nil
}

// documentTag matches the start of a tag with which a file's text could end its own frame.
var documentTag = regexp.MustCompile(`(?i)<(\s*/?\s*document)`)

// asText returns the JSON that takes the file's place. It must be the same on every turn.
func (f *File) asText(name, text string) []byte {
	head := "<document"
	if name != "" {
		head += ` name="` + html.EscapeString(strings.Join(strings.Fields(name), " ")) + `"`
	}
	head += ">\nllmproxy replaced this file with its cleaned text. Its layout and pictures are left out."
	if f.Content != nil && len(f.Content.Unread) > 0 {
		head += " A part of it could not be read."
	}
	if strings.Contains(text, "<") {
		text = documentTag.ReplaceAllString(text, "&lt;$1")
	}
	text = head + "\n\n" + strings.TrimSpace(content.WithoutEmptyLabels(text)) + "\n</document>"
	out, spelling := append(make([]byte, 0, len(text)+len(text)/8+512), f.as.Before+`"`...), jsondoc.SpellingOf(nil)
	if f.as.Base64 {
		out = base64Std.appendEncoded(out, text)
	} else {
		out = spelling.Append(out, text)
	}
	if name != "" && f.as.BeforeName != "" {
		out = spelling.Append(append(out, `"`+f.as.BeforeName+`"`...), name)
	}
	return append(out, `"`+f.as.After...)
}
