package stored

import (
	"bytes"
	"io"

	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// WatchStream passes a stream of server-sent events on, and gives atEnd the whole reply before the client has its last
// event: a client may send its next request at once. Without the memory for that, atEnd is not called.
func WatchStream(body io.ReadCloser, api wire.API, account *memory.Account, atEnd func(reply []byte)) io.ReadCloser {
	return &watchedStream{
		ReadCloser: body,
		api:        api,
		line:       account.NewBuffer(MaxHistoryBytes),
		events:     account.NewBuffer(MaxHistoryBytes),
		atEnd:      atEnd,
	}
}

type watchedStream struct {
	io.ReadCloser
	api wire.API
	// line is the start of a line whose end has not come, and events are those that make up the reply.
	line, events memory.Buffer
	// atEnd is nil once the watch is over.
	atEnd func(reply []byte)
}

func (s *watchedStream) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	for piece := range bytes.Lines(p[:n]) {
		if s.atEnd != nil && s.add(piece) != nil {
			s.atEnd = nil
		}
	}
	return n, err
}

func (s *watchedStream) add(piece []byte) error {
	if !bytes.HasSuffix(piece, []byte("\n")) {
		return s.line.Write(piece)
	}
	if start := s.line.Empty(); start != nil {
		piece = append(start, piece...)
	}
	data, isData := bytes.CutPrefix(piece, []byte("data:"))
	if !isData {
		return nil
	}
	traits := s.api.Traits()
	needed, last := traits.Store.InStream(data)
	if !needed {
		return nil
	}
	err := s.events.Write(frame.Write("", bytes.TrimSpace(data)))
	if err == nil && last {
		s.atEnd(s.api.Assemble(frame.Split(traits.Framing, s.events.Empty())))
		s.atEnd = nil
	}
	return err
}
