package text

import "strings"

// tableState is what the lines so far say about rows of cells.
type tableState struct {
	delimiter byte // of CSV, once two lines have agreed on it
	inRow     bool
	pipes     bool // the line up to judged is a row of a Markdown table
	judged    int
	lineEnd   int // of the line last measured, which escaped line breaks do not end
}

// row reports whether the line whose text starts at i is a row of CSV, and reads its first cell if that is quoted.
func (sc *scanner) row(i int) (int, bool) {
	t := &sc.table
	t.inRow = false
	if i < t.lineEnd {
		return i, false
	}
	t.lineEnd = lineEnd(sc.s, i)
	line := sc.s[i:t.lineEnd]
	if t.delimiter == 0 && t.lineEnd < len(sc.s) {
		t.delimiter = delimiter(line, sc.s[t.lineEnd+1:])
	}
	if t.delimiter == 0 || cells(line, t.delimiter) < 2 && !strings.HasPrefix(line, `"`) {
		return i, false
	}
	t.inRow = true
	sc.atLeast(Record)
	return sc.quotedCell(i), true
}

// delimiter returns the byte that parts a line and the next into as many cells, or 0.
func delimiter(line, rest string) byte {
	const longestFirstCell = 40
	n, stop := 0, min(len(line)-1, longestFirstCell)
	for spaces := 0; n < stop && line[n] != ',' && line[n] != ';' && line[n] != '\t'; n++ {
		if line[n] == ' ' {
			if spaces++; spaces > 2 {
				return 0
			}
		}
	}
	if n >= stop || line[n+1] == ' ' || strings.ContainsAny(line[:n], "{[(<") {
		return 0
	}
	d := line[n]
	next := rest[:lineEnd(rest, 0)]
	header, row := cells(line, d), cells(next, d)
	if header > 1 && (row == header || row > 1 && !strings.Contains(line, " ")) {
		return d
	}
	return 0
}

// cells counts the cells of a line. A delimiter before a space is taken for prose.
func cells(line string, delimiter byte) int {
	n, quoted := 1, false
	for i := range len(line) {
		if line[i] == '"' {
			quoted = !quoted
		} else if line[i] == delimiter && !quoted && (i+1 == len(line) || line[i+1] != ' ') {
			n++
		}
	}
	return n
}

// cell reads the delimiter at i, if it is one, and a quoted cell after it.
func (sc *scanner) cell(i int) int {
	t := &sc.table
	switch c := sc.s[i]; {
	case c == '|' && sc.inPipeRow(i):
		sc.atLeast(Record)
		t.inRow = true
		return i + 1
	case t.inRow && c == t.delimiter && !strings.HasPrefix(sc.s[i+1:], " "):
		sc.atLeast(Record)
		return sc.quotedCell(i + 1)
	}
	return i
}

func (sc *scanner) quotedCell(i int) int {
	if i == len(sc.s) || sc.s[i] != '"' || sc.nesting >= maxNesting {
		return i
	}
	closer := undoubledQuote(sc.s, i+1, '"')
	if endsLine(sc.s, closer) || closer < len(sc.s) && sc.s[closer+1] == sc.table.delimiter {
		return sc.quoted(i, closer, quoting{doubled: '"'})
	}
	return i
}

// inPipeRow tells a table's pipes from a shell's and a chat template's.
func (sc *scanner) inPipeRow(i int) bool {
	t := &sc.table
	if i >= t.judged {
		t.judged = lineEnd(sc.s, i)
		line := strings.TrimSpace(sc.s[sc.lineStart:t.judged])
		t.pipes = line[0] == '|' || line[len(line)-1] == '|' && strings.Count(line, "|") > 1 || strings.Count(line, " | ") > 1
	}
	return t.pipes
}
