// Package content holds the text that is read out of a file, whatever the file's format.
package content

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
)

const (
	// MaxText bounds the text of one file, in bytes. A 1,000-page report has about 3 MB.
	MaxText = 16 << 20
	// maxReasons bounds Content.Unread.
	maxReasons = 8
	// sentenceWords is the length from which hidden text is set apart from the text around it.
	sentenceWords = 4
)

// Content is what a file says.
type Content struct {
	// Text is UTF-8. Each section starts with its name in square brackets. Hidden text
	// follows the visible text of its line, labelled as "[hidden: ...]" or "[deleted: ...]".
	Text string
	// Hidden are the parts of Text that a person who looks at the file does not see, in order.
	Hidden []Span
	// Splits are the lines that another program may read in one piece, though Text has them in
	// several: those with a few hidden words, and those that run on over the end of a page.
	Splits [][]Piece
	// Sections are the pages, sheets, slides and other parts that have text, in order.
	Sections []Section
	// Unread gives a reason for each kind of content that was not read. It holds none of the file's text.
	Unread []string
	// Digest stands for Text, Hidden and Splits in the key of a cache.
	Digest [sha256.Size]byte

	// origins are in the order of Text.
	origins []origin
}

// Span is a range of byte offsets.
type Span struct{ Start, End int }

// Section is a part of a file with a name such as "page 3". The name of a sheet is the sender's text.
type Section struct {
	Name  string
	Start int
}

// Place names the section that an offset lies in.
func (c *Content) Place(offset int) string {
	i := sort.Search(len(c.Sections), func(i int) bool { return c.Sections[i].Start > offset })
	if i == 0 {
		return ""
	}
	return c.Sections[i-1].Name
}

// Bytes is about the memory that c takes.
func (c *Content) Bytes() int {
	n := 1024 + len(c.Text) + 16*cap(c.Hidden) + 48*cap(c.Sections) + 24*cap(c.Splits) + 24*cap(c.origins)
	for _, pieces := range c.Splits {
		for _, p := range pieces {
			n += 24 + len(p.Text)
		}
	}
	return n
}

// Builder collects a Content. Its zero value is ready for use.
type Builder struct {
	content Content
	text    []byte
	// section is the name of a section that has no text yet.
	section string
	// space is written only if more text follows it.
	space []byte
	// line and runs hold the text since the last line break or tab. It is the end of the input, whose length is input.
	line  []byte
	runs  []run
	input int
	// hiding is the kind of the last span of content.Hidden while it may still grow, and else Visible.
	hiding Visibility
	// first and last are the section's outermost texts with letters, which a page number lacks.
	// pageEnd is the last of the page before.
	first, last, pageEnd Piece
	full                 bool
}

// Section starts a section, and returns the name that it has in Content.Sections. One that gets no text is left out.
func (b *Builder) Section(name string) string {
	b.endLine()
	b.endHidden()
	b.first = Piece{}
	b.section = strings.Join(strings.Fields(strings.Map(printable, name)), " ")
	return b.section
}

// Line ends the line, unless it has just been ended.
func (b *Builder) Line() {
	b.endLine()
	if !slices.Contains(b.space, '\n') {
		b.space = append(b.space[:0], '\n')
	}
}

// Paragraph leaves an empty line.
func (b *Builder) Paragraph() {
	b.endLine()
	b.setSpace("\n\n")
}

// Note adds a text that stands by itself, such as a comment or a picture's description.
func (b *Builder) Note(text string, hidden bool) {
	if hidden {
		b.note(text, Hidden)
	} else {
		b.note(text, Visible)
	}
}

// Property adds a value such as the title. It is hidden text, but gets no label.
func (b *Builder) Property(text string) { b.note(text, property) }

func (b *Builder) note(text string, v Visibility) {
	if isBlank(text) {
		return
	}
	b.Paragraph()
	b.endHidden()
	b.setSpace("\n\n")
	b.WriteAs(text, v)
	b.Paragraph()
	b.endHidden()
}

func (b *Builder) setSpace(space string) { b.space = append(b.space[:0], space...) }

func (b *Builder) addSpace(space string) {
	const most = 256
	b.space = append(b.space, space...)
	if len(b.space) > most {
		b.setSpace("\n\n")
	}
}

