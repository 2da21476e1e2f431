// Package rules finds instructions in untrusted text. The rules and word lists
// are data: the files in data/, and any that a policy adds.
package rules

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

//go:embed data/*.yaml
var data embed.FS

// Options choose the rules of a Set.
type Options struct {
	// Languages are those whose built-in rules apply. Empty means all.
	Languages []string
	// Disable has the ids of rules to leave out.
	Disable []string
	// Files add rules and words. Their examples are checked.
	Files []File
	// Weights replace the classifier's built-in ones, for training to try them.
	Weights *Weights
}

// Set is a compiled set of rules. It is safe for concurrent use.
type Set struct {
	files     []*ruleFile
	lexicon   *lexicon
	languages map[string]*language
	selected  []string
	disabled  []string
	patterns  []*pattern
	// byWord lists, for each word, the keys to try where it stands.
	byWord [][]key
	scans  sync.Pool

	classifier classifier
}

// rule is a ruleSpec as compiled for one language.
type rule struct {
	*ruleSpec
	lang                    *language
	requires, unless, after *node
}

var builtInFiles = sync.OnceValues(func() ([]*ruleFile, error) {
	names, err := fs.Glob(data, "data/*.yaml")
	if err != nil {
		return nil, err
	}
	files := make([]*ruleFile, len(names))
	var g errgroup.Group
	for i, name := range names {
		g.Go(func() error {
			content, err := data.ReadFile(name)
			if err == nil {
				files[i], err = parseFile(File{Name: name, Data: content}, true)
			}
			return err
		})
	}
	return files, g.Wait()
})

// Load compiles the built-in rules and those of o.Files.
func Load(o Options) (*Set, error) {
	if len(o.Files)+len(o.Languages)+len(o.Disable) == 0 && o.Weights == nil {
		return builtInSet()
	}
	return load(o)
}

// builtInSet is compiled once, since a Set never changes and most policies use this one.
var builtInSet = sync.OnceValues(func() (*Set, error) { return load(Options{}) })

func load(o Options) (*Set, error) {
	files, err := builtInFiles()
	if err != nil {
		return nil, err
	}
	files = slices.Clone(files)
	for _, file := range o.Files {
		f, err := parseFile(file, false)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	s, err := compile(files, lower(o.Languages), lower(o.Disable))
	if err == nil {
		err = s.useWeights(o.Weights)
	}
	if err == nil && len(o.Files) > 0 {
		_, err = s.checkExamples(files[len(files)-len(o.Files):])
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func lower(names []string) []string {
	out := make([]string, len(names))
	for i, name := range names {
		out[i] = strings.ToLower(name)
	}
	return out
}

// RuleIDs returns the id of every rule, disabled or not, sorted.
func (s *Set) RuleIDs() []string {
	ids := []string{ClassifierRule, signalsRule, invisibleRule, encodedRule, hiddenOrderRule, forgedTurnRule, forgedEndRule}
	for _, f := range s.files {
		for _, r := range f.Rules {
			ids = append(ids, r.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Languages returns the languages that the set reads, sorted.
func (s *Set) Languages() []string { return slices.Clone(s.selected) }

func (s *Set) enabled(id string) bool { return !slices.Contains(s.disabled, id) }

func compile(files []*ruleFile, selected, disabled []string) (*Set, error) {
	s := &Set{files: files, lexicon: newLexicon(), disabled: disabled}
	s.languages = languagesOf(files, s.lexicon)
	all := slices.Sorted(maps.Keys(s.languages))
	if err := cmp.Or(checkKnown("language", selected, all), checkKnown("rule", disabled, s.RuleIDs())); err != nil {
		return nil, err
	}
	for _, name := range all {
		applies := len(selected) == 0 || slices.Contains(selected, name)
		if applies {
			s.selected = append(s.selected, name)
		}
		if err := s.addLanguage(s.languages[name], applies); err != nil {
			if located, ok := errors.AsType[conceptError](err); ok {
				return nil, located.error
			}
			return nil, err
		}
	}
	s.addClassifier()
	s.index()
	return s, nil
}

func checkKnown(what string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown %s %q; allowed: %s", what, name, strings.Join(known, ", "))
		}
	}
	return nil
}
