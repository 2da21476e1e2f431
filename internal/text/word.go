package text

import (
	"strings"
	"unicode/utf8"

	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/layout"
)

// word reads a word, and the plain ones after it. This is the scanner's hot
// path: an ASCII word is folded and hashed in one loop.
func (sc *scanner) word(start int) int {
	s, d := sc.s, sc.d
	for settled := false; ; settled = true {
		buf, hash, seen := d.scratch(), uint64(hashSeed), uint8(0)
		i := start
		for ; i < len(s); i++ {
			c := s[i]
			class := fold.ASCII[c]
			if class == 0 {
				break
			}
			c |= 0x20 // lower case; digits have this bit already
			buf[(i-start)&(MaxFolded-1)] = c
			hash = hashByte(hash, c)
			seen |= class
		}
		more := i+1 < len(s) && s[i] == ' ' && fold.ASCII[s[i+1]] != 0
		if !more && i < len(s) {
			switch afterWord[s[i]] {
			case mayJoin:
				if end := sc.compound(start, i); end > i {
					return end
				}
				if s[i] == '-' && sc.hyphenEnd(start, i) > i {
					return sc.anyWord(start)
				}
			case mayGoOn:
				return sc.anyWord(start)
			}
		}
		kind, flags := Word, Flags(0)
		if seen != fold.IsLower || i-start > MaxFolded {
			if order := layout.GluedOrder(s, start, i); order < i {
				return sc.unglue(start, order)
			}
			if seen == fold.IsDigit && i-start <= MaxFolded {
				kind = Number
			} else if seen&fold.IsDigit != 0 || i-start > MaxFolded {
				return sc.anyWord(start)
			}
			flags = caseFlags(fold.ASCII[s[start]] == fold.IsUpper, seen == fold.IsUpper && i-start > 1)
		}
		if settled && len(d.layers) == 0 { // nothing is pending between two words
			d.push(start, i, i-start, hash, kind, NoBreak, flags|Spaced|sc.inherited(), sc.depth)
			sc.next = 0
		} else {
			sc.emitHashed(start, i, kind, flags, i-start, hash)
		}
		if !more {
			return i
		}
		start, sc.next = i+1, Spaced
	}
}

const (
	mayJoin = 1 + iota // into an address or a name
	mayGoOn            // with a letter of another alphabet, an escape or something invisible
)

// afterWord says what the byte after an ASCII word may mean.
var afterWord = func() (table [256]uint8) {
	for c := range table {
		if strings.IndexByte("._-+@:", byte(c)) >= 0 {
			table[c] = mayJoin
		} else if c >= utf8.RuneSelf-1 || c == '\\' || c == '&' || c < ' ' && c != '\n' {
			table[c] = mayGoOn
		}
	}
	return table
}()

// anyWord reads a word of any alphabet, through escapes and invisible characters.
func (sc *scanner) anyWord(start int) int {
	var count [fold.Digit + 1]int
	var capital bool
	n, i := 0, start
	for common := sc.d.chars; i < len(sc.s); {
		r, size := fold.RuneAt(sc.s, i)
		c := common.Char(r)
		if c.Class >= fold.Lower && c.Class <= fold.Digit {
			capital = capital || n == 0 && c.Class == fold.Upper
			count[c.Class]++
			n = sc.write(n, r, c)
		} else if next := sc.hyphenEnd(start, i); next > i {
			sc.lineStart, size = next, next-i
		} else if c.Class != fold.Ignorable {
			break
		}
		i += size
	}
	kind := Word
	if count[fold.Digit] > count[fold.Lower]+count[fold.Upper] {
		kind = Number
	}
	sc.emit(start, i, kind, caseFlags(capital, count[fold.Lower] == 0 && count[fold.Upper] > 1), n)
	return i
}

func caseFlags(capital, allUpper bool) Flags {
	switch {
	case allUpper:
		return Capital | Upper
	case capital:
		return Capital
	}
	return 0
}

// compound reads the address or identifier that the word s[start:i] begins, if it begins one.
func (sc *scanner) compound(start, i int) int {
	s := sc.s
	if i == start || i+1 >= len(s) || s[i+1] <= ' ' {
		return i
	}
	if start >= sc.noAddress {
		end, ok := layout.AddressEnd(s, start)
		if ok {
			if order := layout.GluedOrder(s, start, end); order < end && fold.ASCII[s[order-1]] != 0 {
				return sc.unglue(start, order)
			}
			sc.emit(start, end, Address, 0, copy(sc.d.scratch()[:], FoldedAddress))
			return end
		}
		sc.noAddress = end
	}
	if s[i] != '_' || start < sc.noName {
		return i
	}
	end, parts, n := start, 1, 0
	for buf := sc.d.scratch(); end < len(s); end++ {
		if c := s[end]; c == '_' && end+1 < len(s) && fold.ASCII[s[end+1]] != 0 {
			parts++
		} else if fold.ASCII[c] == 0 {
			break
		} else if n < MaxFolded {
			buf[n] = c | 0x20
			n++
		}
	}
	if parts > 3 { // may be a sentence in disguise, so it is read word by word
		sc.noName = end
		return sc.anyWord(start)
	}
	if parts > 1 {
		sc.emit(start, end, Name, caseFlags(false, strings.ToUpper(s[start:end]) == s[start:end]), n)
	}
	return end
}
