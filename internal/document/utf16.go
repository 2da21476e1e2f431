package document

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"
)

// Charset is how the bytes of a text file spell it. It fits in four bits, and its zero value is UTF-8.
type Charset uint8

const (
	littleEndian Charset = 1 << iota
	bigEndian
	withMark
)

// CharsetOf tells UTF-16 by its byte-order mark, or by two Latin letters at its start. With no
// zero byte at all, a mark is more likely a disguise for other text.
func CharsetOf(data []byte) Charset {
	if len(data) < 4 {
		return 0
	}
	switch zero := [...]bool{data[0] == 0, data[1] == 0, data[2] == 0, data[3] == 0}; {
	case data[0] == 0xff && data[1] == 0xfe && bytes.IndexByte(data, 0) > 0:
		return littleEndian | withMark
	case data[0] == 0xfe && data[1] == 0xff && bytes.IndexByte(data, 0) > 0:
		return bigEndian | withMark
	case zero == [...]bool{false, true, false, true}:
		return littleEndian
	case zero == [...]bool{true, false, true, false}:
		return bigEndian
	}
	return 0
}

func (c Charset) order() interface {
	binary.ByteOrder
	binary.AppendByteOrder
} {
	if c&bigEndian != 0 {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// Decode returns the text of a UTF-16 file without its mark, or "" if the file is no such text.
// certain is false if a program that takes the bytes for UTF-8 might find other words in them.
func (c Charset) Decode(data []byte) (text string, certain bool) {
	// Below wide, a character has a byte that parts words in UTF-8. A longer row of others could spell one.
	const wide, longestRow = 0x2000, 2
	units, order, row := make([]uint16, 0, len(data)/2), c.order(), 0
	certain = true
	for rest := data; len(rest) >= 2; rest = rest[2:] {
		unit := order.Uint16(rest)
		units, row = append(units, unit), row+1
		if unit < wide {
			row = 0
		}
		certain = certain && row <= longestRow
	}
	text = strings.TrimPrefix(string(utf16.Decode(units)), "\ufeff")
	if slices.Contains(units, 0) || !bytes.Equal(c.Encode(text), data) {
		return "", false
	}
	return text, certain
}

// Encode is the reverse of Decode.
func (c Charset) Encode(text string) []byte {
	if c == 0 {
		return []byte(text)
	}
	if c&withMark != 0 {
		text = "\ufeff" + text
	}
	out, order := make([]byte, 0, 2*len(text)), c.order()
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return out
}
