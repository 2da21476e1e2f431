package rules

import "slices"

// key is a place in a pattern where one of its rarest words stands. A pattern
// is tried only where a key's word does, between neighbours that fit.
type key struct {
	pattern *pattern
	// before and after have the words that may stand beside the key, or are nil for any.
	before, after *wordSet
	// between has the words that a match may hold before the key, or is nil for any.
	between *wordSet
	// anchor, if set, is a kind of start at which the word before does not matter.
	anchor place
	// reach is the most words of a match before the key.
	reach uint8
	// start is the kind of start that the pattern needs.
	start place
}

type pattern struct {
	*node
	rule *rule
	// also, if set, has the keys of its second rarest part.
	also *wordSet
	// gapped is true if it has a gap, which makes a try dear.
	gapped bool
}

type keyedWords struct {
	key
	words *wordSet
}

// keysOf appends the keys of n, a part of a pattern about which k says what is known.
func (l *lexicon) keysOf(keys []keyedWords, n *node, k key) []keyedWords {
	switch n.op {
	case opAny:
		for _, p := range n.parts {
			keys = l.keysOf(keys, p, k)
		}
		return keys
	case opSeq:
		rarest := slices.IndexFunc(n.parts, func(p *node) bool { return p.cost == n.cost })
		for _, p := range n.parts[:rarest] {
			k.reach = uint8(min(int(k.reach)+p.width, longestMatch))
			k.between = l.join(k.between, l.vocabulary(p))
			switch {
			case p.width == 0 && p.anchor > inClause:
				k.before, k.anchor = &wordSet{}, p.anchor
			case !p.optional:
				k.before, k.anchor = p.last, inClause
			default:
				k.before = l.widened(k.before, p, lastOf)
			}
		}
		for _, p := range slices.Backward(n.parts[rarest+1:]) {
			if p.optional {
				k.after = l.widened(k.after, p, firstOf)
			} else {
				k.after = p.first
			}
		}
		return l.keysOf(keys, n.parts[rarest], k)
	}
	if k.pattern.rule.Across {
		k.before, k.after, k.between = nil, nil, nil
	}
	return append(keys, keyedWords{k, n.first})
}

func (l *lexicon) secondKeys(p *pattern) *wordSet {
	if p.op != opSeq || p.crosses || p.rule.Across {
		return nil
	}
	parts := slices.SortedStableFunc(slices.Values(p.parts), func(a, b *node) int { return a.cost - b.cost })
	if parts[1].cost == noKeys {
		return nil
	}
	var words []word
	for _, k := range l.keysOf(nil, parts[1], key{pattern: p}) {
		words = append(words, k.words.listed...)
	}
	return l.newSet(words)
}

// widened adds an edge of an optional part to a set of neighbours.
func (l *lexicon) widened(set *wordSet, part *node, edge func(*node) *wordSet) *wordSet {
	if part.width == 0 {
		return set
	}
	return l.join(set, edge(part))
}

// vocabulary returns every word that n can take, or nil if that is any.
func (l *lexicon) vocabulary(n *node) *wordSet {
	switch {
	case n.width == 0:
		return &wordSet{}
	case n.op == opWords || n.parts == nil:
		return n.first
	case n.vocabulary == nil:
		n.vocabulary = l.union(n.parts, l.vocabulary)
	}
	return n.vocabulary
}

// index files each key under its words. The keys of the languages that s shares with base stay as they are.
func (s *Set) index(base *Set) {
	s.byWord = base.keysWhere(func(r *rule) bool { return s.languages[r.lang.name] == r.lang })
	s.byWord = append(s.byWord, make([][]key, len(s.lexicon.entries)-len(s.byWord))...)
	for _, name := range s.selected {
		l := s.languages[name]
		if l == base.languages[name] {
			continue
		}
		for _, k := range l.keys {
			for _, w := range k.words.listed {
				s.byWord[w] = append(s.byWord[w], k.key)
			}
		}
		l.keys = nil
	}
}

// keysWhere returns byWord with only the keys of some rules. It shares the lists that lose none.
func (s *Set) keysWhere(keep func(*rule) bool) [][]key {
	byWord := make([][]key, len(s.byWord))
	drop := func(k key) bool { return !keep(k.pattern.rule) }
	for w, keys := range s.byWord {
		if slices.ContainsFunc(keys, drop) {
			keys = slices.Clone(slices.DeleteFunc(slices.Clone(keys), drop))
		}
		byWord[w] = slices.Clip(keys)
	}
	return byWord
}
