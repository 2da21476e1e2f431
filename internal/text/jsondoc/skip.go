package jsondoc

import (
	"encoding/binary"
	"math/bits"
)

// Strings are searched eight bytes at a time. A result has the high bit of each byte that was looked for.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// bytesFrom marks the ASCII bytes that are at least limit, and all others. It leaves the lower bits of each byte undefined.
func bytesFrom(word uint64, limit byte) uint64 {
	return (word&^highBits + lowBits*uint64(0x80-limit)) | word
}

// bytesUnlike marks the bytes other than b, as bytesFrom does.
func bytesUnlike(word uint64, b byte) uint64 { return bytesFrom(word^(lowBits*uint64(b)), 1) }

func bytesEqual(word uint64, b byte) uint64 { return highBits &^ bytesUnlike(word, b) }

// skipOrdinary takes an offset in a string, and steps over plain text and the two commonest escapes, \" and \n.
// It stops at the start of anything else, or within the last eight bytes of b. To branch at each escape would take three times as long.
func skipOrdinary(b []byte, i int) int {
	// carried has the first byte's bit if the word before ended in a backslash.
	var carried uint64
	for ; i+8 <= len(b); i += 8 {
		word := binary.LittleEndian.Uint64(b[i:])
		backslashes := bytesEqual(word, '\\')
		// With its second bit turned over, a quotation mark comes right after the control characters.
		quotesAndControls := highBits &^ bytesFrom(word^(lowBits*2), ' '+1)
		if backslashes|quotesAndControls|carried == 0 {
			continue
		}
		escaped, quotes := backslashes<<8|carried, quotesAndControls&(word<<2)
		stops := quotesAndControls&^escaped | escaped&^quotes&bytesUnlike(word, 'n')
		if stops != 0 {
			first := bits.TrailingZeros64(stops)
			return i + first/8 - int(escaped>>first&1)
		}
		carried = backslashes >> 56
	}
	return i - int(carried>>7)
}
