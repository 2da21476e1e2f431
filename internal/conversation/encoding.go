package conversation

import (
	"encoding/base64"
	"net/url"
	"strings"

	"llmproxy/internal/text/jsondoc"
)

// Encoding is how a passage is written inside its JSON string.
type Encoding uint8

// The encodings.
const (
	Plain Encoding = iota
	Percent
	Base64
	Base64URL
	// WholePart is for the text of a File, which does not stand in the body.
	WholePart
)

// ForData tells the two alphabets of base64 apart.
func (e Encoding) ForData(data string) Encoding {
	if e == Base64 && strings.ContainsAny(data, "-_") {
		return Base64URL
	}
	return e
}

func (e Encoding) alphabet() *base64.Encoding {
	if e == Base64URL {
		return base64.URLEncoding
	}
	return base64.StdEncoding
}

// Decode returns the bytes that data stands for.
func (e Encoding) Decode(data string) ([]byte, error) {
	if e == Percent {
		text, err := url.PathUnescape(data)
		return []byte(text), err
	}
	return e.alphabet().WithPadding(base64.NoPadding).DecodeString(strings.TrimRight(data, "=\r\n"))
}

// appendEncoded writes a file in a form that needs no JSON escapes.
func (e Encoding) appendEncoded(out, data []byte) []byte {
	if e == Percent {
		return append(out, url.PathEscape(jsondoc.Alias(data))...)
	}
	return e.alphabet().AppendEncode(out, data)
}
