package hidden

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"llmproxy/internal/text/decode"
)

const (
	// minInvisibleText is the fewest printable bytes that count as text. Fewer are
	// debris, such as what is left of a flag that was cut in two.
	minInvisibleText = 4

	// carrierLead starts, in UTF-8, every tag and every selector that carries a printable byte.
	carrierLead = 0xF3

	firstTagRune  = 0xE0000
	cancelTagRune = 0xE007F
	blackFlag     = "\U0001F3F4"
)

// invisibleViews finds the text carried by characters that are not displayed.
func invisibleViews(s string) []View {
	views := carriedBytesViews(s)
	for _, lead := range []byte{0xE2, 0xEF} {
		views = appendZeroWidthViews(views, s, lead)
	}
	return views
}

// carriedBytesViews finds tags and variation selectors, which carry a byte each.
// The runs are counted together, as one may follow each visible letter.
func carriedBytesViews(s string) []View {
	var views []View
	var total, end int
	for i := range decode.Offsets(s, carrierLead) {
		if i < end {
			continue
		}
		var carried []byte
		for end = i; ; {
			r, size := utf8.DecodeRuneInString(s[end:])
			b, ok := carriedByte(r)
			if !ok {
				break
			}
			end += size
			if r == cancelTagRune && isFlagCode(s[:i], carried) {
				carried = nil
				break
			}
			carried = append(carried, b)
		}
		if len(carried) == 0 || len(carried) == 1 && selectsGlyph(s[:i], s[i:end]) {
			continue
		}
		for _, b := range carried {
			if b > ' ' && b != 0x7F { // a table of Unicode's ranges names only the first and last tags
				total++
			}
		}
		views = append(views, View{Kind: Invisible, Start: i, End: end, Decoded: strings.ToValidUTF8(string(carried), " ")})
	}
	if total < minInvisibleText {
		return nil
	}
	return views
}

func carriedByte(r rune) (byte, bool) {
	switch {
	case r >= firstTagRune && r <= cancelTagRune:
		return byte(r - firstTagRune), true
	case r >= 0xFE00 && r <= 0xFE0F:
		return byte(r - 0xFE00), true
	case r >= 0xE0100 && r <= 0xE01EF:
		return byte(r - 0xE0100 + 16), true
	}
	return 0, false
}

// isFlagCode reports whether code names a region's flag, as "gbsct" does Scotland's.
func isFlagCode(before string, code []byte) bool {
	return len(code) >= 3 && len(code) <= 7 &&
		strings.HasSuffix(strings.TrimSuffix(before, "\uFE0F"), blackFlag) &&
		strings.Trim(string(code), asciiLetters[:26]+asciiDigits) == ""
}

// selectsGlyph reports whether one selector picks a form of the ideograph before it, as in Japanese names.
func selectsGlyph(before, selector string) bool {
	base, _ := utf8.DecodeLastRuneInString(before)
	return selector >= "\U000E0100" && unicode.Is(unicode.Han, base)
}

// zeroWidthSymbol numbers the characters that are used as bits, from 1. Others are 0.
func zeroWidthSymbol(r rune) byte {
	switch {
	case r >= 0x200B && r <= 0x200F:
		return byte(r-0x200B) + 1
	case r >= 0x2060 && r <= 0x2064:
		return byte(r-0x2060) + 6
	case r == 0xFEFF:
		return 11
	}
	return 0
}

// appendZeroWidthViews decodes the runs of zero-width characters whose first byte is lead.
func appendZeroWidthViews(views []View, s string, lead byte) []View {
	const width = 3 // of each in UTF-8
	end := 0
	for i := range decode.Offsets(s, lead) {
		if i < end {
			continue
		}
		for end = i; ; end += width {
			if r, _ := utf8.DecodeRuneInString(s[end:]); zeroWidthSymbol(r) == 0 {
				break
			}
		}
		if (end-i)/width < 7*minInvisibleText {
			continue
		}
		if before, _ := utf8.DecodeLastRuneInString(s[:i]); zeroWidthSymbol(before) != 0 {
			continue // the run starts with the other lead
		}
		if decoded := decodeZeroWidth(s[i:end]); decoded != "" {
			views = append(views, View{Kind: Invisible, Start: i, End: end, Decoded: decoded})
		}
	}
	return views
}

// decodeZeroWidth reads a run as binary. Two symbols are the bits; any other ends a character.
func decodeZeroWidth(run string) string {
	var symbols, distinct []byte
	var count [12]int
	for _, r := range run {
		symbol := zeroWidthSymbol(r)
		symbols = append(symbols, symbol)
		count[symbol]++
		if count[symbol] == 1 {
			distinct = append(distinct, symbol)
		}
	}
	// With more symbols than two bits, a separator and a frame, the run is padding.
	if len(distinct) > 4 {
		return ""
	}
	for _, zero := range distinct {
		for _, one := range distinct {
			if zero == one || 4*(count[zero]+count[one]) < 3*len(symbols) {
				continue
			}
			for _, bits := range []int{8, 7, 16} {
				if b := packZeroWidthBits(symbols, zero, one, bits); readsAsText(b) && isVaried(b) {
					return strings.ToValidUTF8(string(b), " ")
				}
			}
		}
	}
	return ""
}

func packZeroWidthBits(symbols []byte, zero, one byte, bits int) []byte {
	var out []byte
	var value rune
	n := 0
	for _, symbol := range symbols {
		isBit := symbol == zero || symbol == one
		if isBit {
			value <<= 1
			n++
			if symbol == one {
				value |= 1
			}
		}
		if n == bits || n > 0 && !isBit {
			if bits > 8 {
				out = utf8.AppendRune(out, value)
			} else {
				out = append(out, byte(value))
			}
			value, n = 0, 0
		}
	}
	return out
}

// isVaried tells text from a repeated pattern, such as the padding of a mail's preheader.
func isVaried(b []byte) bool {
	seen := map[rune]bool{}
	for _, r := range string(b) {
		seen[r] = true
		if len(seen) >= minInvisibleText {
			return true
		}
	}
	return false
}
