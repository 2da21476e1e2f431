package images

import (
	"slices"

	"llmproxy/internal/text/fold"
)

// loadingAttributes lists, for each tag that fetches something, the attributes that say what.
var loadingAttributes = map[string][]string{
	"img": {"src", "srcset"}, "source": {"src", "srcset"}, "video": {"src", "poster"},
	"image": {"src", "srcset", "href"}, "feimage": {"href"}, "use": {"href"}, "link": {"href"},
	"audio": {"src"}, "track": {"src"}, "input": {"src"}, "embed": {"src"}, "iframe": {"src"}, "script": {"src"},
	"object": {"data"}, "body": {"background"}, "table": {"background"}, "td": {"background"},
}

const (
	// maxName is longer than any name that matters here.
	maxName = 16
	// maxTagHold bounds how long a tag is held apart from its addresses, since prose may mention "<img".
	maxTagHold = 200
)

// htmlImages finds addresses in HTML attributes and in CSS's url(). It does
// not follow quotes to the end of a tag, which Markdown around it could
// confuse: once a tag has been seen, its attributes count wherever they stand.
type htmlImages struct {
	found []string

	// name is the last run of letters, and nameEnded says that white space has followed it.
	name      []byte
	nameEnded bool
	isTag     bool
	previous  byte

	// attributes are those of the tags seen so far; styled says that "style" has been.
	attributes []string
	styled     bool
	// hold counts down the bytes for which an unclosed tag is still held.
	hold int

	reading bool
	// closer ends the address; 0 until its first character, and a space where it has no quotes.
	closer  byte
	inCSS   bool
	address []byte
}

func (h *htmlImages) open() bool { return h.reading || h.hold > 0 }

func (h *htmlImages) read(c byte) {
	if h.reading {
		h.readAddress(c)
	}
	h.hold--
	if c == '>' || h.hold < 0 {
		h.hold = 0
	}
	if fold.IsLetter(c) {
		h.extendName(c)
	} else if len(h.name) > 0 {
		h.afterName(c)
	}
	h.previous = c
}

func (h *htmlImages) extendName(c byte) {
	if len(h.name) == 0 || h.nameEnded {
		h.name, h.nameEnded, h.isTag = h.name[:0], false, h.previous == '<'
	}
	if len(h.name) < maxName {
		h.name = append(h.name, c|0x20)
	}
}

func (h *htmlImages) afterName(c byte) {
	if h.isTag && (isSpace(c) || c == '/') {
		h.startTag(loadingAttributes[string(h.name)])
	}
	h.styled = h.styled || string(h.name) == "style" && (h.isTag || c == '=')
	h.isTag = false
	if isSpace(c) {
		h.nameEnded = true
		return
	}
	css := c == '(' && h.styled && string(h.name) == "url"
	if (css || c == '=' && slices.Contains(h.attributes, string(h.name))) && (!h.reading || h.closer != ' ') {
		h.restart(css)
	}
	h.name = h.name[:0]
}

func (h *htmlImages) startTag(attributes []string) {
	for _, attribute := range attributes {
		h.hold = maxTagHold
		if !slices.Contains(h.attributes, attribute) {
			h.attributes = append(h.attributes, attribute)
		}
	}
}

// restart begins an address. What looked like an earlier one may have been a decoy with an open quote.
func (h *htmlImages) restart(css bool) {
	if h.reading && h.closer != 0 && !isSpace(h.beforeName()) {
		return // As in "?src=", part of the address.
	}
	h.endAddress()
	h.reading, h.inCSS = true, css
}

// beforeName is the byte of the address that stands before the name and its "=".
func (h *htmlImages) beforeName() byte {
	if i := len(h.address) - len(h.name) - 2; i >= 0 {
		return h.address[i]
	}
	return 0
}

func (h *htmlImages) readAddress(c byte) {
	switch {
	case h.closer == 0 && isSpace(c):
	case h.closer == 0 && (c == '"' || c == '\''):
		h.closer = c
	case c == h.closer, h.closer <= ' ' && (isSpace(c) || c == '>' || h.inCSS && c == ')'):
		h.endAddress()
	default:
		h.closer = max(h.closer, ' ')
		h.address = append(h.address, c)
		if len(h.address) >= maxAddress {
			h.found, h.address = append(h.found, string(h.address)), h.address[:0]
		}
	}
}

func (h *htmlImages) endAddress() {
	if len(h.address) > 0 {
		h.found = append(h.found, string(h.address))
	}
	h.reading, h.closer, h.address = false, 0, h.address[:0]
}
