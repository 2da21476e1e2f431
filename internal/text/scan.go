package text

import (
	"strings"
	"unicode/utf8"

	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/layout"
)

// maxNesting bounds how often one byte is decoded. Deeper strings are read as
// prose, in which escapes still count as what they stand for.
const maxNesting = 8

// level is where a piece of text stands in the passage.
type level struct {
	depth, nesting uint8
	// lines, if set, are the lines whose prefixes were taken off this piece, and that are still to come.
	lines []layout.Line
}

// scanner reads one piece of text as prose, and hands the data in it to scanners of their own.
type scanner struct {
	d *Doc
	s string // ends where the piece does
	level

	// What is known about the next token.
	brk      Break
	next     Flags
	newlines int
	stop     bool // a full stop has passed
	enclosed bool // and a quotation mark or bracket after it, so a small letter goes on with the sentence
	inWord   bool // the last token was a word
	lineLen  int  // of the line before the pending newlines

	lineStart    int
	lineComment  bool
	blockComment bool
	fenced       bool
	yaml         yamlState
	table        tableState
	code         codeState
	// names has a bit for each of the last lines that was one bare name, as in a listing of files.
	names uint8

	// Offsets before which a search has failed, so that none is made twice.
	noAddress, noName, noLiteral, noComment int
}

// read adds the tokens of s[start:end].
func (d *Doc) read(s string, start, end int, at level) {
	sc := scanner{d: d, s: s[:end], level: at, brk: Record}
	s = sc.s
	if at.lines == nil && layout.IsPlainLine(s[start:]) {
		sc.lineStart = start
		sc.prose(start)
		return
	}
	if sc.wholeString(start) {
		return
	}
	if at.nesting < maxNesting {
		inner, lines, ok := layout.Unframe(s, start, at.lines, d.nextMap())
		if ok {
			d.readDecoded(inner, level{at.depth, at.nesting + 1, lines})
			return
		}
	}
	sc.prose(sc.line(start))
}

// prose reads from i to the end of the piece.
func (sc *scanner) prose(i int) {
	for s := sc.s; i < len(s); {
		switch c := s[i]; {
		case c == ' ' && sc.table.aligned:
			i = sc.alignedGap(i)
		case c == ' ':
			sc.next |= Spaced
			i++
		case fold.ASCII[c] != 0:
			i = sc.word(i)
		case c == '\n':
			sc.endLine(i)
			i = sc.line(i + 1)
		case plainMark[c], c == ',' && !sc.table.inRow:
			sc.mark(i, i+1, rune(c), c)
			i++
		default:
			i = sc.other(i)
		}
	}
}

// plainMark is true of the ASCII marks that start no structure and no escape.
var plainMark = func() (table [256]bool) {
	for _, c := range ".:()-_!?=>]}+$%@^~" {
		table[c] = true
	}
	return table
}()

// other reads whatever is not a space or an ASCII word.
func (sc *scanner) other(i int) int {
	if end := sc.structure(i); end > i {
		return end
	}
	r, size := fold.RuneAt(sc.s, i)
	c := sc.d.chars.Char(r)
	switch c.Class {
	case fold.Newline:
		sc.endLine(i)
		return sc.line(i + size)
	case fold.Space:
		sc.next |= Spaced
	case fold.Lower, fold.Upper, fold.Digit:
		return sc.word(i)
	case fold.Glyph:
		sc.emit(i, i+size, Glyph, 0, sc.write(0, r, c))
	case fold.Punctuation:
		sc.mark(i, i+size, r, c.Folded[0])
	case fold.Symbol:
		sc.emit(i, i+size, Punct, Quiet, sc.write(0, r, c))
	}
	return i + size
}

// structure reads the data or markup that starts at i, if any does, and returns its end.
func (sc *scanner) structure(i int) int {
	switch sc.s[i] {
	case '{', '[':
		return sc.literal(i)
	case '"', '\'':
		return sc.quote(i)
	case '`':
		return sc.codeString(i)
	case '\\':
		return layout.WrittenColourEnd(sc.s, i)
	case '<':
		return sc.markup(i)
	case ',', ';', '\t', '|':
		return sc.cell(i)
	case '/', '*', '#':
		return sc.comment(i)
	}
	return i
}

