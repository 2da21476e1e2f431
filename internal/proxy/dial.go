package proxy

import (
	"context"
	"io"
	"net"
	"sync"
	"time"
)

// dialer makes connections that copy a request's body through a pooled buffer.
// A plain one allocates a buffer for each body that does not fit beside its headers.
// This serves plain HTTP only: with TLS, the transport does not call ReadFrom.
type dialer struct{ buffers sync.Pool }

type bodyBuffer [64 << 10]byte

func (d *dialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 30 * time.Second}).DialContext(ctx, network, address)
	if tcp, ok := conn.(*net.TCPConn); ok {
		return pooledConn{tcp, &d.buffers}, nil
	}
	return conn, err
}

// pooledConn keeps TCPConn's methods, since an upgraded connection needs CloseWrite.
type pooledConn struct {
	*net.TCPConn
	buffers *sync.Pool
}

func (c pooledConn) ReadFrom(r io.Reader) (int64, error) {
	buffer, ok := c.buffers.Get().(*bodyBuffer)
	if !ok {
		buffer = new(bodyBuffer)
	}
	defer c.buffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{c.TCPConn}, r, buffer[:])
}
