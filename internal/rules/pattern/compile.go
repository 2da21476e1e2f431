package pattern

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/lexicon"
)

// newLanguage takes the definitions of a language, whose words will go into lex.
func newLanguage(name string, files []*Definitions, lex *lexicon.Lexicon) *Language {
	l := &Language{Name: name, files: files, lexicon: lex, Concepts: map[string]*Node{}, frequent: map[string]bool{}}
	l.phrases = map[phraseKey]*Node{}
	l.patterns = map[*RuleSpec][]written{}
	for _, f := range files {
		if f.Shared {
			continue
		}
		l.verbFinal = l.verbFinal || f.VerbFinal
		for w := range strings.SplitSeq(f.Frequent, ",") {
			l.frequent[foldWord(strings.TrimSpace(w))] = true
		}
	}
	return l
}

// compile compiles a language's concepts and rules.
func (l *Language) compile() error {
	for _, f := range l.files {
		if err := l.addWords(f); err != nil {
			return located(err)
		}
	}
	for name, field := range map[string]**Node{
		"lead": &l.Lead, "alert": &l.Alert, "function": &l.Function, "sequel": &l.Sequel,
		"detail": &l.Detail, "introduces": &l.Introduces, "closer": &l.Closer, "framing": &l.Framing,
	} {
		*field = l.Concepts[name]
		if *field == nil {
			*field = l.wordsNode(nil, 0)
		}
	}
	for _, f := range l.files {
		for i, spec := range f.Rules {
			if err := l.addRule(spec, f); err != nil {
				return located(f.RuleError(i, err))
			}
		}
	}
	l.phrases = nil
	return nil
}

func (l *Language) addWords(f *Definitions) error {
	for _, name := range slices.Sorted(maps.Keys(f.Concepts)) {
		if _, err := l.concept(name, true); err != nil {
			return err
		}
	}
	for _, typo := range strings.Fields(strings.ReplaceAll(f.Typos, ",", " ")) {
		if !l.lexicon.AllowTypos([]byte(foldWord(typo))) {
			return f.ErrorAt("$.typos", fmt.Errorf("typos: %q is not a word of %d or more Latin letters", typo, lexicon.ShortestWithTypos))
		}
	}
	return nil
}

func (l *Language) addRule(spec *RuleSpec, f *Definitions) error {
	lenient := f.Shared
	var errs []error
	parse := func(sources Lines) (nodes []*Node) {
		for _, source := range sources {
			if n, err := l.parse(source, lenient); err != nil {
				errs = append(errs, err)
			} else {
				nodes = append(nodes, n)
			}
		}
		return nodes
	}
	condition := func(sources Lines) *Node {
		if len(sources) == 0 {
			return nil
		}
		return l.anyNode(parse(sources))
	}
	r := &Rule{
		RuleSpec: spec, Language: l, Own: f.Own,
		requires: condition(spec.Requires), unless: condition(spec.Unless), after: condition(spec.After), near: condition(spec.Near),
	}
	sources := spec.Match
	if l.verbFinal {
		sources = slices.Concat(sources, spec.VerbFinal)
	}
	for _, source := range sources {
		for _, n := range parse(Lines{source}) {
			l.patterns[spec] = append(l.patterns[spec], written{n, source, r})
			switch {
			case spec.Level == Exception:
				l.exceptions = append(l.exceptions, written{n, source, r})
			case n.cost == noKeys:
				errs = append(errs, fmt.Errorf("pattern %q needs a word or concept that every match holds", source))
			default:
				l.addPattern(n, r)
			}
		}
	}
	return errors.Join(errs...)
}

// addPattern files alternatives apart, so that each is tried only near its own keys.
func (l *Language) addPattern(n *Node, r *Rule) {
	if n.op == opAny {
		for _, p := range n.parts {
			l.addPattern(p, r)
		}
	} else if n.cost > 0 {
		p := &indexed{Node: n, rule: r, skips: slices.ContainsFunc(n.parts, func(n *Node) bool { return n.op == opSkip })}
		p.also = l.secondKeys(p)
		l.keys = l.keysOf(l.keys, n, key{pattern: p, start: p.anchor, between: &lexicon.Set{}})
	}
}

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

	regexp *regexp.Regexp
}

// Lines is a list of strings, which may also be written as one string with an item on each line.
type Lines []string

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

var validName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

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
		r.regexp, err = regexp.Compile(r.Regexp)
	}
	return err
}

// Rule is a RuleSpec as compiled for one language.
type Rule struct {
	*RuleSpec
	Language                      *Language
	requires, unless, after, near *Node
	// Own is true for a rule that a user wrote for this very language.
	Own bool
	// Secondary is true for the classifier's rules, whose findings only add to those of the others.
	Secondary bool
	// WholeSentence is true if a hit stands for all of its sentence, and not for the words that it spans.
	WholeSentence bool
}

// located prefers an error that names the line of a concept to one that names the rule which used it.
func located(err error) error {
	if inner, ok := errors.AsType[conceptError](err); ok {
		return inner.error
	}
	return err
}

// RuleError puts the place of rule number i before an error.
func (f *Definitions) RuleError(i int, err error) error {
	return f.ErrorAt(fmt.Sprintf("$.rules[%d]", i), fmt.Errorf("rule %q: %w", f.Rules[i].ID, err))
}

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

const (
	// Cue is the level of a rule that only adds weight to an order near it.
	Cue detect.Level = "cue"
	// EnoughWeight is what the cues around an order must add up to, to make it an injection.
	EnoughWeight = 10
	// StrongWeight is the weight from which a cue ties its sentence to an injection beside it.
	StrongWeight = 3
)
