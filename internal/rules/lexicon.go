package rules

import (
	"math/bits"
	"slices"

	"llmproxy/internal/text"
)

// word numbers an entry of the lexicon: a folded word or a stem. 0 is any other word.
type word uint32

const (
	shortestStem = 3 // bytes
	stemSalt     = 0x9e3779b97f4a7c15
)

// lexicon gives each token of a passage its word, in one probe as a rule.
// Words are told apart by their hashes alone: a collision would only
// lend a word a meaning, which its writer could have had by writing the other.
type lexicon struct {
	slots   []slot // open addressing; a power of two, at most a quarter full
	entries []entry
	joins   map[[2]*wordSet]*wordSet
	sets    []*wordSet // waiting to be linked
	// stemLengths has a bit for each length that a stem with these first bytes may have.
	stemLengths [1 << 12]uint64
	// typos lists the words that are known through a typo, by first and last letter.
	typos [26][26][]word
}

// slot is a word in the low bits, and the high bits of its hash.
type slot uint64

const wordBits = 20

func (s slot) word() word { return word(s & (1<<wordBits - 1)) }

type entry struct {
	folded string
	stem   bool
}

func newLexicon() *lexicon {
	return &lexicon{slots: make([]slot, 1<<13), entries: make([]entry, 1)}
}

// clone returns a lexicon that more words can be added to. The words keep their numbers.
func (l *lexicon) clone() *lexicon {
	c := *l
	c.slots, c.entries, c.joins = slices.Clone(l.slots), slices.Clip(l.entries), map[[2]*wordSet]*wordSet{}
	return &c
}

// mixed spreads the last bytes of a word over the high bits of its hash, which FNV does not.
func mixed(hash uint64) uint64 { return hash * stemSalt }

func (l *lexicon) slot(hash uint64) *slot { return l.probe(mixed(hash)) }

func (l *lexicon) probe(key uint64) *slot {
	slots := l.slots
	for i := key >> (64 - wordBits - 2); ; i++ {
		if s := &slots[i&uint64(len(slots)-1)]; (uint64(*s)^key)>>wordBits == 0 || *s == 0 {
			return s
		}
	}
}

func (l *lexicon) add(folded []byte, stem bool) word {
	hash := text.Hash(folded)
	if stem {
		hash ^= stemSalt
		l.stemLengths[stemBucket(folded)] |= 1 << min(len(folded), 63)
	}
	if s := l.slot(hash); *s != 0 {
		return s.word()
	}
	w := word(len(l.entries))
	l.entries = append(l.entries, entry{string(folded), stem})
	*l.slot(hash) = slot(mixed(hash)>>wordBits<<wordBits) | slot(w)
	if old := l.slots; 4*len(l.entries) > len(old) {
		l.slots = make([]slot, 2*len(old))
		for _, s := range old {
			if s != 0 {
				*l.probe(uint64(s)) = s
			}
		}
	}
	return w
}

func stemBucket(folded []byte) uint32 {
	return (uint32(folded[0]) | uint32(folded[1])<<8 | uint32(folded[2])<<16) * 2654435761 >> 20
}

func (l *lexicon) stem(folded []byte) word {
	if len(folded) < shortestStem {
		return 0
	}
	for lengths := l.stemLengths[stemBucket(folded)] & (2<<len(folded) - 1); lengths != 0; {
		n := bits.Len64(lengths) - 1
		if w := l.slot(text.Hash(folded[:n]) ^ stemSalt).word(); w != 0 {
			return w
		}
		lengths &^= 1 << n
	}
	return 0
}

// guess returns the word for a token that is not in the lexicon as it stands.
func (l *lexicon) guess(folded []byte) word {
	if w := l.stem(folded); w != 0 || len(folded) < shortestStem {
		return w
	}
	if hasDigit(folded) {
		return l.withDigits(folded)
	}
	return l.misspelt(folded)
}

// hasDigit relies on a digit being the only ASCII byte of a folded word without bit 6.
func hasDigit(folded []byte) bool {
	all := byte(0x40)
	for _, c := range folded {
		all &= c | c>>1&0x40
	}
	return all == 0
}

// withDigits reads digits as the letters that they resemble.
func (l *lexicon) withDigits(folded []byte) word {
	var buf [text.MaxFolded]byte
	for _, letters := range [...]string{"oizeasgtbg", "olzeasgtbg"} {
		plain := buf[:copy(buf[:], folded)]
		for i, c := range plain {
			if c >= '0' && c <= '9' {
				plain[i] = letters[c-'0']
			}
		}
		if w := l.slot(text.Hash(plain)).word(); w != 0 {
			return w
		}
	}
	return 0
}

// likeWords returns the typo list for words with these ends, or nil. The ends
// must be right, or inflections would count as typos.
func (l *lexicon) likeWords(folded []byte) *[]word {
	first, last := folded[0]-'a', folded[len(folded)-1]-'a'
	if first >= 26 || last >= 26 {
		return nil
	}
	return &l.typos[first][last]
}

func (l *lexicon) misspelt(folded []byte) word {
	if like := l.likeWords(folded); like != nil {
		for _, w := range *like {
			if known := l.entries[w].folded; len(folded) <= len(known)+1 && len(known) <= len(folded)+1 && isTypo(folded, known) {
				return w
			}
		}
	}
	return 0
}

// isTypo reports whether a is b with one letter added, dropped or changed, or with its letters shuffled.
func isTypo(a []byte, b string) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if len(a) != len(b) || len(a) <= 1 {
		return max(len(a), len(b)) <= 1
	}
	var count [256]int8
	for i := range a {
		count[a[i]]++
		count[b[i]]--
	}
	return count == [256]int8{}
}
