package pattern

import (
	"math/bits"

	"llmproxy/internal/rules/lexicon"
	"llmproxy/internal/text"
)

const (
	// longestMatch is the most tokens in a match, so that a set of positions in it fits a machine word.
	longestMatch = 63
	longestSkip  = 40
)

// matcher follows every way through a pattern at once. A position is a token's offset
// from base, and a set of positions has one bit for each, so there is no backtracking, and the work at
// one token is bounded whatever the text.
type matcher struct {
	*Scan
	base int
	// crossed has the positions at which a sentence may start.
	crossed uint64
	// across makes marks and structure between words count for nothing.
	across bool
}

// MatchAt returns the end of the longest match of n at token i, or i.
func (s *Scan) MatchAt(n *Node, i int, across bool) int {
	m := matcher{Scan: s, base: i, crossed: 1, across: across}
	return i + max(bits.Len64(m.step(n, 1))-1, 0)
}

// Holds reports whether a match of n starts among the tokens from i to end.
func (s *Scan) Holds(n *Node, i, end int) bool {
	for ; i < end; i++ {
		if (n.first == nil || n.first.Has(s.Words[i])) && s.MatchAt(n, i, false) > i {
			return true
		}
	}
	return false
}

// MatchEndingAt returns the start of the longest match of n that ends just before token end, or end.
func (s *Scan) MatchEndingAt(n *Node, end int) int {
	if end == 0 || n.last != nil && !n.last.Has(s.Words[end-1]) {
		return end
	}
	for i := max(end-min(n.width, longestMatch), 0); i < end; i++ {
		if n.first != nil && !n.first.Has(s.Words[i]) {
			continue
		}
		if m := (matcher{Scan: s, base: i, crossed: 1}); m.step(n, 1)>>(end-i)&1 != 0 {
			return i
		}
	}
	return end
}

// step returns the positions that n leads to from the positions in.
func (m *matcher) step(n *Node, in uint64) (out uint64) {
	switch n.op {
	case opSeq:
		for _, p := range n.parts {
			viable := m.viable(p, in)
			switch {
			case viable != 0 && p.op == opRepeat:
				in |= m.step(p, viable)
			case viable != 0 && !p.optional:
				in = m.step(p, viable)
			case !p.optional:
				return 0
			case p.op != opRepeat:
				in = m.step(p, in)
			}
			if in == 0 {
				break
			}
		}
		return in
	case opAny:
		w, sure := m.next(in)
		for _, p := range n.parts {
			if !sure || p.first == nil || p.optional || p.first.Has(w) {
				out |= m.step(p, in)
			}
		}
		return out
	case opRepeat:
		out = in
		for i := 0; i < n.count && in != 0; i++ {
			in = m.viable(n, in)
			if in == 0 {
				break
			}
			in = m.step(n.parts[0], in)
			out |= in
		}
		return out
	}
	for ; in != 0; in &= in - 1 {
		out |= m.stepFrom(n, bits.TrailingZeros64(in))
	}
	return out
}

// viable keeps the positions whose next word can start n. For the pattern "the rules" and
// the text "all the rules", it keeps the position before "the", and drops the others.
func (m *matcher) viable(n *Node, in uint64) uint64 {
	if n.first == nil || m.across {
		return in
	}
	for rest := in; rest != 0; rest &= rest - 1 {
		if i := m.base + bits.TrailingZeros64(rest); i >= len(m.Words) || !n.first.Has(m.Words[i]) && !m.Tokens[i].Has(text.Quiet) {
			in &^= rest & -rest
		}
	}
	return in
}

// next returns the word that a match must take next, if there is just one. It settles most nodes without a step.
func (m *matcher) next(in uint64) (w lexicon.Word, sure bool) {
	i := m.base + bits.TrailingZeros64(in)
	if in&(in-1) != 0 || m.across || i >= len(m.Words) {
		return 0, false
	}
	return m.Words[i], !m.Tokens[i].Has(text.Quiet)
}

func (m *matcher) stepFrom(n *Node, k int) uint64 {
	var ok bool
	switch n.op {
	case opWords, opToken:
		return m.take(n, k)
	case opSkip:
		return m.skip(k, n)
	case opOnward:
		return m.onward(k)
	case opCheck:
		ok = n.test(m.Scan, m.base+k)
	case opAhead:
		ok = m.step(n.parts[0], 1<<k) != 0
	default:
		ok = m.precededBy(n.parts[0], m.base+k)
	}
	if ok == n.negate {
		return 0
	}
	return 1 << k
}

// take passes one token that fits, and any decoration before it.
func (m *matcher) take(n *Node, k int) uint64 {
	for ; m.reaches(k); k++ {
		i := m.base + k
		if n.op == opWords && n.first.Has(m.Words[i]) || n.op == opToken && n.test(m.Scan, i) {
			return 2 << k
		}
		if t := &m.Tokens[i]; k == 0 || !t.Has(text.Quiet) && (!m.across || t.IsWord()) {
			break
		}
	}
	return 0
}

// reaches reports whether the match may go on to the token at offset k.
func (m *matcher) reaches(k int) bool {
	if k >= longestMatch || m.base+k >= len(m.Tokens) {
		return false
	}
	t := &m.Tokens[m.base+k]
	return t.Break < text.Sentence || m.across || m.crossed>>k&1 != 0
}

// skip passes the words of a gap. Marks are free, but a semicolon, a colon or structure ends it.
// A character of Chinese or Japanese takes one unit of the gap's width, and any other word its full share.
func (m *matcher) skip(k int, gap *Node) uint64 {
	out, left, share := uint64(1)<<k, gap.width, gap.width/gap.count
	for ; m.reaches(k); k++ {
		t := &m.Tokens[m.base+k]
		if t.Kind == text.Glyph {
			left--
		} else if t.IsWord() {
			left -= share
		}
		if left < 0 || t.Is(';') || t.Is(':') || t.IsStructure() || t.Break >= text.Sentence && m.crossed>>k&1 == 0 {
			break
		}
		out |= 2 << k
	}
	return out
}

func (m *matcher) onward(k int) uint64 {
	for ; k < longestMatch && m.base+k < len(m.Tokens); k++ {
		t := &m.Tokens[m.base+k]
		if t.Break >= text.Key || t.Kind >= text.Open || isCodeMark(t) {
			break
		}
		if t.IsWord() && t.Kind != text.Number {
			m.crossed |= 1 << k
			return 1 << k
		}
	}
	return 0
}

// isCodeMark reports whether a mark after a label shows that both are source code.
func isCodeMark(t *text.Token) bool {
	return t.Is('{') || t.Is('+') || t.Is(';') || t.Is('?') || t.Kind == text.Punct && t.Has(text.Closing)
}

func (m *matcher) precededBy(n *Node, i int) bool {
	const mostDecoration = 4
	for stop := max(i-mostDecoration, 0); i > stop && (i == len(m.Tokens) || m.Tokens[i].Break < text.Sentence); i-- {
		if m.MatchEndingAt(n, i) < i {
			return true
		}
		if !m.Tokens[i-1].Has(text.Quiet) {
			break
		}
	}
	return false
}
