package text

import "strings"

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
	case sc.stop, kind > Address && flags&Opening == 0, !wrapped && !small:
		return Line
	case wrapped && small:
		return NoBreak
	}
	return Wrap
}

// line reads what stands before the text of the line that starts at i, and returns where the text starts.
func (sc *scanner) line(i int) int {
	s := sc.s
	sc.lineStart = i
	i = skipLineNumber(s, skipSpaces(s, i))
	if i == len(s) || s[i] == '\n' || s[i] == '\r' {
		return i
	}
	if sc.continuesScalar(i) {
		return i
	}
	wasComment := sc.lineComment
	i, sc.lineComment = sc.skipMarkers(i)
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

func skipSpaces(s string, i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\t') {
		i++
	}
	return i
}

// skipLineNumber passes the number that a file viewer puts before each line.
func skipLineNumber(s string, i int) int {
	end := i
	for end < len(s) && asciiClass[s[end]] == isDigit {
		end++
	}
	if rest, ok := strings.CutPrefix(s[end:], "→"); ok && end > i {
		return skipSpaces(s, len(s)-len(rest))
	}
	if end > i && i > 0 && s[i-1] == ' ' && strings.HasPrefix(s[end:], "\t") {
		return skipSpaces(s, end)
	}
	return i
}

// skipMarkers passes the marks of a quoted mail or a comment, so that its sentences run on from line to line.
func (sc *scanner) skipMarkers(i int) (end int, comment bool) {
	s := sc.s
	for i < len(s) {
		alone := i+1 == len(s) || s[i+1] <= ' '
		switch {
		case strings.HasPrefix(s[i:], "//"):
			i, comment = len(s)-len(strings.TrimLeft(s[i:], "/!")), true
		case s[i] == '#' && alone:
			i, comment = i+1, true
		case s[i] == '>' && alone, s[i] == '*' && alone && sc.blockComment:
			i++
		default:
			return i, comment
		}
		i = skipSpaces(s, i)
	}
	return i, comment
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
	for language < len(sc.s) && isLetter(sc.s[language]) {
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

func lineEnd(s string, i int) int {
	if n := strings.IndexByte(s[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(s)
}
