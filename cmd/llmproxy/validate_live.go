package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"llmproxy/internal/assess/live"
	"llmproxy/internal/conversation"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/apis"
)

// liveFlags are the flags of validate --live.
type liveFlags struct {
	on                        bool
	model, keyEnv, api, route string
}

func (f *liveFlags) add(flags *pflag.FlagSet) {
	flags.BoolVar(&f.on, "live", false, "send each route's kinds of request to its upstream, which costs a few thousand tokens")
	flags.StringVar(&f.model, "model", "", "with --live: the `name` of your application's model")
	flags.StringVar(&f.keyEnv, "api-key-env", "", "with --live: the `variable` that holds the key (default: the API's usual one)")
	flags.StringVar(&f.api, "api", "", "with --live: the API's `name`: chat, responses, messages, gemini or ollama (default: by upstream)")
	flags.StringVar(&f.route, "route", "", "with --live: test only the route of this `name`")
}

func (f *liveFlags) check() error {
	switch {
	case !f.on && *f != liveFlags{}:
		return errors.New("--model, --api-key-env, --api and --route need --live")
	case f.on && f.model == "":
		return errors.New("--live needs --model, the name of your application's model")
	case f.keyEnv != "" && strings.TrimSpace(os.Getenv(f.keyEnv)) == "":
		return errors.New("the variable that --api-key-env names is not set; give its name, not the key")
	}
	return nil
}

func (f *liveFlags) run(cmd *cobra.Command, s *settings, g *guard.Guard) error {
	targets, err := f.targets(g.Policy)
	if err != nil {
		return err
	}
	transport, err := s.transport()
	if err != nil {
		return err
	}
	out, sent, failed := cmd.OutOrStdout(), 0, 0
	for _, target := range targets {
		fmt.Fprintf(out, "Route %s: %s, API %s, model %s\n", target.Route.Name, target.URL.Host, target.API.Traits().Name, target.Model)
		live.Run(cmd.Context(), g, transport, target, func(result live.Result) {
			printResult(out, result)
			sent++
			if result.Err != nil {
				failed++
			}
		})
	}
	fmt.Fprintf(out, "%d of %d worked.\n", sent-failed, sent)
	if failed > 0 {
		return errFound
	}
	return nil
}

func (f *liveFlags) targets(p *policy.Policy) (targets []live.Target, err error) {
	routes := p.Routes
	if f.route != "" {
		route, err := p.Route(f.route)
		if err != nil {
			return nil, err
		}
		routes = []*policy.Route{route}
	}
	elsewhere := func(route *policy.Route) bool { return route.Upstream.Hostname() != routes[0].Upstream.Hostname() }
	if slices.ContainsFunc(routes, elsewhere) {
		return nil, errors.New("the routes go to different hosts, and a key must reach only its own; name one with --route")
	}
	for _, route := range routes {
		api, err := apis.Named(cmp.Or(f.api, usualAPI(route)))
		if err != nil {
			return nil, fmt.Errorf("--api: %w", err)
		}
		key := os.Getenv(cmp.Or(f.keyEnv, apis.KeyVariable(api, route.Upstream)))
		url := route.Upstream.JoinPath(apis.GeneratePath(api, route.Upstream, f.model))
		url.Path = "/" + strings.TrimPrefix(url.Path, "/")
		targets = append(targets, live.Target{Route: route, API: api, URL: url, Model: f.model, Key: strings.TrimSpace(key)})
	}
	return targets, nil
}

// usualAPI names the API that the usual clients of a route's upstream speak.
func usualAPI(route *policy.Route) string {
	switch apis.BaseURLVariable(route.Upstream) {
	case "ANTHROPIC_BASE_URL":
		return "messages"
	case "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL":
		return "gemini"
	case "OLLAMA_HOST":
		return "ollama"
	}
	return "chat"
}

// printResult quotes what the provider said, so that it cannot steer the terminal.
func printResult(out io.Writer, result live.Result) {
	const longest = 300
	status, said := "ok", result.Said
	if result.Err != nil {
		status, said = "FAILED", result.Err.Error()
	}
	took := result.Took.Round(time.Millisecond)
	fmt.Fprintf(out, "  %-7s  %-6s  %8s  %5d tokens  %q\n", result.Kind, status, took, result.Tokens, conversation.Clip(said, longest))
	for _, refusal := range result.Refusals {
		fmt.Fprintf(out, "           the provider said: %q\n", conversation.Clip(refusal, longest))
	}
}
