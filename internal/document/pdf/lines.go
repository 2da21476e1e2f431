package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"llmproxy/internal/document/content"
)

// line is a line of a page.
type line struct {
	box
	// baseline and size are those of its largest run.
	baseline, size float64
	pieces         []piece
}

// piece is a part of a line that is either all hidden or all visible.
type piece struct {
	text   []rune
	hidden bool
}

// PDFium puts one of these in the place of a hyphen that splits a word, and no line break after it.
const splitWord, splitWordInBulk = 2, 0xfffe

// glyph is a character of a page.
type glyph struct {
	char rune
	// run is nil for a character that goes with the one before it, such as a space.
	run *run
	// index is PDFium's.
	index uint64
}

// readLines returns the text of a page in reading order.
func (f *file) readLines(page uint64, d *drawing) (lines []line) {
	text := f.call("FPDFText_LoadPage", page)
	defer f.call("FPDFText_ClosePage", text)
	for glyphs := withoutFalseBreaks(f.readGlyphs(text, d)); len(glyphs) > 0; {
		end := slices.IndexFunc(glyphs, func(g glyph) bool { return g.char == '\n' })
		if end < 0 {
			end = len(glyphs)
		}
		var l line
		ordered := f.inReadingOrder(text, glyphs[:end])
		for _, g := range f.withStrikes(text, withScripts(ordered)) {
			l.add(g.char, g.run)
		}
		if len(l.pieces) > 0 {
			lines = append(lines, l)
		}
		glyphs = glyphs[min(end+1, len(glyphs)):]
	}
	return lines
}

// withoutFalseBreaks drops the line breaks that PDFium puts before a superscript or subscript which is far out of line.
func withoutFalseBreaks(glyphs []glyph) []glyph {
	kept := glyphs[:0]
	for i, g := range glyphs {
		if g.char == '\n' && len(kept) > 0 && i+1 < len(glyphs) {
			before, after := kept[len(kept)-1], glyphs[i+1]
			follows := before.run != nil && after.run != nil && after.run.left > before.run.right-before.run.size/2
			if follows && scriptBeside(after, before, before) != inLine {
				continue
			}
		}
		kept = append(kept, g)
	}
	return kept
}

func (f *file) readGlyphs(text uint64, d *drawing) []glyph {
	characters := f.characters(text)
	objectAt := func(i int) uint64 { return f.call("FPDFText_GetTextObject", text, uint64(i)) }
	glyphs := make([]glyph, 0, len(characters))
	var r *run
	for i, known := 0, 0; i < len(characters); i++ {
		g := glyph{char: characters[i], index: uint64(i)}
		switch {
		case g.char == '\r' || g.char == '\n':
			if len(glyphs) > 0 && glyphs[len(glyphs)-1].char != '\n' {
				glyphs = append(glyphs, glyph{char: '\n'})
			}
			continue
		case g.char == splitWord || g.char == splitWordInBulk:
			glyphs = append(glyphs, glyph{char: '\u00ad', index: g.index}, glyph{char: '\n'})
			continue
		case g.char == ' ':
			glyphs = append(glyphs, g)
			continue
		case i >= known:
			// The characters of an object stand together, so one more look often settles several.
			const stride = 6
			object := objectAt(i)
			r = d.runs[object]
			if i+stride < len(characters) && object != 0 && objectAt(i+stride) == object {
				known = i + stride + 1
			}
		}
		if utf16.IsSurrogate(g.char) && i+1 < len(characters) && utf16.IsSurrogate(characters[i+1]) {
			g.char = utf16.DecodeRune(g.char, characters[i+1])
			i++
		}
		g.run = r
		glyphs = append(glyphs, g)
	}
	return glyphs
}

