package policy

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"llmproxy/internal/detect"
	"llmproxy/internal/text/glob"
)

// ToolEntry is an item of tools. A nil or empty field was not given.
type ToolEntry struct {
	// Name is a glob.
	Name              string
	Trusted, Harmless *bool
	// FromUser is true for a tool whose results the user writes. Name is then exact.
	FromUser               *bool
	OnInjection, OnSuspect detect.Action
	Ground                 []Requirement
	fromPreset             bool
}

// Tool is what a route says of one tool.
type Tool struct {
	Trusted, Harmless      bool
	OnInjection, OnSuspect detect.Action
	Ground                 []Requirement
	// OwnInjection and OwnSuspect are true where an entry set that action, and not the route.
	OwnInjection, OwnSuspect bool
	// HarmlessByPreset is true where only a preset, which goes by the name alone, says that the tool is harmless.
	HarmlessByPreset bool
}

// Tool applies every entry that matches name, later ones winning; in ground,
// argument by argument. An entry that matches only another spelling of the name
// may restrict the tool further, and never allows it more.
func (r *Route) Tool(name string) Tool {
	tool := Tool{OnInjection: r.OnInjection, OnSuspect: r.OnSuspect}
	for _, entry := range r.Tools {
		if glob.Match(entry.Name, name) {
			tool.apply(entry)
		} else if entry.Resembles(name) {
			tool.restrict(entry)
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
		t.HarmlessByPreset = t.Harmless && entry.fromPreset
	}
	t.OwnInjection, t.OwnSuspect = t.OwnInjection || entry.OnInjection != "", t.OwnSuspect || entry.OnSuspect != ""
	t.OnInjection = cmp.Or(entry.OnInjection, t.OnInjection)
	t.OnSuspect = cmp.Or(entry.OnSuspect, t.OnSuspect)
	for _, later := range entry.Ground {
		t.Ground = slices.DeleteFunc(t.Ground, func(r Requirement) bool { return r.Argument == later.Argument })
		t.Ground = append(t.Ground, later)
	}
}

func (t *Tool) restrict(entry ToolEntry) {
	t.Trusted = t.Trusted && (entry.Trusted == nil || *entry.Trusted)
	t.Harmless = t.Harmless && (entry.Harmless == nil || *entry.Harmless)
	t.OnInjection, t.OnSuspect = stricter(t.OnInjection, entry.OnInjection), stricter(t.OnSuspect, entry.OnSuspect)
	t.Ground = append(t.Ground, entry.Ground...)
}

// stricter prefers b where the two are equally strict.
func stricter(a, b detect.Action) detect.Action {
	ranks := map[detect.Action]int{detect.Allow: 1, detect.Perturb: 2, detect.Strip: 3, detect.Mask: 3, detect.Rewrite: 3, detect.Block: 4}
	if ranks[b] >= ranks[a] {
		return b
	}
	return a
}

// Resembles reports whether an application could take name for the entry's tool. Many
// ignore letter case and punctuation, and drop a namespace such as "functions." or "mcp__mail__".
func (e ToolEntry) Resembles(name string) bool {
	const longestName = 256
	// "send_*" must not come to match "sender_info", so punctuation beside a wildcard stays.
	pattern, loose := lettersOf(strings.Map(underscore, e.Name), "*?_"), lettersOf(e.Name, "")
	name, _, _ = strings.Cut(name, "<|") // Some servers leave a chat template's token on the name.
	for name = name[max(0, len(name)-longestName):]; name != ""; name = afterNamespace(name) {
		snake := lettersOf(strings.Map(underscore, strings.TrimLeft(name, "_")), "_")
		if glob.Match(pattern, snake) || !strings.ContainsAny(pattern, "*?") && loose == lettersOf(name, "") {
			return true
		}
	}
	return false
}

func underscore(r rune) rune {
	if r == '-' || r == '.' {
		return '_'
	}
	return r
}

// lettersOf returns the letters and digits of s in lower case, and the characters in also.
func lettersOf(s, also string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(also, r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(s))
}

// afterNamespace drops the first namespace of a name; without one, it returns "".
func afterNamespace(name string) string {
	for i := range len(name) {
		if strings.IndexByte("./: ", name[i]) >= 0 || strings.HasPrefix(name[i:], "__") {
			return name[i+1:]
		}
	}
	return ""
}

// Grounds reports whether any tool has a ground entry.
func (r *Route) Grounds() bool {
	return slices.ContainsFunc(r.Tools, func(e ToolEntry) bool { return len(e.Ground) > 0 })
}

// CleansByTool reports whether a result's cleaning can depend on which tool gave it.
func (r *Route) CleansByTool() bool {
	return slices.ContainsFunc(r.Exceptions, func(e Exception) bool { return e.Tool != "" }) ||
		slices.ContainsFunc(r.Tools, func(e ToolEntry) bool {
			return e.Trusted != nil || e.FromUser != nil || e.OnInjection != "" || e.OnSuspect != ""
		})
}

// TestsInjections reports whether an injection can be left in to be perturbed.
func (r *Route) TestsInjections() bool {
	return r.OnInjection == detect.Perturb ||
		slices.ContainsFunc(r.Tools, func(e ToolEntry) bool { return e.OnInjection == detect.Perturb })
}

// Excepts reports whether an exception drops this finding in a passage of this tool.
func (r *Route) Excepts(tool, rule, text string) bool {
	return slices.ContainsFunc(r.Exceptions, func(e Exception) bool {
		return (e.Rule == "" || e.Rule == rule) && (e.Tool == "" || glob.Match(e.Tool, tool)) && e.whole.MatchString(text)
	})
}

// Requirement says where an argument's value must come from.
type Requirement struct {
	// Argument is its name; a nested one is "a.b".
	Argument string
	// From lists "user", "system", "tool:GLOB" and "match:GLOB". Anything else allows nothing.
	From []string
}
