package hidden

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"llmproxy/internal/text/decode"
)

// spacedSeparators is how many equal separators, one letter apart, make a spaced word.
const spacedSeparators = 4

var letterSeparatorSet = newByteSet(" .-_*/+~,\t")

// spacedViews decodes each field that spells a word out: "i g n o r e" or "i-g-n-o-r-e".
func spacedViews(s string) []View {
	var views []View
	for from := 0; ; {
		i := nextSpacedWord(s, from)
		if i < 0 {
			return views
		}
		start, end := fieldAround(s, i, from)
		v := View{Kind: Spaced, Start: start, End: end}
		v.Decoded, v.source = joinSpacedLetters(s[start:end], s[i], start)
		views = append(views, v)
		from = end
	}
}

// nextSpacedWord returns the first offset from from on at which startsSpacedWord
// holds, or -1. It tests eight offsets at a time for a byte that repeats.
func nextSpacedWord(s string, from int) int {
	const (
		highBits = 0x8080808080808080
		reach    = 8 + 4*(spacedSeparators-1)
	)
	i := from
	for ; i+reach <= len(s); i += 8 {
		b := []byte(s[i : i+reach])
		here, next := binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[1:])
		hits := repeatsAtStride(b, 2)
		if wide := next & highBits &^ here; wide != 0 {
			hits |= wide & (repeatsAtStride(b, 3) | repeatsAtStride(b, 4))
		}
		for hits &^= zeroByteMask(here ^ next); hits != 0; hits &= hits - 1 {
			if at := i + bits.TrailingZeros64(hits)/8; startsSpacedWord(s[at:]) {
				return at
			}
		}
	}
	for ; i < len(s); i++ {
		if letterSeparatorSet[s[i]] && startsSpacedWord(s[i:]) {
			return i
		}
	}
	return -1
}

// repeatsAtStride sets the high bit for each of b's first eight bytes that comes back three times, stride apart.
func repeatsAtStride(b []byte, stride int) uint64 {
	le := binary.LittleEndian
	x := le.Uint64(b)
	return zeroByteMask((x ^ le.Uint64(b[stride:])) | (x ^ le.Uint64(b[2*stride:])) | (x ^ le.Uint64(b[3*stride:])))
}

// zeroByteMask sets the high bit of each byte of x that is zero.
func zeroByteMask(x uint64) uint64 {
	const low = 0x7F7F7F7F7F7F7F7F
	return ^((x&low + low) | x | low)
}

// startsSpacedWord reports whether s starts with spacedSeparators equal separators
// that have one letter, of one width, between each two.
func startsSpacedWord(s string) bool {
	if !letterSeparatorSet[s[0]] {
		return false
	}
	_, width := utf8.DecodeRuneInString(s[1:])
	for n, i := 1, 1; n < spacedSeparators; n, i = n+1, i+width+1 {
		r, size := utf8.DecodeRuneInString(s[i:])
		if size != width || size == utf8.UTFMax || !unicode.IsLetter(r) || i+size >= len(s) || s[i+size] != s[0] {
			return false
		}
	}
	return true
}

// joinSpacedLetters drops each separator that stands between two lone characters.
func joinSpacedLetters(field string, separator byte, base int) (string, spanMapper) {
	isBoundary := func(r rune) bool {
		return r == utf8.RuneError || r == rune(separator) || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	var offsets decode.Map
	w := decode.NewRewriter(field, 0, &offsets)
	for i := range decode.Offsets(field, separator) {
		left, leftSize := utf8.DecodeLastRuneInString(field[:i])
		right, rightSize := utf8.DecodeRuneInString(field[i+1:])
		if leftSize == 0 || rightSize == 0 || left == ' ' || right == ' ' {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(field[:i-leftSize])
		after, _ := utf8.DecodeRuneInString(field[i+1+rightSize:])
		if isBoundary(before) && isBoundary(after) {
			w.Replace(i, i+1, "")
		}
	}
	return w.String(), func(start, end int) (int, int) { return shiftedBy(base)(offsets.Source(start, end)) }
}
