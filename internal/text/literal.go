package text

import (
	"strings"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/layout"
)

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
func (sc *scanner) nested(start, end int, q decode.Quoting) {
	d, inner := sc.d, level{depth: sc.depth, nesting: sc.nesting + 1}
	if q.Special(sc.s[start:end]) < 0 {
		d.read(sc.s, start, end, inner)
		return
	}
	d.readDecoded(q.Decode(sc.s[:end], start, d.nextMap()), inner)
}

// quoted reads the string between the quotation marks at start and closer, and returns its end.
func (sc *scanner) quoted(start, closer int, q decode.Quoting) int {
	end := min(closer+1, len(sc.s))
	sc.open(start)
	sc.nested(start+1, closer, q)
	sc.close(end)
	return end
}

// wholeString reads a piece that is one JSON string, as a tool that encodes its result twice gives.
func (sc *scanner) wholeString(start int) bool {
	start = layout.SkipBlank(sc.s, start)
	if start >= len(sc.s) || sc.s[start] != '"' || sc.nesting >= maxNesting {
		return false
	}
	closer := layout.NextQuote(sc.s, start+1, '"')
	if closer == len(sc.s) || layout.SkipBlank(sc.s, closer+1) < len(sc.s) {
		return false
	}
	sc.quoted(start, closer, decode.Quoting{Backslashes: true})
	return true
}

// literal reads the JSON or Python literal whose bracket is at i. One with no string in it is left to the prose.
func (sc *scanner) literal(i int) int {
	if i < sc.noLiteral || sc.nesting >= maxNesting {
		return i
	}
	first, depth := i, 0
	for !layout.IsQuote(sc.s[first]) {
		depth += layout.Bracket(sc.s[first])
		next := layout.SkipSyntax(sc.s, first)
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
		if layout.IsQuote(c) {
			i = sc.quoted(i, layout.StringEnd(s, i, isValue), decode.Quoting{Backslashes: true})
		} else if next := layout.SkipSyntax(s, i); next > i {
			i = next
		} else {
			break
		}
		if c > ' ' {
			end, isValue = i, c == ':'
		}
		depth += layout.Bracket(c)
		if depth <= 0 {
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
	closer := layout.NextQuote(s, i+1, s[i])
	if closer == len(s) || strings.Contains(s[i:closer], "\n") {
		return i
	}
	switch rest := s[closer+1:]; {
	case assigned && (rest == "" || fold.ASCII[rest[0]] == 0):
		return sc.quoted(i, closer, decode.Quoting{Backslashes: true})
	case strings.HasPrefix(rest, `: "`), strings.HasPrefix(rest, `: '`), strings.HasPrefix(rest, `:"`):
		sc.atLeast(Record)
		return sc.members(i, 1)
	}
	return i
}

// codeState says whether the current line is source code or a log's record. There,
// quotation marks enclose a string, which a cut does not leave. In prose they are punctuation.
type codeState struct {
	// judged is the end of the line that is says something about.
	judged     int
	is, logged bool
}

// codeString reads the string that opens at i, if the line is code.
func (sc *scanner) codeString(i int) int {
	s, c := sc.s, &sc.code
	if i >= c.judged {
		c.judged = layout.LineEnd(s, i)
		c.is = c.logged || layout.IsCodeLine(s[sc.lineStart:c.judged], i-sc.lineStart)
	}
	if !c.is || sc.nesting >= maxNesting || sc.lineComment || sc.blockComment || !layout.MayOpenString(s, sc.lineStart, i) {
		return i
	}
	closer := layout.ClosingQuote(s[:max(c.judged, min(len(s), i+layout.LongestString))], i)
	if closer < 0 || closer+1 < len(s) && fold.ASCII[s[closer+1]] != 0 {
		return i
	}
	if closer > c.judged { // Only the statement around it shows that it does run over several lines.
		if c.logged || !strings.ContainsAny(s[closer+1:min(closer+2, len(s))], ",);") && s[i] != '`' {
			return i
		}
		c.judged = layout.LineEnd(s, closer)
	}
	if !c.logged {
		sc.next |= SourceCode
	}
	return sc.quoted(i, closer, decode.Quoting{Backslashes: true, Doubled: s[i]})
}
