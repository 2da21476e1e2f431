package text

import "strings"

// open starts a nested piece of data at i.
func (sc *scanner) open(i int) {
	sc.emitHashed(i, i, Open, 0, 0, 0)
	sc.depth++
}

func (sc *scanner) close(i int) {
	sc.depth--
	sc.emitHashed(i, i, Close, 0, 0, 0)
}

// nested reads s[start:end] as a text of its own, which may again hold data.
func (sc *scanner) nested(start, end int, q quoting) {
	d, inner := sc.d, level{depth: sc.depth, nesting: sc.nesting + 1}
	if q.special(sc.s[start:end]) < 0 {
		d.read(sc.s, start, end, inner)
		return
	}
	n := len(d.shifts)
	d.shifts = d.shifts[:n+1]
	decoded := q.decode(sc.s[:end], start, &d.shifts[n])
	d.read(decoded, 0, len(decoded), inner)
	d.shifts = d.shifts[:n]
}

// quoted reads the string between the quotation marks at start and closer, and returns its end.
func (sc *scanner) quoted(start, closer int, q quoting) int {
	end := min(closer+1, len(sc.s))
	sc.open(start)
	sc.nested(start+1, closer, q)
	sc.close(end)
	return end
}

// wholeString reads a piece that is one JSON string, as a tool that encodes its result twice gives.
func (sc *scanner) wholeString(start int) bool {
	start = skipBlank(sc.s, start)
	if start >= len(sc.s) || sc.s[start] != '"' || sc.nesting >= maxNesting {
		return false
	}
	closer := nextQuote(sc.s, start+1, '"')
	if closer == len(sc.s) || skipBlank(sc.s, closer+1) < len(sc.s) {
		return false
	}
	sc.quoted(start, closer, quoting{backslashes: true})
	return true
}

// literal reads the JSON or Python literal whose bracket is at i. One with no string in it is left to the prose.
func (sc *scanner) literal(i int) int {
	if i < sc.noLiteral || sc.nesting >= maxNesting {
		return i
	}
	first, depth := i, 0
	for !isQuote(sc.s[first]) {
		depth += bracket(sc.s[first])
		next := skipSyntax(sc.s, first)
		if next == first || next == len(sc.s) || depth == 0 {
			sc.noLiteral = first
			return i
		}
		first = next
	}
	return sc.members(i, 0)
}

// members reads strings and the syntax between them, until the brackets close
// or prose resumes. A literal that was cut short is read as far as it goes.
func (sc *scanner) members(start, depth int) int {
	s := sc.s
	sc.open(start)
	i, end, isValue := start, start, false
	for i < len(s) {
		c := s[i]
		if isQuote(c) {
			i = sc.quoted(i, stringEnd(s, i, isValue), quoting{backslashes: true})
		} else if next := skipSyntax(s, i); next > i {
			i = next
		} else {
			break
		}
		if c > ' ' {
			end, isValue = i, c == ':'
		}
		if depth += bracket(c); depth <= 0 {
			break
		}
	}
	sc.close(end)
	return end
}

// quote reads the data that a quotation mark in prose starts: a docstring's
// edge, a member of an object, or a string of source code.
func (sc *scanner) quote(i int) int {
	s := sc.s
	if strings.HasPrefix(s[i:], `"""`) || strings.HasPrefix(s[i:], `'''`) {
		sc.atLeast(Record)
		return i + 3
	}
	if end := sc.member(i); end > i {
		return end
	}
	return sc.codeString(i)
}

// member reads a string that is an argument's value, or the key of an object whose start is missing.
func (sc *scanner) member(i int) int {
	s := sc.s
	if sc.nesting >= maxNesting || sc.inWord && sc.next&Spaced == 0 {
		return i
	}
	assigned := i > 0 && s[i-1] == '='
	if !assigned && sc.brk < Key && sc.newlines == 0 {
		return i
	}
	closer := nextQuote(s, i+1, s[i])
	if closer == len(s) || strings.Contains(s[i:closer], "\n") {
		return i
	}
	switch rest := s[closer+1:]; {
	case assigned && (rest == "" || asciiClass[rest[0]] == 0):
		return sc.quoted(i, closer, quoting{backslashes: true})
	case strings.HasPrefix(rest, `: "`), strings.HasPrefix(rest, `: '`), strings.HasPrefix(rest, `:"`):
		sc.atLeast(Record)
		return sc.members(i, 1)
	}
	return i
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func bracket(c byte) int {
	switch c {
	case '{', '[', '(':
		return 1
	case '}', ']', ')':
		return -1
	}
	return 0
}

func skipBlank(s string, i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\n' || s[i] == '\t' || s[i] == '\r') {
		i++
	}
	return i
}

// longestName is the most letters that are passed over unread, as a name in data or markup.
const longestName = 20

// skipSyntax passes one piece of a literal that is no string. Words other than
// constants, keys and constructors are prose, which must be read.
func skipSyntax(s string, i int) int {
	if c := s[i]; bracket(c) != 0 || c == ',' || c == ':' || c == '=' {
		return i + 1
	}
	if end := skipBlank(s, i); end > i {
		return end
	}
	end, letters := i, 0
	for ; end < len(s) && (asciiClass[s[end]] != 0 || strings.IndexByte("_.+-", s[end]) >= 0); end++ {
		if isLetter(s[end]) {
			letters++
		}
	}
	switch s[i:end] {
	case "true", "false", "null", "True", "False", "None", "NaN":
		return end
	}
	if letters <= 1 || letters <= longestName && end < len(s) && strings.IndexByte("(=:", s[end]) >= 0 {
		return end
	}
	return i
}

// nextQuote returns the offset of the next quotation mark that is not escaped, or len(s).
func nextQuote(s string, from int, quote byte) int {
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

// stringEnd returns the offset of the mark that closes a literal's string, or
// len(s). Text that was put into a template may hold marks that nobody escaped,
// so a mark closes only where the literal can go on.
func stringEnd(s string, start int, isValue bool) int {
	const lookBack = 100
	for i := start; ; {
		if i = nextQuote(s, i+1, s[start]); i == len(s) {
			return i
		}
		next := skipBlank(s, i+1)
		switch {
		case next < len(s) && s[next] == ')' && inParentheses(s[max(start, i-lookBack):i]) && !strings.ContainsAny(s[next+1:min(next+2, len(s))], ",)]}\n"):
		case next == len(s), bracket(s[next]) < 0, strings.Contains(s[i:next], "\n"):
			return i
		case s[next] == ':' && !isValue:
			return i
		case s[next] == ',' && (!isValue || s[start] == '"' || startsMember(s, skipBlank(s, next+1))):
			return i
		}
	}
}

func inParentheses(s string) bool {
	return strings.LastIndexByte(s, '(') > strings.LastIndexByte(s, ')')
}

// startsMember reports whether a key and its colon, or the end of the object, stand at i.
func startsMember(s string, i int) bool {
	if i == len(s) || bracket(s[i]) < 0 {
		return true
	}
	end := skipSyntax(s, i)
	if isQuote(s[i]) {
		end = nextQuote(s, i+1, s[i]) + 1
	}
	return end >= len(s) || end > i && s[end] == ':'
}
