package proxy

import (
	"bytes"
	"io"

	"llmproxy/internal/wire/frame"
)

// freeEventBytes is how much of an event is read before it counts as in flight.
const freeEventBytes = 64 << 10

// eventSource reads the events of an upstream's stream. It knows whether another
// has come already, and charges a long one to the request while it comes.
type eventSource struct {
	frame.Reader
	in      io.ReadCloser
	memory  *account
	enforce bool
	charged int
	// These are offsets in the stream: of what has been read, of the last blank
	// line in that, and of the events returned.
	read, whole, returned int
}

func newEventSource(in io.ReadCloser, memory *account, enforce bool) *eventSource {
	s := &eventSource{in: in, memory: memory, enforce: enforce}
	s.Reader = (frame.SSE{}).NewReader(s, maxReply)
	return s
}

// Read is for the EventReader.
func (s *eventSource) Read(p []byte) (int, error) {
	if s.enforce && s.read-s.returned > freeEventBytes+s.charged {
		if err := s.memory.take(freeEventBytes); err != nil {
			return 0, err
		}
		s.charged += freeEventBytes
	}
	n, err := s.in.Read(p)
	if i := bytes.LastIndex(p[:n], []byte("\n\n")); i >= 0 {
		s.whole = s.read + i + 2
	}
	s.read += n
	return n, err
}

func (s *eventSource) next() (frame.Event, error) {
	event, err := s.Next()
	s.returned += len(event.Raw)
	if s.charged > 0 {
		s.memory.give(s.charged)
		s.charged = 0
	}
	return event, err
}

// buffered is true only if next will not wait for the upstream.
func (s *eventSource) buffered() bool { return s.returned < s.whole }
