package proxy

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// lameDuck is the time that accepted connections get to present their request.
// http.Server drops a request that it reads after Shutdown has begun.
const lameDuck = 200 * time.Millisecond

// NewServer returns a server with limits on everything but the length of a reply.
func NewServer(handler http.Handler, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 20 * time.Second,
		// Above the idle time of common load balancers, so that they close first.
		IdleTimeout:    11 * time.Minute,
		MaxHeaderBytes: 256 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}

// Drain takes no more connections, and lets open requests finish until ctx ends.
// It then cuts them off and returns ctx's error.
func Drain(ctx context.Context, server *http.Server, listener net.Listener) error {
	_ = listener.Close()
	time.Sleep(lameDuck)
	if err := server.Shutdown(ctx); err != nil && !errors.Is(err, net.ErrClosed) {
		_ = server.Close()
		return err
	}
	return nil
}
