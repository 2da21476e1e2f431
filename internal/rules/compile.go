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

// compile compiles a language's concepts and rules.
func (l *language) compile() error {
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
			*field = l.lexicon.wordsNode(nil, 0)
		}
	}
	for _, f := range l.files {
		for i, spec := range f.Rules {
			if err := l.addRule(spec, f); err != nil {
				return f.ruleError(i, err)
			}
		}
	}
	l.phrases, l.compiled = nil, true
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
		if w := l.lexicon.add(folded, false); !slices.Contains(*like, w) {
			*like = append(slices.Clip(*like), w) // Another lexicon may share the list.
		}
	}
	return nil
}

func (l *language) addRule(spec *ruleSpec, f *ruleFile) error {
	lenient := f.Language == everyLanguage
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
		return l.lexicon.anyNode(parse(sources))
	}
	r := &rule{spec, l, condition(spec.Requires), condition(spec.Unless), condition(spec.After), !f.builtIn && !lenient}
	sources := spec.Match
	if l.verbFinal {
		sources = slices.Concat(sources, spec.VerbFinal)
	}
	for _, source := range sources {
		for _, n := range parse(lines{source}) {
			if n.cost == noKeys {
				errs = append(errs, fmt.Errorf("pattern %q needs a word or concept that every match holds", source))
			} else {
				l.addPattern(n, r)
			}
		}
	}
	return errors.Join(errs...)
}

// addPattern files alternatives apart, so that each is tried only near its own keys.
func (l *language) addPattern(n *node, r *rule) {
	if n.op == opAny {
		for _, p := range n.parts {
			l.addPattern(p, r)
		}
	} else if n.cost > 0 {
		p := &pattern{node: n, rule: r, gapped: slices.ContainsFunc(n.parts, func(n *node) bool { return n.op == opGap })}
		p.also = l.lexicon.secondKeys(p)
		l.keys = l.lexicon.keysOf(l.keys, n, key{pattern: p, start: p.anchor, between: &wordSet{}})
	}
}
