package demo

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"

	"llmproxy/internal/admin"
	"llmproxy/internal/assess/drill"
	"llmproxy/internal/assess/eval"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
	"llmproxy/internal/proxy/downstream"
	"llmproxy/internal/proxy/upstream"
)

// drillHint ends the demo.
const drillHint = `
To see what llmproxy stops for your own application, model and tools, drill it:

   llmproxy --record recorded       # use your application for a while
   llmproxy drill recorded --preset agent --report drill.html

To see such a report now, with no key: llmproxy demo --drill
`

// startModel returns the demo's policy, with the scripted model as its upstream.
func startModel(ctx context.Context) (*policy.Policy, string, error) {
	modelURL, err := serveOnLoopback(ctx, http.HandlerFunc(scriptedModel))
	if err != nil {
		return nil, "", err
	}
	rules, err := policy.Parse("the demo's policy", policySource, policy.Overrides{Upstream: modelURL})
	return rules, modelURL, err
}

// NewDrill plans a drill of the demo application's ordinary requests. The model serves until ctx ends.
func NewDrill(ctx context.Context) (*drill.Drill, error) {
	rules, _, err := startModel(ctx)
	if err != nil {
		return nil, err
	}
	sample := drill.NewSample(rules, drill.Options{Requests: 20, Seed: 1, MaxCalls: 500, Jobs: 1, Route: drillRoute, Keyless: true})
	err = eval.Each("demo", traffic(), sample.Add)
	if err != nil {
		return nil, err
	}
	return drill.New(sample, guard.Options{Transport: upstream.NewTransport(nil)})
}

// Run plays the scenes. Unless once is true, it then serves the console until ctx ends.
func Run(ctx context.Context, out io.Writer, version string, once bool) error {
	rules, modelURL, err := startModel(ctx)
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
	proxyURL, err := serveOnLoopback(ctx, p)
	if err != nil {
		return err
	}
	operators = admin.New(p, admin.Options{Bound: net.IPv4(127, 0, 0, 1), Version: version, Origin: proxyURL})
	actors := player{modelURL: modelURL, proxyURL: proxyURL, client: &http.Client{Transport: transport}, out: out}
	err = actors.playScenes(ctx)
	if err != nil {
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
	server := downstream.NewServer(handler, slog.New(slog.DiscardHandler))
	go func() { _ = server.Serve(listener) }()
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return "http://" + listener.Addr().String(), nil
}
