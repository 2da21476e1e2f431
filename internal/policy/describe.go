package policy

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/goccy/go-yaml"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/detect"
)

// Summary says in plain words what a route protects against, and what that may cost.
func (r *Route) Summary() string {
	does := strings.Join(r.protections(), " ")
	if r.Mode == Monitor {
		return "It is in monitor mode, so it changes and blocks nothing. The rest holds once it enforces. " + does
	}
	return does + " " + r.costs()
}

func (r *Route) protections() []string {
	return slices.Concat(r.cleaning(), r.checks(), r.shortfalls())
}

func (r *Route) cleaning() []string {
	onFinding := map[detect.Action]string{
		detect.Strip: "It cuts %s out of %s.", detect.Mask: "It masks %s in %s.", detect.Rewrite: "It rewrites %s in %s.",
		detect.Perturb: "It leaves %s in %s, for perturb to test.", detect.Block: "It blocks requests with %s in %s.",
		detect.Allow: "It only records %s in %s.",
	}
	names := map[Scope]string{
		ScanTools: "tool results", ScanDocuments: "documents", ScanUser: "user messages", ScanToolDescriptions: "tool descriptions",
	}
	var scopes []string
	for _, scope := range r.Scan {
		if scope != ScanMixed {
			scopes = append(scopes, names[scope])
		}
	}
	if r.classifies() && r.Scans(conversation.Document, "") {
		scopes = append(scopes, "a user message that holds only the text to label")
	}
	parts := []string{fmt.Sprintf(onFinding[r.OnInjection], "injections", cmp.Or(strings.Join(scopes, " and "), "nothing"))}
	if r.OnSuspect.Edits() || r.OnSuspect == detect.Block {
		parts = append(parts, fmt.Sprintf(onFinding[r.OnSuspect], "polite requests", "them too"))
	}
	if r.Scans(conversation.Mixed, "") {
		parts = append(parts, "Where it recognises material in a prompt, or text that a framework relays, it applies fewer rules.")
	}
	return parts
}

func (r *Route) checks() (parts []string) {
	onCall := map[Reaction]string{
		Block: "It blocks %s.", Retry: "It refuses %s, and lets the model go on.", Ask: "It asks the user about %s.",
		Clean: "It replaces %s.", Log: "It only records %s.", Strip: "It removes %s.",
	}
	if r.Unattended {
		onCall[Ask] = onCall[Block]
	}
	for _, layer := range []struct {
		on       bool
		reaction Reaction
		what     string
	}{
		{r.Review != nil, r.OnUnrequested, "a call that the user did not ask for"},
		{r.Perturb > 0, r.OnDivergence, "an answer that depended on suspect text"},
		{r.OnTracedCall != Allow, r.OnTracedCall, "a call whose values come from suspect text"},
		{r.Grounds(), r.OnUngrounded, "a call that breaks a ground rule"},
		{true, r.OnTracedLink, "the address of a link or image that carries data to an injection's host"},
		{r.editsResults(), r.OnWriteBack, "a call that would save a text without what was cut from it"},
	} {
		if layer.on {
			parts = append(parts, fmt.Sprintf(onCall[layer.reaction], layer.what))
		}
	}
	if r.Unattended {
		parts = append(parts, "It is unattended, so it never asks the user.")
	}
	return parts
}

// editsResults reports whether the route can cut anything out of a text.
func (r *Route) editsResults() bool {
	edits := func(e ToolEntry) bool { return e.OnInjection.Edits() || e.OnSuspect.Edits() }
	return r.OnInjection.Edits() || r.OnSuspect.Edits() || slices.ContainsFunc(r.Tools, edits)
}

// shortfalls says what a user might expect of the route, and does not get.
func (r *Route) shortfalls() (parts []string) {
	asksModel := r.Review != nil || r.Perturb > 0 || r.Detectors.Judge != nil
	if !asksModel && !r.OnTracedCall.Refuses() && !r.OnSuspect.Edits() && r.OnSuspect != detect.Block {
		parts = append(parts, "A politely worded order gets through.")
	}
	if !r.Scans(conversation.Mixed, "") && !r.Scans(conversation.User, "") {
		parts = append(parts, "Text in a prompt is scanned only where it is marked as a document.")
	}
	return parts
}

func (r *Route) costs() string {
	by := func(m *detect.Model) string {
		if m.URL == nil {
			return "the application's own model, on the client's key,"
		}
		return Shown(m.URL)
	}
	var costs []string
	if r.Review != nil {
		costs = append(costs, "one short question to "+by(&r.Review.Model)+" for each call that follows untrusted text")
	}
	if r.Detectors.Judge != nil {
		costs = append(costs, "questions to "+by(r.Detectors.Judge)+" for each new passage, to find injections of any wording")
	}
	if r.Perturb > 0 {
		costs = append(costs, fmt.Sprintf("up to %d more calls for a request with suspect text, repeated if the answers differ", r.Perturb))
	}
	if slices.Contains([]Reaction{r.OnTracedCall, r.OnUngrounded, r.OnDivergence}, Retry) || r.Review != nil && r.OnUnrequested == Retry {
		costs = append(costs, "up to 2 retries after a refusal")
	}
	if len(costs) == 0 {
		return "It makes no extra call."
	}
	return "It may cost " + strings.Join(costs, ", and ") + "."
}

// JudgeNeedsClient is true where the judge is the client's own model, which only a request for an answer leads to.
func (r *Route) JudgeNeedsClient() bool {
	return r.Detectors.Judge != nil && r.Detectors.Judge.URL == nil
}

// LeftOut warns of the models that a command without a client cannot ask; "" if there is none.
func (r *Route) LeftOut() string {
	var names []string
	if r.JudgeNeedsClient() {
		names = append(names, "the judge")
	}
	if r.Review != nil && r.Review.URL == nil {
		names = append(names, "the reviewer")
	}
	if len(names) == 0 {
		return ""
	}
	return "left out " + strings.Join(names, " and ") +
		": without a url, it needs a client's credentials, and there is no client here; set its url in the policy"
}

// Notice warns of settings that do less than they seem to; "" if there is none.
func (r *Route) Notice() string {
	if r.Perturb > 0 && (r.Compare == CompareCalls || r.Compare == CompareAuto && !r.TestsInjections()) {
		return "perturb will only compare tool calls here; " +
			"to test answers too, set on_injection: perturb (with compare: auto) or compare: answer"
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
		"on_traced_link", r.OnTracedLink, "on_write_back", r.OnWriteBack, "unattended", r.Unattended,
		"on_unchecked", r.OnUnchecked, "on_error", r.OnError,
		"scan", r.Scan,
		"document_markers", each(r.Markers, effectiveMarker),
		"tools", each(r.Tools, ToolEntry.effective),
		"exceptions", each(r.Exceptions, Exception.effective),
		"languages", languages, "disable_rules", r.Detectors.DisableRules, "rule_files", r.RuleFileNames,
		"judge", effectiveModel(r.Detectors.Judge), "review", r.Review.effective(), "check_api", r.CheckAPI,
	)
}

func effectiveMarker(m region.Marker) any {
	return pairs("tag", m.Tag, "after", m.After, "before", m.Before, "roles", m.Roles)
}

func (e ToolEntry) effective() any {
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
