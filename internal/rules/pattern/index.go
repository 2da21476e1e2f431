package pattern

import (
	"maps"
	"slices"

	"llmproxy/internal/rules/lexicon"
	"llmproxy/internal/rules/schema"
)

// key is the rarest word of a pattern, with what is known about its neighbours. The pattern
// is tried only where that word stands: "^ ignore the rules" only at "ignore", if that starts
// a clause and "the" follows.
type key struct {
	pattern *indexed
	// before and after have the words that may stand beside the key, or are nil for any.
	before, after *lexicon.Set
	// between has the words that a match may hold before the key, or is nil for any.
	between *lexicon.Set
	// anchor, if set, is a kind of start at which the word before does not matter.
	anchor boundary
	// reach is the most words of a match before the key.
	reach uint8
	// start is the kind of start that the pattern needs.
	start boundary
	// goesOn is true if a match needs another token of the key's sentence after it.
	goesOn bool
}

type indexed struct {
	*Node
	rule *Rule
	// also, if set, has the keys of its second rarest part.
	also *lexicon.Set
	// skips is true if it skips words, as in "~5", which makes a try slow.
	skips bool
}

type keyedWords struct {
	key
	words *lexicon.Set
}

// keysOf appends the keys of n, a part of a pattern about which k says what is known.
func (l *Language) keysOf(keys []keyedWords, n *Node, k key) []keyedWords {
	switch n.op {
	case opAny:
		for _, p := range n.parts {
			keys = l.keysOf(keys, p, k)
		}
		return keys
	case opSeq:
		rarest := slices.IndexFunc(n.parts, func(p *Node) bool { return p.cost == n.cost })
		for _, p := range n.parts[:rarest] {
			k.reach = uint8(min(int(k.reach)+p.width, longestMatch))
			k.between = l.lexicon.Join(k.between, l.vocabulary(p))
			switch {
			case p.width == 0 && p.anchor > InClause:
				k.before, k.anchor = &lexicon.Set{}, p.anchor
			case !p.optional:
				k.before, k.anchor = p.last, InClause
			default:
				k.before = l.widened(k.before, p, lastOf)
			}
		}
		for _, p := range slices.Backward(n.parts[rarest+1:]) {
			if p.optional {
				k.after = l.widened(k.after, p, firstOf)
			} else {
				k.after, k.goesOn = p.first, !k.pattern.crosses
			}
		}
		return l.keysOf(keys, n.parts[rarest], k)
	}
	if k.pattern.rule.Across {
		k.before, k.after, k.between, k.goesOn = nil, nil, nil, false
	}
	return append(keys, keyedWords{k, n.first})
}

func (l *Language) secondKeys(p *indexed) *lexicon.Set {
	if p.op != opSeq || p.crosses || p.rule.Across {
		return nil
	}
	parts := slices.SortedStableFunc(slices.Values(p.parts), func(a, b *Node) int { return a.cost - b.cost })
	if parts[1].cost == noKeys {
		return nil
	}
	var words []lexicon.Word
	for _, k := range l.keysOf(nil, parts[1], key{pattern: p}) {
		words = append(words, k.words.Listed...)
	}
	return l.lexicon.NewSet(words)
}

// widened adds an edge of an optional part to a set of neighbours.
func (l *Language) widened(set *lexicon.Set, part *Node, edge func(*Node) *lexicon.Set) *lexicon.Set {
	if part.width == 0 {
		return set
	}
	return l.lexicon.Join(set, edge(part))
}

// vocabulary returns every word that n can take, or nil if that is any.
func (l *Language) vocabulary(n *Node) *lexicon.Set {
	switch {
	case n.width == 0:
		return &lexicon.Set{}
	case n.op == opWords || n.parts == nil:
		return n.first
	case n.vocabulary == nil:
		n.vocabulary = l.union(n.parts, l.vocabulary)
	}
	return n.vocabulary
}

// Index is the compiled patterns of all languages. Once linked it does not change, and is safe for concurrent use.
type Index struct {
	Lexicon   *lexicon.Lexicon
	Languages map[string]*Language
	// byWord lists, for each word, the keys to try where it stands.
	byWord     [][]key
	exceptions []written
}

// NewIndex returns one without any language.
func NewIndex() *Index { return &Index{Lexicon: lexicon.New()} }

// Extend returns an index of these definitions, by language, which start with those of x. It shares the
// languages that gained none, so that a small file costs little. addWords may add more words to the lexicon.
func (x *Index) Extend(definitions map[string][]*schema.Definitions, addWords func(*lexicon.Lexicon)) (*Index, error) {
	e := &Index{Lexicon: x.Lexicon.Clone(), Languages: map[string]*Language{}}
	maps.Copy(e.Languages, x.Languages)
	var compiled []*Language
	for before := -1; before < len(compiled); { // The new words of one language may concern another.
		before = len(compiled)
		for _, name := range slices.Sorted(maps.Keys(definitions)) {
			// A word set that was filled earlier would lack a new word that one of its stems begins.
			old := e.Languages[name]
			sameFiles := old != nil && len(old.files) == len(definitions[name])
			if slices.Contains(compiled, old) || sameFiles && !e.Lexicon.ExtendsAny(old.stems, x.Lexicon.Size()) {
				continue
			}
			l := newLanguage(name, definitions[name], e.Lexicon)
			err := l.compile()
			if err != nil {
				return nil, err
			}
			e.Languages[name], compiled = l, append(compiled, l)
		}
	}
	for _, l := range e.Languages {
		e.exceptions = append(e.exceptions, l.exceptions...)
	}
	addWords(e.Lexicon)
	e.Lexicon.Link()
	e.byWord = x.Where(func(r *Rule) bool { return e.Languages[r.Language.Name] == r.Language }).byWord
	e.byWord = append(e.byWord, make([][]key, e.Lexicon.Size()-len(e.byWord))...)
	for _, l := range compiled {
		for _, k := range l.keys {
			for _, w := range k.words.Listed {
				e.byWord[w] = append(e.byWord[w], k.key)
			}
		}
		l.keys = nil
	}
	return e, nil
}

// Where returns the index with only some of its rules.
func (x *Index) Where(keep func(*Rule) bool) *Index {
	byWord := make([][]key, len(x.byWord))
	drop := func(k key) bool { return !keep(k.pattern.rule) }
	for w, keys := range x.byWord {
		if slices.ContainsFunc(keys, drop) {
			keys = slices.Clone(slices.DeleteFunc(slices.Clone(keys), drop))
		}
		byWord[w] = slices.Clip(keys)
	}
	exceptions := slices.DeleteFunc(slices.Clone(x.exceptions), func(e written) bool { return !keep(e.rule) })
	return &Index{x.Lexicon, x.Languages, byWord, exceptions}
}

// isAnchored reports whether the word before the key does not matter at this kind of start.
func (k *key) isAnchored(at boundary) bool { return k.anchor != InClause && at >= k.anchor }
