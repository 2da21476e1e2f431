package policy

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/goccy/go-yaml"

	"llmproxy/internal/detect"
	"llmproxy/internal/sanitize"
	"llmproxy/internal/wire/region"
)

// Summary says in one line what a route does.
func (r *Route) Summary() string {
	parts := []string{
		"scans " + cmp.Or(join(r.Scan), "nothing"),
		"on_injection: " + string(r.OnInjection),
	}
	if r.Perturb > 0 {
		parts = append(parts, fmt.Sprintf("asks up to %d variants", r.Perturb))
	}
	if r.Perturb == 0 && r.OnSuspect == sanitize.Perturb {
		parts = append(parts, "suspects are only recorded")
	} else {
		parts = append(parts, "on_suspect: "+string(r.OnSuspect))
	}
	parts = append(parts, "on_traced_call: "+string(r.OnTracedCall))
	if r.Grounds() {
		parts = append(parts, "on_ungrounded: "+string(r.OnUngrounded))
	}
	if r.Mode == Monitor {
		return "monitor, changes and blocks nothing; in enforce it " + strings.Join(parts, "; ")
	}
	return strings.Join(parts, "; ")
}

// Notice warns of settings that do less than they seem to; "" if there is none.
func (r *Route) Notice() string {
	if r.Perturb > 0 && (r.Compare == CompareCalls || r.Compare == CompareAuto && !r.TestsInjections()) {
		return "perturb will only compare tool calls here; to test answers too, set on_injection: perturb (with compare: auto) or compare: answer"
	}
	return ""
}

// Shown is a URL without its query, where some providers take a key.
func Shown(u *url.URL) string {
	return u.Scheme + "://" + u.Host + u.EscapedPath()
}

// Effective writes the policy out with every setting of every route.
func (p *Policy) Effective() ([]byte, error) {
	return yaml.MarshalWithOptions(pairs(
		"version", 1,
		"limits", pairs(
			"max_body", humanize.IBytes(uint64(p.Limits.MaxBody)),
			"max_in_flight_bytes", humanize.IBytes(uint64(p.Limits.MaxInFlightBytes))),
		"routes", each(p.Routes, (*Route).effective),
	), yaml.IndentSequence(true))
}

func (r *Route) effective() any {
	var languages any = r.Detectors.Languages
	if len(r.Detectors.Languages) == 0 {
		languages = "all"
	}
	return pairs(
		"name", r.Name, "prefix", r.Prefix, "preset", r.Preset, "upstream", Shown(r.Upstream),
		"mode", r.Mode, "timeout", r.Timeout.String(),
		"on_injection", r.OnInjection, "on_suspect", r.OnSuspect, "max_passes", r.MaxPasses,
		"perturb", r.Perturb, "compare", r.Compare, "confirm", r.Confirm, "on_divergence", r.OnDivergence,
		"on_traced_call", r.OnTracedCall, "on_ungrounded", r.OnUngrounded, "on_unrequested", r.OnUnrequested,
		"on_unchecked", r.OnUnchecked, "on_error", r.OnError,
		"scan", r.Scan,
		"document_markers", each(r.DocumentMarkers, effectiveMarker),
		"tools", each(r.Tools, ToolEntry.effective),
		"exceptions", each(r.Exceptions, Exception.effective),
		"languages", languages, "disable_rules", r.Detectors.DisableRules, "rule_files", r.RuleFileNames,
		"judge", effectiveModel(r.Detectors.Judge), "review", r.Review.effective(), "check_api", r.CheckAPI,
	)
}

func effectiveMarker(m region.Marker) any {
	var roles []string
	if m.System {
		roles = append(roles, "system")
	}
	if m.User {
		roles = append(roles, "user")
	}
	return pairs("tag", m.Tag, "after", m.After, "before", m.Before, "roles", roles)
}

func (e ToolEntry) effective() any {
	entry := pairs("name", e.Name, "trusted", e.Trusted, "harmless", e.Harmless,
		"on_injection", string(e.OnInjection), "on_suspect", string(e.OnSuspect))
	var ground yaml.MapSlice
	for _, requirement := range e.Ground {
		ground = append(ground, pairs(requirement.Argument, requirement.From)...)
	}
	if ground != nil {
		entry = append(entry, pairs("ground", ground)...)
	}
	return entry
}

func (e Exception) effective() any {
	return pairs("pattern", e.Pattern, "rule", e.Rule, "tool", e.Tool, "reason", e.Reason)
}

func effectiveModel(m *detect.Model, more ...any) any {
	if m == nil {
		return nil
	}
	address := ""
	if m.URL != nil {
		address = Shown(m.URL)
	}
	return append(pairs("url", address, "model", m.Model, "api_key_env", m.APIKeyEnv, "timeout", m.Timeout.String()), pairs(more...)...)
}

func (r *Review) effective() any {
	if r == nil {
		return nil
	}
	return effectiveModel(&r.Model, "instructions", r.Instructions)
}

// pairs makes an ordered mapping of keys and values, without those not given.
func pairs(items ...any) yaml.MapSlice {
	var mapping yaml.MapSlice
	for i := 0; i < len(items); i += 2 {
		if value := items[i+1]; value != "" && value != (*bool)(nil) {
			mapping = append(mapping, yaml.MapItem{Key: items[i], Value: value})
		}
	}
	return mapping
}

func each[T any](values []T, describe func(T) any) []any {
	described := make([]any, len(values))
	for i, value := range values {
		described[i] = describe(value)
	}
	return described
}
