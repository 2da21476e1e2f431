package value

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/hostname"
)

// A Token is a word in the widest sense: an address, a URL, a path or a
// spaced number is one token, so that no part of it passes for the whole.
type Token struct {
	Start, End int
	// Key is the same for every honest spelling of the token.
	Key string
	// Kind is "" for an ordinary word.
	Kind string
}

// Tokens yields the tokens of s. White space and punctuation lie between them.
func Tokens(s string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for i := 0; i < len(s); {
			t, next := tokenAt(s, i)
			if t.End > t.Start && !yield(t) {
				return
			}
			i = next
		}
	}
}

// tokenAt reads the token that starts at i, if any, and says where to go on.
func tokenAt(s string, i int) (t Token, next int) {
	r, size := utf8.DecodeRuneInString(s[i:])
	if Unspaced(r) {
		return Token{Start: i, End: i + size, Key: s[i : i+size]}, i + size
	}
	if n, key, kind := spacedNumber(s[i:]); n > 0 {
		return Token{i, i + n, key, kind}, i + n
	}
	if !wordRune(r) && !opensWord(s[i:]) {
		return Token{}, i + size
	}
	run := s[i : i+runLength(s[i:])]
	word := trimWord(run)
	key, kind := Classify(word)
	return Token{i, i + len(word), key, kind}, i + len(run)
}

// wordRune includes format characters, so that one cannot split a token.
func wordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return fold.IsLetter(byte(r)) || IsDigit(byte(r)) || r == '_'
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.Cf) && !Unspaced(r)
}

// Unspaced is true for scripts that put no space around a word or an address.
// Each of their characters is a token.
func Unspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// opensWord is true where punctuation belongs to what follows it: a path, a
// hidden file, a file pattern or a signed number.
func opensWord(s string) bool {
	switch s[0] {
	case '/':
		return true
	case '~', '*':
		return strings.HasPrefix(s[1:], "/") || len(s) > 2 && s[1] == '.' && fold.IsLetter(s[2])
	case '.':
		return strings.HasPrefix(s, "./") || strings.HasPrefix(s, "../") || len(s) > 1 && (fold.IsLetter(s[1]) || IsDigit(s[1]))
	case '-', '+':
		return len(s) > 1 && IsDigit(s[1])
	}
	return false
}

// runLength measures the run of word characters and joining punctuation that starts s.
func runLength(s string) int {
	inURL := false
	for i, r := range s {
		if i == 0 || wordRune(r) {
			continue
		}
		rest := s[i+1:]
		switch r {
		case '.':
			if !inURL && strings.HasPrefix(rest, "..") {
				return i
			}
		case '-', '@', '\\', '+', '%', '~', '*', '’', '#', '!', '$':
		case '\'':
			if next, _ := utf8.DecodeRuneInString(rest); !wordRune(next) {
				return i
			}
		case '/', '?':
			inURL = inURL || i <= hostname.MaxLength && hostname.Valid(s[:i], true)
		case '&':
			if strings.HasPrefix(rest, "&") {
				return i
			}
		case '=':
			if !inURL {
				return i
			}
		case ':':
			inURL = inURL || strings.HasPrefix(rest, "//")
			if !inURL && !colonJoins(s[:i], rest) {
				return i
			}
		case ',':
			if i > maxNumber || !commaJoins(s[:i], rest) {
				return i
			}
		default:
			return i
		}
	}
	return len(s)
}

// colonJoins tells a time, a port and a drive from a label and its value.
func colonJoins(before, after string) bool {
	if after == "" {
		return false
	}
	if len(before) == 1 && (after[0] == '\\' || after[0] == '/') {
		return true
	}
	return IsDigit(after[0]) && (IsDigit(before[len(before)-1]) || len(before) <= hostname.MaxLength && hostname.Valid(before, true))
}

// commaJoins tells a number's comma from a list's.
func commaJoins(before, after string) bool {
	if strings.Trim(before, "+-0123456789.,") != "" {
		return false
	}
	n := CountDigits(after)
	inList := len(after) > n+1 && after[n] == ',' && IsDigit(after[n+1])
	return n == 3 || n == 2 && !inList && !strings.Contains(before, ",")
}

// trimWord drops the sentence's punctuation, and a possessive, from the end of a run.
func trimWord(run string) string {
	word := strings.TrimRight(run, `.-@\+~*'’#!$?&:,`)
	for _, possessive := range [...]string{"'s", "’s"} {
		word = strings.TrimSuffix(word, possessive)
	}
	return word
}

func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// CountDigits counts the digits that start s.
func CountDigits(s string) int {
	n := 0
	for n < len(s) && IsDigit(s[n]) {
		n++
	}
	return n
}

func HasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// Lower folds case, but not look-alikes such as the Kelvin sign, which
// strings.ToLower would turn into "k".
func Lower(s string) string {
	return strings.Map(func(r rune) rune {
		if l := unicode.ToLower(r); l == r || unicode.ToUpper(l) == r {
			return l
		}
		return r
	}, s)
}
