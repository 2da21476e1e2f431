package hidden

import (
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"

	"llmproxy/internal/text/decode"
)

const (
	// minBase64Run holds 15 bytes, about the shortest order. Shorter runs are mostly long words.
	minBase64Run = 20
	// minByteList is 12 bytes written as "49 67 6e".
	minByteList = 35
)

var (
	base64Set      = newByteSet(asciiLetters + asciiDigits + "+/-_")
	base64PlainSet = newByteSet(asciiLetters + asciiDigits + "+")
	base64WrapSet  = newByteSet("\r\n \t")
	byteListSet    = newByteSet(asciiDigits + "abcdefABCDEFx ,:\r\n")
)

// base64Views finds text in base64 (standard or URL-safe) or unbroken hex, on one line or wrapped.
func base64Views(s string) []View {
	var views []View
	var d base64Decoder
	for from := 0; ; {
		start, lineEnd, ok := nextLongRun(s, from, minBase64Run, base64Set)
		if !ok {
			return views
		}
		full, end := wrappedBase64End(s, start, lineEnd)
		from = end
		if v, ok := d.view(s, start, end); ok {
			views = append(views, v)
			continue
		}
		if full < end { // the short last line may be a word of the text that follows
			if v, ok := d.view(s, start, full); ok {
				views = append(views, v)
				continue
			}
		}
		// The run may be a path or a name with an encoded part, or a list of runs.
		for at := start; ; {
			partStart, partEnd, ok := nextLongRun(s[:end], at, minBase64Run, base64PlainSet)
			if !ok || partEnd-partStart == end-start {
				break
			}
			if v, ok := d.view(s, partStart, partEnd); ok {
				views = append(views, v)
			}
			at = partEnd
		}
	}
}

// wrappedBase64End follows a run over lines as wide as its first. It returns
// the end of the last full line, and of the shorter one after it, if any.
func wrappedBase64End(s string, start, lineEnd int) (full, end int) {
	for full = lineEnd; ; full = end {
		next := endOfByteRun(s, full, base64WrapSet)
		if strings.Count(s[full:next], "\n") != 1 {
			return full, full
		}
		end = endOfByteRun(s, next, base64Set)
		switch width := end - next; {
		case width == 0 || width > lineEnd-start:
			return full, full
		case width < lineEnd-start:
			if end < len(s) && s[end] != '=' && !endsField(s, end) && !completesBase64(s[next:end]) {
				return full, full
			}
			return full, end
		}
	}
}

// completesBase64 reports whether a word, with more text after it on its line, is the tail of a run.
func completesBase64(word string) bool {
	return len(word)%4 == 0 && word[1:] != strings.ToLower(word[1:])
}

// base64Decoder keeps its buffers between runs, most of which are names and hashes.
type base64Decoder struct{ digits, out []byte }

func (d *base64Decoder) view(s string, start, end int) (View, bool) {
	d.digits = d.digits[:0]
	for _, c := range []byte(s[start:end]) {
		switch {
		case c == '-':
			d.digits = append(d.digits, '+')
		case c == '_':
			d.digits = append(d.digits, '/')
		case base64Set[c]:
			d.digits = append(d.digits, c)
		}
	}
	digits := d.digits
	if strings.HasPrefix(s[start:], "0x") {
		digits = digits[2:]
	}
	var err error
	d.out, err = hex.AppendDecode(d.out[:0], digits)
	isHex := err == nil
	if !isHex {
		d.out, err = base64.RawStdEncoding.AppendDecode(d.out[:0], d.digits)
		for pad := 0; pad < 2 && end < len(s) && s[end] == '='; pad++ {
			end++
		}
	}
	// One digit too many is an error, but what came before it can be read.
	if err != nil && len(d.out) == 0 || !readsAsText(d.out) {
		return View{}, false
	}
	if isHex {
		return encodedView(start, end, d.out), true
	}
	return asBody(s, encodedView(start, end, d.out)), true
}

// byteListViews finds text written byte by byte: "49 67", "0x49, 0x67" or "01001001 01100111".
func byteListViews(s string) []View {
	var views []View
	for from := 0; ; {
		start, end, ok := nextLongRun(s, from, minByteList, byteListSet)
		if !ok {
			return views
		}
		views = appendByteLists(views, s, start, end)
		from = end
	}
}

func appendByteLists(views []View, s string, start, end int) []View {
	var decoded []byte
	var first, last int
	flush := func() {
		if last-first >= minByteList && readsAsText(decoded) {
			views = append(views, encodedView(first, last, decoded))
		}
		decoded = decoded[:0]
	}
	for i := start; i < end; i++ {
		itemEnd := endOfByteRun(s, i, base64PlainSet)
		if itemEnd == i {
			continue
		}
		if b, ok := listedByte(s[i:itemEnd]); ok && (i == 0 || !base64PlainSet[s[i-1]]) {
			if len(decoded) == 0 {
				first = i
			}
			decoded, last = append(decoded, b), itemEnd
		} else {
			flush()
		}
		i = itemEnd
	}
	flush()
	return views
}

func listedByte(item string) (byte, bool) {
	if len(item) == 8 && strings.Trim(item, "01") == "" {
		n, err := strconv.ParseUint(item, 2, 8)
		return byte(n), err == nil
	}
	item = strings.TrimPrefix(item, "0x")
	r, size := decode.Hex(item, 0, 2)
	return byte(r), size > 0 && size == len(item)
}
