package layout

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"llmproxy/internal/text/fold"
)

// A prefix is what a tool put before the text of a line: a line number, a file
// name, a time stamp or the sign of a diff.
type prefix struct {
	kind prefixKind
	// length counts all of it. It starts with label, which may hold words, such as a file's name.
	length int
	label  string
	number int
	// repeated is the length of what follows it and only repeats the line before.
	repeated int
}

type prefixKind uint8

const (
	noPrefix prefixKind = iota
	diffSign
	// lineNumber is "L3:", "3 |" or "a.md:3:". Lines with consecutive numbers are one text.
	lineNumber
	// source is "a.md:" or "web-1 |", and timeStamp a log's time and level. The lines
	// behind them are mostly records of their own, and sometimes one wrapped text.
	source
	timeStamp
	// recordKey is a commit's hash, a client's address or the like. Each such line is a record.
	recordKey
)

const (
	fileName   = `(?:[A-Za-z]:)?[\pL\d_./\\@+~-]*?(?:\.[A-Za-z]\w{0,7}|[/\\][\w.-]+?)`
	date       = `\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d `
	clock      = `\[?(?:` + date + `)?\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z| ?[+-]\d\d:?\d\d)?\]?|\[ *\d+\.\d+\]`
	commitHash = `(?:\* )?[\da-f]{7,40}`
	ipAddress  = `\d{1,3}(?:\.\d{1,3}){3}|[\da-f]*:[\da-f]*:[\da-f:]+`
	logLevel   = `(?:[-|] )?\[?(?i:trace|debug|info|notice|warn|warning|error|fatal)(?:\]|:| -| \|)|` + upperLevel
	upperLevel = `TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL`
	digits     = "0123456789"
	// longestPrefix leaves room for a deep path.
	longestPrefix = 200
)

// A prefixForm's first group is the prefix, the second its label and the third its number.
type prefixForm struct {
	kind prefixKind
	// The line's first word must start with one of starts, and hold one of holds, where those are set.
	starts, holds string
	*regexp.Regexp
}

func (f *prefixForm) mayMatch(word string) bool {
	return (f.starts == "" || strings.IndexByte(f.starts, word[0]) >= 0) && (f.holds == "" || strings.ContainsAny(word, f.holds))
}

func firstWord(line string) string {
	word, _, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
	return word
}

// prefixForms are tried in order.
var prefixForms = []prefixForm{
	{timeStamp, "", "", regexp.MustCompile(`^(()(?:` + clock + `)(?: +(?:` + logLevel + `))?(?: |\r?$))`)},
	{lineNumber, "L" + digits, "", regexp.MustCompile(`^(() *(?:L|Line )?(\d{1,7})(?:→|\t| *[|│] ?|: ?|-))(?:\D|$)`)},
	{lineNumber, "L" + digits, "", regexp.MustCompile(`^(() *(?:L|Line )?(\d{1,7})(?:→|\t| *[|│] ?|: ))`)},
	{recordKey, "", "", regexp.MustCompile(`^((` + commitHash + `|` + ipAddress + `|[A-Z]{2,}-\d+|#\d+|\d{4}-\d\d-\d\d):? )`)},
	{recordKey, "-dlbcps", "-rwxsStT", regexp.MustCompile(`^(([-dlbcps][-rwxsStT]{9}\S* +\d+(?: +\S+){6}) )`)},
	{lineNumber, "", ":-", regexp.MustCompile(`^((` + fileName + `|[A-Z]\w+file)[:-](\d{1,7})(?::\d+:|[:-]))`)},
	{source, "", ":", regexp.MustCompile(`^((` + fileName + `):)(?:[^/]|/[^/]|// |$)`)},
	{source, "", digits, regexp.MustCompile(`^(([a-z][\w.-]*\d) +\| )`)},
}

// prefixOf reads the start of a line. A diff's signs are left to diffState.
func prefixOf(line string) prefix {
	if !mayHavePrefix(line) {
		return prefix{}
	}
	word := firstWord(line)
	for _, form := range prefixForms {
		if !form.mayMatch(word) {
			continue
		}
		if m := form.FindStringSubmatch(line[:min(len(line), longestPrefix)]); m != nil {
			number, _ := strconv.Atoi(m[len(m)-1])
			return prefix{kind: form.kind, length: len(m[1]), label: m[2], number: number}
		}
	}
	return prefix{}
}

// endsField is true of the bytes that end the first field of a line.
var endsField = func() (table [256]bool) {
	for c := range table {
		table[c] = c <= ' ' || c == ',' || c == '<' || IsQuote(byte(c))
	}
	return table
}()

// mayHavePrefix spares prose, lists and data the regular expressions.
func mayHavePrefix(line string) bool {
	line = strings.TrimPrefix(line[SkipSpaces(line, 0):], "* ")
	end, hasDigit := 0, false
	for ; end < len(line) && end < longestPrefix && !endsField[line[end]]; end++ {
		hasDigit = hasDigit || fold.ASCII[line[end]] == fold.IsDigit
	}
	field, rest := line[:end], strings.TrimLeft(line[end:], " ")
	switch {
	case field == "" || hasDigit && (field[end-1] == '.' || field[end-1] == ')') && end <= len("10."):
		return false
	case hasDigit, field == "[":
		return true
	case strings.Contains(field, ":"):
		return strings.ContainsAny(field, `./\`)
	}
	// A month, "Line" or the permissions of a file, with a number after it.
	beforeNumber := rest != "" && fold.ASCII[rest[0]] == fold.IsDigit
	return beforeNumber && (end == len("Jan") || field == "Line" || strings.Contains(field, "r") && end >= len("-rw-r--r--"))
}

// agrees reports whether two neighbouring lines have prefixes of one kind. One line alone may only look so.
func (p prefix) agrees(other prefix) bool {
	return p.kind != noPrefix && p.kind == other.kind && (p.kind != lineNumber || p.label != "" || p.number != other.number)
}

// relationTo takes the prefix of the line before.
func (p prefix) relationTo(before prefix) Relation {
	switch {
	case p.kind != before.kind, p.kind == recordKey, p.label != before.label, hasManyWords(path.Base(p.label)):
		return NewRecord // A label of many words could be a sentence, so it is read on every line.
	case p.kind == diffSign && p.number == before.number, p.kind == lineNumber && p.number == before.number+1:
		return Continues
	case p.kind == source, p.kind == timeStamp:
		return MayContinue
	}
	return NewRecord
}

// diffState is true between a hunk's header, or a line that looks added, and the next line without a sign.
type diffState bool

// prefixOf gives the sign as the prefix's number.
func (d *diffState) prefixOf(line, next string) prefix {
	signed := func(s string, sign byte) bool {
		return len(s) > 2 && s[0] == sign && (s[1] > '9' || s[1] == '#' || s[1] == '/' || s[1] == '\t')
	}
	switch {
	case line == "":
		*d = false
	case strings.HasPrefix(line, "@@ "):
		*d = true
		return prefix{}
	case bool(*d) && strings.IndexByte("+- ", line[0]) >= 0, signed(line, '+'), signed(line, '-') && strings.HasPrefix(next, "+"):
		*d = true
		return prefix{kind: diffSign, length: 1, number: int(line[0])}
	default:
		*d = *d && line[0] == '\\'
	}
	return prefix{}
}

func hasManyWords(name string) bool { return strings.Count(name, "_")+strings.Count(name, "-") >= 4 }
