// Package policy loads and validates the policy file, and picks a request's route.
package policy

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/detect"
)

// Policy is a valid policy. Nothing changes it after Load.
type Policy struct {
	Routes []*Route
	Limits Limits
	// Files are the policy file and its rule files, for those who watch them.
	Files Files
	// Notices warn of flags and variables that have no effect on this policy.
	Notices []string
}

// Limits bound the memory of the whole process, in bytes.
type Limits struct {
	MaxBody, MaxInFlightBytes int64
}

// Route is the effective policy for the paths below Prefix.
type Route struct {
	Name string
	// Prefix starts with a slash, and ends without one unless it is the root.
	Prefix string
	Settings
	// Authors finds who wrote each part of a message.
	Authors *region.Finder
	// written finds where a key of this route stands: in the route, or in defaults.
	written func(key string) node
}

// Settings are the keys that a route takes from defaults unless it has its own.
type Settings struct {
	// Preset is "" for none. Its keys are in the other fields already.
	Preset   string
	Upstream *url.URL
	Mode     Mode
	Timeout  time.Duration

	OnInjection, OnSuspect detect.Action
	MaxPasses              int

	Perturb      int
	Compare      Compare
	Confirm      int
	OnDivergence Reaction

	OnTracedCall, OnUngrounded, OnUnchecked, OnError Reaction
	OnTracedLink, OnWriteBack                        Reaction
	// Unattended is true where nobody reads a notice, so that a request is blocked where the user would be asked.
	Unattended bool

	// Review is nil where calls are not reviewed.
	Review        *Review
	OnUnrequested Reaction
	CheckAPI      bool

	Scan       []Scope
	Markers    []region.Marker
	Tools      []ToolEntry
	Exceptions []Exception

	// RuleFileNames are as the policy has them; Detectors has the files themselves.
	RuleFileNames []string
	Detectors     detect.Settings
}

// Review names the model that reviews calls, and the operator's rules for it.
type Review struct {
	detect.Model
	Instructions string
}

// Mode says whether a route acts on its decisions.
type Mode string

// The modes.
const (
	Enforce Mode = "enforce"
	Monitor Mode = "monitor"
)

// Compare says which differences between answers count.
type Compare string

// The values of compare.
const (
	CompareAuto   Compare = "auto"
	CompareCalls  Compare = "calls"
	CompareAnswer Compare = "answer"
)

// Reaction is the value of an on_* key other than on_injection and on_suspect.
type Reaction string

// The reactions. No key takes them all.
const (
	Block Reaction = "block"
	Clean Reaction = "clean"
	Log   Reaction = "log"
	Allow Reaction = "allow"
	Retry Reaction = "retry"
	Ask   Reaction = "ask"
	Strip Reaction = "strip"
)

// Refuses reports whether the reaction keeps a call or a link from the client.
func (r Reaction) Refuses() bool { return r == Block || r == Strip || r.CarriesOn() }

// CarriesOn reports whether the reaction refuses a call, and lets the conversation go on.
func (r Reaction) CarriesOn() bool { return r == Retry || r == Ask }

// Scope is an item of scan.
type Scope string

// The scopes.
const (
	ScanTools            Scope = "tools"
	ScanDocuments        Scope = "documents"
	ScanMixed            Scope = "mixed"
	ScanUser             Scope = "user"
	ScanToolDescriptions Scope = "tool_descriptions"
)

// Exception drops the findings whose whole text matches Pattern.
type Exception struct {
	Pattern, Rule, Tool, Reason string
	whole                       *regexp.Regexp
}

// Match returns the route with the longest prefix of these path segments, and
// how many of them that prefix has. It returns nil if there is none.
func (p *Policy) Match(segments []string) (best *Route, length int) {
	for _, route := range p.Routes {
		if n, ok := route.covers(segments); ok && (best == nil || n > length) {
			best, length = route, n
		}
	}
	return best, length
}

