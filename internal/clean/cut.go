package clean

import (
	"context"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
)

// WithoutInjections masks what the route's rules take for injections, whatever its own actions are.
func (c *Cleaner) WithoutInjections(route *policy.Route, text string) string {
	options := sanitize.Options{OnInjection: detect.Mask, OnSuspect: detect.Allow, MaxPasses: route.MaxPasses}
	result, err := sanitize.Text(context.Background(), c.byRoute[route.Name].free, text, options)
	if err != nil || result.Status != sanitize.Clean {
		return sanitize.Removed
	}
	return result.Text
}
