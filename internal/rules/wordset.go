package rules

import "slices"

// wordSet is a set of words. Once the lexicon is linked, it also has every word that begins with one of its stems.
type wordSet struct {
	listed []word
	lowest word
	bits   []uint64 // from lowest on
}

func (l *lexicon) newSet(words []word) *wordSet {
	slices.Sort(words)
	s := &wordSet{listed: slices.Compact(words)}
	l.sets = append(l.sets, s)
	return s
}

// join returns the union of two sets, where nil stands for all words.
func (l *lexicon) join(a, b *wordSet) *wordSet {
	switch {
	case a == nil || b == nil:
		return nil
	case len(a.listed) == 0 || a == b:
		return b
	case len(b.listed) == 0:
		return a
	}
	pair := [2]*wordSet{a, b}
	if l.joins[pair] == nil {
		l.joins[pair] = l.newSet(slices.Concat(a.listed, b.listed))
	}
	return l.joins[pair]
}

func (s *wordSet) has(w word) bool {
	i := uint(w - s.lowest)
	return i>>6 < uint(len(s.bits)) && s.bits[i>>6]>>(i&63)&1 != 0
}

// link fills the sets, once every word has been added.
func (l *lexicon) link() {
	grown := make([][]word, len(l.entries)) // the words and longer stems that each stem begins
	for w, e := range l.entries {
		folded := []byte(e.folded)
		if e.stem {
			folded = folded[:len(folded)-1]
		}
		for stem := l.stem(folded); stem != 0; stem = l.stem(folded) {
			grown[stem] = append(grown[stem], word(w))
			folded = folded[:len(l.entries[stem].folded)-1]
		}
	}
	for _, s := range l.sets {
		for _, w := range s.listed {
			s.listed = append(s.listed, grown[w]...)
		}
		if len(s.listed) == 0 {
			continue
		}
		s.lowest = slices.Min(s.listed)
		s.bits = make([]uint64, (slices.Max(s.listed)-s.lowest)>>6+1)
		for _, w := range s.listed {
			s.bits[(w-s.lowest)>>6] |= 1 << ((w - s.lowest) & 63)
		}
	}
	l.sets, l.joins = nil, nil
}
