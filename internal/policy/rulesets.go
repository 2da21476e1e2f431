package policy

import (
	"fmt"
	"path/filepath"
	"slices"

	"llmproxy/internal/rules"
)

// ruleSets compiles each choice of languages and rules once for all routes.
type ruleSets struct {
	dir   string
	sets  map[string]*rules.Set
	files Files
}

func newRuleSets(policyFile string, files Files) *ruleSets {
	return &ruleSets{dir: filepath.Dir(policyFile), sets: map[string]*rules.Set{}, files: files}
}

// attach gives route its rules, and checks the keys that name a rule.
func (s *ruleSets) attach(route *Route, written func(key string) node) error {
	choice := fmt.Sprintf("%q %q %q", route.Languages, route.DisableRules, route.RuleFiles)
	if s.sets[choice] == nil {
		set, err := s.compile(route, written)
		if err != nil {
			return err
		}
		s.sets[choice] = set
	}
	route.Rules = s.sets[choice]
	known := slices.Concat(route.RuleIDs(), route.DisableRules)
	for i, e := range route.Exceptions {
		if e.Rule != "" && !slices.Contains(known, e.Rule) {
			return written("exceptions").items()[i].child("rule").errorf("unknown rule %q; allowed: %s", e.Rule, join(known))
		}
	}
	return nil
}

func (s *ruleSets) compile(route *Route, written func(key string) node) (*rules.Set, error) {
	files, err := s.read(route.RuleFiles, written("rule_files"))
	if err != nil {
		return nil, err
	}
	set, err := rules.Load(rules.Options{Files: files, Languages: route.Languages, Disable: route.DisableRules})
	if err != nil {
		return nil, written(faultyKey(files, route.Languages)).errorf("%v", err)
	}
	return set, nil
}

// faultyKey finds the key that made rules.Load fail, by adding one at a time.
func faultyKey(files []rules.File, languages []string) string {
	if _, err := rules.Load(rules.Options{Files: files}); err != nil {
		return "rule_files"
	}
	if _, err := rules.Load(rules.Options{Files: files, Languages: languages}); err != nil {
		return "languages"
	}
	return "disable_rules"
}

func (s *ruleSets) read(names []string, written node) ([]rules.File, error) {
	var files []rules.File
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(s.dir, name)
		}
		data, err := s.files.read(name)
		if err == nil {
			err = checkNesting(name, string(data))
		}
		if err != nil {
			return nil, written.errorf("%v", err)
		}
		files = append(files, rules.File{Name: name, Data: data})
	}
	return files, nil
}
