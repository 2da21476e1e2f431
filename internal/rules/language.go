package rules

import (
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/text"
)

// language is one language's words. A pattern is compiled against one language,
// so a word never brings its meaning in another language with it.
type language struct {
	name      string
	verbFinal bool
	lexicon   *lexicon
	// files hold its concepts: its own files, then those for every language.
	files    []*ruleFile
	concepts map[string]*node // nil while being compiled
	phrases  map[phraseKey]*node
	frequent map[string]bool
	unspaced bool
	// keys are those of its patterns, and stems the stems among its words.
	keys     []keyedWords
	stems    []word
	compiled bool

	// The concepts that decide where a finding starts and ends.
	lead, alert, function, sequel, detail, introduces, closer *node
}

type phraseKey struct {
	text string
	stem bool
}

// conceptError is an error that already names its file and line.
type conceptError struct{ error }

func (l *language) concept(name string, lenient bool) (*node, error) {
	n, seen := l.concepts[name]
	switch {
	case seen && n == nil:
		return nil, fmt.Errorf("@%s refers to itself", name)
	case seen:
		return n, nil
	case !slices.ContainsFunc(l.files, func(f *ruleFile) bool { return f.Concepts[name] != nil }):
		if lenient {
			return l.lexicon.wordsNode(nil, 0), nil
		}
		return nil, fmt.Errorf("language %s has no concept @%s", l.name, name)
	}
	l.concepts[name] = nil
	var entries []*node
	for _, f := range l.files {
		for _, line := range f.Concepts[name] {
			n, err := l.parse(line, f.Language == everyLanguage)
			if err != nil {
				return nil, conceptError{f.errorAt("$.concepts."+name, fmt.Errorf("concept %s: %w", name, err))}
			}
			entries = append(entries, n)
		}
	}
	l.concepts[name] = l.lexicon.anyNode(entries)
	return l.concepts[name], nil
}

// phrase compiles literal text, which is read just as a passage is. With stem,
// its last word stands for every word that begins so.
func (l *language) phrase(literal string, stem bool) (n *node, err error) {
	if n := l.phrases[phraseKey{literal, stem}]; n != nil {
		return n, nil
	}
	var parts []*node
	// The words around it keep a mark from being read as a comment's or a table's.
	text.Read("x "+literal+" x", func(d *text.Doc) {
		for i := 1; i < len(d.Tokens)-1; i++ {
			t := &d.Tokens[i]
			folded := d.Folded(t)
			isStem := stem && i == len(d.Tokens)-2 && t.Kind != text.Glyph
			if len(folded) == 0 || t.Kind == text.Address || isStem && len(folded) < shortestStem {
				parts = nil
				return
			}
			l.unspaced = l.unspaced || t.Kind == text.Glyph
			w := l.lexicon.add(folded, isStem)
			if parts = append(parts, l.lexicon.wordsNode([]word{w}, l.commonness(t, folded))); isStem {
				l.stems = append(l.stems, w)
			}
		}
	})
	if len(parts) == 0 {
		return nil, fmt.Errorf("%q cannot be matched: it is empty, an address (use #address and regexp), or a stem of under %d bytes", literal, shortestStem)
	}
	n = l.lexicon.seqNode(parts)
	l.phrases[phraseKey{literal, stem}] = n
	return n, nil
}

// tokensPerWord is how many tokens a gap may take for each of its words.
func (l *language) tokensPerWord() int {
	if l.unspaced {
		return 2
	}
	return 1
}

// hasStemOf reports whether one of its stems begins an entry of lex from number first on.
// Its word sets were filled before that entry came, and so lack it.
func (l *language) hasStemOf(lex *lexicon, first int) bool {
	return slices.ContainsFunc(lex.entries[first:], func(e entry) bool {
		return slices.ContainsFunc(l.stems, func(stem word) bool { return strings.HasPrefix(e.folded, lex.entries[stem].folded) })
	})
}
