// Package guard takes one request through the three layers (clean, perturb and
// ground) and records what it decided. It knows no API and opens no connection.
package guard

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync"

	"llmproxy/internal/detect/judge"
	"llmproxy/internal/policy"
)

// Guard applies one policy. It is safe for concurrent use.
type Guard struct {
	Policy *policy.Policy

	judges map[*policy.Judge]*judge.Judge
	cache  *cache
	// lanes has its own for each judge, so that a slow one delays no other route, and those for nil.
	lanes map[*policy.Judge]lanes
	log   *slog.Logger
	// warned holds the ground entries that have had their one warning.
	warned sync.Map
}

// New prepares a policy for use. Its judges, if it has any, call through client.
func New(p *policy.Policy, client *http.Client, log *slog.Logger) (*Guard, error) {
	g := &Guard{Policy: p, judges: map[*policy.Judge]*judge.Judge{}, cache: newCache(), log: log}
	g.lanes = map[*policy.Judge]lanes{nil: newLanes(p.Limits.MaxInFlightBytes)}
	for _, route := range p.Routes {
		j := route.Judge
		if j == nil || g.judges[j] != nil {
			continue
		}
		key := os.Getenv(j.APIKeyEnv)
		if key == "" && j.APIKeyEnv != "" {
			return nil, fmt.Errorf("route %q: the variable that judge.api_key_env names, %s, is not set", route.Name, j.APIKeyEnv)
		}
		g.lanes[j] = newLanes(p.Limits.MaxInFlightBytes)
		g.judges[j] = judge.New(judge.Config{URL: j.URL.String(), Model: j.Model, APIKey: key, Timeout: j.Timeout}, client)
	}
	return g, nil
}
