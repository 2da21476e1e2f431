// Package admin is what operators see: probes, metrics and the console. It reads
// the records of finished requests, and changes nothing.
package admin

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync/atomic"

	"llmproxy/internal/admin/console"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
)

// Proxy is what admin asks of the running proxy.
type Proxy interface {
	Guard() *guard.Guard
	InFlightBytes() int64
	DroppedRecordings() int64
}

// Options describe the admin listener.
type Options struct {
	// Host is the host of the listen address as the operator wrote it, and
	// Bound is the address that the listener got.
	Host  string
	Bound net.IP
	// Token guards the console. Off loopback there is no console without one.
	Token   string
	Version string
	// Origin is the address that applications connect to, as in http://127.0.0.1:8080.
	Origin string
	// DroppedLogs, if set, counts the log records that could not be written.
	DroppedLogs func() int64
}

// Admin is the http.Handler of the admin listener.
type Admin struct {
	http.Handler

	proxy   Proxy
	metrics *metrics
	// console is nil where it is off, so that no text is kept.
	console  *console.Console
	draining atomic.Bool
}

// New returns the handler for a proxy that is ready to serve.
func New(p Proxy, options Options) *Admin {
	mux := http.NewServeMux()
	a := &Admin{Handler: mux, proxy: p, metrics: newMetrics(p, options)}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", a.ready)
	mux.Handle("GET /metrics", a.metrics.handler())
	if options.Token == "" && !options.Bound.IsLoopback() {
		mux.HandleFunc("/", consoleOff)
	} else {
		a.console = console.New(p.Guard, options.Version, options.Origin)
		mux.Handle("/", options.protect(a.console.Handler()))
	}
	return a
}

// HasConsole reports whether the console is served.
func (a *Admin) HasConsole() bool { return a.console != nil }

// Observe takes the final record of a request, and may keep it.
func (a *Admin) Observe(r *record.Record) {
	a.metrics.observe(r)
	if a.console != nil {
		a.console.Observe(r)
	}
}

// Restore has the console show the recording in a folder, which the metrics do not count. Call it before the first request.
// failed takes each reason why a part is missing, also after Restore has returned.
func (a *Admin) Restore(ctx context.Context, dir string, failed func(error)) {
	if a.console != nil {
		a.console.Restore(ctx, dir, failed)
	}
}

// Reloaded takes the result of a policy reload: nil if the new policy is in force.
func (a *Admin) Reloaded(err error) {
	a.metrics.reloaded(a.proxy.Guard().Policy, err)
	if a.console != nil {
		a.console.Reloaded(err)
	}
}

// Drain makes the readiness probe fail from now on.
func (a *Admin) Drain() { a.draining.Store(true) }

func (a *Admin) ready(w http.ResponseWriter, _ *http.Request) {
	if a.draining.Load() {
		http.Error(w, "draining", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func consoleOff(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "The console is off: this listener is not on loopback, and LLMPROXY_ADMIN_TOKEN is not set.", http.StatusNotFound)
}
