package main

import (
	"context"
	"net"
	"net/http"
	"strings"
	"time"

	"llmproxy/internal/admin"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/proxy"
	"llmproxy/internal/proxy/downstream"
)

// adminReadTimeout is how long a client of the admin listener may take to send its request.
const adminReadTimeout = 30 * time.Second

// adminServer is the admin listener. A nil one is off, and its methods do nothing.
type adminServer struct {
	admin    *admin.Admin
	server   *http.Server
	listener net.Listener
}

// listenAdmin also gives the console what was recorded before this start. origin is the proxy's.
func listenAdmin(ctx context.Context, l loader, p *proxy.Proxy, origin string, logs *logQueue) (*adminServer, error) {
	s := l.settings
	if strings.EqualFold(s.AdminListen, "off") {
		return nil, nil
	}
	listener, err := net.Listen("tcp", s.AdminListen)
	if err != nil {
		return nil, settingError("admin-listen", "%v; give a free host:port, or off", err)
	}
	host, _, _ := net.SplitHostPort(s.AdminListen)
	handler := admin.New(p, admin.Options{
		Host:        host,
		Bound:       listener.Addr().(*net.TCPAddr).IP,
		Token:       strings.TrimSpace(s.AdminToken), // A secret made from a file often ends in a line break.
		Origin:      origin,
		Version:     buildVersion(),
		DroppedLogs: logs.dropped.Load,
	})
	if s.Record != "" {
		handler.Restore(ctx, s.Record, func(err error) {
			l.Log.Warn("the console lacks part of the recorded history", "error", err.Error())
		})
	}
	server := downstream.NewServer(handler, l.Log)
	server.ReadTimeout = adminReadTimeout
	return &adminServer{handler, server, listener}, nil
}

// start returns the channel on which a failure of the listener arrives.
func (a *adminServer) start(l loader) <-chan error {
	if a == nil {
		return nil
	}
	console := "off, since the listener is not on loopback and LLMPROXY_ADMIN_TOKEN is not set"
	if a.admin.HasConsole() {
		console = originOf(a.listener, false) + "/"
	}
	l.Log.Info("admin listening", "address", a.listener.Addr().String(), "console", console)
	return start(a.server, a.listener)
}

func (a *adminServer) observe(r *record.Record) {
	if a != nil {
		a.admin.Observe(r)
	}
}

func (a *adminServer) reloaded(err error) {
	if a != nil {
		a.admin.Reloaded(err)
	}
}

func (a *adminServer) drain() {
	if a != nil {
		a.admin.Drain()
	}
}

func (a *adminServer) close() {
	if a != nil {
		_ = a.server.Close()
	}
}