// characters returns a page's characters, at the indexes that PDFium has for them.
func (f *file) characters(text uint64) []rune {
	n := f.count("FPDFText_CountChars", text)
	buffer := f.allocate(2*n + 2)
	defer f.call("free", buffer)
	var characters []rune
	if f.count("FPDFText_GetText", text, 0, n, buffer) == n+1 {
		for _, unit := range f.units(buffer, n) {
			characters = append(characters, rune(unit))
		}
		return characters
	}
	// The quick way has left out characters, which shifts the indexes.
	for i := uint64(0); i < n && f.err == nil; i++ {
		characters = append(characters, rune(f.call("FPDFText_GetUnicode", text, i)))
	}
	return characters
}

// add takes the character's run, or nil for one that goes with the character before it.
func (l *line) add(c rune, r *run) {
	if len(l.pieces) == 0 && c == ' ' {
		return
	}
	if len(l.pieces) == 0 || r != nil && r.hidden != l.pieces[len(l.pieces)-1].hidden {
		l.pieces = append(l.pieces, piece{hidden: r != nil && r.hidden})
	}
	last := &l.pieces[len(l.pieces)-1]
	last.text = append(last.text, c)
	if r == nil {
		return
	}
	if l.size == 0 {
		l.box = r.box
	}
	l.box = l.union(r.box)
	if r.size > l.size {
		l.baseline, l.size = r.baseline, r.size
	}
}

func (l *line) String() string {
	var text strings.Builder
	for _, p := range l.pieces {
		text.WriteString(string(p.text))
	}
	return strings.TrimSpace(text.String())
}

// countLetters also counts the characters for which the font gives no meaning.
func countLetters(lines []line) (letters, unknown int) {
	for _, l := range lines {
		for _, p := range l.pieces {
			for _, c := range p.text {
				if unicode.IsLetter(c) || unicode.IsNumber(c) {
					letters++
				} else if unicode.IsControl(c) || c == utf8.RuneError || unicode.Is(unicode.Co, c) {
					unknown++
				}
			}
		}
	}
	return letters, unknown
}

// writeLines joins the lines that the layout wrapped, so that a sentence stands on one line.
func writeLines(b *content.Builder, lines []line) {
	for i := range lines {
		l := &lines[i]
		for n, p := range l.pieces {
			text := string(p.text)
			if n == len(l.pieces)-1 {
				text = strings.TrimRight(text, " ")
			}
			b.Write(text, p.hidden)
		}
		if i+1 < len(lines) {
			b.Write(separator(l, &lines[i+1]), false)
		}
	}
}

// separator returns what stands between a line and the next.
func separator(l, next *line) string {
	text, nextText := l.String(), next.String()
	end, _ := utf8.DecodeLastRuneInString(text)
	start, _ := utf8.DecodeRuneInString(nextText)
	// The height stands in where a Type 3 font has hidden the size.
	size, drop := max(l.size, l.height()/1.5), l.baseline-next.baseline
	sameSize := math.Abs(l.size-next.size) <= l.size/10
	goesOn := unicode.IsLower(start) && !strings.ContainsRune(".!?:;", end)
	switch {
	case end == '\u00ad':
		return ""
	case math.Abs(drop) < size/2 && sameSize:
		return " "
	case !sameSize, (drop < 0 || drop > 1.7*size) && !goesOn:
		return "\n\n"
	case !goesOn && !isFull(l, next, text, nextText):
		return "\n"
	case unicode.In(end, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return ""
	}
	return " "
}

// isFull reports whether a line of prose stops in mid-sentence because the next word did not fit.
func isFull(l, next *line, text, nextText string) bool {
	// A shorter line, in multiples of its font size, is more likely a heading or an item of a list.
	const shortest = 16
	end, _ := utf8.DecodeLastRuneInString(text)
	start, _ := utf8.DecodeRuneInString(nextText)
	if l.width() < shortest*l.size || !unicode.IsLetter(end) && end != ',' || !unicode.IsLetter(start) {
		return false
	}
	word, _, _ := strings.Cut(nextText, " ")
	return l.right+next.width()*float64(len(word)+1)/float64(len(nextText)) >= next.right
}
