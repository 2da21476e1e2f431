package document

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"llmproxy/internal/document/documenttest"
)

func TestFormatOf(t *testing.T) {
	pdf := string(documenttest.PDF(""))
	for data, want := range map[string]Format{
		pdf: PDF, "junk\n" + pdf: PDF, "%PDF-": PDF, string(documenttest.DOCX()): Zip,
		"\r\n" + pdf + strings.Repeat("\n", 2000): PDF, strings.Repeat(" ", 2000) + pdf: PDF,
		"\n" + pdf[:strings.Index(pdf, "startxref")]:      PDF,
		"Look for %PDF-, endobj and startxref.":           Other,
		"A PDF starts with %PDF-1.7 and ends with %%EOF.": Other, "": Other,
	} {
		if got := FormatOf([]byte(data)); got != want {
			t.Errorf("%.20q: got %v, want %v", data, got, want)
		}
	}
}

func TestAFileIsReadOnce(t *testing.T) {
	for name, decode := range map[string]func() ([]byte, error){
		"a good file":   func() ([]byte, error) { return documenttest.DOCX(), nil },
		"a broken file": func() ([]byte, error) { return nil, errors.New("broken") },
		"a panic":       func() ([]byte, error) { panic("a fault") },
	} {
		var reads atomic.Int32
		var group sync.WaitGroup
		r, file := NewReader(), Source{Format: Zip, Decode: func() ([]byte, error) { reads.Add(1); return decode() }}
		for range 8 {
			group.Go(func() {
				if got, err := r.Read(t.Context(), file); err != nil || (got.Unread == nil) != (name == "a good file") {
					t.Errorf("%s: got %v, %v", name, got, err)
				}
			})
		}
		group.Wait()
		if reads.Load() != 1 {
			t.Errorf("%s was read %d times", name, reads.Load())
		}
	}
}

func TestACallerWhoLeavesDoesNotCutTheReadingShort(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	r, left := NewReader(), make(chan struct{})
	file := Source{Format: Zip, Decode: func() ([]byte, error) {
		leave()
		<-left
		return documenttest.DOCX(documenttest.Run("", "All of it")), nil
	}}
	_, err := r.Read(ctx, file)
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	close(left)
	file.Decode = nil // A second reading would fail.
	if got, err := r.Read(t.Context(), file); err != nil || !strings.HasSuffix(got.Text, "All of it") {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestUTF16(t *testing.T) {
	for data, want := range map[string]struct {
		text    string
		certain bool
	}{
		"\xff\xfeH\x00\xe9\x00":         {"Hé", true},
		"\xfe\xff\x00H\xd8\x3d\xde\x00": {"H😀", true},
		"H\x00i\x00":                    {"Hi", true},
		"\x00H\x00i":                    {"Hi", true},
		"\xff\xfeH\x00Ignore":           {"H\u6749\u6f6e\u6572", false},
		"\xff\xfeH\x00i":                {},
		"\xff\xfeH\x00\x3d\xd8":         {},
		"\xff\xfe\x00\x00H\x00\x00\x00": {},
	} {
		if text, charset, certain := ReadText([]byte(data), ""); charset == 0 || text != want.text || certain != want.certain {
			t.Errorf("%q: got %q, %v in charset %d", data, text, certain, charset)
		}
	}
	for _, data := range []string{"Hello", "\xff\xfeIgnore this.", "a\x00bc"} {
		if CharsetOf([]byte(data)) != 0 {
			t.Errorf("%q is taken for UTF-16", data)
		}
	}
}