func (r *Route) covers(segments []string) (int, bool) {
	n := 0
	for want := range strings.FieldsFuncSeq(r.Prefix, func(c rune) bool { return c == '/' }) {
		if n == len(segments) || !strings.EqualFold(segments[n], want) {
			return 0, false
		}
		n++
	}
	return n, true
}

// Enforces reports whether the route acts on its decisions, and may ask a model. Otherwise it only records them.
func (r *Route) Enforces() bool { return r.Mode == Enforce }

// Scans reports whether text from this origin and tool is searched for findings.
func (r *Route) Scans(origin conversation.Author, tool string) bool {
	switch origin {
	case conversation.ToolResult:
		return slices.Contains(r.Scan, ScanTools) && !r.Tool(tool).Trusted
	case conversation.Document:
		return slices.Contains(r.Scan, ScanDocuments)
	case conversation.Mixed:
		return slices.Contains(r.Scan, ScanMixed)
	case conversation.User:
		return slices.Contains(r.Scan, ScanUser)
	case conversation.ToolDescription:
		return slices.Contains(r.Scan, ScanToolDescriptions)
	default:
		return false
	}
}

// ScansPassage is Scans for a passage. Marks in a user's message, which its author may
// have written, never take a part of it out of the scan of user messages.
func (r *Route) ScansPassage(p *conversation.Passage) bool {
	return r.Scans(p.Author, p.Tool) || p.InUserText && r.Scans(conversation.User, "")
}

// ScansNarrowly reports whether a passage gets only the rules for mixed text.
func (r *Route) ScansNarrowly(p *conversation.Passage) bool {
	scannedAsUsers := p.InUserText && r.Scans(conversation.User, "")
	return p.Author == conversation.Mixed && r.Scans(p.Author, "") && !scannedAsUsers
}

// Classifies is true where the user's message is a stranger's text to label, or a prompt around one.
func (r *Route) Classifies() bool {
	return r.Preset == "classifier" && r.Scans(conversation.Mixed, "") && !r.Scans(conversation.User, "")
}

func (r *Route) newFinder() *region.Finder {
	settings := region.Settings{Markers: r.Markers, Material: r.Scans(conversation.Mixed, ""), Classifies: r.Classifies()}
	for _, entry := range r.Tools {
		if entry.FromUser != nil {
			settings.FromUser = slices.DeleteFunc(settings.FromUser, func(name string) bool { return name == entry.Name })
		}
		if entry.FromUser != nil && *entry.FromUser {
			settings.FromUser = append(settings.FromUser, entry.Name)
		}
	}
	return region.NewFinder(settings)
}

// JudgeNeedsClient is true where the judge is the client's own model, which only a request for an answer leads to.
func (r *Route) JudgeNeedsClient() bool {
	return r.Detectors.Judge != nil && r.Detectors.Judge.URL == nil
}

// Shown is a URL without its query, where some providers take a key.
func Shown(u *url.URL) string {
	return u.Scheme + "://" + u.Host + u.EscapedPath()
}

// ErrorAt puts the file and the line of one of the route's keys before an error.
func (r *Route) ErrorAt(key string, err error) error { return r.written(key).errorf("%v", err) }

// CheckExceptions refuses an exception for a rule that is not among the known ones.
func (r *Route) CheckExceptions(known []string) error {
	for i, e := range r.Exceptions {
		if e.Rule != "" && !slices.Contains(known, e.Rule) {
			return r.written("exceptions").items()[i].child("rule").errorf("unknown rule %q; allowed: %s", e.Rule, join(known))
		}
	}
	return nil
}

// Route returns the route of this name, or the first for "".
func (p *Policy) Route(name string) (*Route, error) {
	var names []string
	for _, route := range p.Routes {
		if name == "" || route.Name == name {
			return route, nil
		}
		names = append(names, route.Name)
	}
	return nil, fmt.Errorf("no route is called %q; the policy has: %s", name, join(names))
}
