package text

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

type class uint8

const (
	symbol class = iota // neither letter nor ASCII punctuation: decoration
	mark
	lower
	upper
	digit
	glyph
	space
	newline
	ignorable
)

// char is a character as the rules see it. An empty folded form means the character itself.
type char struct {
	folded string
	class  class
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

// charTable holds the alphabets, which would be slow to fold one character at a time.
type charTable [0x1000]char

var commonChars = sync.OnceValue(func() *charTable {
	var table charTable
	for r := range table {
		table[r] = foldRune(rune(r))
	}
	return &table
})

// commonMarks holds the punctuation of typeset and East Asian text, for the same reason.
var commonMarks = sync.OnceValue(func() map[rune]char {
	marks := map[rune]char{'ー': foldRune('ー')}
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

func (t *charTable) fold(r rune) char {
	if uint(r) < uint(len(t)) {
		return t[r]
	}
	return foldRare(r)
}

func foldRare(r rune) char {
	switch {
	case r >= 0x4e00 && r <= 0x9fff, r >= 0x3041 && r <= 0x3096, r >= 0x30a1 && r <= 0x30fa:
		return char{class: glyph}
	case r >= 0xac00 && r <= 0xd7a3:
		return char{class: lower} // Hangul
	}
	if c, ok := commonMarks()[r]; ok {
		return c
	}
	return foldRune(r)
}

func foldRune(r rune) char {
	switch {
	case r == '\n', r == 0x85, r == 0x2028, r == 0x2029:
		return char{class: newline}
	case unicode.IsSpace(r), r == 0x2800:
		return char{class: space}
	case isIgnorable(r):
		return char{class: ignorable}
	}
	base, ok := alikes()[r]
	folded := string(base)
	if !ok {
		folded = strings.Map(foldLetter, norm.NFKD.String(string(r)))
	}
	folded = strings.ReplaceAll(norm.NFC.String(folded), "ß", "ss")
	for _, first := range folded {
		return char{folded, classify(r, first)}
	}
	return char{class: ignorable}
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
		return glyph
	case unicode.IsDigit(folded):
		return digit
	case unicode.In(folded, unicode.L, unicode.M) && unicode.IsUpper(r):
		return upper
	case unicode.In(folded, unicode.L, unicode.M):
		return lower
	case folded > ' ' && folded < unicode.MaxASCII:
		return mark
	}
	return symbol
}
