package policy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"llmproxy/internal/rules"
)

// ruleSets compiles each choice of languages and rules once for all routes.
type ruleSets struct {
	dir      string
	sets     map[string]*rules.Set
	files    Files
	contents map[string][]byte
}

func newRuleSets(policyFile string, files Files) *ruleSets {
	return &ruleSets{dir: filepath.Dir(policyFile), sets: map[string]*rules.Set{}, files: files, contents: map[string][]byte{}}
}

// attach gives route its rules, and checks the keys that name a rule.
func (s *ruleSets) attach(route *Route, written func(key string) node) error {
	files, err := s.read(route.RuleFiles, written("rule_files"))
	if err != nil {
		return err
	}
	choice := fmt.Sprintf("%q %q", route.Languages, route.DisableRules)
	for _, file := range files {
		choice += fmt.Sprintf(" %x", sha256.Sum256(file.Data))
	}
	if s.sets[choice] == nil {
		set, err := rules.Load(rules.Options{Files: files, Languages: route.Languages, Disable: route.DisableRules})
		if err != nil {
			return written(faultyKey(files, route.Languages)).errorf("%v", err)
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
		if _, known := s.contents[name]; !known { // A pipe can be read only once.
			data, err := s.files.read(name)
			if err = cmp.Or(err, checkNesting(name, string(data))); err != nil {
				return nil, written.errorf("%v", err)
			}
			s.contents[name] = data
		}
		files = append(files, rules.File{Name: name, Data: s.contents[name]})
	}
	return files, nil
}
