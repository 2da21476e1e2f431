// Package pdf reads the text of a PDF with PDFium, which runs as WebAssembly in a sandbox without files or network.
package pdf

import (
	"context"
	"fmt"
	"strconv"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/pdf/raw"
	"llmproxy/internal/document/pdf/wasm"
)

// Engine reads PDFs. It costs nothing until the first one, and is safe for concurrent use.
type Engine struct {
	pool   *wasm.Pool
	limits Limits
}

// NewEngine keeps PDFium's compiled form in cacheDir, if that is a folder that only this user can write.
func NewEngine(cacheDir string, limits Limits) *Engine {
	return &Engine{wasm.NewPool(cacheDir), limits}
}

// file is an open PDF, and where its text goes.
type file struct {
	*sandbox
	b *content.Builder
	// document and form are PDFium's handles. form is 0 for a file without one.
	document, form uint64
}

// Read adds the text of a PDF to b, and what it could not read. An error is no fault
// of the file: PDFium did not start or the context has ended, and a later call may succeed.
func (e *Engine) Read(ctx context.Context, data []byte, b *content.Builder) error {
	instance, err := e.pool.Instance()
	if err != nil {
		return fmt.Errorf("the PDF reader did not start: %w", err)
	}
	defer instance.Kill() //nolint:errcheck // It fails only where a limit has closed the sandbox already.
	limited, nextPage, stop := e.limits.watch(ctx)
	defer stop()
	f := &file{sandbox: newSandbox(limited, instance), b: b}
	if f.open(data) {
		f.readAll(data, e.limits.Pages, nextPage)
	}
	return ctx.Err()
}

func (f *file) readAll(data []byte, mostPages int, nextPage func()) {
	b, pages := f.b, f.count("FPDF_GetPageCount", f.document)
	if pages == 0 {
		f.damaged(data)
		return
	}
	for i := uint64(0); i < pages && !b.Full(); i++ {
		if i == uint64(mostPages) {
			b.Unread("the pages after page %d were not read", i)
			break
		}
		nextPage()
		f.readPage(i)
		if f.err != nil {
			b.Unread("the file was not read from page %d on: %s", i+1, f.failure())
			return
		}
	}
	nextPage()
	f.readProperties(data)
	if f.err != nil {
		b.Unread("the bookmarks and properties were not read: %s", f.failure())
	}
	isEncrypted := f.count("FPDF_GetSecurityHandlerRevision", f.document) > 0
	if !isEncrypted && raw.HasDamagedStream(f.ctx, data) {
		b.Unread("the content of a page is damaged")
	}
	raw.ReadXMP(data, b)
	raw.ReadAround(data, b)
}

func (f *file) open(data []byte) bool {
	const errPassword, errSecurity = 4, 5
	f.document = f.call("FPDF_LoadMemDocument", f.store(data), uint64(len(data)), 0)
	if f.document != 0 {
		f.openForm()
		return true
	}
	switch code := f.call("FPDF_GetLastError"); {
	case f.err != nil:
		f.b.Unread("the file was not opened: %s", f.failure())
	case code == errPassword, code == errSecurity:
		f.b.Unread("the file is encrypted")
	default:
		f.damaged(data)
	}
	return false
}

// damaged deals with a file that shows no page. It may be a text that only starts like a PDF, or quotes one.
func (f *file) damaged(data []byte) {
	f.b.Unread("the file is damaged")
	raw.ReadAsText(data, "text", f.b)
}

func (f *file) failure() string {
	if f.ctx.Err() != nil {
		return "it takes too long"
	}
	return "it takes too much memory, or is damaged"
}

func (f *file) readPage(index uint64) {
	// A page with fewer letters has no more text than a page number or a scanner's stamp.
	const fewLetters = 32
	page := f.call("FPDF_LoadPage", f.document, index)
	if page == 0 {
		if f.err == nil {
			f.b.Unread("page %d is damaged", index+1)
		}
		return
	}
	defer f.call("FPDF_ClosePage", page)
	f.b.Section("page " + strconv.FormatUint(index+1, 10))
	drawing := f.readDrawing(page)
	lines := f.readLines(page, drawing)
	if f.err != nil {
		return
	}
	writeLines(f.b, lines)
	f.b.EndPage()
	switch letters, unknown := countLetters(lines); {
	case letters < fewLetters && drawing.isPicture():
		f.b.Unread("page %d is a picture", index+1)
	case unknown >= fewLetters && unknown > letters/4:
		f.b.Unread("page %d has a font that does not say what its letters are", index+1)
	}
	drawn := f.readAnnotations(page)
	f.readAlternativeText(page)
	if drawn {
		f.readAppearances(page, index, len(drawing.objects))
	}
}
