package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// ErrEventTooLarge means that one event of a stream passed the reader's limit.
var ErrEventTooLarge = errors.New("an event of the stream is too large")

// EventReader splits a stream into server-sent events and keeps their bytes,
// which the event-stream libraries do not.
type EventReader struct {
	in       *bufio.Reader
	maxEvent int
	started  bool
	// afterCR says that the last line ended in CR with nothing yet behind it,
	// so that an LF would be the rest of that line end.
	afterCR bool
	err     error
}

// NewEventReader reads events of up to maxEvent bytes from r.
func NewEventReader(r io.Reader, maxEvent int) *EventReader {
	return &EventReader{in: bufio.NewReaderSize(r, 4096), maxEvent: maxEvent}
}

// Next returns the next event as soon as it is whole, and a comment or blank
// line between events at once. The Raws, joined, are the stream; they belong to
// the caller. A last event that lacks its blank line comes before io.EOF; one
// that any other error cuts short is dropped.
//
// The "error:" field of older llama.cpp servers is read as an event named error.
func (r *EventReader) Next() (Event, error) {
	var e Event
	for inEvent := false; r.err == nil; inEvent = true {
		var line []byte
		e.Raw, line, r.err = r.readLine(e.Raw)
		if !r.started {
			r.started, line = true, bytes.TrimPrefix(line, []byte(byteOrderMark))
		}
		e.addField(line)
		if r.err == nil && (len(line) == 0 || !inEvent && line[0] == ':') {
			return e, nil
		}
	}
	if len(e.Raw) > 0 && errors.Is(r.err, io.EOF) {
		return e, nil
	}
	return Event{}, r.err
}

// SplitEvents returns the events of a stream that is held in memory.
func SplitEvents(stream []byte) (events []Event) {
	r := NewEventReader(bytes.NewReader(stream), len(stream))
	for e, err := r.Next(); err == nil; e, err = r.Next() {
		events = append(events, e)
	}
	return events
}

// readLine appends a line to raw, and returns it without its end too.
func (r *EventReader) readLine(raw []byte) (grown, line []byte, err error) {
	start := len(raw)
	for {
		if _, err := r.in.Peek(1); err != nil {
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
			return nil, nil, ErrEventTooLarge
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
