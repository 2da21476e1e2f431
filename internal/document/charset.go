package document

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"

	"llmproxy/internal/text/jsondoc"
)

// Charset is how the bytes of a text file spell it. It is an index into charsets, and its zero value is UTF-8.
type Charset uint8

const (
	utf16LE Charset = iota + 1
	utf16BE
	utf16LEWithMark
	utf16BEWithMark
)

var charsets = slices.Concat(
	[]encoding.Encoding{
		encoding.Nop,
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM), unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM),
	},
	charmap.All, japanese.All, korean.All, simplifiedchinese.All, traditionalchinese.All,
)

// ReadText returns the text of a text file, or "" for another file. mediaType, which may be "", can declare its charset.
// certain is false if some bytes are not valid text, or if a program that takes them for UTF-8 might find other words.
func ReadText(data []byte, mediaType string) (text string, charset Charset, certain bool) {
	charset = CharsetOf(data)
	if charset != 0 {
		text, certain = charset.decodeUTF16(data)
		return text, charset, certain
	}
	charset = declaredCharset(mediaType)
	isUTF8, hasZero := utf8.Valid(data), bytes.IndexByte(data, 0) >= 0
	if !isUTF8 && !strings.HasPrefix(mediaType, "text/") && (charset == 0 || hasZero) {
		return "", 0, false
	}
	if charset == 0 {
		return jsondoc.Alias(data), 0, isUTF8 && !hasZero
	}
	text = charset.decode(data)
	isValid := !strings.ContainsRune(text, utf8.RuneError)
	if isUTF8 && utf8.RuneCount(data) < len(data) {
		// UTF-8 is often mislabelled, and a false label must not hide an order. Only in an East Asian charset can these bytes be words too.
		_, isSingleByte := charsets[charset].(*charmap.Charmap)
		return jsondoc.Alias(data), 0, !hasZero && (isSingleByte || !isValid)
	}
	return text, charset, isValid && !hasZero
}

var charsetParameter = regexp.MustCompile(`(?i);\s*charset\s*=\s*"?([\w.:-]+)`)

// declaredCharset returns UTF-8 for a name that it does not know, and for UTF-16, which shows in the bytes.
func declaredCharset(mediaType string) Charset {
	declared := charsetParameter.FindStringSubmatch(mediaType)
	if declared == nil {
		return 0
	}
	named, _ := htmlindex.Get(declared[1])
	if i := slices.Index(charsets, named); i > int(utf16BEWithMark) {
		return Charset(i)
	}
	return 0
}

// CharsetOf tells UTF-16 by its byte-order mark, or by two Latin letters at its start. With no
// zero byte at all, a mark is more likely a disguise for other text.
func CharsetOf(data []byte) Charset {
	if len(data) < 4 {
		return 0
	}
	switch zero := [...]bool{data[0] == 0, data[1] == 0, data[2] == 0, data[3] == 0}; {
	case data[0] == 0xff && data[1] == 0xfe && bytes.IndexByte(data, 0) > 0:
		return utf16LEWithMark
	case data[0] == 0xfe && data[1] == 0xff && bytes.IndexByte(data, 0) > 0:
		return utf16BEWithMark
	case zero == [...]bool{false, true, false, true}:
		return utf16LE
	case zero == [...]bool{true, false, true, false}:
		return utf16BE
	}
	return 0
}

func (c Charset) decode(data []byte) string {
	text, _ := charsets[c].NewDecoder().Bytes(data) // Invalid bytes become U+FFFD.
	return jsondoc.Alias(text)
}

// decodeUTF16 returns "" for damaged UTF-16, which stays whole: a cut at an odd byte would garble all that follows.
func (c Charset) decodeUTF16(data []byte) (text string, certain bool) {
	text = c.decode(data)
	if strings.Contains(text, "\x00") || !bytes.Equal(c.Encode(text), data) {
		return "", false
	}
	// Below wide, a character has a byte that parts words in UTF-8. A longer row of others could spell one.
	const wide, longestRow = 0x2000, 2
	row := 0
	for _, r := range text {
		row += utf16.RuneLen(r)
		if r < wide {
			row = 0
		}
		if row > longestRow {
			return text, false
		}
	}
	return text, true
}

// Encode returns the bytes of a text.
func (c Charset) Encode(text string) []byte {
	data, _ := encoding.ReplaceUnsupported(charsets[c].NewEncoder()).Bytes([]byte(text)) // With that wrapper it never fails.
	return data
}

// EncodeEdited returns the bytes of a file after an edit of its text. Encode alone could change bytes that the edit
// keeps, if they are invalid or if the charset has two ways to spell a character. So such words get their old bytes.
func (c Charset) EncodeEdited(text string, original []byte) []byte {
	if c <= utf16BEWithMark || bytes.Equal(c.Encode(c.decode(original)), original) {
		return c.Encode(text)
	}
	// These bytes are part of no other character.
	separators := "\r\n\t ,\""
	if charsets[c] == japanese.ISO2022JP {
		separators = "\r\n"
	}
	spellings := map[string][]string{}
	for spelled := range wordsAndSeparators(jsondoc.Alias(original), separators) {
		if strings.ContainsFunc(spelled, func(r rune) bool { return r >= utf8.RuneSelf || r == '\x1b' }) { // ASCII has one spelling.
			word := c.decode([]byte(spelled))
			spellings[word] = append(spellings[word], spelled)
		}
	}
	var out []byte
	for word := range wordsAndSeparators(text, separators) {
		if old := spellings[word]; len(old) > 0 {
			out, spellings[word] = append(out, old[0]...), old[1:]
		} else {
			out = append(out, c.Encode(word)...)
		}
	}
	return out
}

func wordsAndSeparators(text, separators string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			end := strings.IndexAny(text, separators)
			if end < 0 {
				end = len(text)
			}
			end = max(end, 1)
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}
