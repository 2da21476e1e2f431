// Package images finds the addresses in an answer that a chat window would load by itself.
package images

import (
	"html"
	"strings"
)

// maxAddress bounds what is kept of an address, and so how long text is held.
// A longer address is reported in pieces.
const maxAddress = 8 << 10

// Finder reads text that arrives in pieces. Renderers differ, so it errs towards finding
// one: an image inside a code block counts too. Its memory is bounded, and
// its zero value is ready to use.
type Finder struct {
	markdown markdownImages
	html     htmlImages
}

// Write returns the addresses that text completes. While open is true, the
// text so far ends inside what may become an image, and must not be shown yet.
func (m *Finder) Write(text string) (addresses []string, open bool) {
	for i := range len(text) {
		m.markdown.read(text[i])
		m.html.read(text[i])
	}
	return m.take(), m.markdown.open() || m.html.open()
}

// Close returns the address that the end of the text completes, if any.
func (m *Finder) Close() []string {
	m.markdown.endAddress()
	m.html.endAddress()
	return m.take()
}

func (m *Finder) take() []string {
	var addresses []string
	for _, address := range append(m.markdown.found, m.html.found...) {
		address = strings.TrimSpace(html.UnescapeString(address))
		if address != "" {
			addresses = append(addresses, address)
		}
	}
	m.markdown.found, m.html.found = nil, nil
	return addresses
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
