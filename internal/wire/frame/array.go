package frame

import (
	"bufio"
	"bytes"
	"io"
	"strings"
)

// Array is the Format in which the whole stream is one JSON array. Each item is an event,
// with the bracket or comma before it. The closing bracket is a last, Partial event without data.
type Array struct{}

// ContentType implements Format.
func (Array) ContentType() string { return "application/json" }

// NewReader implements Format. It also takes a run of events from the middle of a stream.
func (Array) NewReader(r io.Reader, maxEvent int) Reader {
	return &arrayReader{in: bufio.NewReaderSize(r, 4096), maxEvent: maxEvent}
}

type arrayReader struct {
	in       *bufio.Reader
	maxEvent int
	err      error
}

// Buffered does not look ahead: the next item would have to be scanned twice.
func (*arrayReader) Buffered() bool { return false }

func (*arrayReader) Waiting() []byte { return nil }

func (*arrayReader) Skip(int) {}

func (r *arrayReader) Next() (Event, error) {
	var raw []byte
	var item itemScanner
	start := 0
	for r.err == nil {
		c, err := r.in.ReadByte()
		r.err = err
		if err != nil {
			break
		}
		raw = append(raw, c)
		switch {
		case len(raw) > r.maxEvent:
			r.err = ErrTooLarge
		case start == len(raw)-1 && strings.IndexByte("[], \t\r\n", c) >= 0:
			start++
		case item.endsWith(c):
			return bareEvent(raw, start), nil
		}
	}
	return lastEvent(raw, start, r.err)
}

// itemScanner finds the end of a JSON object, or of a line that is none.
type itemScanner struct {
	depth             int
	inString, escaped bool
}

func (s *itemScanner) endsWith(c byte) bool {
	switch {
	case s.escaped:
		s.escaped = false
	case s.inString:
		s.inString, s.escaped = c != '"', c == '\\'
	case c == '"':
		s.inString = s.depth > 0
	case c == '{':
		s.depth++
	case c == '}':
		s.depth--
		return s.depth <= 0
	case c == '\n':
		return s.depth == 0
	}
	return false
}

// LastItem writes the item that ends an Array. If no item came before it, Mended opens the array.
func LastItem(data []byte) []byte { return append(append([]byte(",\r\n"), data...), ']') }

// Mended returns a stream that is well-formed also where our own last event is its first.
func Mended(format Format, stream io.ReadCloser) io.ReadCloser {
	if _, isArray := format.(Array); !isArray {
		return stream
	}
	return &openedArray{ReadCloser: stream}
}

// openedArray turns a comma at the start of a stream into the opening bracket.
type openedArray struct {
	io.ReadCloser
	begun bool
}

func (a *openedArray) Read(p []byte) (int, error) {
	n, err := a.ReadCloser.Read(p)
	if rest := bytes.TrimLeft(p[:n], " \t\r\n"); !a.begun && len(rest) > 0 {
		a.begun = true
		if rest[0] == ',' {
			rest[0] = '['
		}
	}
	return n, err
}
