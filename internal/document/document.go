// Package document reads the text of PDF, Office and text files, and edits Office files. It does each job once for each file.
package document

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/office"
	"llmproxy/internal/document/pdf"
)

// These bound the texts and the edited files that are remembered.
const cacheBytes, editedBytes = 128 << 20, 64 << 20

// Format is a kind of file, as its content shows.
type Format uint8

// The formats. Only reading a Zip shows whether it is an Office file.
const (
	Other Format = iota
	PDF
	Zip
)

const pdfHeader, zipHeader = "%PDF-", "PK\x03\x04"

// FormatOf tells a file's format. A file's first 8 bytes are enough, unless a PDF has other bytes before its header.
func FormatOf(data []byte) Format {
	// Readers differ in how much they skip before the header and after the end, so neither has a fixed place.
	switch before, rest, found := bytes.Cut(data, []byte(pdfHeader)); {
	case bytes.HasPrefix(data, []byte(zipHeader)):
		return Zip
	case found && len(before) == 0, found && hasPDFBody(rest):
		return PDF
	}
	return Other
}

var objectHead = regexp.MustCompile(`\d\s+\d+\s+obj`)

// hasPDFBody tells a PDF from a text that mentions the header.
func hasPDFBody(data []byte) bool {
	return (bytes.Contains(data, []byte("startxref")) || bytes.Contains(data, []byte("/Root"))) && objectHead.Match(data)
}

// StartBytes is how far PDF readers commonly look for the header.
const StartBytes = 1024 + len(pdfHeader)

// MayStart reports whether a file with these first StartBytes bytes may be a PDF or Zip.
func MayStart(start []byte) bool {
	return bytes.HasPrefix(start, []byte(zipHeader)) || bytes.Contains(start, []byte(pdfHeader))
}

// Reader reads files and remembers the outcome, a failure too. It is safe for concurrent use.
type Reader struct {
	engine  *pdf.Engine
	cache   *otter.Cache[[sha256.Size]byte, *content.Content]
	edited  *otter.Cache[[sha256.Size]byte, []byte]
	reading singleflight.Group
	// slots bound the files of each format that are read at once, and with them the memory and the cores taken.
	slots map[Format]chan struct{}
}

// NewReader starts nothing until it meets a file.
func NewReader() *Reader {
	n := min(max(runtime.GOMAXPROCS(0)/2, 2), 4)
	return &Reader{
		engine: pdf.NewEngine(cacheDir(), pdf.DefaultLimits()),
		slots:  map[Format]chan struct{}{PDF: make(chan struct{}, n), Zip: make(chan struct{}, n)},
		cache: otter.Must(&otter.Options[[sha256.Size]byte, *content.Content]{
			MaximumWeight: cacheBytes,
			Weigher: func(_ [sha256.Size]byte, c *content.Content) uint32 {
				return uint32(c.Bytes())
			},
		}),
		edited: otter.Must(&otter.Options[[sha256.Size]byte, []byte]{
			MaximumWeight: editedBytes,
			Weigher:       func(_ [sha256.Size]byte, file []byte) uint32 { return uint32(1024 + cap(file)) },
		}),
	}
}

func cacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "llmproxy")
}

// Source is a file in the form in which it came, such as base64.
type Source struct {
	Format Format
	// Hash identifies that form. Decode is called only for a new one.
	Hash   [sha256.Size]byte
	Decode func() ([]byte, error)
}

// Bytes is the Source of a file that needs no decoding.
func Bytes(data []byte) Source {
	return Source{FormatOf(data), sha256.Sum256(data), func() ([]byte, error) { return data, nil }}
}

// Cached returns what Read would, if that takes no reading.
func (r *Reader) Cached(file Source) (*content.Content, bool) { return r.cache.GetIfPresent(file.Hash) }

// Read returns what a PDF or Zip says. The result is shared: do not change it.
//
// The only error is the context's. The reading of a PDF, which can take minutes, ends when the caller who began it leaves.
// Nothing of it is kept, so that a client's haste never decides what a file says. A caller who still waits begins anew.
func (r *Reader) Read(ctx context.Context, file Source) (*content.Content, error) {
	for {
		if c, ok := r.Cached(file); ok {
			return c, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case result := <-r.reading.DoChan(string(file.Hash[:]), func() (any, error) { return r.readInTurn(ctx, file) }):
			// An error means that the caller who was first in line has left.
			if result.Err == nil {
				return result.Val.(*content.Content), nil
			}
		}
	}
}

func (r *Reader) readInTurn(ctx context.Context, file Source) (*content.Content, error) {
	if c, ok := r.Cached(file); ok {
		return c, nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case r.slots[file.Format] <- struct{}{}:
		defer func() { <-r.slots[file.Format] }()
	}
	var b content.Builder
	err := r.read(ctx, file, &b)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		b.Unread("%v", err)
	}
	c := new(b.Content())
	if err == nil {
		r.cache.Set(file.Hash, c)
	}
	return c, nil
}

// read returns an error only for a failure that is no fault of the file.
func (r *Reader) read(ctx context.Context, file Source, b *content.Builder) error {
	defer func() {
		// Nothing above this goroutine would catch a panic.
		if cause := recover(); cause != nil {
			b.Unread("the reader failed (%T)", cause)
		}
	}()
	data, err := file.Decode()
	switch {
	case err != nil:
		b.Unread("the file's encoding is damaged")
	case file.Format == PDF:
		return r.engine.Read(ctx, data, b)
	default:
		office.Read(data, b)
	}
	return nil
}

// Edit returns an Office file with changes made to its text, doc. It returns nil for a file that
// is too large or too damaged to be written again. The result is shared: do not change it.
func (r *Reader) Edit(file Source, doc *content.Content, changes []content.Change) []byte {
	key := sha256.New()
	key.Write(file.Hash[:])
	for _, c := range changes {
		fmt.Fprintf(key, "%d %d %q", c.Start, c.End, c.Text)
	}
	edit := func(context.Context, [sha256.Size]byte) ([]byte, error) { return editOnce(file, doc, changes), nil }
	edited, _ := r.edited.Get(context.Background(), [sha256.Size]byte(key.Sum(nil)), otter.LoaderFunc[[sha256.Size]byte, []byte](edit))
	return edited
}

func editOnce(file Source, doc *content.Content, changes []content.Change) []byte {
	defer func() { _ = recover() }() // A file that made Read panic, which is reported as a gap, does so again here.
	data, _ := file.Decode()         // It has been decoded before, or it would have no text.
	edited, err := office.Edit(data, doc, changes)
	if err != nil {
		return nil
	}
	return edited
}
