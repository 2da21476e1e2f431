package frame_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"llmproxy/internal/wire/frame"
)

// readEvents returns the raw bytes, and each event that has a name or data.
func readEvents(r io.Reader) (raw string, events []string, err error) {
	for in := (frame.SSE{}).NewReader(r, 1<<20); ; {
		e, err := in.Next()
		if err != nil {
			return raw, events, err
		}
		raw += string(e.Raw)
		if e.Name != "" || e.Data != nil {
			events = append(events, e.Name+"="+string(e.Data))
		}
	}
}

var eventStreams = map[string][]string{
	"data: a\n\nevent: e\ndata:b\n: inside\ndata:  c\n\n": {"=a", "e=b\n c"},
	"\ufeffdata: a\r\ndata: b\r\n\r\ndata: c\r\n\r\n":     {"=a\nb", "=c"},
	"data: a\rdata: b\r\rdata: c\r\r":                     {"=a\nb", "=c"},
	": ping\n\n\nid: 1\ndata: last":                       {"=last"},
	"error: {}\n\n":                                       {"error={}"},
}

func TestEvents(t *testing.T) {
	for stream, want := range eventStreams {
		if _, got, _ := readEvents(strings.NewReader(stream)); !slices.Equal(got, want) {
			t.Errorf("%q gave %q", stream, got)
		}
	}
}

// FuzzEvents checks that no byte is lost, and that it does not matter how the bytes arrive.
func FuzzEvents(f *testing.F) {
	for stream := range eventStreams {
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		raw, whole, err := readEvents(strings.NewReader(stream))
		slowRaw, slow, _ := readEvents(iotest.OneByteReader(strings.NewReader(stream)))
		if errors.Is(err, io.EOF) && (raw != stream || slowRaw != stream || !slices.Equal(whole, slow)) {
			t.Fatalf("at once %q, %q; byte by byte %q, %q", raw, whole, slowRaw, slow)
		}
	})
}

func TestEventsDoNotWaitForMore(t *testing.T) {
	waited := iotest.ErrReader(errors.New("read past the event"))
	for _, stream := range []string{": comment\n", "\n", "data: a\n\n", "data: a\r\r", "data: a\r\n\r\n"} {
		if e, err := (frame.SSE{}).NewReader(io.MultiReader(strings.NewReader(stream), waited), 100).Next(); err != nil || string(e.Raw) != stream {
			t.Errorf("%q gave %q, %v", stream, e.Raw, err)
		}
	}
}

func TestBrokenEventsAreErrors(t *testing.T) {
	_, _, err := readEvents(strings.NewReader(strings.Repeat("data: a\n", 1<<18)))
	if !errors.Is(err, frame.ErrTooLarge) {
		t.Errorf("a large event gave %v", err)
	}
	raw, _, err := readEvents(io.MultiReader(strings.NewReader("data: a\n"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if raw != "" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a cut event gave %q, %v", raw, err)
	}
}
