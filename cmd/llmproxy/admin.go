package main

import (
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

func (s *settings) adminOff() bool { return strings.EqualFold(s.AdminListen, "off") }

// adminToken is trimmed, since a secret made from a file often ends in a line break.
func (s *settings) adminToken() string { return strings.TrimSpace(s.AdminToken) }

func listenAdmin(l loader, p *proxy.Proxy, logs *logQueue) (*adminServer, error) {
	s := l.settings
	if s.adminOff() {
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
		Token:       s.adminToken(),
		Version:     buildVersion(),
		DroppedLogs: logs.dropped.Load,
	})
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

func (a *adminServer) serving(origin string) {
	if a != nil {
		a.admin.Serving(origin)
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
