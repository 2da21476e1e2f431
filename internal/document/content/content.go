// Package content holds the text that is read out of a file, whatever the file's format.
package content

import (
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
	// Text is UTF-8. Each section starts with its name in square brackets.
	Text string
	// Hidden are the parts of Text that a person who looks at the file does not see, in order.
	Hidden []Span
	// Sections are the pages, sheets, slides and other parts that have text, in order.
	Sections []Section
	// Unread gives a reason for each kind of content that was not read. It holds none of the file's text.
	Unread []string
	// Digest stands for Text and Hidden in the key of a cache.
	Digest [sha256.Size]byte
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

// Builder collects a Content. Its zero value is ready for use.
type Builder struct {
	content Content
	text    []byte
	// section is the name of a section that has no text yet.
	section string
	// space is written only if more text follows it.
	space []byte
	// hiding is true while the last span of content.Hidden may still grow.
	hiding bool
	full   bool
}

// Section starts a section. One that gets no text is left out.
func (b *Builder) Section(name string) {
	b.endHidden()
	b.section = strings.Join(strings.Fields(strings.Map(printable, name)), " ")
}

// Line ends the line, unless it has just been ended.
func (b *Builder) Line() {
	if !slices.Contains(b.space, '\n') {
		b.space = append(b.space[:0], '\n')
	}
}

// Paragraph leaves an empty line.
func (b *Builder) Paragraph() { b.space = append(b.space[:0], "\n\n"...) }

// Write adds text. Hidden texts with only white space between them make one span.
func (b *Builder) Write(text string, hidden bool) {
	text = strings.Map(printable, text)
	words := strings.TrimSpace(text)
	if words == "" {
		b.addSpace(text)
		return
	}
	start := strings.Index(text, words)
	b.addSpace(text[:start])
	b.addWords(words, hidden)
	b.addSpace(text[start+len(words):])
}

// Note adds a text that stands by itself, such as a comment or a property.
func (b *Builder) Note(text string, hidden bool) {
	if strings.TrimSpace(text) != "" {
		b.endHidden()
		b.Paragraph()
		b.Write(text, hidden)
		b.endHidden()
		b.Paragraph()
	}
}

func (b *Builder) addSpace(space string) {
	const most = 256
	b.space = append(b.space, space...)
	if len(b.space) > most {
		b.Paragraph()
	}
}

func (b *Builder) addWords(words string, hidden bool) {
	if b.full {
		return
	}
	if !hidden {
		b.endHidden()
	}
	if b.section != "" {
		b.startSection()
	}
	if room := MaxText - len(b.text) - len(b.space); len(words) > room {
		b.full = true
		b.Unread("the text past %d MiB was not read", MaxText>>20)
		words = strings.ToValidUTF8(words[:max(room, 0)], "")
	}
	if len(b.text) > 0 {
		b.text = append(b.text, b.space...)
	}
	if hidden && !b.hiding {
		b.hiding, b.content.Hidden = true, append(b.content.Hidden, Span{Start: len(b.text)})
	}
	b.text, b.space = append(b.text, words...), b.space[:0]
}

func (b *Builder) startSection() {
	if len(b.text) > 0 {
		b.text = append(b.text, "\n\n"...)
	}
	b.content.Sections = append(b.content.Sections, Section{b.section, len(b.text)})
	b.text, b.section = fmt.Appendf(b.text, "[%s]", b.section), ""
	b.Paragraph()
}

// endHidden closes the open span. A hidden sentence becomes a paragraph of its own, so that
// cutting it takes no visible text along. A table's cell stays in its row.
func (b *Builder) endHidden() {
	if !b.hiding {
		return
	}
	b.hiding = false
	span := &b.content.Hidden[len(b.content.Hidden)-1]
	if hasWords(string(b.text[span.Start:]), sentenceWords) {
		if before := string(b.text[max(span.Start-2, 0):span.Start]); before != "" && before != "\n\n" && !strings.HasSuffix(before, "\t") {
			added := "\n\n"
			if strings.HasSuffix(before, "\n") {
				added = "\n"
			}
			b.text = slices.Insert(b.text, span.Start, []byte(added)...)
			span.Start += len(added)
		}
		if !slices.Contains(b.space, '\t') {
			b.Paragraph()
		}
	}
	span.End = len(b.text)
}

func hasWords(text string, n int) bool {
	for range strings.FieldsSeq(text) {
		if n--; n == 0 {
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
	b.endHidden()
	b.content.Text = string(b.text)
	// No text holds a zero byte, so the spans cannot be taken for text.
	hashed := append(b.text, 0)
	for _, span := range b.content.Hidden {
		hashed = binary.AppendUvarint(binary.AppendUvarint(hashed, uint64(span.Start)), uint64(span.End))
	}
	b.content.Digest = sha256.Sum256(hashed)
	return b.content
}
