package clean

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/concealed"
	"llmproxy/internal/document"
	"llmproxy/internal/document/content"
	"llmproxy/internal/policy"
	"llmproxy/internal/text/jsondoc"
)

// maxFileText bounds the text of all files in one request, since a small file can unpack to a long text.
const maxFileText = 2 * content.MaxText

// ReadFiles gives the request's PDF and Office files their text, and returns its length. That can
// take seconds, so a caller may do it before Request, while it holds up no one. The only error is the context's.
func (c *Cleaner) ReadFiles(ctx context.Context, route *policy.Route, request *conversation.Conversation) (size int, err error) {
	for i := range request.Files {
		f := &request.Files[i]
		doc := f.Content
		switch {
		case doc != nil:
		case !route.ScansPassage(&request.Passages[f.Passage]):
			doc = &content.Content{Unread: []string{"the route does not scan it"}}
		case size >= maxFileText:
			doc = &content.Content{Unread: []string{"the request's other files have too much text"}}
		default:
			doc, err = c.documents.Read(ctx, f.Source())
			if err != nil {
				return size, err
			}
		}
		f.Reader = c.documents
		request.SetContent(f, doc)
		size += len(doc.Text)
	}
	return size, nil
}

// FileResult is a file after cleaning. Its Text is the cleaned text.
type FileResult struct {
	sanitize.Result
	// Original is the file's text before cleaning, which the findings' offsets refer to.
	Original  string
	Unchecked []Unchecked
	// doc is nil unless the file is a PDF or a zip archive.
	doc *content.Content
}

// Unchecked is content of a file that was not read.
type Unchecked struct {
	// Kind is that of a gap: "pdf" or "file".
	Kind   string
	Reason string
}

// Place names the page, sheet or slide of an offset in Original; "" in a text file. It may hold the sender's text.
func (r *FileResult) Place(offset int) string {
	if r.doc == nil {
		return ""
	}
	return r.doc.Place(offset)
}

// File is Text for the bytes of a file: a PDF, an Office file or text. Anything else is reported as unchecked.
func (c *Cleaner) File(ctx context.Context, route *policy.Route, tool string, data []byte) (FileResult, error) {
	return c.FileOfType(ctx, route, tool, "", data)
}

// FileOfType is File for a file with a media type, which may declare the charset of a text.
func (c *Cleaner) FileOfType(ctx context.Context, route *policy.Route, tool, mediaType string, data []byte) (r FileResult, err error) {
	format := document.FormatOf(data)
	if format == document.Other {
		r.Original, r.Unchecked = textOf(data, mediaType)
		r.Result, err = c.Text(ctx, route, tool, r.Original)
		return r, err
	}
	r.doc, err = c.documents.Read(ctx, document.Bytes(data))
	if err != nil {
		return r, err
	}
	for _, reason := range r.doc.Unread {
		r.Unchecked = append(r.Unchecked, Unchecked{conversation.GapOf(format), reason})
	}
	got, err := c.newJob(ctx, route, true).clean(ctx, tool, jsondoc.TextOf(r.doc.Text), circumstances{doc: r.doc})
	r.Result, r.Original = got.whole(r.doc.Text), r.doc.Text
	if r.Passes > 0 && len(r.Left) == 0 { // The findings that are left have offsets in the text.
		r.Text = content.WithoutEmptyLabels(r.Text)
	}
	return r, err
}

// EditedFile returns the Office file of a result with its edits made. It returns nil for another
// kind of file, and for one that needs no edit, would not come clean or cannot be written again.
func (c *Cleaner) EditedFile(data []byte, r FileResult) []byte {
	if document.FormatOf(data) != document.Zip || r.Passes == 0 || r.Status != sanitize.Clean {
		return nil
	}
	return c.documents.Edit(document.Bytes(data), r.doc, changesOf(r.Original, r.Result, nil))
}

// textOf returns a text file in UTF-8, and any other file as it is.
func textOf(data []byte, mediaType string) (string, []Unchecked) {
	text, _, certain := document.ReadText(data, mediaType)
	reason := "some of its bytes are not valid text in UTF-8 or in the charset that it declares, or may be read in two ways"
	switch kind := http.DetectContentType(data); {
	case certain:
		return text, nil
	case text != "" && document.CharsetOf(data) != 0:
		reason = "this was read as UTF-16, but may say something else as UTF-8"
	case bytes.Contains(data, []byte{0}) || !strings.HasPrefix(kind, "text/"):
		reason = fmt.Sprintf("this is no text, PDF or Office file that can be read (%s)", kind)
	}
	return cmp.Or(text, string(data)), []Unchecked{{conversation.GapFile, reason}}
}

// findConcealed returns what a scan of a file's text alone would miss: the injections in its hidden
// text, and the findings that span the pieces of a line. doc may be nil.
func (c *job) findConcealed(ctx context.Context, doc *content.Content) []detect.Finding {
	if doc == nil {
		return nil
	}
	found := concealed.Find(doc, func(text string) []detect.Finding { return c.findByRules(ctx, text) })
	for _, pieces := range doc.Splits {
		found = append(found, c.findAcrossPieces(ctx, pieces)...)
	}
	return slices.DeleteFunc(found, func(f detect.Finding) bool { return slices.Contains(c.route.Detectors.DisableRules, f.Rule) })
}

// findAcrossPieces reads a line in the file's own order, and returns the findings that span pieces, cut at the seams.
func (c *job) findAcrossPieces(ctx context.Context, pieces []content.Piece) (found []detect.Finding) {
	parts := make([]conversation.Passage, len(pieces))
	for i, p := range pieces {
		parts[i].Value = jsondoc.TextOf(p.Text)
	}
	text, starts := join(parts, "")
	for _, f := range c.findByRules(ctx, text) {
		for i, share := range c.pieces(ctx, f, parts, starts) {
			share.Start, share.End = share.Start+pieces[i].Start, share.End+pieces[i].Start
			found = append(found, share)
		}
	}
	// The shares come in no fixed order, and the same file must give the same findings.
	slices.SortStableFunc(found, func(a, b detect.Finding) int { return a.Start - b.Start })
	return found
}
