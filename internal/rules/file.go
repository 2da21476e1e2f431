package rules

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is a rule file, in the format of docs/rules.md.
type File struct {
	Name string
	Data []byte
}

const (
	// everyLanguage marks a file whose rules are compiled once for each language.
	everyLanguage = "all"
	english       = "en"
	// cue is the level of a rule that only adds weight to an order near it.
	cue Level = "cue"
)

type ruleFile struct {
	Version   int              `yaml:"version"`
	Language  string           `yaml:"language"`
	VerbFinal bool             `yaml:"verb_final"`
	Frequent  string           `yaml:"frequent"`
	Typos     string           `yaml:"typos"`
	Concepts  map[string]lines `yaml:"concepts"`
	Rules     []*ruleSpec      `yaml:"rules"`
	Examples  struct {
		Injection lines `yaml:"injection"`
		Suspect   lines `yaml:"suspect"`
		Honest    lines `yaml:"honest"`
	} `yaml:"examples"`

	File    `yaml:"-"`
	builtIn bool
}

type ruleSpec struct {
	ID          string `yaml:"id"`
	Level       Level  `yaml:"level"`
	Weight      int    `yaml:"weight"`
	Match       lines  `yaml:"match"`
	VerbFinal   lines  `yaml:"verb_final"`
	Requires    lines  `yaml:"requires"`
	Unless      lines  `yaml:"unless"`
	After       lines  `yaml:"after"`
	Regexp      string `yaml:"regexp"`
	Across      bool   `yaml:"across"`
	MidSentence bool   `yaml:"mid_sentence"`
	Complete    bool   `yaml:"complete"`
	Examples    struct {
		Match   lines `yaml:"match"`
		NoMatch lines `yaml:"no_match"`
	} `yaml:"examples"`

	regexp *regexp.Regexp
}

// lines is a list of strings, which may also be written as one string with an item on each line.
type lines []string

func (l *lines) UnmarshalYAML(unmarshal func(any) error) error {
	var block string
	if unmarshal(&block) != nil {
		return unmarshal((*[]string)(l))
	}
	for line := range strings.Lines(block) {
		if line = strings.TrimSpace(line); line != "" {
			*l = append(*l, line)
		}
	}
	return nil
}

var validName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

func parseFile(file File, builtIn bool) (*ruleFile, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	file.Data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	f := &ruleFile{}
	if err := yaml.UnmarshalWithOptions(file.Data, f, yaml.Strict()); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	f.File, f.builtIn = file, builtIn
	if f.Language = strings.ToLower(f.Language); f.Language == "" {
		f.Language = english
	}
	if f.Version != 1 {
		return nil, f.errorAt("$.version", errors.New("a rule file starts with `version: 1`"))
	}
	if err := f.checkComments(); err != nil {
		return nil, err
	}
	for i, r := range f.Rules {
		if r == nil {
			return nil, f.errorAt("$.rules", errors.New("a rule is empty"))
		}
		if err := r.validate(); err != nil {
			return nil, f.ruleError(i, err)
		}
	}
	return f, nil
}

var cutByComment = regexp.MustCompile(`^ *(- |(- )?\w+: )([^"'|{[\s][^"]* )?(#[a-z]+)`)

// checkComments refuses a pattern of which YAML would silently take the end for a comment.
func (f *ruleFile) checkComments() error {
	for i, line := range strings.Split(string(f.Data), "\n") {
		if !strings.Contains(line, " #") {
			continue
		}
		if m := cutByComment.FindStringSubmatch(line); m != nil && (builtin(m[4]) != nil || m[4] == "#address") {
			return fmt.Errorf("%s:%d: YAML reads %s as a comment here; put the pattern in quotes or under `|`", f.Name, i+1, m[4])
		}
	}
	return nil
}

func (r *ruleSpec) validate() (err error) {
	r.Level = Level(strings.ToLower(string(r.Level)))
	switch {
	case !validName.MatchString(r.ID):
		return errors.New("id must be lower-case letters, digits, - and _")
	case r.Level != Injection && r.Level != Suspect && r.Level != cue:
		return fmt.Errorf("level is %q; allowed: injection, suspect, cue", r.Level)
	case (r.Level == cue) != (r.Weight != 0):
		return errors.New("a cue needs a weight, and only a cue has one")
	case len(r.Match) == 0:
		return errors.New("match needs a pattern")
	case len(r.Examples.Match) == 0 || len(r.Examples.NoMatch) == 0:
		return errors.New("examples needs a text under match and one under no_match")
	case r.Regexp != "":
		r.regexp, err = regexp.Compile(r.Regexp)
	}
	return err
}

func (f *ruleFile) ruleError(i int, err error) error {
	return f.errorAt(fmt.Sprintf("$.rules[%d]", i), fmt.Errorf("rule %q: %w", f.Rules[i].ID, err))
}

// errorAt puts the file's name and the line of a YAML path before an error.
func (f *ruleFile) errorAt(path string, err error) error {
	line := 1
	if p, pathErr := yaml.PathString(path); pathErr == nil {
		if node, readErr := p.ReadNode(bytes.NewReader(f.Data)); readErr == nil && node != nil {
			line = node.GetToken().Position.Line
		}
	}
	return fmt.Errorf("%s:%d: %w", f.Name, line, err)
}
