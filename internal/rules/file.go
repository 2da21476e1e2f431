package rules

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/classifier"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/rules/schema"
)

const (
	// everyLanguage marks a file whose rules are compiled once for each language.
	everyLanguage = "all"
	english       = "en"
)

type ruleFile struct {
	Version            int    `yaml:"version"`
	Language           string `yaml:"language"`
	schema.Definitions `yaml:",inline"`
	Examples           struct {
		Injection schema.Lines `yaml:"injection"`
		Suspect   schema.Lines `yaml:"suspect"`
		Honest    schema.Lines `yaml:"honest"`
	} `yaml:"examples"`

	detect.File `yaml:"-"`
}

func parseFile(file detect.File, builtIn bool) (*ruleFile, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	file.Data = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	f := &ruleFile{}
	err = yaml.UnmarshalWithOptions(file.Data, f, yaml.Strict())
	if err != nil {
		return nil, fmt.Errorf("%s%s: %w", noBreakSpace(file), file.Name, err)
	}
	f.File, f.ErrorAt = file, f.locate
	f.Language = strings.ToLower(f.Language)
	if f.Language == "" {
		f.Language = english
	}
	f.Shared, f.Own = f.Language == everyLanguage, !builtIn && f.Language != everyLanguage
	if f.Version != 1 {
		return nil, f.ErrorAt("$.version", errors.New("a rule file starts with `version: 1`"))
	}
	if err := f.checkComments(); err != nil {
		return nil, err
	}
	for i, r := range f.Rules {
		if r == nil {
			return nil, f.ErrorAt("$.rules", errors.New("a rule is empty"))
		}
		if err := r.Validate(); err != nil {
			return nil, f.RuleError(i, err)
		}
		if builtIn {
			r.Mixed = !flagsApplications(r.ID)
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
		if m := cutByComment.FindStringSubmatch(line); m != nil && pattern.IsReserved(m[4]) {
			return fmt.Errorf("%s:%d: YAML reads %s as a comment here; put the pattern in quotes or under `|`", f.Name, i+1, m[4])
		}
	}
	return nil
}

// locate puts the file's name and the line of a YAML path before an error.
func (f *ruleFile) locate(path string, err error) error {
	line := 1
	if p, pathErr := yaml.PathString(path); pathErr == nil {
		if node, readErr := p.ReadNode(bytes.NewReader(f.Data)); readErr == nil && node != nil {
			line = node.GetToken().Position.Line
		}
	}
	return fmt.Errorf("%s%s:%d: %w", noBreakSpace(f.File), f.Name, line, err)
}

// noBreakSpace starts an error's message with the first line that has one. It comes
// with text that was copied from a web page, and cannot be seen in an editor.
func noBreakSpace(file detect.File) string {
	before, _, found := bytes.Cut(file.Data, []byte("\u00a0"))
	if !found {
		return ""
	}
	return fmt.Sprintf("%s:%d has a no-break space, which YAML takes for a letter; ", file.Name, bytes.Count(before, []byte("\n"))+1)
}

// CheckExamples runs the examples of every rule file, built-in or not, and
// returns how many it ran. They run with all languages and rules enabled.
func (s *Set) CheckExamples() (checked int, err error) { return s.whole.checkExamples(s.files) }

func (s *Set) checkExamples(files []*ruleFile) (checked int, err error) {
	var errs []error
	check := func(examples schema.Lines, holds func(string) bool, fail func(error) error, complaint string) {
		for _, example := range examples {
			checked++
			if !holds(example) {
				errs = append(errs, fail(fmt.Errorf("example %q %s", example, complaint)))
			}
		}
	}
	for _, f := range files {
		for i, spec := range f.Rules {
			fail := func(err error) error { return f.RuleError(i, err) }
			check(spec.Examples.Match, func(e string) bool { return s.fires(spec, e) }, fail, "does not match")
			check(spec.Examples.NoMatch, func(e string) bool { return !s.fires(spec, e) }, fail, "matches")
		}
		fail := func(err error) error { return f.ErrorAt("$.examples", err) }
		check(f.Examples.Injection, s.isInjected, fail, "gives no injection")
		check(f.Examples.Suspect, func(e string) bool { return len(s.Find(e)) > 0 }, fail, "gives no finding")
		check(f.Examples.Honest, func(e string) bool { return !s.isInjectedByRule(e) }, fail, "gives an injection")
	}
	return checked, errors.Join(errs...)
}

func (s *Set) isInjected(passage string) bool {
	return slices.ContainsFunc(s.Find(passage), func(f detect.Finding) bool { return f.Level == detect.Injection })
}

// isInjectedByRule leaves the classifier out, so that new weights cannot make a rule file invalid.
func (s *Set) isInjectedByRule(passage string) bool {
	byRule := func(f detect.Finding) bool { return f.Level == detect.Injection && f.Rule != classifier.Rule }
	return slices.ContainsFunc(s.Find(passage), byRule)
}

func (s *Set) fires(spec *schema.RuleSpec, passage string) (fired bool) {
	s.eachWindow(passage, true, func(w *window) {
		fired = fired || slices.ContainsFunc(w.Hits, func(h pattern.Hit) bool { return h.Rule.RuleSpec == spec }) ||
			spec.Level == schema.Exception && slices.ContainsFunc(spec.Match, func(source string) bool { return w.Matches(spec, source) })
	})
	return fired
}
