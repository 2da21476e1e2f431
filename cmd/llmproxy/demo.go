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
	"llmproxy/internal/assess/drill"
	"llmproxy/internal/assess/eval"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
	"llmproxy/internal/proxy/upstream"
)

func newDemoCommand() *cobra.Command {
	var once, drills bool
	output := drillOutput{note: "In this demo, the model and the reviewer are scripted. The figures say nothing about a real model."}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show the proxy at work, with no key and no network",
		Long: `Start the proxy before a scripted model that obeys what it reads, play four short
scenes without and with the proxy, and leave the console open on them. With
--drill, attack the demo application's ordinary requests instead, and write a report.

The demo has its own policy and takes free ports on 127.0.0.1. It ignores the
global flags and the LLMPROXY_ variables.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if drills {
				return runDemoDrill(ctx, cmd, output)
			}
			return runDemo(ctx, cmd.OutOrStdout(), once)
		},
	}
	cmd.Flags().BoolVar(&once, "once", false, "exit after the scenes, and open no console")
	cmd.Flags().BoolVar(&drills, "drill", false, "drill the demo's own traffic, and exit")
	cmd.Flags().StringVar(&output.report, "report", "demo-drill.html", "HTML `file` for the report of --drill")
	cmd.Flags().BoolVar(&output.json, "json", false, "write the result of --drill as JSON")
	return cmd
}

// drillHint ends the demo.
const drillHint = `
To see what llmproxy stops for your own application, model and tools, drill it:

   llmproxy --record recorded       # use your application for a while
   llmproxy drill recorded --preset agent --report drill.html

To see such a report now, with no key: llmproxy demo --drill
`

// startDemoModel returns the demo's policy, with the scripted model as its upstream.
func startDemoModel(ctx context.Context) (*policy.Policy, string, error) {
	modelURL, err := serveOnLoopback(ctx, http.HandlerFunc(demo.Model))
	if err != nil {
		return nil, "", err
	}
	rules, err := policy.Parse("the demo's policy", demo.Policy, policy.Overrides{Upstream: modelURL})
	return rules, modelURL, err
}

func runDemoDrill(ctx context.Context, cmd *cobra.Command, output drillOutput) error {
	rules, _, err := startDemoModel(ctx)
	if err != nil {
		return err
	}
	sample := drill.NewSample(rules, drill.Options{Requests: 20, Seed: 1, MaxCalls: 500, Jobs: 1, Route: demo.DrillRoute, Keyless: true})
	if err := eval.Each("demo", demo.Traffic(), sample.Add); err != nil {
		return err
	}
	d, err := drill.New(sample, guard.Options{Transport: upstream.NewTransport(nil)})
	if err != nil {
		return err
	}
	cmd.PrintErrln(output.note)
	return output.run(ctx, cmd, d)
}

func runDemo(ctx context.Context, out io.Writer, once bool) error {
	rules, modelURL, err := startDemoModel(ctx)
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
	if err := player.Play(ctx); err != nil {
		return err
	}
	fmt.Fprint(out, drillHint)
	if once {
		return nil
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
