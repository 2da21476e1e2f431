package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"llmproxy/internal/conversation"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/apis"
)

// Options say how a client would reach its model. Only Model is required.
type Options struct {
	Model string
	// KeyVariable holds the key, API names the API, and Route is the only one to test.
	KeyVariable, API, Route string
}

// Try tests each route, and writes how each request went. It reports whether all of them worked.
func Try(ctx context.Context, g *guard.Guard, transport http.RoundTripper, o Options, out io.Writer) (bool, error) {
	targets, err := o.targets(g.Policy)
	if err != nil {
		return false, err
	}
	sent, worked := 0, 0
	for _, t := range targets {
		fmt.Fprintf(out, "Route %s: %s, API %s, model %s\n", t.Route.Name, t.URL.Host, t.API.Traits().Name, t.Model)
		Run(ctx, g, transport, t, func(result Result) {
			printResult(out, result)
			sent++
			if result.Err == nil {
				worked++
			}
		})
	}
	fmt.Fprintf(out, "%d of %d worked.\n", worked, sent)
	return worked == sent, nil
}

func (o Options) targets(p *policy.Policy) (targets []Target, err error) {
	routes := p.Routes
	if o.Route != "" {
		route, err := p.Route(o.Route)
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
		api, err := apis.Named(cmp.Or(o.API, usualAPI(route)))
		if err != nil {
			return nil, fmt.Errorf("--api: %w", err)
		}
		key := os.Getenv(cmp.Or(o.KeyVariable, apis.KeyVariable(api, route.Upstream)))
		url := route.Upstream.JoinPath(apis.GeneratePath(api, route.Upstream, o.Model))
		url.Path = "/" + strings.TrimPrefix(url.Path, "/")
		targets = append(targets, Target{Route: route, API: api, URL: url, Model: o.Model, Key: strings.TrimSpace(key)})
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
func printResult(out io.Writer, result Result) {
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
