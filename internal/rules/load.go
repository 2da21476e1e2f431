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
	// byWord lists, for each word, the keys to try where it stands.
	byWord [][]key
	scans  sync.Pool

	classifier classifier
	// whole is this set with every language and rule switched on.
	whole *Set
}

// rule is a ruleSpec as compiled for one language.
type rule struct {
	*ruleSpec
	lang                    *language
	requires, unless, after *node
	// own is true for a rule that a user wrote for this very language.
	own bool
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
	base, err := builtInSet()
	if err != nil || len(o.Files)+len(o.Languages)+len(o.Disable) == 0 && o.Weights == nil {
		return base, err
	}
	var added []*ruleFile
	for _, file := range o.Files {
		f, err := parseFile(file, false)
		if err != nil {
			return nil, err
		}
		added = append(added, f)
	}
	whole, err := base.extend(added)
	if err != nil {
		return nil, err
	}
	if _, err := whole.checkExamples(added); err != nil {
		return nil, err
	}
	return whole.narrow(o)
}

// builtInSet is compiled once, since a Set never changes and most policies use this one.
var builtInSet = sync.OnceValues(func() (*Set, error) {
	files, err := builtInFiles()
	if err != nil {
		return nil, err
	}
	weights, err := builtInWeights()
	if err != nil {
		return nil, err
	}
	empty := &Set{lexicon: newLexicon(), classifier: classifier{weights: weights}}
	return empty.extend(files)
})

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

// extend returns a set with the rules and words of more files. It shares with s
// the languages that they do not touch, so that a small file costs little.
func (s *Set) extend(added []*ruleFile) (*Set, error) {
	if len(added) == 0 {
		return s, nil
	}
	e := &Set{files: slices.Concat(s.files, added), lexicon: s.lexicon.clone(), classifier: s.classifier}
	e.whole, e.languages = e, languagesOf(e.files, e.lexicon)
	e.selected = slices.Sorted(maps.Keys(e.languages))
	unchanged := maps.Clone(s.languages)
	for again := true; again; { // The new words of one language may concern another.
		again = false
		for _, name := range e.selected {
			l, old := e.languages[name], unchanged[name]
			if l.compiled || old != nil && len(old.files) == len(l.files) && !old.hasStemOf(e.lexicon, len(s.lexicon.entries)) {
				continue
			}
			if err := l.compile(); err != nil {
				return nil, located(err)
			}
			delete(unchanged, name)
			again = true
		}
	}
	maps.Copy(e.languages, unchanged)
	e.addClassifier()
	e.lexicon.link()
	e.index(s)
	return e, nil
}

// narrow returns the set with only the languages and rules that o chooses.
func (s *Set) narrow(o Options) (*Set, error) {
	selected, disabled := lower(o.Languages), lower(o.Disable)
	if err := cmp.Or(checkKnown("language", selected, s.selected), checkKnown("rule", disabled, s.RuleIDs())); err != nil {
		return nil, err
	}
	n := &Set{files: s.files, lexicon: s.lexicon, languages: s.languages, selected: s.selected, disabled: disabled, byWord: s.byWord, classifier: s.classifier, whole: s}
	if len(selected) > 0 {
		n.selected = slices.Compact(slices.Sorted(slices.Values(selected)))
	}
	if len(selected)+len(disabled) > 0 {
		// A user's own rules for a language apply even where the built-in ones do not.
		n.byWord = s.keysWhere(func(r *rule) bool { return n.enabled(r.ID) && (r.own || slices.Contains(n.selected, r.lang.name)) })
	}
	if n.classifier.weights = cmp.Or(o.Weights, s.classifier.weights); !n.enabled(ClassifierRule) || !slices.Contains(n.selected, classifierLanguage) {
		n.classifier.weights = nil
	}
	return n, nil
}

// located prefers an error that names the line of a concept to one that names the rule which used it.
func located(err error) error {
	if inner, ok := errors.AsType[conceptError](err); ok {
		return inner.error
	}
	return err
}

func checkKnown(what string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown %s %q; allowed: %s", what, name, strings.Join(known, ", "))
		}
	}
	return nil
}
