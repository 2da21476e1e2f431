package content

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Visibility is how a text shows to a person who looks at the file.
type Visibility uint8

const (
	// Visible text is in plain sight.
	Visible Visibility = iota
	// Hidden text cannot be made out but takes room, so its spaces still part the words around it.
	Hidden
	// Vanished text takes no room.
	Vanished
	// Deleted text is a tracked deletion, and takes no room either.
	Deleted
	// property is hidden text in a section whose name says so.
	property
)

// label is what opens such a text in Content.Text. A square bracket closes it.
func (v Visibility) label() string {
	switch v {
	case Hidden, Vanished:
		return "[hidden: "
	case Deleted:
		return "[deleted: "
	default:
		return ""
	}
}

// IsDeleted reports whether a span of Hidden is a tracked deletion.
func (c *Content) IsDeleted(span Span) bool {
	return strings.HasSuffix(c.Text[:span.Start], Deleted.label())
}

// WithoutEmptyLabels drops from a cleaned text the labels whose text has been cut.
func WithoutEmptyLabels(text string) string {
	for _, v := range [...]Visibility{Hidden, Deleted} {
		empty := v.label() + "]"
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\n\n"+empty+"\n\n", "\n\n"), empty, "")
	}
	return text
}

// Piece is a part of a line as the file has it.
type Piece struct {
	// Text stands at Start in Content.Text, but for the spaces at its ends.
	Text  string
	Start int
}

// run is a part of the open line, which ends at an offset in the input.
type run struct {
	end int
	Visibility
}

// Write adds text that is either visible or Hidden.
func (b *Builder) Write(text string, hidden bool) {
	if hidden {
		b.WriteAs(text, Hidden)
	} else {
		b.WriteAs(text, Visible)
	}
}

// WriteAs adds text. Hidden texts with only white space between them make one span.
func (b *Builder) WriteAs(text string, v Visibility) {
	for text = strings.Map(printable, text); ; {
		i := strings.IndexAny(text, "\n\t")
		if i < 0 {
			b.extendLine(text, v)
			return
		}
		b.extendLine(text[:i], v)
		if v == Vanished || v == Deleted {
			b.extendLine(" ", v)
		} else {
			b.endLine()
			b.addSpace(text[i : i+1])
			b.input++
		}
		text = text[i+1:]
	}
}

func (b *Builder) extendLine(text string, v Visibility) {
	const mostRuns = 1 << 14
	if text == "" || b.full {
		return
	}
	if v == Hidden && isBlank(text) {
		v = Visible
	}
	if len(b.runs) == 0 || b.runs[len(b.runs)-1].Visibility != v {
		b.runs = append(b.runs, run{Visibility: v})
	}
	b.line = append(b.line, text...)
	b.input += len(text)
	b.runs[len(b.runs)-1].end = b.input
	if len(b.text)+len(b.line) > MaxText || len(b.runs) == mostRuns {
		b.endLine()
	}
}

// endLine writes the open line, which in a table is a cell.
func (b *Builder) endLine() {
	line, runs := string(b.line), b.runs
	b.line, b.runs = b.line[:0], b.runs[:0]
	if len(runs) == 1 {
		b.put(line, b.input, runs[0].Visibility)
		return
	}
	pieces, start, shows := make([]Piece, len(runs)), 0, false
	for i, r := range runs {
		end := len(line) - (b.input - r.end)
		pieces[i].Text, start = line[start:end], end
		shows = shows || r.Visibility == Visible && !isBlank(pieces[i].Text)
	}
	if shows {
		b.putVisible(pieces, runs)
	}
	b.putHidden(pieces, runs)
	if shows {
		b.recordSplit(pieces, runs)
	}
}

// putVisible writes a line as a person reads it, so that hidden text splits no word and changes no number.
func (b *Builder) putVisible(pieces []Piece, runs []run) {
	for i, r := range runs {
		text := pieces[i].Text
		switch {
		case r.Visibility == Visible:
			rest := text
			if i > 0 && len(b.space) > 0 {
				rest = strings.TrimLeft(text, " ")
			}
			pieces[i].Start = b.put(rest, r.end, Visible) - (len(text) - len(rest))
		case r.Visibility == Hidden && len(b.space) == 0 && text != strings.TrimSpace(text):
			b.addSpace(" ")
		}
	}
}

// putHidden writes the rest of the line after that.
func (b *Builder) putHidden(pieces []Piece, runs []run) {
	for i, r := range runs {
		switch text := pieces[i].Text; {
		case isBlank(text):
			if b.hiding != Visible {
				b.addSpace(text)
			}
		case r.Visibility == Visible:
			b.endHidden()
		default:
			pieces[i].Start = b.put(text, r.end, r.Visibility)
		}
	}
}

// recordSplit keeps the file's own order of a line with a few hidden words. A hidden sentence is judged by itself.
func (b *Builder) recordSplit(pieces []Piece, runs []run) {
	short := false
	for i, r := range runs {
		if r.Visibility != Visible && hasWords(pieces[i].Text, sentenceWords) {
			pieces[i].Text = ""
		} else if r.Visibility != Visible {
			short = true
		}
	}
	if short && !b.full {
		b.content.Splits = append(b.content.Splits, slices.DeleteFunc(pieces, func(p Piece) bool { return p.Text == "" }))
	}
}

// EndPage follows the running text of a page, whose first sentence may have begun on the page before.
func (b *Builder) EndPage() {
	b.endLine()
	if b.first.Text == "" || b.full {
		return
	}
	before := b.pageEnd
	b.pageEnd = b.last
	text, hyphenated := strings.CutSuffix(before.Text, "-")
	if end, _ := utf8.DecodeLastRuneInString(text); !unicode.IsLetter(end) && end != ',' {
		return
	}
	before.Text = text
	if !hyphenated {
		before.Text += " "
	}
	b.content.Splits = append(b.content.Splits, []Piece{before, b.first})
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
