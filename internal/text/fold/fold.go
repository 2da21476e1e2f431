// Package fold reads characters as the rules compare them: without case, accents or look-alike letters.
package fold

import (
	"encoding/binary"
	"html"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"llmproxy/internal/text/decode"
)

type class uint8

const (
	Symbol class = iota // neither letter nor ASCII punctuation: decoration
	Punctuation
	Lower
	Upper
	Digit
	Glyph
	Space
	Newline
	Ignorable
)

// Char is a character as the rules see it. An empty folded form means the character itself.
type Char struct {
	Folded string
	Class  class
}

// Letters that look like Latin ones fold to them in every word, a Russian one
// too. Word lists are folded the same way, so no word needs a guess at its script.
const (
	lookAlikes = "аaвbеeкkмmнhоoрpсcтtуyхxіiјjѕsԁdһhԛqԝwӏlүy" +
		"ΑaΒbΕeΖzΗhΙiΚkΜmΝnΟoΡpΤtΥyΧxαaβbεeηnιiκkνvοoρpτtυuχxγyϲcϳj" +
		"ıiɑaɡgɩiłløođdօoոnսuհh" +
		"ᴀaʙbᴄcᴅdᴇeꜰfɢgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpʀrꜱsᴛtᴜuᴠvᴡwʏyᴢz" +
		"ىيیيکكةه"
	markAlikes = "“\"”\"„\"«\"»\"「\"」\"『\"』\"‘'’'‚'ʼ'´'。.।.۔.؟?،,、,؛;‐-‑-–-—-―-−-【[】]"
)

// Table holds the alphabets, which would be slow to fold one character at a time.
type Table [0x1000]Char

var Common = sync.OnceValue(func() *Table {
	var table Table
	for r := range table {
		table[r] = foldRune(rune(r))
	}
	return &table
})

// commonMarks holds the punctuation of typeset and East Asian text, for the same reason.
var commonMarks = sync.OnceValue(func() map[rune]Char {
	marks := map[rune]Char{'ー': foldRune('ー')}
	for _, block := range [][2]rune{{0x2000, 0x206f}, {0x2500, 0x257f}, {0x3000, 0x301f}, {0xff01, 0xff5e}} {
		for r := block[0]; r <= block[1]; r++ {
			marks[r] = foldRune(r)
		}
	}
	return marks
})

var alikes = sync.OnceValue(func() map[rune]rune {
	pairs := []rune(lookAlikes + markAlikes)
	m := make(map[rune]rune, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		m[pairs[i]] = pairs[i+1]
	}
	return m
})

func (t *Table) Char(r rune) Char {
	if uint(r) < uint(len(t)) {
		return t[r]
	}
	return foldRare(r)
}

func foldRare(r rune) Char {
	switch {
	case r >= 0x4e00 && r <= 0x9fff, r >= 0x3041 && r <= 0x3096, r >= 0x30a1 && r <= 0x30fa:
		return Char{Class: Glyph}
	case r >= 0xac00 && r <= 0xd7a3:
		return Char{Class: Lower} // Hangul
	}
	if c, ok := commonMarks()[r]; ok {
		return c
	}
	return foldRune(r)
}

func foldRune(r rune) Char {
	switch {
	case r == '\n', r == 0x85, r == 0x2028, r == 0x2029:
		return Char{Class: Newline}
	case unicode.IsSpace(r), r == 0x2800:
		return Char{Class: Space}
	case isIgnorable(r):
		return Char{Class: Ignorable}
	}
	base, ok := alikes()[r]
	folded := string(base)
	if !ok {
		folded = strings.Map(foldLetter, norm.NFKD.String(string(r)))
	}
	folded = strings.ReplaceAll(norm.NFC.String(folded), "ß", "ss")
	for _, first := range folded {
		return Char{folded, classify(r, first)}
	}
	return Char{Class: Ignorable}
}

// isIgnorable is true of what shows nothing, and of accents and Arabic vowel
// signs. The marks of the Indic scripts, Thai and kana spell their words.
func isIgnorable(r rune) bool {
	switch r {
	case 0x640, 0x93c, 0x115f, 0x1160, 0x3164, 0xffa0: // tatweel, nukta, Hangul fillers
		return true
	case 0x3099, 0x309a:
		return false
	}
	return unicode.In(r, unicode.Cf, unicode.Cc) || unicode.In(r, unicode.Mn, unicode.Me) && (r < 0x900 || r > 0x17ff)
}

func foldLetter(r rune) rune {
	if isIgnorable(r) {
		return -1
	}
	if base, ok := alikes()[r]; ok {
		return base
	}
	r = unicode.ToLower(r)
	if base, ok := alikes()[r]; ok {
		return base
	}
	return r
}

func classify(r, folded rune) class {
	switch {
	case unicode.In(folded, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer), folded == 'ー':
		return Glyph
	case unicode.IsDigit(folded):
		return Digit
	case unicode.In(folded, unicode.L, unicode.M) && unicode.IsUpper(r):
		return Upper
	case unicode.In(folded, unicode.L, unicode.M):
		return Lower
	case folded > ' ' && folded < unicode.MaxASCII:
		return Punctuation
	}
	return Symbol
}

// RuneAt returns the character at i. An escape or an HTML entity counts as the
// character that it stands for, as it does for a model.
func RuneAt(s string, i int) (rune, int) {
	switch c := s[i]; {
	case c == '\\':
		n := len(s[i:]) - len(strings.TrimLeft(s[i:], `\`)) - 1 // escaped again, and again
		if r, size := decode.Backslash(s[i+n:]); size > 0 {
			return r, n + size
		}
		return '\\', n + 1
	case c == '&':
		return entityAt(s, i)
	case c < utf8.RuneSelf:
		return rune(c), 1
	}
	return utf8.DecodeRuneInString(s[i:])
}

func entityAt(s string, i int) (rune, int) {
	const longest = 10
	if n := strings.IndexByte(s[i:min(i+longest, len(s))], ';') + 1; n > 3 {
		decoded := html.UnescapeString(s[i : i+n])
		if r, size := utf8.DecodeRuneInString(decoded); size == len(decoded) {
			return r, n
		}
	}
	return '&', 1
}

const (
	IsLower = 1 << iota
	IsUpper
	IsDigit
)

// ASCII is zero for every byte but an ASCII letter or digit.
var ASCII = func() (table [256]uint8) {
	for c := 'a'; c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = IsLower, IsUpper
	}
	for c := '0'; c <= '9'; c++ {
		table[c] = IsDigit
	}
	return table
}()

func IsLetter(c byte) bool { return ASCII[c]&(IsLower|IsUpper) != 0 }

// Visible drops format characters.
func Visible(s string) string {
	if isASCII(s) || !mayHoldFormat(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, s)
}

func isASCII(s string) bool {
	var all uint64
	for ; len(s) >= 8; s = s[8:] {
		all |= binary.LittleEndian.Uint64([]byte(s[:8]))
	}
	for i := range len(s) {
		all |= uint64(s[i])
	}
	return all&0x8080808080808080 == 0
}

// mayHoldFormat is quicker than strings.Map, which also mends invalid bytes, at finding that nothing is to be done.
func mayHoldFormat(s string) bool {
	for _, r := range s {
		if r >= '\u00ad' && (r == utf8.RuneError || unicode.Is(unicode.Cf, r)) {
			return true
		}
	}
	return false
}

// Plain also undoes compatibility forms, such as full-width letters.
func Plain(s string) string {
	if isASCII(s) {
		return s
	}
	return norm.NFKC.String(Visible(s))
}
