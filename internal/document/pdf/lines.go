package pdf

import (
	"math"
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

// readLines returns the text of a page in PDFium's reading order.
func (f *file) readLines(page uint64, d *drawing) []line {
	text := f.call("FPDFText_LoadPage", page)
	defer f.call("FPDFText_ClosePage", text)
	characters := f.characters(text)
	objectAt := func(i int) uint64 { return f.call("FPDFText_GetTextObject", text, uint64(i)) }
	lines := []line{{}}
	var r *run
	for i, known := 0, 0; i < len(characters); i++ {
		c, last := characters[i], &lines[len(lines)-1]
		switch {
		case c == '\r' || c == '\n':
			if len(last.pieces) > 0 {
				lines = append(lines, line{})
			}
			continue
		case c == splitWord || c == splitWordInBulk:
			last.add('\u00ad', nil)
			lines = append(lines, line{})
			continue
		case c == ' ':
			last.add(c, nil)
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
		if utf16.IsSurrogate(c) && i+1 < len(characters) && utf16.IsSurrogate(characters[i+1]) {
			c = utf16.DecodeRune(c, characters[i+1])
			i++
		}
		last.add(c, r)
	}
	if len(lines[len(lines)-1].pieces) == 0 {
		return lines[:len(lines)-1]
	}
	return lines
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
				if unicode.IsLetter(c) || unicode.IsDigit(c) {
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
