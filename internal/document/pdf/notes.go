package pdf

import (
	"slices"
	"strings"

	"llmproxy/internal/document/pdf/raw"
)

// maxDepth bounds the nesting of bookmarks, tags and groups of objects that we follow.
const maxDepth = 128

// openForm makes PDFium resolve a form's fields, which may inherit their names and values.
func (f *file) openForm() {
	const none, xfaOnly = 0, 2
	kind := f.count("FPDF_GetFormType", f.document)
	if kind == xfaOnly {
		f.b.Unread("an XFA form was not read")
	}
	if kind != none {
		info := make([]byte, 256) // an FPDF_FORMFILLINFO of version 1, with no callbacks
		info[0] = 1
		f.form = f.call("FPDFDOC_InitFormFillEnvironment", f.document, f.store(info))
	}
}

// readAnnotations reads comments and form fields. They are ordinary text: a field's name is never on show.
// It reports whether any of them brings a drawing of its own.
func (f *file) readAnnotations(page uint64) (drawn bool) {
	const attachment, widget, hiddenFlags = 17, 20, 1<<1 | 1<<5
	for i := range f.count("FPDFPage_GetAnnotCount", page) {
		annotation := f.call("FPDFPage_GetAnnot", page, i)
		if annotation == 0 {
			continue
		}
		hidden := f.call("FPDFAnnot_GetFlags", annotation)&hiddenFlags != 0
		entry := func(key string) string { return f.text("FPDFAnnot_GetStringValue", annotation, f.name(key)) }
		field := func(function, key string) string {
			if text := f.text(function, f.form, annotation); text != "" {
				return text
			}
			return entry(key)
		}
		switch f.call("FPDFAnnot_GetSubtype", annotation) {
		case widget:
			f.b.Note(field("FPDFAnnot_GetFormFieldName", "T"), false)
			f.b.Note(field("FPDFAnnot_GetFormFieldAlternateName", "TU"), false)
			f.b.Note(field("FPDFAnnot_GetFormFieldValue", "V"), hidden)
			for option := range f.count("FPDFAnnot_GetOptionCount", f.form, annotation) {
				f.b.Note(f.text("FPDFAnnot_GetOptionLabel", f.form, annotation, option), false)
			}
		case attachment:
			f.b.Unread("an attached file was not read")
		default:
			f.b.Note(entry("T"), hidden)
			f.b.Note(entry("Subj"), hidden)
		}
		f.b.Note(entry("Contents"), hidden)
		drawn = drawn || f.call("FPDFAnnot_HasKey", annotation, f.name("AP")) != 0
		f.call("FPDFPage_CloseAnnot", annotation)
	}
	return drawn
}

// readAppearances reads the text that stamps, watermarks and fields draw, which need not be what their entries say.
// PDFium gives it only once they are merged into the page, after the page's own objects, of which there are n.
// Those are left out of the second reading, or a stamp could land in the middle of one of their words.
func (f *file) readAppearances(page, index uint64, n int) {
	const forDisplay, merged = 0, 1
	if f.call("FPDFPage_Flatten", page, forDisplay) != merged {
		return
	}
	page = f.call("FPDF_LoadPage", f.document, index)
	if page == 0 {
		return
	}
	defer f.call("FPDF_ClosePage", page)
	d := f.readDrawing(page)
	f.setActive(d.objects[:min(n, len(d.objects))], false)
	lines := f.readLines(page, d)
	if f.err == nil {
		f.b.Paragraph()
		writeLines(f.b, lines)
	}
}

func (f *file) readAlternativeText(page uint64) {
	tree := f.call("FPDF_StructTree_GetForPage", page)
	if tree == 0 {
		return
	}
	defer f.call("FPDF_StructTree_Close", tree)
	for i := range f.count("FPDF_StructTree_CountChildren", tree) {
		f.readTag(f.call("FPDF_StructTree_GetChildAtIndex", tree, i), 0)
	}
}

func (f *file) readTag(tag uint64, depth int) {
	if tag == 0 || depth == maxDepth {
		return
	}
	f.b.Note(f.text("FPDF_StructElement_GetAltText", tag), true)
	for i := range f.count("FPDF_StructElement_CountChildren", tag) {
		f.readTag(f.call("FPDF_StructElement_GetChildAtIndex", tag, i), depth+1)
	}
}

func (f *file) readProperties(data []byte) {
	// Under other keys than the usual ones, most values are dates and ids.
	const fewestWords = 3
	usual := []string{"Title", "Author", "Subject", "Keywords", "Creator", "Producer"}
	f.b.Section("bookmarks")
	f.readBookmarks(0, 0, map[uint64]bool{})
	f.b.Section("properties")
	seen := map[string]bool{}
	for i, key := range slices.Concat(usual, raw.InfoKeys(data)) {
		text := f.text("FPDF_GetMetaText", f.document, f.name(key))
		if !seen[text] && (i < len(usual) || len(strings.Fields(text)) >= fewestWords) {
			seen[text] = true
			f.b.Property(text)
		}
	}
	if f.count("FPDFDoc_GetAttachmentCount", f.document) > 0 {
		f.b.Unread("an attached file was not read")
	}
}

// readBookmarks visits each bookmark once, since their links may form a loop.
func (f *file) readBookmarks(parent uint64, depth int, seen map[uint64]bool) {
	mark := f.call("FPDFBookmark_GetFirstChild", f.document, parent)
	for ; mark != 0 && !seen[mark] && depth < maxDepth; mark = f.call("FPDFBookmark_GetNextSibling", f.document, mark) {
		seen[mark] = true
		f.b.Note(f.text("FPDFBookmark_GetTitle", mark), false)
		f.readBookmarks(mark, depth+1, seen)
	}
}
