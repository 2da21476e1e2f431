package frame

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Lines is the Format with one JSON value on each line (NDJSON).
type Lines struct{}

// ContentType implements Format.
func (Lines) ContentType() string { return "application/x-ndjson" }

// NewReader implements Format.
func (Lines) NewReader(r io.Reader, maxEvent int) Reader {
	return &lineReader{in: bufio.NewReaderSize(r, 4096), maxEvent: maxEvent}
}

type lineReader struct {
	in       *bufio.Reader
	maxEvent int
	err      error
}

func (r *lineReader) Buffered() bool { return bytes.IndexByte(r.Waiting(), '\n') >= 0 }

func (r *lineReader) Waiting() []byte {
	if r.err != nil {
		return nil
	}
	waiting, _ := r.in.Peek(r.in.Buffered())
	return waiting
}

func (r *lineReader) Skip(n int) { _, _ = r.in.Discard(n) }

func (r *lineReader) Next() (Event, error) {
	var raw []byte
	for r.err == nil {
		piece, err := r.in.ReadSlice('\n')
		raw = append(raw, piece...)
		switch {
		case len(raw) > r.maxEvent:
			r.err = ErrTooLarge
		case err == nil:
			return bareEvent(raw, 0), nil
		case !errors.Is(err, bufio.ErrBufferFull):
			r.err = err
		}
	}
	return lastEvent(raw, 0, r.err)
}

// bareEvent returns the event whose data is all of raw from start on, without the space around it.
func bareEvent(raw []byte, start int) Event {
	const space = " \t\r\n"
	rest := bytes.TrimLeft(raw[start:], space)
	data := bytes.TrimRight(rest, space)
	return Event{Raw: raw, Data: data, Comment: len(data) == 0, bare: true, dataAt: len(raw) - len(rest)}
}

// lastEvent returns what came of an event before the stream ended. One that any other error cuts short is dropped.
func lastEvent(raw []byte, start int, end error) (Event, error) {
	if len(raw) == 0 || !errors.Is(end, io.EOF) {
		return Event{}, end
	}
	e := bareEvent(raw, start)
	e.Comment, e.Partial = false, true
	return e, nil
}
