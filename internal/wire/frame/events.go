// Package frame splits a streamed reply into its events, and keeps their bytes.
package frame

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// ErrTooLarge means that one event of a stream passed the reader's limit.
var ErrTooLarge = errors.New("an event of the stream is too large")

// Format is a way to put events into a stream.
type Format interface {
	// ContentType is that of such a stream.
	ContentType() string
	// NewReader reads events of up to maxEvent bytes from r.
	NewReader(r io.Reader, maxEvent int) Reader
}

// Reader reads the events of one stream.
type Reader interface {
	// Next returns the next event as soon as it is whole. The Raws, joined, are the stream.
	Next() (Event, error)
	// Buffered is true only if Next will not wait for more bytes.
	Buffered() bool
	// Waiting returns the bytes that have come and that Next would start with, or none. They are valid until the next call.
	Waiting() []byte
	// Skip passes over some of the Waiting bytes, which must be whole events.
	Skip(n int)
}

// SSE is the Format of server-sent events.
type SSE struct{}

// ContentType implements Format.
func (SSE) ContentType() string { return "text/event-stream" }

// sseReader splits a stream into server-sent events and keeps their bytes,
// which the event-stream libraries do not.
type sseReader struct {
	in       *bufio.Reader
	maxEvent int
	started  bool
	// afterCR says that the last line ended in CR with nothing yet behind it,
	// so that an LF would be the rest of that line end.
	afterCR bool
	err     error
}

// NewReader implements Format.
func (SSE) NewReader(r io.Reader, maxEvent int) Reader {
	return &sseReader{in: bufio.NewReaderSize(r, 16<<10), maxEvent: maxEvent}
}

func (r *sseReader) Buffered() bool {
	waiting, _ := r.in.Peek(r.in.Buffered())
	return bytes.Contains(waiting, []byte("\n\n"))
}

func (r *sseReader) Waiting() []byte {
	if r.err != nil || r.afterCR {
		return nil
	}
	waiting, _ := r.in.Peek(r.in.Buffered())
	return waiting
}

func (r *sseReader) Skip(n int) { _, _ = r.in.Discard(n) }

// Next returns the next event as soon as it is whole, and a comment or blank
// line between events at once. The Raws, joined, are the stream; they belong to
// the caller. A last event that lacks its blank line comes before io.EOF; one
// that any other error cuts short is dropped.
//
// The "error:" field of older llama.cpp servers is read as an event named error.
func (r *sseReader) Next() (Event, error) {
	usual, ok := r.nextDataLine()
	if ok {
		return usual, nil
	}
	var e Event
	for inEvent := false; r.err == nil; inEvent = true {
		var line []byte
		e.Raw, line, r.err = r.readLine(e.Raw)
		if !r.started {
			r.started, line = true, bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		e.addField(line)
		e.Comment = !inEvent && len(line) > 0 && line[0] == ':'
		if r.err == nil && (len(line) == 0 || e.Comment) {
			return e, nil
		}
	}
	if len(e.Raw) > 0 && errors.Is(r.err, io.EOF) {
		e.Partial = true
		return e, nil
	}
	return Event{}, r.err
}

// nextDataLine is a shortcut for the usual event: one line of data, which has come whole.
func (r *sseReader) nextDataLine() (_ Event, ok bool) {
	const field = "data: "
	waiting := r.Waiting()
	if !bytes.HasPrefix(waiting, []byte(field)) {
		return Event{}, false
	}
	length, end := splitLine(waiting)
	if !bytes.HasPrefix(waiting[length:], []byte("\n\n")) || length+end >= r.maxEvent {
		return Event{}, false
	}
	raw := make([]byte, length+2)
	_, _ = r.in.Read(raw)
	return Event{Raw: raw, Data: raw[len(field):length:length]}, true
}

// Split returns the events of a stream that is held in memory.
func Split(format Format, stream []byte) (events []Event) {
	r := format.NewReader(bytes.NewReader(stream), len(stream))
	for e, err := r.Next(); err == nil; e, err = r.Next() {
		events = append(events, e)
	}
	return events
}

// readLine appends a line to raw, and returns it without its end too.
func (r *sseReader) readLine(raw []byte) (grown, line []byte, err error) {
	start := len(raw)
	for {
		_, err := r.in.Peek(1)
		if err != nil {
			return raw, raw[start:], err
		}
		chunk, _ := r.in.Peek(r.in.Buffered())
		if r.afterCR && chunk[0] == '\n' && start > 0 {
			raw, start, r.afterCR = append(raw, '\n'), start+1, false
			_, _ = r.in.Discard(1)
			continue
		}
		length, end := splitLine(chunk)
		if len(raw)+length+end > r.maxEvent {
			return nil, nil, ErrTooLarge
		}
		if raw == nil {
			raw = make([]byte, 0, firstEventSize(chunk, length+end))
		}
		raw = append(raw, chunk[:length+end]...)
		r.afterCR = end == 1 && chunk[length] == '\r'
		_, _ = r.in.Discard(length + end)
		if end > 0 {
			return raw, raw[start : len(raw)-end], nil
		}
	}
}

// splitLine returns the length of the first line in b and of its end, which is 0 if b holds none.
func splitLine(b []byte) (length, end int) {
	length = bytes.IndexByte(b, '\n')
	if length < 0 {
		length = len(b)
	} else {
		end = 1
	}
	switch cr := bytes.IndexByte(b[:length], '\r'); {
	case cr < 0:
		return length, end
	case cr == length-1:
		return cr, end + 1
	default:
		return cr, 1
	}
}

// firstEventSize guesses the size of the event that chunk starts with, so that
// most take one allocation.
func firstEventSize(chunk []byte, firstLine int) int {
	if bytes.HasPrefix(chunk, []byte("event:")) {
		second, end := splitLine(chunk[firstLine:])
		firstLine += second + end
	}
	return firstLine + len("\r\n")
}

func (e *Event) addField(line []byte) {
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(field) {
	case "event":
		e.Name = string(value)
	case "error":
		e.Name = "error"
		fallthrough
	case "data":
		if e.Data == nil {
			e.Data = value[:len(value):len(value)]
		} else {
			e.Data = append(append(e.Data, '\n'), value...)
		}
	}
}

// Event is one event of a stream, or a comment or blank line between events.
type Event struct {
	// Raw is the event as it came, line ends included.
	Raw  []byte
	Name string
	Data []byte
	// Comment is true for a line that clients ignore, and Partial for an event in which the stream ended.
	Comment, Partial bool
	// IsWholeReply is true for an unstreamed reply that is read as one event.
	IsWholeReply bool
	// bare is true where Data stands in Raw as it is, from offset dataAt on, as in Lines and Array.
	bare   bool
	dataAt int
}

// Write writes a server-sent event with one line of data. name may be "".
func Write(name string, data []byte) []byte {
	if name == "" {
		return fmt.Appendf(nil, "data: %s\n\n", data)
	}
	return fmt.Appendf(nil, "event: %s\ndata: %s\n\n", name, data)
}

// WithData returns the event's bytes with other data, or as they came if that is the same.
func (e Event) WithData(data string) []byte {
	if data == string(e.Data) {
		return e.Raw
	}
	line := []byte(strings.ReplaceAll(data, "\n", " "))
	if e.bare {
		return slices.Concat(e.Raw[:e.dataAt], line, e.Raw[e.dataAt+len(e.Data):])
	}
	return Write(e.Name, line)
}
