package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

func languagesOf(files []*ruleFile, lex *lexicon) map[string]*language {
	languages := map[string]*language{}
	for _, f := range files {
		if f.Language == everyLanguage {
			continue
		}
		l := languages[f.Language]
		if l == nil {
			l = &language{name: f.Language, lexicon: lex, concepts: map[string]*node{}, phrases: map[phraseKey]*node{}, frequent: map[string]bool{}}
			languages[f.Language] = l
		}
		l.files, l.verbFinal = append(l.files, f), l.verbFinal || f.VerbFinal
		for w := range strings.SplitSeq(f.Frequent, ",") {
			l.frequent[foldWord(strings.TrimSpace(w))] = true
		}
	}
	for _, f := range files {
		if f.Language == everyLanguage {
			for _, l := range languages {
				l.files = append(l.files, f)
			}
		}
	}
	return languages
}

// addLanguage compiles a language's concepts and rules. A user's own rules for
// it apply even where the built-in ones do not.
func (s *Set) addLanguage(l *language, applies bool) error {
	for _, f := range l.files {
		if err := l.addWords(f); err != nil {
			return err
		}
	}
	for name, field := range map[string]**node{
		"lead": &l.lead, "alert": &l.alert, "function": &l.function, "sequel": &l.sequel,
		"detail": &l.detail, "introduces": &l.introduces, "closer": &l.closer,
	} {
		if *field = l.concepts[name]; *field == nil {
			*field = s.lexicon.wordsNode(nil, 0)
		}
	}
	for _, f := range l.files {
		if !applies && (f.builtIn || f.Language == everyLanguage) {
			continue
		}
		for i, spec := range f.Rules {
			if err := s.addRule(l, spec, f.Language == everyLanguage); err != nil {
				return f.ruleError(i, err)
			}
		}
	}
	l.phrases = nil
	return nil
}

func (l *language) addWords(f *ruleFile) error {
	for _, name := range slices.Sorted(maps.Keys(f.Concepts)) {
		if _, err := l.concept(name, true); err != nil {
			return err
		}
	}
	const shortest = 6
	for _, typo := range strings.Fields(strings.ReplaceAll(f.Typos, ",", " ")) {
		folded := []byte(foldWord(typo))
		if len(folded) < shortest || l.lexicon.likeWords(folded) == nil {
			return f.errorAt("$.typos", fmt.Errorf("typos: %q is not a word of %d or more Latin letters", typo, shortest))
		}
		like := l.lexicon.likeWords(folded)
		*like = append(*like, l.lexicon.add(folded, false))
	}
	return nil
}

func (s *Set) addRule(l *language, spec *ruleSpec, lenient bool) error {
	var errs []error
	parse := func(sources lines) (nodes []*node) {
		for _, source := range sources {
			if n, err := l.parse(source, lenient); err != nil {
				errs = append(errs, err)
			} else {
				nodes = append(nodes, n)
			}
		}
		return nodes
	}
	condition := func(sources lines) *node {
		if len(sources) == 0 {
			return nil
		}
		return s.lexicon.anyNode(parse(sources))
	}
	r := &rule{spec, l, condition(spec.Requires), condition(spec.Unless), condition(spec.After)}
	sources := spec.Match
	if l.verbFinal {
		sources = slices.Concat(sources, spec.VerbFinal)
	}
	for _, source := range sources {
		for _, n := range parse(lines{source}) {
			if n.cost == noKeys {
				errs = append(errs, fmt.Errorf("pattern %q needs a word or concept that every match holds", source))
			} else if s.enabled(spec.ID) {
				s.addPattern(n, r)
			}
		}
	}
	return errors.Join(errs...)
}

// addPattern files alternatives apart, so that each is tried only near its own keys.
func (s *Set) addPattern(n *node, r *rule) {
	if n.op == opAny {
		for _, p := range n.parts {
			s.addPattern(p, r)
		}
	} else if n.cost > 0 {
		s.patterns = append(s.patterns, &pattern{node: n, rule: r})
	}
}
