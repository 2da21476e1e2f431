package layout

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/text/fold"
)

// Delimiter returns the byte that parts a header and the row after it into as many cells, or 0.
func Delimiter(header, rest string) byte {
	first, d := firstCell(header)
	if d == 0 {
		return 0
	}
	row := rest[:LineEnd(rest, 0)]
	if IsRule(row) {
		return d
	}
	if strings.Count(row, `"`)%2 == 1 { // A quoted cell goes on over several lines.
		row = rest[:LineEnd(rest, min(len(rest), len(row)+1+strings.IndexByte(rest[len(row):min(len(rest), LongestString+len(row))], '"')))]
	}
	columns, n := Cells(header, d), Cells(row, d)
	// Two lines of prose may each have one comma in a number, so a pair of cells needs a short first one.
	if columns > 1 && (n == columns && (columns > 2 || strings.Count(first, " ") <= 2) || n > 1 && !strings.Contains(header, " ")) {
		return d
	}
	return 0
}

var delimiters = [256]bool{',': true, ';': true, '\t': true, '|': true}

// firstCell returns the start of a line up to its first delimiter, and that delimiter. It is 0 for prose or code.
func firstCell(line string) (string, byte) {
	const longest, mostSpaces = 60, 5
	n, limit := 0, min(len(line)-1, longest)
	for n < limit && !delimiters[line[n]] {
		n++
	}
	if n >= limit || line[n+1] == ' ' && line[n] != '|' {
		return "", 0
	}
	cell, d := line[:n], line[n]
	unbalanced := strings.Count(cell, "(") != strings.Count(cell, ")") || strings.Count(cell, "[") != strings.Count(cell, "]")
	isCode := unbalanced || strings.ContainsAny(cell, "{<")
	if isCode || strings.Count(strings.TrimSpace(cell), " ") > mostSpaces || d == '|' && (n == 0 || line[n+1] == '|') {
		return "", 0
	}
	return cell, d
}

// IsDelimiter reports whether the byte at i parts two cells. A comma before a space
// is taken for prose, and the bars of "<|im_start|>" for a chat template's.
func IsDelimiter(s string, i int) bool {
	if s[i] == '|' {
		return !strings.HasSuffix(s[:i], "<") && !strings.HasPrefix(s[i+1:], ">") && !strings.HasSuffix(s[:i], `\`)
	}
	return !strings.HasPrefix(s[i+1:], " ")
}

var (
	alignedHeader = regexp.MustCompile(`^ *(?:[\pL\d_%#/()-]+(?: [\pL\d_%#/()-]+)? {2,})+[\pL\d_%#/()-]+(?: [\pL\d_%#/()-]+)?\s*$`)
	alignedCell   = regexp.MustCompile(`\S+(?: \S+)*`)
)

// IsAlignedHeader reports whether a line is short names with runs of spaces between
// them, and the next line has a cell under the second, as kubectl or pandas print.
func IsAlignedHeader(line, rest string) bool {
	if rest == "" || !mayBeAlignedHeader(line) || !alignedHeader.MatchString(line) {
		return false
	}
	row := rest[:LineEnd(rest, 0)]
	second := alignedCell.FindAllStringIndex(line, 2)[1]
	underSecond := func(cell []int) bool { return cell[0] == second[0] || cell[0] > 0 && cell[1] == second[1] }
	return IsRule(row) || slices.ContainsFunc(alignedCell.FindAllStringIndex(row, 4), underSecond)
}

// mayBeAlignedHeader spares prose and code the regular expression: they soon have a mark that
// no header has, or a third word in a cell.
func mayBeAlignedHeader(line string) bool {
	line = strings.TrimSpace(line)
	cells, words := 1, 1
	for i := range len(line) {
		switch c := line[i]; {
		case fold.ASCII[c] != 0:
		case c == ' ' && i > 0 && line[i-1] == ' ':
			cells, words = cells+1, 1
		case c == ' ':
			words++
			if words > 2 && line[i+1] != ' ' {
				return false
			}
		case c < utf8.RuneSelf && strings.IndexByte("_%#/()-", c) < 0:
			return false
		}
	}
	return cells > 1
}

// Cells counts the cells of a line.
func Cells(line string, delimiter byte) int {
	n, quoted := 1, false
	for i := range len(line) {
		if line[i] == '"' {
			quoted = !quoted
		} else if line[i] == delimiter && !quoted && IsDelimiter(line, i) {
			n++
		}
	}
	return n
}
