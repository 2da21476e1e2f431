package pattern

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"llmproxy/internal/rules/lexicon"
	"llmproxy/internal/rules/schema"
)

// newLanguage takes the definitions of a language, whose words will go into lex.
func newLanguage(name string, files []*schema.Definitions, lex *lexicon.Lexicon) *Language {
	l := &Language{Name: name, files: files, lexicon: lex, Concepts: map[string]*Node{}, frequent: map[string]bool{}}
	l.phrases, l.patterns = map[phraseKey]*Node{}, map[*schema.RuleSpec][]written{}
	for _, f := range files {
		if f.Shared {
			continue
		}
		l.verbFinal = l.verbFinal || f.VerbFinal
		for w := range strings.SplitSeq(f.Frequent, ",") {
			l.frequent[lexicon.Fold(strings.TrimSpace(w))] = true
		}
	}
	return l
}

// compile compiles a language's concepts and rules.
func (l *Language) compile() error {
	for _, f := range l.files {
		err := l.addWords(f)
		if err != nil {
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
			err := l.addRule(spec, f)
			if err != nil {
				return located(f.RuleError(i, err))
			}
		}
	}
	l.phrases = nil
	return nil
}

func (l *Language) addWords(f *schema.Definitions) error {
	for _, name := range slices.Sorted(maps.Keys(f.Concepts)) {
		_, err := l.concept(name, true)
		if err != nil {
			return err
		}
	}
	for _, typo := range strings.Fields(strings.ReplaceAll(f.Typos, ",", " ")) {
		if !l.lexicon.AllowTypos([]byte(lexicon.Fold(typo))) {
			return f.ErrorAt("$.typos", fmt.Errorf("typos: %q is not a word of %d or more Latin letters", typo, lexicon.ShortestWithTypos))
		}
	}
	return nil
}

func (l *Language) addRule(spec *schema.RuleSpec, f *schema.Definitions) error {
	lenient := f.Shared
	var errs []error
	parse := func(sources schema.Lines) (nodes []*Node) {
		for _, source := range sources {
			if n, err := l.parse(source, lenient); err != nil {
				errs = append(errs, err)
			} else {
				nodes = append(nodes, n)
			}
		}
		return nodes
	}
	condition := func(sources schema.Lines) *Node {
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
		for _, n := range parse(schema.Lines{source}) {
			l.patterns[spec] = append(l.patterns[spec], written{n, source, r})
			switch {
			case spec.Level == schema.Exception:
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

// Rule is a RuleSpec as compiled for one language.
type Rule struct {
	*schema.RuleSpec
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
