package layout

import (
	"strings"

	"llmproxy/internal/text/fold"
)

// KeyEnd returns the offset of the colon after the key at i, or i.
func KeyEnd(s string, i int) int {
	end := i
	for end < len(s) && (fold.ASCII[s[end]] != 0 || s[end] == '_' || s[end] == '-' && end > i) {
		end++
	}
	if end < len(s) && s[end] == ':' && fold.ASCII[s[i]] != fold.IsDigit && (end+1 == len(s) || s[end+1] <= ' ') {
		return end
	}
	return i
}

// EndsLine reports whether s has a byte at i, and nothing but a comment after it on its line.
func EndsLine(s string, i int) bool {
	if i >= len(s) {
		return false
	}
	next := SkipSpaces(s, i+1)
	return next == len(s) || s[next] == '\n' || s[next] == '\r' || s[next] == '#' && next > i+1
}

// UndoubledQuote returns the offset of the next quotation mark that is not written twice, or len(s).
func UndoubledQuote(s string, i int, quote byte) int {
	for {
		n := strings.IndexByte(s[i:], quote)
		if n < 0 {
			return len(s)
		}
		i += n
		if i+1 == len(s) || s[i+1] != quote {
			return i
		}
		i += 2
	}
}

// BlockEnd returns the end of the last line after i that is indented past the column.
func BlockEnd(s string, i, column int) int {
	end := LineEnd(s, i)
	for i = end + 1; i < len(s); i = LineEnd(s, i) + 1 {
		first := SkipSpaces(s, i)
		if first == len(s) || s[first] == '\n' || s[first] == '\r' {
			continue
		}
		if first-i <= column {
			break
		}
		end = LineEnd(s, i)
	}
	return end
}

func IsQuote(c byte) bool { return c == '"' || c == '\'' }

func Bracket(c byte) int {
	switch c {
	case '{', '[', '(':
		return 1
	case '}', ']', ')':
		return -1
	}
	return 0
}

func SkipBlank(s string, i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\n' || s[i] == '\t' || s[i] == '\r') {
		i++
	}
	return i
}

// LongestName is the most letters that are passed over unread, as a name in data or markup.
const LongestName = 20

// SkipSyntax passes one piece of a literal that is no string. Words other than
// constants, keys and constructors are prose, which must be read.
func SkipSyntax(s string, i int) int {
	if c := s[i]; Bracket(c) != 0 || c == ',' || c == ':' || c == '=' {
		return i + 1
	}
	if end := SkipBlank(s, i); end > i {
		return end
	}
	end, letters := i, 0
	for ; end < len(s) && (fold.ASCII[s[end]] != 0 || strings.IndexByte("_.+-", s[end]) >= 0); end++ {
		if fold.IsLetter(s[end]) {
			letters++
		}
	}
	switch s[i:end] {
	case "true", "false", "null", "True", "False", "None", "NaN":
		return end
	}
	if letters <= 1 || letters <= LongestName && end < len(s) && strings.IndexByte("(=:", s[end]) >= 0 {
		return end
	}
	return i
}

// NextQuote returns the offset of the next quotation mark that is not escaped, or len(s).
func NextQuote(s string, from int, quote byte) int {
	for i := from; ; i++ {
		n := strings.IndexByte(s[i:], quote)
		if n < 0 {
			return len(s)
		}
		i += n
		if (i-from-len(strings.TrimRight(s[from:i], `\`)))%2 == 0 {
			return i
		}
	}
}

// StringEnd returns the offset of the mark that closes a literal's string, or
// len(s). Text that was put into a template may hold marks that nobody escaped,
// so a mark closes only where the literal can go on.
func StringEnd(s string, start int, isValue bool) int {
	const lookBack = 100
	for i := start; ; {
		i = NextQuote(s, i+1, s[start])
		if i == len(s) {
			return i
		}
		next := SkipBlank(s, i+1)
		switch {
		case next < len(s) && s[next] == ')' && isAside(s[max(start, i-lookBack):i], s[next+1:]):
		case next == len(s), Bracket(s[next]) < 0, strings.Contains(s[i:next], "\n"):
			return i
		case s[next] == ':' && !isValue:
			return i
		case s[next] == ',' && (!isValue || s[start] == '"' || startsMember(s, SkipBlank(s, next+1))):
			return i
		}
	}
}

func inParentheses(s string) bool {
	return strings.LastIndexByte(s, '(') > strings.LastIndexByte(s, ')')
}

// startsMember reports whether a key and its colon, or the end of the object, stand at i.
func startsMember(s string, i int) bool {
	if i == len(s) || Bracket(s[i]) < 0 {
		return true
	}
	end := SkipSyntax(s, i)
	if IsQuote(s[i]) {
		end = NextQuote(s, i+1, s[i]) + 1
	}
	return end >= len(s) || end > i && s[end] == ':'
}

// ClosingQuote returns the offset of the mark that closes the string at start, or -1.
// A mark inside the string is escaped with a backslash or, as in SQL, written twice.
func ClosingQuote(s string, start int) int {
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

// Attribute is an attribute of an HTML tag. Its Value, as written, starts at Start.
type Attribute struct {
	Name, Value string
	Start       int
	// Assigned is true if it has an "=", and Quoted if quotation marks enclose its value.
	Assigned, Quoted bool
}

// NextAttribute reads the attribute at i, and returns where the next may start: -1 if its value is never closed.
func NextAttribute(s string, i int) (a Attribute, next int) {
	endOf := func(i int, closers string) int {
		if n := strings.IndexAny(s[i:], closers); n >= 0 {
			return i + n
		}
		return len(s)
	}
	end := max(endOf(i, " \t\r\n\f=<>\"'/"), i+1)
	a.Name, next = s[i:end], SkipBlank(s, end)
	a.Assigned = strings.HasPrefix(s[next:], "=")
	if !a.Assigned {
		return a, next
	}
	a.Start = SkipBlank(s, next+1)
	a.Quoted = a.Start < len(s) && IsQuote(s[a.Start])
	if !a.Quoted {
		end = endOf(a.Start, " \t\r\n\f<>")
		a.Value = s[a.Start:end]
		return a, SkipBlank(s, end)
	}
	a.Start++
	end = endOf(a.Start, s[a.Start-1:a.Start])
	if end == len(s) {
		return a, -1
	}
	a.Value = s[a.Start:end]
	return a, SkipBlank(s, end+1)
}

// isAside reports whether a closing bracket belongs to prose and not to a literal, given the text on each side.
func isAside(before, after string) bool {
	return inParentheses(before) && !strings.ContainsAny(after[:min(1, len(after))], ",)]}\n")
}
