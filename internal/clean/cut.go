package clean

import (
	"context"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
)

// Injections lists what the route's rules take for injections, whatever its own actions are. They are in order and do
// not overlap. A text that cannot be cleaned is one injection as a whole.
func (c *Cleaner) Injections(route *policy.Route, text string) (found []detect.Finding) {
	options := sanitize.Options{OnInjection: detect.Mask, OnSuspect: detect.Allow, MaxPasses: route.MaxPasses}
	result, err := sanitize.Text(context.Background(), c.byRoute[route.Name].free, text, options)
	if err != nil || result.Status != sanitize.Clean {
		return []detect.Finding{{End: len(text)}}
	}
	for _, f := range result.Findings {
		switch last := len(found) - 1; {
		case f.Level != detect.Injection:
		case last >= 0 && f.Start <= found[last].End:
			found[last].End = max(found[last].End, f.End)
		default:
			found = append(found, f.Finding)
		}
	}
	return found
}
