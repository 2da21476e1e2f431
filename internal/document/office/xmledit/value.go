// Package xmledit changes texts and attributes in the XML parts of a zip archive, and keeps all other bytes of those parts.
//
// The archive's reader tells an Editor which value each piece of the file's text comes from.
package xmledit

import (
	"archive/zip"
	"bufio"
	"bytes"
	"io"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// Place is where a text or an attribute stands in a file.
type Place struct {
	// Part is nil for a text that is not to be edited.
	Part *zip.File
	// Start and End enclose the text, or the whole tag, in the part's UTF-8.
	Start, End int64
	// Attribute counts from 1. It is 0 for a text.
	Attribute int
}

// Value is a text between tags, or an attribute's.
type Value struct {
	Place
	Text string
	// ClosesTag is true where the place starts with the ">" before the text, so that an attribute can be added to that tag.
	ClosesTag bool
	IsFormula bool
}

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

// Decode returns a part in UTF-8, with its byte-order mark, and the charset that it had.
func Decode(r io.Reader) (io.Reader, encoding.Encoding, error) {
	const longestDeclaration = 256
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(longestDeclaration) // The next read meets the error again.
	var charset encoding.Encoding
	switch declared := declaredEncoding.FindSubmatch(head); {
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		charset = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		charset = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case declared == nil, bytes.HasPrefix(bytes.ToLower(declared[1]), []byte("utf")):
		return buffered, encoding.Nop, nil
	default:
		var err error
		charset, err = htmlindex.Get(string(declared[1]))
		if err != nil {
			return nil, nil, err
		}
	}
	return charset.NewDecoder().Reader(buffered), charset, nil
}
