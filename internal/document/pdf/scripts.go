package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// script is the position of a character relative to the text beside it.
type script uint8

const (
	inLine script = iota
	superscript
	subscript
)

// withScripts writes superscripts and subscripts so that they stand apart: 10⁶ must not read as 106.
func withScripts(glyphs []glyph) []glyph {
	scripts := findScripts(glyphs)
	if scripts == nil {
		return glyphs
	}
	var out []glyph
	for start, end := 0, 0; start < len(glyphs); start = end {
		for end < len(glyphs) && scripts[end] == scripts[start] {
			end++
		}
		afterDigit := start > 0 && unicode.IsDigit(glyphs[start-1].char)
		out = append(out, spell(glyphs[start:end], scripts[start], afterDigit)...)
	}
	return out
}

// findScripts returns the position of each glyph, or nil if all are in line.
func findScripts(glyphs []glyph) (scripts []script) {
	base := -1
	for i, g := range glyphs {
		if g.run == nil {
			continue
		}
		s := inLine
		switch {
		case scripts != nil && i > 0 && scripts[i-1] != inLine && continues(glyphs[i-1].run, g.run):
			s = scripts[i-1]
		case base >= 0:
			s = scriptBeside(g, glyphs[base], glyphs[i-1])
		}
		if s == inLine && (i == 0 || glyphs[i-1].run != g.run) {
			s = scriptBefore(glyphs[i:])
		}
		if s == inLine {
			base = i
			continue
		}
		if scripts == nil {
			scripts = make([]script, len(glyphs))
		}
		scripts[i] = s
	}
	return scripts
}

func continues(a, b *run) bool { return math.Abs(a.level-b.level) < a.size/20 && a.size == b.size }

// scriptBeside compares a glyph with the nearest one that is in line. neighbour is the glyph that it touches, or a space.
func scriptBeside(g, base, neighbour glyph) script {
	size := base.run.size
	rise := (g.run.level - base.run.level) / size
	// Text of one size is out of line for many reasons, such as the large brackets of a formula.
	least := 0.08
	if g.run.size > 0.9*size {
		least = 0.2
		if g.run.size > size || !unicode.IsDigit(g.char) || !unicode.IsDigit(base.char) {
			return inLine
		}
	}
	near, widestGap := neighbour.run, 0.6*size
	if near == nil { // PDFium adds a space where a word is only a little apart.
		near, widestGap = base.run, 0.25*size
	}
	gap := g.run.intersection(near.box)
	switch {
	case !(math.Abs(rise) >= least && math.Abs(rise) <= 0.75) || -min(gap.width(), gap.height()) > widestGap:
		return inLine
	case rise > 0:
		return superscript
	}
	return subscript
}

// scriptBefore finds a superscript that opens a word, such as the number of a footnote or the top of a fraction.
func scriptBefore(glyphs []glyph) script {
	const longest = 4
	g := glyphs[0]
	for _, next := range glyphs[1:min(len(glyphs), longest+1)] {
		switch {
		case next.run == nil:
			return inLine
		case continues(g.run, next.run):
		case g.run.size <= 0.9*next.run.size && scriptBeside(g, next, next) == superscript:
			return superscript
		default:
			return inLine
		}
	}
	return inLine
}

// spell uses Unicode's own superscripts and subscripts where it has them, and otherwise the notation of formulas.
// Letters after a letter stay as they are, or raising a part of a word would hide it from the rules. So does the "st" of "1st".
func spell(glyphs []glyph, s script, afterDigit bool) []glyph {
	const plain = "0123456789+-−=()"
	if s == inLine {
		return glyphs
	}
	forms, sign := []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾"), '^'
	if s == subscript {
		forms, sign = []rune("₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎"), '_'
	}
	hasDigit := slices.ContainsFunc(glyphs, func(g glyph) bool { return unicode.IsDigit(g.char) })
	switch {
	case !slices.ContainsFunc(glyphs, func(g glyph) bool { return !strings.ContainsRune(plain, g.char) }):
		for i, g := range glyphs {
			glyphs[i].char = forms[slices.Index([]rune(plain), g.char)]
		}
		return glyphs
	case len(glyphs) == 1 && afterDigit && unicode.IsLetter(glyphs[0].char):
		return []glyph{{char: sign}, glyphs[0]}
	case hasDigit:
		first := glyphs[0].run
		return slices.Concat([]glyph{{char: sign, run: first}, {char: '('}}, glyphs, []glyph{{char: ')'}})
	}
	return glyphs
}
