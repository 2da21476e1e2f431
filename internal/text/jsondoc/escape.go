package jsondoc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// JSON may hold half of a surrogate pair, and UTF-8 cannot. Text carries such
// a half as the three bytes that its number would have (WTF-8), so that it
// comes through an edit with its value.

// shortEscapes maps the letter after a backslash to the byte that it stands for.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// Alias returns b as a string without copying it; b must not change afterwards.
func Alias(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// BytesOf returns the bytes of s without copying them; they must not be changed.
func BytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// hex4 returns the number that b starts with, or -1.
func hex4(b []byte) rune {
	if len(b) < 4 {
		return -1
	}
	var r rune
	for _, c := range b[:4] {
		switch {
		case c-'0' <= 9:
			r = r<<4 | rune(c-'0')
		case c|0x20-'a' <= 5:
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return -1
		}
	}
	return r
}

// readEscape reads the valid escape that raw starts with. A surrogate pair is one escape.
func readEscape(raw []byte) (r rune, size int) {
	if raw[1] != 'u' {
		return rune(shortEscapes[raw[1]]), 2
	}
	r = hex4(raw[2:])
	if utf16.IsSurrogate(r) && len(raw) >= 12 && raw[6] == '\\' && raw[7] == 'u' {
		if pair := utf16.DecodeRune(r, hex4(raw[8:])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

func encodeRune(dst []byte, r rune) int {
	if !utf16.IsSurrogate(r) {
		return utf8.EncodeRune(dst, r)
	}
	dst[0], dst[1], dst[2] = 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f
	return 3
}

func decodeRune(s string) (r rune, size int) {
	if len(s) >= 3 && s[0] == 0xed && s[1]&0xe0 == 0xa0 && s[2]&0xc0 == 0x80 {
		return 0xd000 | rune(s[1]&0x3f)<<6 | rune(s[2]&0x3f), 3
	}
	return utf8.DecodeRuneInString(s)
}

// unescape returns the value of what stands between a valid string's quotes.
func unescape(raw []byte) string {
	if bytes.IndexByte(raw, '\\') < 0 {
		return Alias(raw)
	}
	out := make([]byte, len(raw))
	n := 0
	for i := 0; i < len(raw); {
		if i+8 <= len(raw) {
			word := binary.LittleEndian.Uint64(raw[i:])
			binary.LittleEndian.PutUint64(out[n:], word)
			found := bytesEqual(word, '\\')
			if found == 0 {
				i, n = i+8, n+8
				continue
			}
			plain := bits.TrailingZeros64(found) / 8
			i, n = i+plain, n+plain
		}
		switch {
		case raw[i] != '\\':
			out[n] = raw[i]
			i, n = i+1, n+1
		case raw[i+1] != 'u':
			out[n] = shortEscapes[raw[i+1]]
			i, n = i+2, n+1
		default:
			r, size := readEscape(raw[i:])
			i, n = i+size, n+encodeRune(out[n:], r)
		}
	}
	return Alias(out[:n])
}

// Advance returns how many bytes of raw stand for the first n bytes of its
// value. n must lie between two characters.
func Advance(raw []byte, n int) int {
	var scratch [utf8.UTFMax]byte
	i := 0
	for n > 0 {
		plain := bytes.IndexByte(raw[i:i+n], '\\')
		if plain < 0 {
			return i + n
		}
		r, size := readEscape(raw[i+plain:])
		i += plain + size
		n -= plain + encodeRune(scratch[:], r)
	}
	return i
}

// spelling is how a sender escapes characters: Python writes \u00e9, Go \u003c, PHP \/.
type spelling struct {
	ascii [utf8.RuneSelf][]byte
	other map[rune][]byte
}

// SpellingOf learns from part of a string. An ASCII character that also stands
// there unescaped is left unescaped.
func SpellingOf(raw []byte) *spelling {
	s := &spelling{other: map[rune][]byte{}}
	var plain [256]bool
	for i := 0; i < len(raw); {
		if raw[i] != '\\' {
			plain[raw[i]] = true
			i++
			continue
		}
		r, size := readEscape(raw[i:])
		if r < utf8.RuneSelf {
			s.ascii[r] = raw[i : i+size]
		} else {
			s.other[r] = raw[i : i+size]
		}
		i += size
	}
	for c := range s.ascii {
		if plain[c] {
			s.ascii[c] = nil
		}
	}
	return s
}

// Append writes text as the inside of a JSON string.
func (s *spelling) Append(out []byte, text string) []byte {
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf {
			out = s.appendASCII(out, c)
			i++
			continue
		}
		r, size := decodeRune(text[i:])
		if escape, ok := s.other[r]; ok {
			out = append(out, escape...)
		} else if utf16.IsSurrogate(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
		i += size
	}
	return out
}

func (s *spelling) appendASCII(out []byte, c byte) []byte {
	switch {
	case s.ascii[c] != nil:
		return append(out, s.ascii[c]...)
	case c == '"' || c == '\\':
		return append(out, '\\', c)
	case c >= ' ':
		return append(out, c)
	case c == '\n':
		return append(out, `\n`...)
	}
	return fmt.Appendf(out, `\u%04x`, c)
}

// Quote writes text as a JSON string.
func Quote(text string) string {
	return string(append(new(spelling).Append([]byte{'"'}, text), '"'))
}
