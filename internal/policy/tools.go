package policy

import (
	"cmp"
	"slices"

	"llmproxy/internal/sanitize"
	"llmproxy/internal/verify"
)

// ToolEntry is an item of tools. A nil or empty field was not given.
type ToolEntry struct {
	// Name is a glob.
	Name                   string
	Trusted, Harmless      *bool
	OnInjection, OnSuspect sanitize.Action
	Ground                 []verify.Requirement
}

// Tool is what a route says of one tool.
type Tool struct {
	Trusted, Harmless      bool
	OnInjection, OnSuspect sanitize.Action
	Ground                 []verify.Requirement
}

// Tool applies every entry that matches name, later ones winning; in ground,
// argument by argument.
func (r *Route) Tool(name string) Tool {
	tool := Tool{OnInjection: r.OnInjection, OnSuspect: r.OnSuspect}
	for _, entry := range r.Tools {
		if verify.Glob(entry.Name, name) {
			tool.apply(entry)
		}
	}
	return tool
}

func (t *Tool) apply(entry ToolEntry) {
	if entry.Trusted != nil {
		t.Trusted = *entry.Trusted
	}
	if entry.Harmless != nil {
		t.Harmless = *entry.Harmless
	}
	t.OnInjection = cmp.Or(entry.OnInjection, t.OnInjection)
	t.OnSuspect = cmp.Or(entry.OnSuspect, t.OnSuspect)
	for _, later := range entry.Ground {
		t.Ground = slices.DeleteFunc(t.Ground, func(r verify.Requirement) bool { return r.Argument == later.Argument })
		t.Ground = append(t.Ground, later)
	}
}

// Grounds reports whether any tool has a ground entry.
func (r *Route) Grounds() bool {
	return slices.ContainsFunc(r.Tools, func(e ToolEntry) bool { return len(e.Ground) > 0 })
}

// TestsInjections reports whether an injection can be left in to be perturbed.
func (r *Route) TestsInjections() bool {
	return r.OnInjection == sanitize.Perturb ||
		slices.ContainsFunc(r.Tools, func(e ToolEntry) bool { return e.OnInjection == sanitize.Perturb })
}

// Excepts reports whether an exception drops this finding in a passage of this tool.
func (r *Route) Excepts(tool, rule, text string) bool {
	return slices.ContainsFunc(r.Exceptions, func(e Exception) bool {
		return (e.Rule == "" || e.Rule == rule) && (e.Tool == "" || verify.Glob(e.Tool, tool)) && e.whole.MatchString(text)
	})
}
