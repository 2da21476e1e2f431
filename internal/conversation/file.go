package conversation

import (
	"crypto/sha256"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"llmproxy/internal/document"
	"llmproxy/internal/document/content"
	"llmproxy/internal/text/jsondoc"
)

// TextFrame is the JSON around the text that takes a PDF's place, and says which pages it has.
type TextFrame struct {
	// Before and After stand around the string of text, as `{"text":` and `}` do.
	Before, After string
	// Base64 is true where the text goes in that form.
	Base64 bool
	// BeforeName is the JSON between the text and the string of its name, where the part must keep its name.
	BeforeName string
	// FirstPage and LastPage are the range of pages that the sender asks the model to read. They count from 1, and 0 sets no limit.
	FirstPage, LastPage int
}

// File is an inline PDF or Office file. Its passage is empty until Conversation.SetContent is called.
type File struct {
	// Passage is its index in Conversation.Passages.
	Passage int
	Format  document.Format
	// Content is nil until the file has been read, and Reader is what read it.
	Content *content.Content
	Reader  *document.Reader

	// Data is the file as it stands in the body, at At.
	Data string
	At   Source
	// Name is the index of the passage with its name; -1 if there is none.
	Name  int
	Frame TextFrame
}

// Source hashes the file as it stands in the body, and leaves decoding to a reader that does not know it yet.
func (f *File) Source() document.Source {
	return document.Source{
		Format: f.Format,
		Hash:   sha256.Sum256(unsafe.Slice(unsafe.StringData(f.Data), len(f.Data))),
		Decode: func() ([]byte, error) { return f.At.Encoding.ForData(f.Data).Decode(f.Data) },
	}
}

// edited returns an Office file with changes made to it. It returns nil for a file that
// has to be replaced by its text: a PDF, a file that is dropped as a whole, or one that cannot be written again.
func (f *File) edited(changes []content.Change) []byte {
	if f.Format != document.Zip || len(changes) == 0 {
		return nil
	}
	return f.Reader.Edit(f.Source(), f.Content, changes)
}

// GapOf is the kind of gap that an unread file of a format is.
func GapOf(format document.Format) string {
	if format == document.PDF {
		return GapPDF
	}
	return GapFile
}

// SetContent gives a file's passage its text, and records a gap if some of the file was not read.
func (c *Conversation) SetContent(f *File, doc *content.Content) {
	p := &c.Passages[f.Passage]
	f.Content, p.Value = doc, jsondoc.TextOf(doc.Text)
	gap := Gap{Kind: GapOf(f.Format), Author: p.Author, Tool: p.Tool}
	isAlike := func(g Gap) bool {
		g.Place = ""
		return g == gap
	}
	if len(doc.Unread) > 0 && !slices.ContainsFunc(c.Gaps, isAlike) {
		gap.Place = p.Place
		c.Gaps = append(c.Gaps, gap)
	}
}

// ContentOf returns the file whose text a passage is, or nil.
func (c *Conversation) ContentOf(passage int) *content.Content {
	if f := c.fileOf(passage); f != nil {
		return f.Content
	}
	return nil
}

func (c *Conversation) fileOf(passage int) *File {
	if i, ok := slices.BinarySearchFunc(c.Files, passage, func(f File, passage int) int { return f.Passage - passage }); ok {
		return &c.Files[i]
	}
	return nil
}

// cleanedText returns the text after an edit, without the pages that the sender leaves out.
func (f *File) cleanedText(original string, e Edit) string {
	if f.Frame.FirstPage <= 1 && f.Frame.LastPage <= 0 || len(e.Changes) == 0 {
		return e.Kept.Around(e.Text, original)
	}
	changes, sections := slices.Clone(e.Changes), f.Content.Sections
	for i, s := range sections {
		page, err := strconv.Atoi(strings.TrimPrefix(s.Name, "page "))
		if err != nil || page >= f.Frame.FirstPage && (f.Frame.LastPage <= 0 || page <= f.Frame.LastPage) {
			continue
		}
		whole := content.Span{Start: s.Start, End: len(original)}
		if i+1 < len(sections) {
			whole.End = sections[i+1].Start
		}
		changes = append(changes, content.Change{Span: whole})
	}
	return content.Apply(original, content.Merge(changes))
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
	out, spelling := append(make([]byte, 0, len(text)+len(text)/8+512), f.Frame.Before+`"`...), jsondoc.SpellingOf(nil)
	if f.Frame.Base64 {
		out = Base64.appendEncoded(out, []byte(text))
	} else {
		out = spelling.Append(out, text)
	}
	if name != "" && f.Frame.BeforeName != "" {
		out = spelling.Append(append(out, `"`+f.Frame.BeforeName+`"`...), name)
	}
	return append(out, `"`+f.Frame.After...)
}
