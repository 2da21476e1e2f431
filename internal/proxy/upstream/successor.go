package upstream

import (
	"net/url"
	"slices"

	"llmproxy/internal/policy"
)

// RouteNow returns the route for a past request: the one of its name or, once that is
// renamed or removed, the one that takes its path. It is nil if none does.
func RouteNow(p *policy.Policy, name, path string) *policy.Route {
	if i := slices.IndexFunc(p.Routes, func(r *policy.Route) bool { return r.Name == name }); i >= 0 {
		return p.Routes[i]
	}
	requested, err := url.ParseRequestURI(path)
	if err != nil {
		return nil
	}
	target, _ := Resolve(p, requested, nil)
	return target.Route
}
