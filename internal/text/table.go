package text

import (
	"strings"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/layout"
)

// tableState is what the lines so far say about rows of cells.
type tableState struct {
	delimiter byte // of CSV, once two lines have agreed on it
	inRow     bool
	// aligned is true in a table whose cells are set apart by runs of spaces.
	aligned bool
	pipes   bool // the line up to judged is a row of a Markdown table
	judged  int
	lineEnd int // of the line last measured, which escaped line breaks do not end
}

// row reports whether the line whose text starts at i is a row of CSV, and reads its first cell if that is quoted.
func (sc *scanner) row(i int) (int, bool) {
	t := &sc.table
	t.inRow = false
	if i < t.lineEnd {
		return i, false
	}
	t.lineEnd = layout.LineEnd(sc.s, i)
	line := sc.s[i:t.lineEnd]
	rest := sc.s[min(t.lineEnd+1, len(sc.s)):]
	if t.delimiter == 0 && rest != "" {
		t.delimiter = layout.Delimiter(line, rest)
	}
	wasAligned := t.aligned
	staysAligned := wasAligned && sc.newlines <= 1 && (strings.Contains(line, "  ") || layout.IsRule(line))
	t.aligned = staysAligned || layout.IsAlignedHeader(sc.s[sc.lineStart:t.lineEnd], rest)
	if wasAligned || t.aligned {
		sc.atLeast(Record)
	}
	if t.delimiter == 0 || layout.Cells(line, t.delimiter) < 2 && !strings.HasPrefix(line, `"`) {
		return i, false
	}
	t.inRow = true
	sc.atLeast(Record)
	return sc.quotedCell(i), true
}

// alignedGap reads the spaces at i, which end a cell if there are several.
func (sc *scanner) alignedGap(i int) int {
	end := layout.SkipSpaces(sc.s, i)
	sc.next |= Spaced
	if end > i+1 {
		sc.atLeast(Record)
	}
	return end
}

// cell reads the delimiter at i, if it is one, and a quoted cell after it.
func (sc *scanner) cell(i int) int {
	t := &sc.table
	switch c := sc.s[i]; {
	case c == '|' && sc.inPipeRow(i) && layout.IsDelimiter(sc.s, i):
		sc.atLeast(Record)
		t.inRow = true
		return i + 1
	case t.inRow && c == t.delimiter && layout.IsDelimiter(sc.s, i):
		sc.atLeast(Record)
		return sc.quotedCell(i + 1)
	}
	return i
}

func (sc *scanner) quotedCell(i int) int {
	if i == len(sc.s) || sc.s[i] != '"' || sc.nesting >= maxNesting {
		return i
	}
	closer := layout.UndoubledQuote(sc.s, i+1, '"')
	if layout.EndsLine(sc.s, closer) || closer < len(sc.s) && sc.s[closer+1] == sc.table.delimiter {
		return sc.quoted(i, closer, decode.Quoting{Doubled: '"'})
	}
	return i
}

// inPipeRow tells a table's pipes from a shell's and a chat template's.
func (sc *scanner) inPipeRow(i int) bool {
	t := &sc.table
	if i >= t.judged {
		t.judged = layout.LineEnd(sc.s, i)
		line := strings.TrimSpace(sc.s[sc.lineStart:t.judged])
		t.pipes = line[0] == '|' || line[len(line)-1] == '|' && strings.Count(line, "|") > 1 || strings.Count(line, " | ") > 1
	}
	return t.pipes
}
