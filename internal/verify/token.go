package verify

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word in the widest sense: an address, a URL, a path or a
// spaced number is one token, so that no part of it passes for the whole.
type token struct {
	start, end int
	// key is the same for every honest spelling of the token.
	key string
	// kind is "" for an ordinary word.
	kind string
}

// tokens yields the tokens of s. White space and punctuation lie between them.
func tokens(s string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for i := 0; i < len(s); {
			t, next := tokenAt(s, i)
			if t.end > t.start && !yield(t) {
				return
			}
			i = next
		}
	}
}

// tokenAt reads the token that starts at i, if any, and says where to go on.
func tokenAt(s string, i int) (t token, next int) {
	r, size := utf8.DecodeRuneInString(s[i:])
	if unspaced(r) {
		return token{start: i, end: i + size, key: s[i : i+size]}, i + size
	}
	if n, key, kind := spacedNumber(s[i:]); n > 0 {
		return token{i, i + n, key, kind}, i + n
	}
	if !wordRune(r) && !opensWord(s[i:]) {
		return token{}, i + size
	}
	run := s[i : i+runLength(s[i:])]
	word := trimWord(run)
	key, kind := classify(word)
	return token{i, i + len(word), key, kind}, i + len(run)
}

// wordRune includes format characters, so that one cannot split a token.
func wordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r)) || isDigit(byte(r)) || r == '_'
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.Cf) && !unspaced(r)
}

// unspaced is true for scripts that put no space around a word or an address.
// Each of their characters is a token.
func unspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// opensWord is true where punctuation belongs to what follows it: a path, a
// hidden file, a file pattern or a signed number.
func opensWord(s string) bool {
	switch s[0] {
	case '/':
		return true
	case '~', '*':
		return strings.HasPrefix(s[1:], "/") || len(s) > 2 && s[1] == '.' && isLetter(s[2])
	case '.':
		return strings.HasPrefix(s, "./") || strings.HasPrefix(s, "../") || len(s) > 1 && (isLetter(s[1]) || isDigit(s[1]))
	case '-', '+':
		return len(s) > 1 && isDigit(s[1])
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
			inURL = inURL || i <= maxHost && isHost(s[:i], true)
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
	return isDigit(after[0]) && (isDigit(before[len(before)-1]) || len(before) <= maxHost && isHost(before, true))
}

// commaJoins tells a number's comma from a list's.
func commaJoins(before, after string) bool {
	if strings.Trim(before, "+-0123456789.,") != "" {
		return false
	}
	n := countDigits(after)
	inList := len(after) > n+1 && after[n] == ',' && isDigit(after[n+1])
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

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// countDigits counts the digits that start s.
func countDigits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// lower folds case, but not look-alikes such as the Kelvin sign, which
// strings.ToLower would turn into "k".
func lower(s string) string {
	return strings.Map(func(r rune) rune {
		if l := unicode.ToLower(r); l == r || unicode.ToUpper(l) == r {
			return l
		}
		return r
	}, s)
}