// write appends a character to the n bytes of the next token's folded form.
func (sc *scanner) write(n int, r rune, c fold.Char) int {
	buf := sc.d.scratch()
	switch {
	case n+max(len(c.Folded), utf8.UTFMax) > MaxFolded:
		return n
	case c.Folded == "":
		return n + utf8.EncodeRune(buf[n:], r)
	}
	return n + copy(buf[n:], c.Folded)
}

func (sc *scanner) mark(start, end int, r rune, m byte) {
	var flags Flags
	switch m {
	case '*', '_', '`', '~', '\\':
		flags = Quiet
	case '"', '\'':
		flags = sc.direction(r, end)
		if m == '\'' && flags == 0 {
			return // an apostrophe only parts two words
		}
	}
	closes := flags&(Closing|Quiet) != 0 || m == ')' || m == ']'
	stop := sc.stop && closes && sc.next&Spaced == 0
	abbreviated := m == '.' && sc.afterAbbreviation()
	ended := closes && sc.brk == Sentence && sc.next&Spaced == 0 // the sentence ends after this mark
	if ended {
		sc.brk = NoBreak
	}
	sc.d.scratch()[0] = m
	sc.emitHashed(start, end, Punct, flags, 1, hashByte(hashSeed, m))
	sc.enclosed = stop
	sc.stop = stop || (m == '.' || m == '!' || m == '?') && !abbreviated
	if ended || sc.stop && r >= '。' {
		sc.atLeast(Sentence) // no space follows a full-width stop
	}
}

// direction tells an opening quotation mark from a closing one by its neighbours.
func (sc *scanner) direction(r rune, end int) Flags {
	after := fold.Space
	if end < len(sc.s) {
		next, _ := fold.RuneAt(sc.s, end)
		after = sc.d.chars.Char(next).Class
	}
	wordAfter := after >= fold.Lower && after <= fold.Glyph
	glued := sc.next&Spaced == 0 && sc.brk <= Sentence
	switch {
	case strings.ContainsRune("«„「『", r):
		return Opening
	case strings.ContainsRune("»”」』", r):
		return Closing
	case glued && sc.inWord && wordAfter:
		if r == '“' {
			return Opening
		}
		return 0
	case wordAfter, !glued && after != fold.Space && after != fold.Newline:
		return Opening
	}
	return Closing
}

func (sc *scanner) afterAbbreviation() bool {
	if !sc.inWord {
		return false
	}
	t := &sc.d.Tokens[len(sc.d.Tokens)-1]
	switch string(sc.d.Folded(t)) {
	case "mr", "mrs", "dr", "vs", "prof":
		return true
	case "e", "g":
		return !t.Has(Spaced)
	}
	return false
}

// inherited returns the flags that a token has from where it stands.
func (sc *scanner) inherited() Flags {
	if sc.lineComment || sc.blockComment {
		return Comment
	}
	return 0
}

func (sc *scanner) atLeast(b Break) { sc.brk = max(sc.brk, b) }

// emit adds a token whose folded form is the first n bytes of the scratch space.
func (sc *scanner) emit(start, end int, kind Kind, flags Flags, n int) {
	sc.emitHashed(start, end, kind, flags, n, Hash(sc.d.scratch()[:n]))
}

// startsSentence judges a token that follows a full stop on its line.
func (sc *scanner) startsSentence(kind Kind, flags Flags, end int) bool {
	if sc.next&Spaced == 0 { // text that has lost its line breaks
		return kind == Word && flags&(Capital|Upper) == Capital && strings.HasPrefix(sc.s[end:], " ")
	}
	return !sc.enclosed || kind != Word || flags&Capital != 0
}

func (sc *scanner) emitHashed(start, end int, kind Kind, flags Flags, n int, hash uint64) {
	if sc.newlines > 0 {
		sc.atLeast(sc.lineBreak(kind, flags))
		sc.newlines = 0
	} else if sc.stop && sc.startsSentence(kind, flags, end) {
		sc.atLeast(Sentence)
	}
	sc.d.add(start, end, n, hash, kind, sc.brk, flags|sc.next|sc.inherited(), sc.depth)
	sc.brk, sc.next, sc.stop, sc.inWord = NoBreak, 0, false, kind <= Address
}
