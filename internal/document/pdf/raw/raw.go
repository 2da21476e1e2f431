// Package raw reads from the bytes of a PDF what PDFium gives no access to.
package raw

import (
	"bytes"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/document/content"
)

// ReadAsText reads bytes that are no part of a PDF, if they are text. A provider may take the whole file for text.
func ReadAsText(data []byte, section string, b *content.Builder) {
	if bytes.IndexByte(data, 0) < 0 {
		b.Section(section)
		b.Write(strings.ToValidUTF8(string(data), "\ufffd"), false)
	}
}

// ReadAround reads the text before a PDF's header and after its end.
func ReadAround(data []byte, b *content.Builder) {
	const end = "%%EOF"
	if at := bytes.Index(data, []byte("%PDF")); at > 0 {
		ReadAsText(bytes.TrimPrefix(data[:at], []byte("\ufeff")), "before the PDF", b)
	}
	if at := bytes.LastIndex(data, []byte(end)); at >= 0 {
		ReadAsText(bytes.TrimRight(data[at+len(end):], "\x00"), "after the PDF", b)
	}
}

var (
	reference = regexp.MustCompile(`^\s*(\d+)\s+(\d+)\s+R`)
	pdfName   = regexp.MustCompile(`/[^\s/<>\[\]()%]+`)
)

// InfoKeys returns the names in a file's dictionary of properties, which PDFium cannot list.
// Some may be no keys. It finds none if the dictionary is in a compressed stream.
func InfoKeys(data []byte) (keys []string) {
	const mostDictionaries, mostKeys, longestReference = 8, 1024, 32
	var heads []string
	for rest, found := data, true; found && len(heads) < mostDictionaries; {
		_, rest, found = bytes.Cut(rest, []byte("/Info"))
		if m := reference.FindSubmatch(rest[:min(len(rest), longestReference)]); m != nil {
			if head := string(m[1]) + " " + string(m[2]) + " obj"; !slices.Contains(heads, head) {
				heads = append(heads, head)
			}
		}
	}
	for _, head := range heads {
		for _, name := range pdfName.FindAll(lastObject(data, head), mostKeys) {
			if key, err := url.PathUnescape(strings.ReplaceAll(string(name[1:]), "#", "%")); err == nil && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// lastObject returns the newest version of the object with a head such as "7 0 obj".
func lastObject(data []byte, head string) []byte {
	const longest = 1 << 20
	for at := len(data); ; {
		at = bytes.LastIndex(data[:at], []byte(head))
		if at <= 0 {
			return nil
		}
		if before := data[at-1]; before < '0' || before > '9' {
			object, _, _ := bytes.Cut(data[at:min(at+longest, len(data))], []byte("endobj"))
			return object
		}
	}
}

// ReadXMP reads the sentences in a file's XMP metadata, to which PDFium gives no access.
// Producers leave it uncompressed, so that programs can find it in this way.
func ReadXMP(data []byte, b *content.Builder) {
	const shortest = 4
	seen := map[string]bool{}
	for !b.Full() {
		_, rest, found := bytes.Cut(data, []byte("<x:xmpmeta"))
		packet, rest, closed := bytes.Cut(rest, []byte("</x:xmpmeta>"))
		data = rest
		if !found || !closed {
			return
		}
		for element := range bytes.SplitSeq(packet, []byte("<")) {
			_, text, _ := bytes.Cut(element, []byte(">"))
			text = bytes.TrimSpace(text)
			if bytes.Count(text, []byte(" ")) >= shortest-1 && !seen[string(text)] && !b.Full() {
				seen[string(text)] = true
				b.Property(html.UnescapeString(strings.ToValidUTF8(string(text), "")))
			}
		}
	}
}
