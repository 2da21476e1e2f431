// Package lexicon numbers the words and stems that rules name, and keeps sets of them.
package lexicon

import (
	"math/bits"
	"slices"
	"strings"

	"llmproxy/internal/text"
)

// Word numbers an entry of the lexicon: a folded word or a stem. 0 is any other word.
type Word uint32

const (
	ShortestStem      = 3 // bytes
	ShortestWithTypos = 6
	stemSalt          = 0x9e3779b97f4a7c15
)

// Lexicon gives each token of a passage its word, in one probe as a rule.
// Words are told apart by their hashes alone: a collision would only
// lend a word a meaning, which its writer could have had by writing the other.
type Lexicon struct {
	slots   []slot // open addressing; a power of two, at most a quarter full
	entries []entry
	joins   map[[2]*Set]*Set
	sets    []*Set // waiting to be linked
	// stemLengths has a bit for each length that a stem with these first bytes may have.
	stemLengths [1 << 12]uint64
	// typos lists the words that are known through a typo, by first and last letter.
	typos [26][26][]Word
}

// slot is a word in the low bits, and the high bits of its hash.
type slot uint64

const wordBits = 20

func (s slot) word() Word { return Word(s & (1<<wordBits - 1)) }

type entry struct {
	folded string
	stem   bool
}

func New() *Lexicon {
	return &Lexicon{slots: make([]slot, 1<<13), entries: make([]entry, 1)}
}

// Clone returns a lexicon that more words can be added to. The words keep their numbers.
func (l *Lexicon) Clone() *Lexicon {
	c := *l
	c.slots, c.entries, c.joins = slices.Clone(l.slots), slices.Clip(l.entries), map[[2]*Set]*Set{}
	return &c
}

// mixed spreads the last bytes of a word over the high bits of its hash, which FNV does not.
func mixed(hash uint64) uint64 { return hash * stemSalt }

func (l *Lexicon) slot(hash uint64) *slot { return l.probe(mixed(hash)) }

func (l *Lexicon) probe(key uint64) *slot {
	slots := l.slots
	for i := key >> (64 - wordBits - 2); ; i++ {
		if s := &slots[i&uint64(len(slots)-1)]; (uint64(*s)^key)>>wordBits == 0 || *s == 0 {
			return s
		}
	}
}

func (l *Lexicon) Add(folded []byte, stem bool) Word {
	hash := text.Hash(folded)
	if stem {
		hash ^= stemSalt
		l.stemLengths[stemBucket(folded)] |= 1 << min(len(folded), 63)
	}
	if s := l.slot(hash); *s != 0 {
		return s.word()
	}
	w := Word(len(l.entries))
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

func (l *Lexicon) stem(folded []byte) Word {
	if len(folded) < ShortestStem {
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

// Guess returns the word for a token that is not in the lexicon as it stands.
func (l *Lexicon) Guess(folded []byte) Word {
	if w := l.stem(folded); w != 0 || len(folded) < ShortestStem {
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
func (l *Lexicon) withDigits(folded []byte) Word {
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
func (l *Lexicon) likeWords(folded []byte) *[]Word {
	first, last := folded[0]-'a', folded[len(folded)-1]-'a'
	if first >= 26 || last >= 26 {
		return nil
	}
	return &l.typos[first][last]
}

func (l *Lexicon) misspelt(folded []byte) Word {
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

// LookUp returns the word that has this hash, or 0.
func (l *Lexicon) LookUp(hash uint64) Word { return l.slot(hash).word() }

// Size is the number of entries, and so the number that the next word gets.
func (l *Lexicon) Size() int { return len(l.entries) }

// AllowTypos has a word recognised through a typo. It is false for one that is short, or not in Latin letters.
func (l *Lexicon) AllowTypos(folded []byte) bool {
	if len(folded) < ShortestWithTypos || l.likeWords(folded) == nil {
		return false
	}
	like := l.likeWords(folded)
	w := l.Add(folded, false)
	if !slices.Contains(*like, w) {
		*like = append(slices.Clip(*like), w) // Another lexicon may share the list.
	}
	return true
}

// ExtendsAny reports whether an entry from number first on begins with one of the stems.
func (l *Lexicon) ExtendsAny(stems []Word, first int) bool {
	return slices.ContainsFunc(l.entries[first:], func(e entry) bool {
		return slices.ContainsFunc(stems, func(stem Word) bool { return strings.HasPrefix(e.folded, l.entries[stem].folded) })
	})
}
