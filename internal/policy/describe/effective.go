package describe

import (
	"github.com/dustin/go-humanize"
	"github.com/goccy/go-yaml"

	"llmproxy/internal/conversation/region"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
)

// Effective writes the policy out with every setting of every route.
func Effective(p *policy.Policy) ([]byte, error) {
	return yaml.MarshalWithOptions(pairs(
		"version", 1,
		"limits", pairs(
			"max_body", humanize.IBytes(uint64(p.Limits.MaxBody)),
			"max_in_flight_bytes", humanize.IBytes(uint64(p.Limits.MaxInFlightBytes))),
		"routes", each(p.Routes, effectiveRoute),
	), yaml.IndentSequence(true))
}

func effectiveRoute(r *policy.Route) any {
	var languages any = r.Detectors.Languages
	if len(r.Detectors.Languages) == 0 {
		languages = "all"
	}
	return pairs(
		"name", r.Name, "prefix", r.Prefix, "preset", r.Preset, "upstream", policy.Shown(r.Upstream),
		"mode", r.Mode, "timeout", r.Timeout.String(),
		"on_injection", r.OnInjection, "on_suspect", r.OnSuspect, "max_passes", r.MaxPasses,
		"perturb", r.Perturb, "compare", r.Compare, "confirm", r.Confirm, "on_divergence", r.OnDivergence,
		"on_traced_call", r.OnTracedCall, "on_ungrounded", r.OnUngrounded, "on_unrequested", r.OnUnrequested,
		"on_traced_link", r.OnTracedLink, "on_write_back", r.OnWriteBack, "unattended", r.Unattended,
		"on_unchecked", r.OnUnchecked, "on_error", r.OnError,
		"scan", r.Scan,
		"document_markers", each(r.Markers, effectiveMarker),
		"tools", each(r.Tools, effectiveTool),
		"exceptions", each(r.Exceptions, effectiveException),
		"languages", languages, "disable_rules", r.Detectors.DisableRules, "rule_files", r.RuleFileNames,
		"judge", effectiveModel(r.Detectors.Judge), "review", effectiveReview(r.Review), "check_api", r.CheckAPI,
	)
}

func effectiveMarker(m region.Marker) any {
	return pairs("tag", m.Tag, "after", m.After, "before", m.Before, "roles", m.Roles)
}

func effectiveTool(e policy.ToolEntry) any {
	entry := pairs("name", e.Name, "trusted", e.Trusted, "harmless", e.Harmless, "from_user", e.FromUser,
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

func effectiveException(e policy.Exception) any {
	return pairs("pattern", e.Pattern, "rule", e.Rule, "tool", e.Tool, "reason", e.Reason)
}

func effectiveModel(m *detect.Model, more ...any) any {
	if m == nil {
		return nil
	}
	address := ""
	if m.URL != nil {
		address = policy.Shown(m.URL)
	}
	return append(pairs("url", address, "model", m.Model, "api_key_env", m.APIKeyEnv, "timeout", m.Timeout.String()), pairs(more...)...)
}

func effectiveReview(r *policy.Review) any {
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
