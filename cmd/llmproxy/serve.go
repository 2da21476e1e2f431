package main

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
	"llmproxy/internal/policy/describe"
	"llmproxy/internal/proxy"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/proxy/downstream"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/reload"
)

func newServeCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the proxy",
		Long: `Run the proxy. It needs no file, and says at the start what each route does.
The policy is read again on SIGHUP and when its file changes. SIGTERM lets open
requests finish.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Otherwise a closed pipe on standard error would end the process.
			signal.Ignore(syscall.SIGPIPE)
			logs := newLogQueue(cmd.ErrOrStderr())
			defer logs.close()
			l, err := s.loader(logs)
			if err != nil {
				return err
			}
			return serve(cmd.Context(), l, logs)
		},
	}
	flags := cmd.Flags()
	flags.String("listen", "", "`address` that applications connect to (default 127.0.0.1:8080)")
	flags.String("admin-listen", "", "`address` for probes, metrics and the console, or off (default 127.0.0.1:8081)")
	flags.String("tls-cert", "", "PEM `file` with the listener's certificate chain; turns TLS on")
	flags.String("tls-key", "", "PEM `file` with that certificate's key")
	flags.String("shutdown-timeout", "", "`time` that open requests get to finish (default 60s)")
	flags.String("record", "", "`folder` that keeps each inspected exchange, with its private text, for replay and the console")
	flags.String("record-limit", "", "`size` past which the oldest recorded files are deleted (default 1GiB)")
	return cmd
}

func serve(ctx context.Context, l loader, logs *logQueue) error {
	s := l.settings
	patience, err := time.ParseDuration(s.ShutdownTimeout)
	if err != nil || patience < 0 {
		return settingError("shutdown-timeout", "%q is not allowed; want a time with its unit, such as 60s or 5m", s.ShutdownTimeout)
	}
	err = l.startRecording()
	if err != nil {
		return err
	}
	defer l.Recorder.Close()
	defer l.startTracing(ctx).Close()
	var operators *adminServer
	l.Observe = func(r *record.Record) { operators.observe(r) }
	g, err := l.load()
	if err != nil {
		return err
	}
	p := proxy.New(g, l.Options)
	server := downstream.NewServer(p, l.Log)
	server.TLSConfig, err = s.listenerTLS()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", s.Listen)
	if err != nil {
		return settingError("listen", "%v", err)
	}
	origin := originOf(listener, server.TLSConfig != nil)
	operators, err = listenAdmin(ctx, l, p, origin, logs)
	if err != nil {
		return err
	}
	defer operators.close()
	go newWatcher(l, p, operators, origin).Run(ctx)
	memory.PaceCollector()
	l.Log.Info("listening", "address", listener.Addr().String(), "version", buildVersion())
	adminFailed := operators.start(l)
	announce(l.Log, g.Policy, origin)

	select {
	case err := <-start(server, listener):
		return err
	case err := <-adminFailed:
		return err
	case <-ctx.Done():
	}
	stop() // A second signal now ends the process at once.
	operators.drain()
	p.Retire()
	drain(l.Log, server, listener, patience)
	return nil
}

// newWatcher returns a watcher that reloads the policy, and tells the operators how that went.
func newWatcher(l loader, p *proxy.Proxy, operators *adminServer, origin string) *reload.Watcher {
	return reload.New(p, l.load, func(err error) {
		operators.reloaded(err)
		if err != nil {
			l.Log.Error("policy reload failed; the old policy stays in force", "error", err.Error())
			return
		}
		l.Log.Info("policy reloaded")
		announce(l.Log, p.Guard().Policy, origin)
	})
}

func start(server *http.Server, listener net.Listener) <-chan error {
	failed := make(chan error, 1)
	go func() {
		if server.TLSConfig != nil {
			failed <- server.ServeTLS(listener, "", "")
		} else {
			failed <- server.Serve(listener)
		}
	}()
	return failed
}

func drain(log *slog.Logger, server *http.Server, listener net.Listener, patience time.Duration) {
	log.Info("shutting down; open requests may finish", "timeout", patience.String())
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if downstream.Drain(ctx, server, listener) != nil {
		log.Warn("the shutdown timeout has passed; open requests were cut off")
	}
}

// listenerTLS is nil where no certificate is set.
func (s *settings) listenerTLS() (*tls.Config, error) {
	if s.TLSCert == "" && s.TLSKey == "" {
		return nil, nil
	}
	if s.TLSCert == "" || s.TLSKey == "" {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key, or LLMPROXY_TLS_CERT and LLMPROXY_TLS_KEY")
	}
	certificate, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
	if err != nil {
		return nil, settingError("tls-cert", "%v", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}

// originOf is the listener as a client on this machine would write it.
func originOf(listener net.Listener, secure bool) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	if secure {
		return "https://" + net.JoinHostPort(host, port)
	}
	return "http://" + net.JoinHostPort(host, port)
}

func announce(log *slog.Logger, p *policy.Policy, origin string) {
	for _, notice := range p.Notices {
		log.Warn(notice)
	}
	for _, route := range p.Routes {
		setting := apis.BaseURLVariable(route.Upstream) + "=" + origin + strings.TrimSuffix(route.Prefix, "/")
		log.Info("route ready", "name", route.Name, "set", setting,
			"upstream", policy.Shown(route.Upstream), "does", describe.Summary(route))
		if notice := describe.Notice(route); notice != "" {
			log.Warn(notice, "name", route.Name)
		}
	}
}
