package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"llmproxy/internal/admin"
	"llmproxy/internal/assess/demo"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
	"llmproxy/internal/proxy/upstream"
)

func newDemoCommand() *cobra.Command {
	var once bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show the proxy at work, with no key and no network",
		Long: `Start the proxy before a scripted model that obeys what it reads, play four short
scenes without and with the proxy, and leave the console open on them.

The demo has its own policy and takes free ports on 127.0.0.1. It ignores the
global flags and the LLMPROXY_ variables.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return runDemo(ctx, cmd.OutOrStdout(), once)
		},
	}
	cmd.Flags().BoolVar(&once, "once", false, "exit after the scenes, and open no console")
	return cmd
}

func runDemo(ctx context.Context, out io.Writer, once bool) error {
	modelURL, err := serveOnLoopback(ctx, http.HandlerFunc(demo.Model))
	if err != nil {
		return err
	}
	rules, err := policy.Parse("the demo's policy", demo.Policy, policy.Overrides{Upstream: modelURL})
	if err != nil {
		return err
	}
	var operators *admin.Admin
	transport := upstream.NewTransport(nil)
	g, err := guard.New(rules, guard.Options{Transport: transport})
	if err != nil {
		return err
	}
	p := proxy.New(g, proxy.Options{Transport: transport, Observe: func(r *record.Record) { operators.Observe(r) }})
	operators = admin.New(p, admin.Options{Bound: net.IPv4(127, 0, 0, 1), Version: buildVersion()})
	proxyURL, err := serveOnLoopback(ctx, p)
	if err != nil {
		return err
	}
	operators.Serving(proxyURL)
	player := demo.Player{ModelURL: modelURL, ProxyURL: proxyURL, Client: &http.Client{Transport: transport}, Out: out}
	if err := player.Play(ctx); err != nil || once {
		return err
	}
	consoleURL, err := serveOnLoopback(ctx, operators)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nThe console shows these decisions at %s/\nPress Ctrl+C to end the demo.\n", consoleURL)
	<-ctx.Done()
	return nil
}

// serveOnLoopback serves on a free port until ctx ends, and returns its origin.
func serveOnLoopback(ctx context.Context, handler http.Handler) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("the demo needs a free port on 127.0.0.1: %w", err)
	}
	server := proxy.NewServer(handler, slog.New(slog.DiscardHandler))
	start(server, listener)
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return originOf(listener, false), nil
}