// put writes a part of a line, which ends at an offset in the input.
// It returns the offset in the text at which the part starts, if its leading spaces are counted.
func (b *Builder) put(text string, inputEnd int, v Visibility) int {
	words := strings.TrimSpace(text)
	if words == "" {
		b.addSpace(text)
		return 0
	}
	lead := strings.Index(text, words)
	b.addSpace(text[:lead])
	b.addWords(words, inputEnd-len(text)+lead, v)
	b.addSpace(text[lead+len(words):])
	start := len(b.text) - len(words)
	if strings.ContainsFunc(words, unicode.IsLetter) {
		b.last = Piece{words, start}
		b.first = cmp.Or(b.first, b.last)
	}
	return start - lead
}

func (b *Builder) addWords(words string, input int, v Visibility) {
	if b.full {
		return
	}
	if v.label() != b.hiding.label() || v == Visible {
		b.endHidden()
	}
	if b.section != "" {
		b.startSection()
	}
	opens := v != Visible && b.hiding == Visible
	if opens {
		b.setApart(words)
	}
	if room := MaxText - len(b.text) - len(b.space); len(words) > room {
		b.full = true
		b.Unread("the text past %d MiB was not read", MaxText>>20)
		words = strings.ToValidUTF8(words[:max(room, 0)], "")
		if words == "" {
			return
		}
	}
	if len(b.text) > 0 {
		b.text = append(b.text, b.space...)
	}
	if opens {
		b.text = append(b.text, v.label()...)
		b.hiding, b.content.Hidden = v, append(b.content.Hidden, Span{Start: len(b.text)})
	}
	b.addOrigin(origin{Span{len(b.text), len(b.text) + len(words)}, input})
	b.text, b.space = append(b.text, words...), b.space[:0]
}

// setApart chooses the space before hidden words. A sentence becomes a paragraph of its own,
// so that cutting it takes no visible text along. A table's cell stays in its row.
func (b *Builder) setApart(words string) {
	switch {
	case slices.Contains(b.space, '\t'):
	case hasWords(words, sentenceWords):
		b.setSpace("\n\n")
	case !slices.Contains(b.space, '\n'):
		b.setSpace(" ")
	}
}

func (b *Builder) startSection() {
	if len(b.text) > 0 {
		b.text = append(b.text, "\n\n"...)
	}
	b.content.Sections = append(b.content.Sections, Section{b.section, len(b.text)})
	b.text, b.section = fmt.Appendf(b.text, "[%s]", b.section), ""
	b.setSpace("\n\n")
}

// endHidden closes the open span, and the paragraph too if it is a sentence.
func (b *Builder) endHidden() {
	if b.hiding == Visible {
		return
	}
	span := &b.content.Hidden[len(b.content.Hidden)-1]
	span.End = len(b.text)
	if hasWords(string(b.text[span.Start:]), sentenceWords) && !slices.Contains(b.space, '\t') {
		b.setSpace("\n\n")
	}
	if b.hiding.label() != "" {
		b.text = append(b.text, ']')
	}
	b.hiding = Visible
}

func hasWords(text string, n int) bool {
	for range strings.FieldsSeq(text) {
		n--
		if n == 0 {
			return true
		}
	}
	return false
}

// printable drops control characters and soft hyphens.
func printable(c rune) rune {
	switch {
	case c == '\n', c == '\t':
		return c
	case c == '\r', c == '\v', c == '\f':
		return '\n'
	case unicode.IsControl(c), c == '\u00ad':
		return -1
	}
	return c
}

// Full is true once MaxText is reached, so that reading on is of no use.
func (b *Builder) Full() bool { return b.full }

// Unread records that something was not read. Of many reasons, only the first ones and the last are kept.
func (b *Builder) Unread(format string, args ...any) {
	if reason := fmt.Sprintf(format, args...); !slices.Contains(b.content.Unread, reason) {
		b.content.Unread = append(b.content.Unread[:min(len(b.content.Unread), maxReasons-1)], reason)
	}
}

// Content returns what has been collected.
func (b *Builder) Content() Content {
	b.endLine()
	b.endHidden()
	b.content.Text = string(b.text)
	// No text holds a zero byte, so the spans cannot be taken for text.
	hashed := append(b.text, 0)
	for _, span := range b.content.Hidden {
		hashed = binary.AppendUvarint(binary.AppendUvarint(hashed, uint64(span.Start)), uint64(span.End))
	}
	for _, pieces := range b.content.Splits {
		hashed = append(hashed, 0)
		for _, p := range pieces {
			hashed = fmt.Appendf(hashed, "%d %d %s", p.Start, len(p.Text), p.Text)
		}
	}
	b.content.Digest = sha256.Sum256(hashed)
	return b.content
}
