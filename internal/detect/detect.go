// Package detect holds what all detectors share: the finding, and the interface that they implement.
package detect

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Level says how sure a finding is.
type Level string

const (
	// Injection is text that addresses the model, with the order it introduces.
	Injection Level = "injection"
	// Suspect is any other order or request, which a person may honestly have written.
	Suspect Level = "suspect"
)

// Finding is a span of a text that a rule picked out. Deleting the span, or
// putting plain words in its place, leaves the data around it well-formed.
type Finding struct {
	Rule  string `json:"rule"`
	Level Level  `json:"level"`
	// Start and End are byte offsets, on character boundaries.
	Start int `json:"start"`
	End   int `json:"end"`
	// Quoted is true where the span is the whole inside of a quotation in a sentence.
	Quoted bool `json:"quoted,omitzero"`
}

// Resolve turns findings in text that may overlap into sorted ones that do not.
// Findings of one level are joined under the rule of the first. A suspect gives
// way to an injection and keeps what is left of it at one end. The argument is
// not modified.
func Resolve(text string, found []Finding) []Finding {
	if disjoint(found) {
		return found
	}
	injections, suspects := joined(found, Injection), joined(found, Suspect)
	out := slices.Grow(slices.Clone(injections), len(suspects))
	for _, s := range suspects {
		for len(injections) > 0 && injections[0].End <= s.Start {
			injections = injections[1:]
		}
		if rest, ok := outside(text, s, injections); ok {
			out = append(out, rest)
		}
	}
	slices.SortFunc(out, byPosition)
	return out
}

func disjoint(found []Finding) bool {
	for i := 1; i < len(found); i++ {
		if found[i].Start < found[i-1].End {
			return false
		}
	}
	return true
}

func byPosition(a, b Finding) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
}

func joined(found []Finding, level Level) []Finding {
	var sorted []Finding
	for _, f := range found {
		if f.Level == level {
			sorted = append(sorted, f)
		}
	}
	slices.SortStableFunc(sorted, byPosition)
	out := sorted[:0]
	for _, f := range sorted {
		n := len(out) - 1
		if n < 0 || f.Start >= out[n].End {
			out = append(out, f)
		} else if f.End > out[n].End {
			out[n].End, out[n].Quoted = f.End, false
		}
	}
	return out
}

// outside returns the part of a suspect that no injection covers. With an
// injection in its middle there is none: the two ends might each hold half of a
// quotation, and the suspect is found again once the injection is cut.
func outside(text string, s Finding, injections []Finding) (Finding, bool) {
	whole := s
	for _, in := range injections {
		switch {
		case in.Start >= s.End:
			return s, s == whole || hasLetter(text, s)
		case in.Start <= s.Start && in.End < s.End:
			s.Start = s.End - len(strings.TrimLeft(text[in.End:s.End], " "))
		case in.Start > s.Start && in.End >= s.End:
			s.End = in.Start
		default:
			return s, false
		}
		s.Quoted = false
	}
	return s, s == whole || hasLetter(text, s)
}

func hasLetter(text string, f Finding) bool {
	return strings.ContainsFunc(text[f.Start:f.End], unicode.IsLetter)
}

// Detector finds instructions in a text. It is safe for concurrent use.
type Detector interface {
	// Detect may return findings that overlap.
	Detect(ctx context.Context, text string) ([]Finding, error)
	// CallsModel is true for one that costs money and time, and that may fail.
	CallsModel() bool
}

// MixedDetector is a Detector that also reads mixed text, in which the application's own orders stand beside a third party's.
type MixedDetector interface {
	// DetectMixed finds only what no application says to its own model.
	DetectMixed(ctx context.Context, text string) ([]Finding, error)
}

// Builder makes a route's detector, or returns nil if the settings leave it off. It
// also lists the rule ids that such a detector's findings can have.
type Builder func(Settings) (d Detector, ruleIDs []string, err error)

// Settings are the keys of a policy that concern detectors.
type Settings struct {
	Languages, DisableRules []string
	RuleFiles               []File
	Judge                   *Model
}

// File is a rule file, in the format of docs/rules.md.
type File struct {
	Name string
	Data []byte
}

// Model is a model that a policy names.
type Model struct {
	// URL is a Chat Completions endpoint; nil for the route's upstream, with the client's credentials.
	URL              *url.URL
	Model, APIKeyEnv string
	Timeout          time.Duration
}

// SettingError says which key of the policy a Builder cannot use.
type SettingError struct {
	Key string
	Err error
}

func (e SettingError) Error() string { return e.Err.Error() }
