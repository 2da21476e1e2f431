package text

import (
	"strings"

	"golang.org/x/net/html/atom"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/layout"
)

// markup reads the comment or tag that starts at i, if one does.
func (sc *scanner) markup(i int) int {
	s := sc.s
	if sc.nesting >= maxNesting {
		return i
	}
	if strings.HasPrefix(s[i:], "<!--") {
		return sc.section(i, "<!--", "-->", Comment)
	}
	if strings.HasPrefix(s[i:], "<![CDATA[") {
		return sc.section(i, "<![CDATA[", "]]>", 0)
	}
	flags, name := Opening, i+1
	if strings.HasPrefix(s[name:], "/") {
		flags, name = Closing, name+1
	}
	attributes := name
	for attributes < len(s) && (fold.ASCII[s[attributes]] != 0 || strings.IndexByte("_-:", s[attributes]) >= 0) {
		attributes++
	}
	if attributes == name || attributes == len(s) || !fold.IsLetter(s[name]) {
		return i
	}
	if c := s[attributes]; c > ' ' && c != '>' && !strings.HasPrefix(s[attributes:], "/>") {
		return i
	}
	if sc.inWord && sc.next&Spaced == 0 && name == i+1 && layout.IsTypeName(s[name:attributes]) {
		return i
	}
	end, ok := layout.WalkAttributes(s, attributes, nil)
	if !ok {
		return i
	}
	sc.tag(i, end, s[name:attributes], flags)
	opened := false
	layout.WalkAttributes(s, attributes, func(from, to int) {
		if !opened {
			sc.d.add(from, from, 0, 0, Open, NoBreak, Quiet, sc.depth)
			opened = true
		}
		sc.depth++
		sc.nested(from, to, decode.Quoting{})
		sc.depth--
	})
	if opened { // a cut that ends with the attributes ends with their tag
		sc.d.add(end, end, 0, 0, Close, NoBreak, Quiet, sc.depth)
	}
	return end
}

func (sc *scanner) section(i int, opener, closer string, flags Flags) int {
	start := i + len(opener)
	if i < sc.noComment {
		return i
	}
	n := strings.Index(sc.s[start:], closer)
	if n < 0 {
		sc.noComment = len(sc.s)
		return i
	}
	end := start + n + len(closer)
	sc.atLeast(Record)
	sc.emitHashed(i, i, Open, flags, 0, 0)
	sc.depth++
	sc.nested(start, start+n, decode.Quoting{})
	sc.close(end)
	sc.atLeast(Record)
	return end
}

// tag adds a tag. One of HTML's blocks parts records, an inline one nothing, and any other one lines.
func (sc *scanner) tag(start, end int, name string, flags Flags) {
	buf, n := sc.d.scratch(), 0
	for i := 0; i < len(name) && n < MaxFolded; i++ {
		if fold.ASCII[name[i]] != 0 {
			buf[n] = name[i] | 0x20
			n++
		}
	}
	if sc.s[end-2] == '/' {
		flags = 0
	}
	brk := Line
	switch atom.Lookup(buf[:n]) {
	case atom.Br:
		flags = Quiet
	case atom.A, atom.B, atom.I, atom.U, atom.S, atom.Em, atom.Strong, atom.Span, atom.Code, atom.Font, atom.Small, atom.Big,
		atom.Sub, atom.Sup, atom.Mark, atom.Abbr, atom.Tt, atom.Kbd, atom.Var, atom.Q, atom.Ins, atom.Del, atom.Wbr:
		brk, flags = NoBreak, flags|Quiet
	case atom.P, atom.Div, atom.Li, atom.Ul, atom.Ol, atom.Td, atom.Th, atom.Tr, atom.Table, atom.Section, atom.Article, atom.Body,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Dd, atom.Dt, atom.Blockquote, atom.Head, atom.Form, atom.Footer:
		brk = Record
	default:
		flags |= caseFlags(false, len(name) > 2 && name == strings.ToUpper(name))
	}
	sc.atLeast(brk)
	stop := sc.stop && sc.next&Spaced == 0
	sc.emit(start, end, Tag, flags, n)
	sc.stop = stop
	sc.atLeast(brk)
}
