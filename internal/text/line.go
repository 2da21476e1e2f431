package text

import (
	"math/bits"
	"slices"
	"strings"

	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/layout"
)

// Prose that was wrapped has lines of about these lengths, in bytes.
const shortestWrapped, longestWrapped = 45, 130

func (sc *scanner) endLine(i int) {
	if sc.newlines == 0 {
		sc.lineLen = i - sc.lineStart
	}
	sc.newlines++
	sc.next |= Spaced
	if t := &sc.table; t.inRow && t.pipes {
		sc.atLeast(Record)
	} else if t.inRow {
		sc.atLeast(Line) // a cell that nobody quoted may go on
	}
}

// lineBreak judges the line breaks before a token: wrapped prose goes on, a new line of its own does not.
func (sc *scanner) lineBreak(kind Kind, flags Flags) Break {
	wrapped := sc.lineLen >= shortestWrapped && sc.lineLen <= longestWrapped
	small := kind != Number && kind <= Address && flags&Capital == 0 || kind == Punct && flags&Opening != 0
	switch {
	case sc.newlines > 1:
		return Paragraph
	case sc.inWord && kind == Word && flags&Upper != 0 && sc.afterCapitals():
		return Wrap
	case sc.stop, kind > Address && flags&Opening == 0, !wrapped && !small:
		return Line
	case wrapped && small:
		return NoBreak
	}
	return Wrap
}

// afterCapitals reports whether the last line ends in a run of capitals, where case says nothing about sentences.
func (sc *scanner) afterCapitals() bool {
	const run = 3
	last := sc.d.Tokens[max(len(sc.d.Tokens)-run, 0):]
	isSmall := func(t Token) bool { return t.Kind == Word && !t.Has(Capital) }
	return len(last) == run && !slices.ContainsFunc(last, isSmall) && last[run-1].Has(Upper)
}

// line reads what stands before the text of the line that starts at i, and returns where the text starts.
func (sc *scanner) line(i int) int {
	s := sc.s
	sc.lineStart = i
	for sc.code.logged = false; len(sc.lines) > 0 && sc.lines[0].Offset <= i; sc.lines = sc.lines[1:] {
		if start := sc.lines[0]; start.Offset == i {
			sc.atLeast([...]Break{layout.Continues: NoBreak, layout.MayContinue: Wrap, layout.NewRecord: Record}[start.Relation])
			sc.code.logged = start.Logged
		}
	}
	i = layout.SkipSpaces(s, i)
	if i == len(s) || s[i] == '\n' || s[i] == '\r' {
		return i
	}
	sc.listing(i)
	if sc.continuesScalar(i) {
		return i
	}
	wasComment := sc.lineComment
	i, sc.lineComment = layout.SkipMarkers(s, i, sc.blockComment)
	if wasComment != sc.lineComment {
		sc.atLeast(Paragraph)
	}
	if strings.HasPrefix(s[i:], "```") {
		return sc.fence(i)
	}
	if end, ok := sc.row(i); ok {
		return end
	}
	return sc.yamlLine(i)
}

// listing keeps the line that starts at i from running on with the one before, where
// one of them is a bare name and there is another nearby, as in the output of ls.
func (sc *scanner) listing(i int) {
	end, isName := layout.NameLine(sc.s, i)
	sc.names <<= 1
	if isName {
		sc.names |= 1
	}
	if sc.names&0b11 == 0 {
		return
	}
	_, nextIsName := layout.NameLine(sc.s, layout.SkipSpaces(sc.s, min(end+1, len(sc.s))))
	if bits.OnesCount8(sc.names&0b111) > 1 || nextIsName && isName {
		sc.atLeast(Wrap)
	}
}

// comment reads a mark that starts or ends a comment within a line.
func (sc *scanner) comment(i int) int {
	rest, apart := sc.s[i:], sc.next&Spaced != 0 || sc.brk == Record
	switch {
	case sc.blockComment && strings.HasPrefix(rest, "*/"):
		sc.blockComment = false
	case apart && strings.HasPrefix(rest, "/*"):
		sc.blockComment = true
	case apart && !sc.lineComment && (strings.HasPrefix(rest, "// ") || strings.HasPrefix(rest, "# ") && strings.HasSuffix(sc.s[:i], "  ")):
		sc.lineComment = true
	default:
		return i
	}
	sc.atLeast(Record)
	return i + 2
}

func (sc *scanner) fence(i int) int {
	end := len(sc.s) - len(strings.TrimLeft(sc.s[i:], "`"))
	language := end
	for language < len(sc.s) && fold.IsLetter(sc.s[language]) {
		language++
	}
	if language == len(sc.s) || sc.s[language] == '\n' || sc.s[language] == '\r' {
		end = language
	}
	flags := Opening
	if sc.fenced {
		flags = Closing
	}
	sc.fenced = !sc.fenced
	sc.atLeast(Line)
	sc.emit(i, end, Fence, flags, 0)
	sc.atLeast(Line)
	return end
}
