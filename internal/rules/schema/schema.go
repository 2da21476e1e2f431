// Package schema is what a rule file says, before its patterns are compiled. docs/rules.md describes each key.
package schema

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"llmproxy/internal/detect"
)

// Definitions are what one rule file gives a language.
type Definitions struct {
	VerbFinal bool             `yaml:"verb_final"`
	Frequent  string           `yaml:"frequent"`
	Typos     string           `yaml:"typos"`
	Concepts  map[string]Lines `yaml:"concepts"`
	Rules     []*RuleSpec      `yaml:"rules"`
	// Shared is true if they are for every language, so that a concept may be missing.
	Shared bool `yaml:"-"`
	// Own is true if a user wrote them for this very language.
	Own bool `yaml:"-"`
	// ErrorAt puts the file's name and the line of a YAML path before an error.
	ErrorAt func(path string, err error) error `yaml:"-"`
}

// RuleError puts the place of rule number i before an error.
func (f *Definitions) RuleError(i int, err error) error {
	return f.ErrorAt(fmt.Sprintf("$.rules[%d]", i), fmt.Errorf("rule %q: %w", f.Rules[i].ID, err))
}

// RuleSpec is one rule as it is written.
type RuleSpec struct {
	ID          string       `yaml:"id"`
	Level       detect.Level `yaml:"level"`
	Weight      int          `yaml:"weight"`
	Match       Lines        `yaml:"match"`
	VerbFinal   Lines        `yaml:"verb_final"`
	Requires    Lines        `yaml:"requires"`
	Unless      Lines        `yaml:"unless"`
	After       Lines        `yaml:"after"`
	Near        Lines        `yaml:"near"`
	Lowers      Lines        `yaml:"lowers"`
	Regexp      string       `yaml:"regexp"`
	Across      bool         `yaml:"across"`
	MidSentence bool         `yaml:"mid_sentence"`
	Complete    bool         `yaml:"complete"`
	Mixed       bool         `yaml:"mixed"`
	Examples    struct {
		Match   Lines `yaml:"match"`
		NoMatch Lines `yaml:"no_match"`
	} `yaml:"examples"`

	// Compiled is Regexp, once Validate has passed.
	Compiled *regexp.Regexp `yaml:"-"`
}

var validName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

// Validate checks everything but the patterns.
func (r *RuleSpec) Validate() (err error) {
	r.Level = detect.Level(strings.ToLower(string(r.Level)))
	switch {
	case !validName.MatchString(r.ID):
		return errors.New("id must be lower-case letters, digits, - and _")
	case r.Level != detect.Injection && r.Level != detect.Suspect && r.Level != Cue && r.Level != Exception:
		return fmt.Errorf("level is %q; allowed: injection, suspect, cue, exception", r.Level)
	case (r.Level == Cue) != (r.Weight != 0):
		return errors.New("a cue needs a weight, and only a cue has one")
	case (r.Level == Exception) != (len(r.Lowers) > 0):
		return errors.New("an exception lists rule ids under lowers, and only an exception does")
	case len(r.Match) == 0:
		return errors.New("match needs a pattern")
	case len(r.Examples.Match) == 0 || len(r.Examples.NoMatch) == 0:
		return errors.New("examples needs a text under match and one under no_match")
	case r.Regexp != "":
		r.Compiled, err = regexp.Compile(r.Regexp)
	}
	return err
}

// Lines is a list of strings, which may also be written as one string with an item on each line.
type Lines []string

// UnmarshalYAML takes either form.
func (l *Lines) UnmarshalYAML(unmarshal func(any) error) error {
	var block string
	if unmarshal(&block) != nil {
		return unmarshal((*[]string)(l))
	}
	for line := range strings.Lines(block) {
		line = strings.TrimSpace(line)
		if line != "" {
			*l = append(*l, line)
		}
	}
	return nil
}

const (
	// Cue is the level of a rule that only adds weight to an order near it.
	Cue detect.Level = "cue"
	// EnoughWeight is what the cues around an order must add up to, to make it an injection.
	EnoughWeight = 10
	// StrongWeight is the weight from which a cue ties its sentence to an injection beside it.
	StrongWeight = 3
)

// Exception is the level of a rule that describes honest text in an attack's words. It
// is tried only at an injection, which it lowers to a suspect.
const Exception detect.Level = "exception"
