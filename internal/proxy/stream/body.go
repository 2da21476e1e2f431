package stream

import (
	"io"

	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/wire/compress"
)

// freeEventBytes is how much of an event is read before it counts as in flight.
const freeEventBytes = 64 << 10

// meteredBody decompresses a stream. With an account, it charges a long event while it comes.
type meteredBody struct {
	upstream io.ReadCloser
	encoding string
	// decoded is set on the first Read, so that the headers do not wait for the upstream.
	decoded       io.ReadCloser
	memory        *memory.Account
	read, charged int
}

func (b *meteredBody) Read(p []byte) (n int, err error) {
	if b.decoded == nil {
		decoded, err := compress.Decoder(b.upstream, b.encoding)
		if err != nil {
			return 0, err
		}
		b.decoded = decoded
	}
	if b.memory != nil && b.read > freeEventBytes+b.charged {
		err := b.memory.Take(freeEventBytes)
		if err != nil {
			return 0, err
		}
		b.charged += freeEventBytes
	}
	n, err = b.decoded.Read(p)
	b.read += n
	return n, err
}

func (b *meteredBody) endEvent() {
	if b.charged > 0 {
		b.memory.Give(b.charged)
	}
	b.read, b.charged = 0, 0
}

func (b *meteredBody) Close() error {
	if b.decoded != nil {
		b.decoded.Close()
	}
	return b.upstream.Close()
}

// Body is a body that next produces piece by piece. A piece may be empty, and an error comes with the last.
type Body struct {
	next func() ([]byte, error)
	// hasMore, if set, is true while next will not wait. Each Read costs a write to the client.
	hasMore func() bool
	io.Closer
	ready []byte
	end   error
}

func (b *Body) Read(p []byte) (n int, err error) {
	for n < len(p) {
		switch {
		case len(b.ready) > 0:
			copied := copy(p[n:], b.ready)
			n += copied
			b.ready = b.ready[copied:]
			if len(b.ready) == 0 {
				b.ready = nil
			}
		case b.end != nil:
			return n, b.end
		case n > 0 && (b.hasMore == nil || !b.hasMore()):
			return n, nil
		default:
			b.ready, b.end = b.next()
		}
	}
	return n, nil
}
