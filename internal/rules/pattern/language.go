package pattern

import (
	"fmt"
	"slices"

	"llmproxy/internal/rules/lexicon"
	"llmproxy/internal/rules/schema"
	"llmproxy/internal/text"
)

// Language is one language's words. A pattern is compiled against one language,
// so a word never brings its meaning in another language with it.
type Language struct {
	Name      string
	verbFinal bool
	lexicon   *lexicon.Lexicon
	// files hold its concepts: its own files, then those for every language.
	files    []*schema.Definitions
	Concepts map[string]*Node // nil while being compiled
	phrases  map[phraseKey]*Node
	frequent map[string]bool
	unspaced bool
	// keys are those of its patterns, and stems the stems among its words.
	keys  []keyedWords
	stems []lexicon.Word
	// patterns has each rule's patterns as they were written.
	patterns   map[*schema.RuleSpec][]written
	exceptions []written

	// The concepts that decide where a finding starts and ends.
	Lead, Alert, Function, Sequel, Detail, Introduces, Closer, Framing *Node
}

// written is one line of a rule's patterns.
type written struct {
	*Node
	source string
	rule   *Rule
}

type phraseKey struct {
	text string
	stem bool
}

// conceptError is an error that already names its file and line.
type conceptError struct{ error }

func (l *Language) concept(name string, lenient bool) (*Node, error) {
	n, seen := l.Concepts[name]
	switch {
	case seen && n == nil:
		return nil, fmt.Errorf("@%s refers to itself", name)
	case seen:
		return n, nil
	case !slices.ContainsFunc(l.files, func(f *schema.Definitions) bool { return f.Concepts[name] != nil }):
		if lenient {
			return l.wordsNode(nil, 0), nil
		}
		return nil, fmt.Errorf("language %s has no concept @%s", l.Name, name)
	}
	l.Concepts[name] = nil
	var entries []*Node
	for _, f := range l.files {
		for _, line := range f.Concepts[name] {
			n, err := l.parse(line, f.Shared)
			if err != nil {
				return nil, conceptError{f.ErrorAt("$.concepts."+name, fmt.Errorf("concept %s: %w", name, err))}
			}
			entries = append(entries, n)
		}
	}
	l.Concepts[name] = l.anyNode(entries)
	return l.Concepts[name], nil
}

// phrase compiles literal text, which is read just as a passage is. With stem,
// its last word stands for every word that begins so.
func (l *Language) phrase(literal string, stem bool) (n *Node, err error) {
	if n := l.phrases[phraseKey{literal, stem}]; n != nil {
		return n, nil
	}
	var parts []*Node
	// The words around it keep a mark from being read as a comment's or a table's.
	text.Read("x "+literal+" x", func(d *text.Doc) {
		for i := 1; i < len(d.Tokens)-1; i++ {
			t := &d.Tokens[i]
			folded := d.Folded(t)
			isStem := stem && i == len(d.Tokens)-2 && t.Kind != text.Glyph
			if len(folded) == 0 || t.Kind == text.Address || isStem && len(folded) < lexicon.ShortestStem {
				parts = nil
				return
			}
			l.unspaced = l.unspaced || t.Kind == text.Glyph
			w := l.lexicon.Add(folded, isStem)
			parts = append(parts, l.wordsNode([]lexicon.Word{w}, l.commonness(t, folded)))
			if isStem {
				l.stems = append(l.stems, w)
			}
		}
	})
	if len(parts) == 0 {
		const reasons = "it is empty, an address (use #address and regexp), or a stem of under %d bytes"
		return nil, fmt.Errorf("%q cannot be matched: "+reasons, literal, lexicon.ShortestStem)
	}
	n = l.seqNode(parts)
	l.phrases[phraseKey{literal, stem}] = n
	return n, nil
}

// tokensPerWord is how many characters of an unspaced script a gap may take for each of its words.
func (l *Language) tokensPerWord() int {
	if l.unspaced {
		return 2
	}
	return 1
}
