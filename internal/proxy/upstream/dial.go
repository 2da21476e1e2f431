package upstream

import (
	"context"
	"io"
	"net"
	"time"
)

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 30 * time.Second}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return directConn{conn.(*net.TCPConn)}, nil
}

// directConn writes a body that is in memory at once. Without TLS, net/http would copy it through a new buffer, 32 KB at a time.
type directConn struct{ *net.TCPConn }

// ReadFrom gets a body within the limit of its stated length. Only SetBody makes one that can write itself, and it states the true length.
func (c directConn) ReadFrom(r io.Reader) (int64, error) {
	if limited, ok := r.(*io.LimitedReader); ok {
		if body, inMemory := limited.R.(io.WriterTo); inMemory {
			return body.WriteTo(c.TCPConn)
		}
	}
	return c.TCPConn.ReadFrom(r)
}
