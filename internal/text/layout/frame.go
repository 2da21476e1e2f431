// Package layout recognises how a text is laid out: line prefixes, table cells, and where a string,
// tag or address ends. It works on bytes, and tolerates fragments that no parser would take.
package layout

import (
	"strings"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
)

// Line is a line of a text whose prefixes were taken off.
type Line struct {
	Offset   int
	Relation Relation
	// Logged is true for a record of a log or a listing, whose quotations are fields.
	Logged bool
}

// Relation is what a line's prefix says about the line and the one before it.
type Relation uint8

// The relations.
const (
	Continues Relation = iota
	MayContinue
	NewRecord
)

// Unframe returns s[start:] without what a tool put around it: RTF's markup, colour codes or, if
// it has neither, the prefixes of its lines. Prose, tables and code then read the same
// inside such a frame as outside, and a cut can leave the frame in place.
//
// prefixed is nil, or else the lines that an earlier call returned with s. Then only RTF is looked for.
func Unframe(s string, start int, prefixed []Line, offsets *decode.Map) (inner string, lines []Line, ok bool) {
	rtf, hasPrefix := rtfStart(s[start:])
	if (rtf < 0 || hasPrefix) && prefixed == nil && mayHaveFrame(s[start:]) {
		r := decode.NewRewriter(s, start, offsets)
		removeColours(&r, s, start)
		if !r.Changed() {
			lines = removePrefixes(&r, s, start)
		}
		if r.Changed() {
			return r.String(), lines, true
		}
	}
	if rtf < 0 {
		return "", nil, false
	}
	inner, lines = unframeRTF(s, start, start+rtf, prefixed, offsets)
	return inner, lines, true
}

// mayHaveFrame is false for most texts, and quick. A prefix counts only if the next or the last line
// has one too, apart from a diff's sign and a viewer's number.
func mayHaveFrame(s string) bool {
	if strings.IndexByte(s, '\x1b') >= 0 {
		return true
	}
	before := false
	for line := range strings.Lines(s) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "@@ ") {
			return true
		}
		may := mayHavePrefix(line)
		if may && (before || line[0] == ' ' && strings.IndexByte(line, '\t') >= 0 || strings.Contains(line, "→")) {
			return true
		}
		before = may
	}
	return false
}

// colourCodeEnd returns the end of the terminal's control sequence whose "[" is at i, or i.
func colourCodeEnd(s string, i int) int {
	const longest = 40
	end := i + 1
	for end < min(len(s), i+longest) && ('0' <= s[end] && s[end] <= '?') {
		end++
	}
	if i < len(s) && s[i] == '[' && end < len(s) && fold.IsLetter(s[end]) {
		return end + 1
	}
	return i
}

// WrittenColourEnd is colourCodeEnd for a code that source code spells out, as in `\033[1m`.
func WrittenColourEnd(s string, i int) int {
	for _, escape := range [...]string{`\033`, `\e`, `\x1b`, `\x1B`, `\u001b`, `\u001B`} {
		if bracket := i + len(escape); strings.HasPrefix(s[i:], escape) && colourCodeEnd(s, bracket) > bracket {
			return colourCodeEnd(s, bracket)
		}
	}
	return i
}

func removeColours(r *decode.Rewriter, s string, from int) {
	afterWord := false
	for i := range decode.Offsets(s[from:], '\x1b') {
		start := from + i
		if start < r.Done() || endTitle(r, s, start) {
			continue
		}
		end := colourCodeEnd(s, start+1)
		if strings.HasPrefix(s[start+1:], "(B") { // what tput writes to reset the font
			end += len("(B")
		}
		if end == start+1 {
			continue
		}
		if start > r.Done() {
			afterWord = fold.ASCII[s[start-1]] != 0
		}
		with := ""
		if afterWord && end+1 < len(s) && fold.ASCII[s[end]] == fold.IsUpper && fold.ASCII[s[end+1]] == fold.IsLower {
			with = " " // Only the colour set this word apart from the one before.
		}
		r.Replace(start, end, with)
	}
}

// endTitle gives the window's title that a terminal's code sets at i, if any, a line of its own. It would run into the next word.
func endTitle(r *decode.Rewriter, s string, i int) bool {
	const longest = 300
	code := s[i:min(len(s), i+longest)]
	if !strings.HasPrefix(code, "\x1b]0;") && !strings.HasPrefix(code, "\x1b]2;") {
		return false
	}
	bell := strings.IndexByte(code, '\a')
	if bell >= 0 {
		r.Replace(i+bell, i+bell+1, "\n")
	}
	return bell >= 0
}

