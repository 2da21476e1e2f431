package lexicon

import "slices"

// Set is a set of words. Once the lexicon is linked, it also has every word that begins with one of its stems.
type Set struct {
	Listed []Word
	lowest Word
	bits   []uint64 // from lowest on
}

func (l *Lexicon) NewSet(words []Word) *Set {
	slices.Sort(words)
	s := &Set{Listed: slices.Compact(words)}
	l.sets = append(l.sets, s)
	return s
}

// Join returns the union of two sets, where nil stands for all words.
func (l *Lexicon) Join(a, b *Set) *Set {
	switch {
	case a == nil || b == nil:
		return nil
	case len(a.Listed) == 0 || a == b:
		return b
	case len(b.Listed) == 0:
		return a
	}
	pair := [2]*Set{a, b}
	if l.joins[pair] == nil {
		l.joins[pair] = l.NewSet(slices.Concat(a.Listed, b.Listed))
	}
	return l.joins[pair]
}

func (s *Set) Has(w Word) bool {
	i := uint(w - s.lowest)
	return i>>6 < uint(len(s.bits)) && s.bits[i>>6]>>(i&63)&1 != 0
}

// Link fills the sets, once every word has been added.
func (l *Lexicon) Link() {
	grown := make([][]Word, len(l.entries)) // the words and longer stems that each stem begins
	for w, e := range l.entries {
		folded := []byte(e.folded)
		if e.stem {
			folded = folded[:len(folded)-1]
		}
		for stem := l.stem(folded); stem != 0; stem = l.stem(folded) {
			grown[stem] = append(grown[stem], Word(w))
			folded = folded[:len(l.entries[stem].folded)-1]
		}
	}
	for _, s := range l.sets {
		for _, w := range s.Listed {
			s.Listed = append(s.Listed, grown[w]...)
		}
		if len(s.Listed) == 0 {
			continue
		}
		s.lowest = slices.Min(s.Listed)
		s.bits = make([]uint64, (slices.Max(s.Listed)-s.lowest)>>6+1)
		for _, w := range s.Listed {
			s.bits[(w-s.lowest)>>6] |= 1 << ((w - s.lowest) & 63)
		}
	}
	l.sets, l.joins = nil, nil
}
