package text

import "strings"

// A frame is what a tool put around a text, and what neither a sentence nor a cut
// includes: colour codes, and the prefixes of lines. It is taken off as a string's
// quoting is, so that prose, tables and code read the same inside it as outside.

// lineStart is a line of a text whose prefixes were taken off.
type lineStart struct {
	offset int
	// least is the least break before the line.
	least Break
	// logged is true for a record of a log or a listing, whose quotations are fields.
	logged bool
}

// readInsideFrame reads s[start:] without its frame, and reports whether it had one.
func (d *Doc) readInsideFrame(s string, start int, at level) bool {
	if at.nesting >= maxNesting || at.lines != nil {
		return false
	}
	n := len(d.shifts)
	r := rewriter{source: s, start: start, done: start, shifts: &d.shifts[:n+1][n]}
	if r.removeColours(); !r.changed() {
		at.lines = r.removePrefixes()
	}
	if !r.changed() {
		return false
	}
	d.shifts, at.nesting = d.shifts[:n+1], at.nesting+1
	inner := r.finish()
	r.shifts.lines = at.lines
	d.read(inner, 0, len(inner), at)
	d.shifts = d.shifts[:n]
	return true
}

// colourCodeEnd returns the end of the terminal's control sequence whose "[" is at i, or i.
func colourCodeEnd(s string, i int) int {
	const longest = 40
	end := i + 1
	for end < min(len(s), i+longest) && ('0' <= s[end] && s[end] <= '?') {
		end++
	}
	if i < len(s) && s[i] == '[' && end < len(s) && isLetter(s[end]) {
		return end + 1
	}
	return i
}

// writtenColourEnd is colourCodeEnd for a code that source code spells out, as in `\033[1m`.
func writtenColourEnd(s string, i int) int {
	for _, escape := range [...]string{`\033`, `\e`, `\x1b`, `\x1B`, `\u001b`, `\u001B`} {
		if bracket := i + len(escape); strings.HasPrefix(s[i:], escape) && colourCodeEnd(s, bracket) > bracket {
			return colourCodeEnd(s, bracket)
		}
	}
	return i
}

func (r *rewriter) removeColours() {
	s := r.source
	for i := r.start; ; {
		n := strings.IndexByte(s[i:], '\x1b')
		if n < 0 {
			return
		}
		start := i + n
		end := colourCodeEnd(s, start+1)
		if rest := s[start+1:]; strings.HasPrefix(rest, "(B") { // what tput writes to reset the font
			end += len("(B")
		}
		if i = end; end == start+1 {
			continue
		}
		with := ""
		if written := r.written(start); written != 0 && asciiClass[written] != 0 && end+1 < len(s) && asciiClass[s[end]] == isUpper && asciiClass[s[end+1]] == isLower {
			with = " " // Only the colour set this word apart from the one before.
		}
		r.replace(start, end, with)
	}
}

// removePrefixes takes off each line's prefix. A label that is new gets a line of its own, so that it is read too.
func (r *rewriter) removePrefixes() (lines []lineStart) {
	s := r.source
	var diff diffState
	var before prefix
	var previous, header string // header is the last line without a prefix
	line := s[r.start:lineEnd(s, r.start)]
	own := prefixOf(line)
	for i := r.start; i < len(s); {
		after := min(i+len(line)+1, len(s))
		next := s[after:lineEnd(s, after)]
		following, p := prefixOf(next), diff.prefixOf(line, next)
		if p.kind == noPrefix && (own.agrees(before) || own.agrees(following) || isViewerNumber(own, line)) && !startsRow(own, line, header) {
			if p = own.asRow(line); before.kind == timeStamp {
				p = p.withRepeatedLabel(line, previous[before.length:])
			}
		}
		if p.kind != noPrefix || before.kind != noPrefix {
			lines = r.removePrefix(lines, i, p, p.breakAfter(before))
		}
		if p.kind == noPrefix && !own.agrees(following) && !isRule(line) {
			header = line
		}
		i, previous, line, before, own = after, line, next, p, following
	}
	return lines
}

func (r *rewriter) removePrefix(lines []lineStart, i int, p prefix, least Break) []lineStart {
	if least == Record && p.label != "" {
		lines = append(lines, lineStart{offset: r.offset(i), least: Record})
		r.replace(i+len(p.label), i+p.length, "\n")
	} else {
		r.replace(i, i+p.length+p.repeated, "")
	}
	return append(lines, lineStart{r.offset(i + p.length + p.repeated), least, p.kind >= timeStamp})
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
	if p.kind == lineNumber && line[0] != ' ' && line[p.length-1] == '|' && line[p.length-2] != ' ' && p.length < len(strings.TrimSpace(line)) {
		p.kind = recordKey
	}
	return p
}

// withRepeatedLabel adds to a time stamp the host and program, as in "web sshd[7]: ", if the line before had them too.
func (p prefix) withRepeatedLabel(line, previousText string) prefix {
	const longest = 48
	text := line[p.length:min(len(line), p.length+longest)]
	if end := max(strings.Index(text, ": "), strings.Index(text, "] ")) + 2; p.kind == timeStamp && end > 1 && strings.Count(text[:end], " ") <= 2 {
		if strings.HasPrefix(previousText, text[:end]) {
			p.repeated = end
		}
	}
	return p
}

// isRule is true for the line of dashes under a table's header.
func isRule(line string) bool { return len(line) > 2 && strings.Trim(line, "-=+|: \r") == "" }