// removePrefixes takes off each line's prefix. A label that is new gets a line of its own, so that it is read too.
func removePrefixes(r *decode.Rewriter, s string, start int) (lines []Line) {
	var diff diffState
	var before prefix
	var previous, header string // header is the last line without a prefix
	line := s[start:LineEnd(s, start)]
	own := prefixOf(line)
	for i := start; i < len(s); {
		after := min(i+len(line)+1, len(s))
		next := s[after:LineEnd(s, after)]
		following, p := prefixOf(next), diff.prefixOf(line, next)
		confirmed := own.agrees(before) || own.agrees(following) || isViewerNumber(own, line)
		if p.kind == noPrefix && confirmed && !startsRow(own, line, header) {
			p = own.asRow(line)
			if before.kind == timeStamp {
				p = p.withRepeatedLabel(line, previous[before.length:])
			}
		}
		if p.kind != noPrefix || before.kind != noPrefix {
			lines = removePrefix(r, lines, i, p, p.relationTo(before))
		}
		if p.kind == noPrefix && !own.agrees(following) && !IsRule(line) {
			header = line
		}
		i, previous, line, before, own = after, line, next, p, following
	}
	return lines
}

func removePrefix(r *decode.Rewriter, lines []Line, i int, p prefix, relation Relation) []Line {
	if relation == NewRecord && p.label != "" {
		lines = append(lines, Line{Offset: r.Offset(i), Relation: NewRecord})
		r.Replace(i+len(p.label), i+p.length, "\n")
	} else {
		r.Replace(i, i+p.length+p.repeated, "")
	}
	return append(lines, Line{r.Offset(i + p.length + p.repeated), relation, p.kind >= timeStamp})
}

// isViewerNumber is true for the numbers of `cat -n` and of agents' file tools, which need no neighbour.
func isViewerNumber(p prefix, line string) bool {
	return p.kind == lineNumber && p.label == "" && (strings.HasSuffix(line[:p.length], "→") || line[0] == ' ' && line[p.length-1] == '\t')
}

// startsRow is true where what looks like a prefix is the first cell of a table, as its header shows.
func startsRow(p prefix, line, header string) bool {
	written := strings.TrimRight(line[:p.length], " ")
	return written != "" && strings.IndexByte("|\t", written[len(written)-1]) >= 0 && !isViewerNumber(p, line) &&
		strings.Contains(header, written[len(written)-1:])
}

// asRow takes "7|text", with no padding at all, for a database's row and not for a numbered line.
func (p prefix) asRow(line string) prefix {
	unpadded := p.kind == lineNumber && line[0] != ' ' && line[p.length-1] == '|' && line[p.length-2] != ' '
	if unpadded && p.length < len(strings.TrimSpace(line)) {
		p.kind = recordKey
	}
	return p
}

// withRepeatedLabel adds to a time stamp the host and program, as in "web sshd[7]: ", if the line before had them too.
func (p prefix) withRepeatedLabel(line, previousText string) prefix {
	const longest = 48
	text := line[p.length:min(len(line), p.length+longest)]
	end := max(strings.Index(text, ": "), strings.Index(text, "] ")) + 2
	if p.kind == timeStamp && end > 1 && strings.Count(text[:end], " ") <= 2 {
		if strings.HasPrefix(previousText, text[:end]) {
			p.repeated = end
		}
	}
	return p
}

// IsRule is true for the line of dashes under a table's header.
func IsRule(line string) bool { return len(line) > 2 && strings.Trim(line, "-=+|: \r") == "" }

func SkipSpaces(s string, i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\t') {
		i++
	}
	return i
}

func LineEnd(s string, i int) int {
	if n := strings.IndexByte(s[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(s)
}

// NameLine reports whether the line that starts at i is one word that ends no sentence, and if so where it ends.
func NameLine(s string, i int) (end int, ok bool) {
	for end = i; end < min(len(s), i+longestPrefix) && s[end] > ' '; {
		end++
	}
	ok = end > i && (end == len(s) || s[end] == '\n' || s[end] == '\r') && (fold.ASCII[s[end-1]] != 0 || s[end-1] == '/')
	if strings.HasPrefix(s[end:], "\r") {
		end++
	}
	return end, ok
}

// IsPlainLine is true for most strings in data: a few words, which can hold no frame, table or YAML.
func IsPlainLine(s string) bool {
	for i := range len(s) {
		if !inPlainLine[s[i]] {
			return false
		}
	}
	return s == "" || fold.ASCII[s[0]] != 0
}

var inPlainLine = wordBytesAnd(" _-.@")

// SkipMarkers passes the marks of a quoted mail or a comment, so that its sentences run on from line to line.
func SkipMarkers(s string, i int, inBlockComment bool) (end int, comment bool) {
	for i < len(s) {
		alone := i+1 == len(s) || s[i+1] <= ' '
		switch {
		case strings.HasPrefix(s[i:], "//"):
			i, comment = len(s)-len(strings.TrimLeft(s[i:], "/!")), true
		case s[i] == '#' && alone:
			i, comment = i+1, true
		case s[i] == '>' && alone, s[i] == '*' && alone && inBlockComment:
			i++
		default:
			return i, comment
		}
		i = SkipSpaces(s, i)
	}
	return i, comment
}
