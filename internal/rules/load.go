// Package rules finds instructions in untrusted text. The rules and word lists
// are data: the files in data/, and any that a policy adds.
package rules

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/classifier"
	"llmproxy/internal/rules/forged"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/rules/schema"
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
	Files []detect.File
	// Weights replace the classifier's built-in ones, for training to try them.
	Weights *classifier.Weights
}

// Set is a compiled set of rules. It is safe for concurrent use.
type Set struct {
	files    []*ruleFile
	index    *pattern.Index
	selected []string
	disabled []string
	windows  sync.Pool

	classifier classifier.Classifier
	// whole is this set with every language and rule switched on.
	whole *Set
	// forMixed returns the set that reads mixed text, in which mixed is true.
	forMixed func() *Set
	mixed    bool
	// orders, if set, finds the orders for hidden-order, since this set finds no plain requests.
	orders *Set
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
				files[i], err = parseFile(detect.File{Name: name, Data: content}, true)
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
			return nil, detect.SettingError{Key: "rule_files", Err: err}
		}
		added = append(added, f)
	}
	whole, err := base.extend(added)
	if err == nil {
		_, err = whole.checkExamples(added)
	}
	if err != nil {
		return nil, detect.SettingError{Key: "rule_files", Err: err}
	}
	return whole.narrow(o)
}

// builtInSet is compiled once, since a Set never changes and most policies use this one.
var builtInSet = sync.OnceValues(func() (*Set, error) {
	files, err := builtInFiles()
	if err != nil {
		return nil, err
	}
	weights, err := classifier.BuiltInWeights()
	if err != nil {
		return nil, err
	}
	empty := &Set{index: pattern.NewIndex(), classifier: classifier.Classifier{Weights: weights}}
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
	ids := []string{
		classifier.Rule, signalsRule, dataLinkRule, invisibleRule, encodedRule, hiddenOrderRule,
		forged.ForgedTurnRule, forged.ForgedEndRule, forged.ForgedCallRule,
	}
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

// extend returns a set with the rules and words of more files.
func (s *Set) extend(added []*ruleFile) (_ *Set, err error) {
	if len(added) == 0 {
		return s, nil
	}
	e := &Set{files: slices.Concat(s.files, added), classifier: s.classifier}
	e.index, err = s.index.Extend(byLanguage(e.files), e.classifier.AddWords)
	if err != nil {
		return nil, err
	}
	e.whole, e.selected = e, slices.Sorted(maps.Keys(e.index.Languages))
	e.forMixed = sync.OnceValue(e.mixedSet)
	e.classifier.UseLanguage(e.index.Languages[classifier.Language])
	return e, nil
}

// narrow returns the set with only the languages and rules that o chooses.
func (s *Set) narrow(o Options) (*Set, error) {
	selected, disabled := lower(o.Languages), lower(o.Disable)
	languageErr := checkKnown("languages", "language", selected, s.selected)
	ruleErr := checkKnown("disable_rules", "rule", disabled, s.RuleIDs())
	if err := cmp.Or(languageErr, ruleErr); err != nil {
		return nil, err
	}
	n := &Set{files: s.files, index: s.index, selected: s.selected, disabled: disabled, classifier: s.classifier, whole: s}
	if len(selected) > 0 {
		n.selected = slices.Compact(slices.Sorted(slices.Values(selected)))
	}
	if len(selected)+len(disabled) > 0 {
		// A user's own rules for a language apply even where the built-in ones do not.
		n.index = s.index.Where(func(r *pattern.Rule) bool {
			return n.enabled(r.ID) && (r.Own || slices.Contains(n.selected, r.Language.Name))
		})
	}
	n.forMixed = sync.OnceValue(n.mixedSet)
	n.classifier.Weights = cmp.Or(o.Weights, s.classifier.Weights)
	if !n.enabled(classifier.Rule) || !slices.Contains(n.selected, classifier.Language) {
		n.classifier.Weights = nil
	}
	return n, nil
}

func checkKnown(key, what string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return detect.SettingError{Key: key, Err: fmt.Errorf("unknown %s %q; allowed: %s", what, name, strings.Join(known, ", "))}
		}
	}
	return nil
}

// byLanguage gives each language its own files, and then those for every language.
func byLanguage(files []*ruleFile) map[string][]*schema.Definitions {
	all := map[string][]*schema.Definitions{}
	for _, f := range files {
		all[f.Language] = append(all[f.Language], &f.Definitions)
	}
	shared := all[everyLanguage]
	delete(all, everyLanguage)
	for name := range all {
		all[name] = append(all[name], shared...)
	}
	return all
}

// NewBuilder returns a builder that compiles each choice of files, languages and rules once for all routes.
func NewBuilder() detect.Builder {
	sets := map[string]*Set{}
	return func(s detect.Settings) (_ detect.Detector, _ []string, err error) {
		choice := fmt.Sprintf("%q %q", s.Languages, s.DisableRules)
		for _, file := range s.RuleFiles {
			choice += fmt.Sprintf(" %x", sha256.Sum256(file.Data))
		}
		if sets[choice] == nil {
			sets[choice], err = Load(Options{Files: s.RuleFiles, Languages: s.Languages, Disable: s.DisableRules})
			if err != nil {
				return nil, nil, err
			}
		}
		return sets[choice], sets[choice].RuleIDs(), nil
	}
}
