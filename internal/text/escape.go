package text

import (
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// runeAt returns the character at i. An escape or an HTML entity counts as the
// character that it stands for, as it does for a model.
func runeAt(s string, i int) (rune, int) {
	switch c := s[i]; {
	case c == '\\':
		n := len(s[i:]) - len(strings.TrimLeft(s[i:], `\`)) - 1 // escaped again, and again
		if r, size := escapeAt(s, i+n); size > 0 {
			return r, n + size
		}
		return '\\', n + 1
	case c == '&':
		return entityAt(s, i)
	case c < utf8.RuneSelf:
		return rune(c), 1
	}
	return utf8.DecodeRuneInString(s[i:])
}

func entityAt(s string, i int) (rune, int) {
	const longest = 10
	if n := strings.IndexByte(s[i:min(i+longest, len(s))], ';') + 1; n > 3 {
		decoded := html.UnescapeString(s[i : i+n])
		if r, size := utf8.DecodeRuneInString(decoded); size == len(decoded) {
			return r, n
		}
	}
	return '&', 1
}

// escapeAt decodes the backslash escape of JSON, Python or YAML at i. The size is 0 if there is none.
func escapeAt(s string, i int) (r rune, size int) {
	const names, values = `nrtbf"'\/ `, "\n\r\t\b\f\"'\\/ "
	if i+1 >= len(s) {
		return 0, 0
	}
	if k := strings.IndexByte(names, s[i+1]); k >= 0 {
		return rune(values[k]), 2
	}
	r, size = hexEscapeAt(s, i)
	if utf16.IsSurrogate(r) {
		low, n := hexEscapeAt(s, i+size)
		if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
			size += n
		}
	}
	return r, size
}

func hexEscapeAt(s string, i int) (rune, int) {
	if i+1 >= len(s) || s[i] != '\\' {
		return 0, 0
	}
	k := strings.IndexByte("xuU", s[i+1])
	if k < 0 {
		return 0, 0
	}
	size := 2 + 2<<k
	if i+size > len(s) {
		return 0, 0
	}
	n, err := strconv.ParseUint(s[i+2:i+size], 16, 21)
	if err != nil {
		return 0, 0
	}
	return rune(n), size
}

// quoting says how a string's contents are written.
type quoting struct {
	backslashes bool
	doubled     byte // this quotation mark is written twice
	folded      bool // as in YAML: one line break is a space, and indentation is nothing
}

// shifts maps offsets in a decoded string to its source.
type shifts struct {
	points []shift
	at     int // the point last used; offsets come nearly in order
	// lines are those whose prefix was taken off, and that no token has reached yet.
	lines []lineStart
}

// shift says that from offset decoded on, the text is the source's from source
// on. The source's bytes from skipped to source decode to nothing.
type shift struct{ decoded, skipped, source int }

func (m *shifts) span(start, end int) (int, int) {
	p := m.seek(start)
	if start == end {
		start += p.source - p.decoded
		return start, start
	}
	start += p.source - p.decoded
	if p = m.seek(end); p.decoded == end {
		return start, p.skipped
	}
	return start, end + p.source - p.decoded
}

func (m *shifts) seek(offset int) shift {
	for m.at+1 < len(m.points) && m.points[m.at+1].decoded <= offset {
		m.at++
	}
	for m.points[m.at].decoded > offset {
		m.at--
	}
	return m.points[m.at]
}

// mark notes that decoding goes on at source, after bytes that gave output, or none.
func (m *shifts) mark(decoded, from, source int, output bool) {
	last := &m.points[len(m.points)-1]
	switch {
	case output:
		m.points = append(m.points, shift{decoded, source, source})
	case last.decoded == decoded:
		last.source = source
	default:
		m.points = append(m.points, shift{decoded, from, source})
	}
}

// lineBefore returns the line whose prefix stood between the last token and the one at offset, or nil.
func (m *shifts) lineBefore(offset int) (line *lineStart) {
	for ; len(m.lines) > 0 && m.lines[0].offset <= offset; m.lines = m.lines[1:] {
		line = &m.lines[0]
	}
	return line
}

// rewriter copies source[start:] with some spans replaced, and notes the shifts.
type rewriter struct {
	source      string
	start, done int
	out         []byte
	shifts      *shifts
}

func (r *rewriter) changed() bool { return r.out != nil }

// offset is where source[i], which must not have been copied yet, will stand.
func (r *rewriter) offset(i int) int { return len(r.out) + i - r.done }

// written returns the last byte that the result has before source[i], or 0.
func (r *rewriter) written(i int) byte {
	if i > r.done {
		return r.source[i-1]
	}
	if len(r.out) > 0 {
		return r.out[len(r.out)-1]
	}
	return 0
}

func (r *rewriter) replace(start, end int, with string) {
	if r.out == nil {
		r.out = make([]byte, 0, len(r.source)-r.start)
		r.shifts.at, r.shifts.points = 0, append(r.shifts.points[:0], shift{0, r.start, r.start})
	}
	r.out, r.done = append(append(r.out, r.source[r.done:start]...), with...), end
	r.shifts.mark(len(r.out), start, end, with != "")
}

func (r *rewriter) finish() string { return string(append(r.out, r.source[r.done:]...)) }

// special returns the offset of the first byte that may not stand for itself, or -1.
func (q quoting) special(s string) int {
	if q == (quoting{backslashes: true}) {
		return strings.IndexByte(s, '\\')
	}
	for i := range len(s) {
		if c := s[i]; c == '\\' && q.backslashes || c == q.doubled && c != 0 || (c == '\n' || c == '\r') && q.folded {
			return i
		}
	}
	return -1
}

// decode returns the contents s[start:] of a string as its reader would get them, and sets m.
func (q quoting) decode(s string, start int, m *shifts) string {
	var out strings.Builder
	out.Grow(len(s) - start)
	m.at, m.lines, m.points = 0, nil, append(slices.Grow(m.points[:0], 1+strings.Count(s[start:], `\`)), shift{0, start, start})
	for i := start; ; {
		n := q.special(s[i:])
		if n < 0 {
			out.WriteString(s[i:])
			return out.String()
		}
		out.WriteString(s[i : i+n])
		i += n
		before := out.Len()
		size := q.decodeOne(&out, s, i)
		m.mark(out.Len(), i, i+size, out.Len() > before)
		i += size
	}
}

func (q quoting) decodeOne(out *strings.Builder, s string, i int) (size int) {
	switch c := s[i]; {
	case c == '\n' || c == '\r':
		blank := s[i : len(s)-len(strings.TrimLeft(s[i:], " \t\r\n"))]
		// Three breaks read as a blank line; more add nothing.
		out.WriteString([]string{" ", " ", "\n", "\n\n"}[min(strings.Count(blank, "\n"), 3)])
		return len(blank)
	case c != '\\':
		out.WriteByte(c)
		if i+1 < len(s) && s[i+1] == c {
			return 2
		}
		return 1
	case i+1 < len(s) && (s[i+1] == '\n' || s[i+1] == '\r'):
		return len(s) - i - len(strings.TrimLeft(s[i+1:], " \t\r\n"))
	}
	r, size := escapeAt(s, i)
	if size == 0 {
		r, size = '\\', 1
	}
	out.WriteRune(r)
	return size
}
