package text

import (
	"regexp"
	"slices"
	"strings"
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
	t.lineEnd = lineEnd(sc.s, i)
	line := sc.s[i:t.lineEnd]
	rest := sc.s[min(t.lineEnd+1, len(sc.s)):]
	if t.delimiter == 0 && rest != "" {
		t.delimiter = delimiter(line, rest)
	}
	wasAligned := t.aligned
	t.aligned = wasAligned && sc.newlines <= 1 && (strings.Contains(line, "  ") || isRule(line)) || isAlignedHeader(sc.s[sc.lineStart:t.lineEnd], rest)
	if wasAligned || t.aligned {
		sc.atLeast(Record)
	}
	if t.delimiter == 0 || cells(line, t.delimiter) < 2 && !strings.HasPrefix(line, `"`) {
		return i, false
	}
	t.inRow = true
	sc.atLeast(Record)
	return sc.quotedCell(i), true
}

// delimiter returns the byte that parts a header and the row after it into as many cells, or 0.
func delimiter(header, rest string) byte {
	first, d := firstCell(header)
	if d == 0 {
		return 0
	}
	row := rest[:lineEnd(rest, 0)]
	if isRule(row) {
		return d
	}
	if strings.Count(row, `"`)%2 == 1 { // A quoted cell goes on over several lines.
		row = rest[:lineEnd(rest, min(len(rest), len(row)+1+strings.IndexByte(rest[len(row):min(len(rest), longestString+len(row))], '"')))]
	}
	columns, n := cells(header, d), cells(row, d)
	// Two lines of prose may each have one comma in a number, so a pair of cells needs a short first one.
	if columns > 1 && (n == columns && (columns > 2 || strings.Count(first, " ") <= 2) || n > 1 && !strings.Contains(header, " ")) {
		return d
	}
	return 0
}

// firstCell returns the start of a line up to its first delimiter, and that delimiter. It is 0 for prose or code.
func firstCell(line string) (string, byte) {
	const longest, mostSpaces = 60, 5
	n := strings.IndexAny(line[:min(max(len(line)-1, 0), longest)], ",;\t|")
	if n < 0 {
		return "", 0
	}
	cell, d := line[:n], line[n]
	isCode := strings.ContainsAny(cell, "{<") || strings.Count(cell, "(") != strings.Count(cell, ")") || strings.Count(cell, "[") != strings.Count(cell, "]")
	if isCode || line[n+1] == ' ' && d != '|' || strings.Count(strings.TrimSpace(cell), " ") > mostSpaces || d == '|' && (n == 0 || line[n+1] == '|') {
		return "", 0
	}
	return cell, d
}

// isDelimiter reports whether the byte at i parts two cells. A comma before a space
// is taken for prose, and the bars of "<|im_start|>" for a chat template's.
func isDelimiter(s string, i int) bool {
	if s[i] == '|' {
		return !strings.HasSuffix(s[:i], "<") && !strings.HasPrefix(s[i+1:], ">") && !strings.HasSuffix(s[:i], `\`)
	}
	return !strings.HasPrefix(s[i+1:], " ")
}

var (
	alignedHeader = regexp.MustCompile(`^ *(?:[\pL\d_%#/()-]+(?: [\pL\d_%#/()-]+)? {2,})+[\pL\d_%#/()-]+(?: [\pL\d_%#/()-]+)?\s*$`)
	alignedCell   = regexp.MustCompile(`\S+(?: \S+)*`)
)

// isAlignedHeader reports whether a line is short names with runs of spaces between
// them, and the next line has a cell under the second, as kubectl or pandas print.
func isAlignedHeader(line, rest string) bool {
	if !strings.Contains(strings.TrimSpace(line), "  ") || !alignedHeader.MatchString(line) {
		return false
	}
	row := rest[:lineEnd(rest, 0)]
	second := alignedCell.FindAllStringIndex(line, 2)[1]
	return isRule(row) || slices.ContainsFunc(alignedCell.FindAllStringIndex(row, 4), func(cell []int) bool { return cell[0] == second[0] || cell[0] > 0 && cell[1] == second[1] })
}

// alignedGap reads the spaces at i, which end a cell if there are several.
func (sc *scanner) alignedGap(i int) int {
	end := skipSpaces(sc.s, i)
	if sc.next |= Spaced; end > i+1 {
		sc.atLeast(Record)
	}
	return end
}

// cells counts the cells of a line.
func cells(line string, delimiter byte) int {
	n, quoted := 1, false
	for i := range len(line) {
		if line[i] == '"' {
			quoted = !quoted
		} else if line[i] == delimiter && !quoted && isDelimiter(line, i) {
			n++
		}
	}
	return n
}

// cell reads the delimiter at i, if it is one, and a quoted cell after it.
func (sc *scanner) cell(i int) int {
	t := &sc.table
	switch c := sc.s[i]; {
	case c == '|' && sc.inPipeRow(i) && isDelimiter(sc.s, i):
		sc.atLeast(Record)
		t.inRow = true
		return i + 1
	case t.inRow && c == t.delimiter && isDelimiter(sc.s, i):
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
