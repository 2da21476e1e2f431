package images

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
)

const (
	// maxLabel is CommonMark's limit on a reference's label, 999 characters, in bytes.
	maxLabel = 4 * 999
	// maxReferences bounds the labels and definitions that are remembered. Past it, every definition counts.
	maxReferences = 256
)

// markdownImages finds ![alt](address), and ![alt][label] or ![label] with
// "[label]: address" before or after it.
type markdownImages struct {
	found []string

	previous byte
	escaped  bool
	// blank is true while the line holds only white space.
	blank bool

	// label is the text since the last "[", and inImage says that it belongs to an image.
	label   []byte
	inLabel bool
	inImage bool
	// afterImage is true just after an image's "]".
	afterImage bool
	// ambiguous is true for the rest of a paragraph in which an alt text held
	// brackets, code or HTML. Renderers disagree on where that ends, so every link counts.
	ambiguous bool

	// wanted holds the labels that images refer to, and defined the definitions that none has yet.
	wanted   map[string]bool
	defined  map[string][]string
	kept     int
	wantsAll bool

	destination destination
}

// A destination is the address being read after "](" or "]:".
type destination struct {
	active bool
	// label is that of the definition, where defines is true.
	label   string
	defines bool
	text    []byte
	angled  bool
	depth   int
}

func (m *markdownImages) open() bool {
	d := &m.destination
	return m.inImage || m.afterImage || d.active && (!d.defines || m.wants(d.label))
}

func (m *markdownImages) read(c byte) {
	if m.destination.active {
		m.readAddress(c)
	}
	closed, image := m.previous == ']' && !m.inLabel, m.afterImage
	m.afterImage = false
	switch {
	case m.escaped && !isSpace(c):
		m.extendLabel(c)
	case c == '(' && m.previous == ']' && (image || m.ambiguous):
		m.endAddress()
		m.destination = destination{active: true}
	case c == ':' && closed:
		m.endAddress()
		m.destination = destination{active: true, defines: true, label: labelName(m.label)}
	case c == '[':
		m.ambiguous = m.ambiguous || m.inImage
		m.label, m.inLabel, m.inImage = m.label[:0], true, m.previous == '!' || image
	case c == ']':
		m.endLabel()
	case c == '\n' && m.blank:
		m.inLabel, m.inImage, m.ambiguous = false, false, false
	default:
		m.ambiguous = m.ambiguous || m.inImage && (c == '`' || c == '<')
		m.extendLabel(c)
	}
	m.escaped = c == '\\' && !m.escaped
	m.blank = c == '\n' || m.blank && (c == ' ' || c == '\t' || c == '\r')
	m.previous = c
}

func (m *markdownImages) extendLabel(c byte) {
	if !m.inLabel {
		return
	}
	if len(m.label) < maxLabel {
		m.label = append(m.label, c)
	} else if m.inImage {
		m.ambiguous = true
		m.inImage = false
	}
}

func (m *markdownImages) endLabel() {
	if m.inImage || m.ambiguous && m.inLabel {
		m.want(labelName(m.label))
	}
	if !m.inLabel {
		m.label = m.label[:0]
	}
	m.afterImage, m.inImage, m.inLabel = m.inImage, false, false
}

func (m *markdownImages) wants(label string) bool { return m.wantsAll || m.wanted[label] }

func (m *markdownImages) want(label string) {
	if m.wanted == nil {
		m.wanted = map[string]bool{}
	}
	if len(m.wanted) < maxReferences {
		m.wanted[label] = true
	} else {
		m.wantsAll = true
	}
	m.found = append(m.found, m.defined[label]...)
	delete(m.defined, label)
}

func (m *markdownImages) readAddress(c byte) {
	d := &m.destination
	starting := len(d.text) == 0 && !d.angled
	switch {
	case starting && c == '\n' && m.blank:
		m.endAddress()
	case starting && (isSpace(c) || c == '>'):
		// A block quote's mark may stand before an address on the next line.
	case starting && c == '<':
		d.angled = true
	case c == '\n', !d.angled && isSpace(c), !m.escaped && (d.angled && c == '>' || !d.angled && c == ')' && d.depth == 0):
		m.endAddress()
	default:
		if c == '(' && !m.escaped {
			d.depth++
		} else if c == ')' && !m.escaped {
			d.depth--
		}
		d.text = append(d.text, c)
		if len(d.text) >= maxAddress {
			rest := *d
			rest.text = nil
			m.endAddress()
			m.destination = rest
		}
	}
}

var markdownEscape = regexp.MustCompile(`\\([[:punct:]])`)

func (m *markdownImages) endAddress() {
	d := m.destination
	m.destination = destination{}
	if len(d.text) == 0 {
		return
	}
	address := markdownEscape.ReplaceAllString(string(d.text), "$1")
	if !d.defines || m.wants(d.label) || m.kept >= maxReferences {
		m.found = append(m.found, address)
		return
	}
	if m.defined == nil {
		m.defined = map[string][]string{}
	}
	m.defined[d.label] = append(m.defined[d.label], address)
	m.kept++
}

// labelName is equal for all labels that any renderer takes as equal.
func labelName(label []byte) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, cases.Fold().String(string(label)))
}
