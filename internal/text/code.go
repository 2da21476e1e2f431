package text

import (
	"regexp"
	"strings"
)

// codeState says whether the current line is source code or a log's record. There,
// quotation marks enclose a string, which a cut does not leave. In prose they are punctuation.
type codeState struct {
	// judged is the end of the line that is says something about.
	judged     int
	is, logged bool
}

var (
	// statement is the start of a line of code, up to its first quotation mark.
	statement = regexp.MustCompile(`\w\(|=|^\((?:$|[\d-]|NULL)|^(?:return|yield|echo|print|printf|puts|raise|throw|assert|case|INSERT|VALUES|SELECT|COMMENT|RUN)\b`)
	// stringPrefix holds the letters that Python, SQL and C glue to a string.
	stringPrefix = regexp.MustCompile(`(?:^|\W)(?i:[frbuenl]|fr|rf|br|rb)$`)
)

// longestString bounds the search for the end of a string that runs over several lines.
const longestString = 4 << 10

func isCodeLine(line string, firstQuote int) bool {
	head, tail := strings.TrimSpace(line[:firstQuote]), strings.TrimSpace(line[firstQuote:])
	if head == "" { // one string of a list or a call that is spread over lines
		return len(tail) > 2 && strings.ContainsAny(tail[len(tail)-1:], `,)+\;`) && strings.HasSuffix(strings.TrimRight(tail, `,)+\; `), tail[:1])
	}
	return statement.MatchString(head[:min(len(head), longestPrefix)])
}

// codeString reads the string that opens at i, if the line is code.
func (sc *scanner) codeString(i int) int {
	s, c := sc.s, &sc.code
	if i >= c.judged {
		c.judged = lineEnd(s, i)
		c.is = c.logged || isCodeLine(s[sc.lineStart:c.judged], i-sc.lineStart)
	}
	if !c.is || sc.nesting >= maxNesting || sc.lineComment || sc.blockComment || !sc.mayOpenString(i) {
		return i
	}
	closer := closingQuote(s[:max(c.judged, min(len(s), i+longestString))], i)
	if closer < 0 || closer+1 < len(s) && asciiClass[s[closer+1]] != 0 {
		return i
	}
	if closer > c.judged { // Only the statement around it shows that it does run over several lines.
		if c.logged || !strings.ContainsAny(s[closer+1:min(closer+2, len(s))], ",);") && s[i] != '`' {
			return i
		}
		c.judged = lineEnd(s, closer)
	}
	if !c.logged {
		sc.next |= SourceCode
	}
	return sc.quoted(i, closer, quoting{backslashes: true, doubled: s[i]})
}

func (sc *scanner) mayOpenString(i int) bool {
	before := sc.s[max(sc.lineStart, i-len("return ")):i]
	if sc.s[i] == '`' { // Markdown has these too.
		return !strings.HasPrefix(sc.s[i:], "``") && (strings.HasSuffix(before, "= ") || before == "return " || strings.HasSuffix(before, "(") && !strings.HasSuffix(before, " ("))
	}
	return before == "" || asciiClass[before[len(before)-1]] == 0 || stringPrefix.MatchString(before)
}

// closingQuote returns the offset of the mark that closes the string at start, or -1.
// A mark inside the string is escaped with a backslash or, as in SQL, written twice.
func closingQuote(s string, start int) int {
	for i := start + 1; i < len(s); i++ {
		switch {
		case s[i] == '\\', s[i] == s[start] && i+1 < len(s) && s[i+1] == s[start]:
			i++
		case s[i] == s[start]:
			return i
		}
	}
	return -1
}
