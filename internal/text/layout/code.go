package layout

import (
	"regexp"
	"strings"

	"llmproxy/internal/text/fold"
)

// LongestString bounds the search for the end of a string that runs over several lines.
const LongestString = 4 << 10

// IsCodeLine reports whether a line is source code, given where its first quotation mark is.
func IsCodeLine(line string, firstQuote int) bool {
	head, tail := strings.TrimSpace(line[:firstQuote]), strings.TrimSpace(line[firstQuote:])
	if head == "" { // one string of a list or a call that is spread over lines
		const syntax = `,)+\;`
		goesOn := len(tail) > 2 && strings.ContainsAny(tail[len(tail)-1:], syntax)
		return goesOn && strings.HasSuffix(strings.TrimRight(tail, syntax+" "), tail[:1])
	}
	return isStatement(head[:min(len(head), longestPrefix)])
}

// isStatement reports whether the start of a line, up to its first quotation mark, is code: it has
// a call or an assignment, opens a row of SQL values, or starts with a keyword.
func isStatement(head string) bool {
	for i := range len(head) {
		if head[i] == '=' || head[i] == '(' && i > 0 && isNameByte(head[i-1]) {
			return true
		}
	}
	if row, ok := strings.CutPrefix(head, "("); ok {
		return row == "" || row[0] == '-' || fold.ASCII[row[0]] == fold.IsDigit || strings.HasPrefix(row, "NULL")
	}
	end := 0
	for end < len(head) && isNameByte(head[end]) {
		end++
	}
	switch head[:end] {
	case "return", "yield", "echo", "print", "printf", "puts", "raise", "throw", "assert", "case",
		"INSERT", "VALUES", "SELECT", "COMMENT", "RUN":
		return true
	}
	return false
}

func isNameByte(c byte) bool { return fold.ASCII[c] != 0 || c == '_' }

// stringPrefix holds the letters that Python, SQL and C glue to a string.
var stringPrefix = regexp.MustCompile(`(?:^|\W)(?i:[frbuenl]|fr|rf|br|rb)$`)

// MayOpenString reports whether the quotation mark at i, in the line of code that begins at lineStart, can start a string.
func MayOpenString(s string, lineStart, i int) bool {
	before := s[max(lineStart, i-len("return ")):i]
	if s[i] == '`' { // Markdown has these too.
		isArgument := strings.HasSuffix(before, "(") && !strings.HasSuffix(before, " (")
		return !strings.HasPrefix(s[i:], "``") && (strings.HasSuffix(before, "= ") || before == "return " || isArgument)
	}
	return before == "" || fold.ASCII[before[len(before)-1]] == 0 || stringPrefix.MatchString(before)
}
