package pdf

import (
	"slices"
	"unicode"
)

// rulesAcross returns the rules that go through the small letters of a run.
func (d *drawing) rulesAcross(r *run) (across []box) {
	for _, rule := range d.rules {
		middle := (rule.bottom + rule.top) / 2
		highest := min(r.baseline+0.45*r.size, r.top-0.05*r.size) // The bar of a square root touches its sign's top.
		if middle > r.baseline+0.15*r.size && middle < highest && !r.turned && rule.left < r.right && rule.right > r.left {
			across = append(across, rule)
		}
	}
	return across
}

// withStrikes puts "~~" around the text of a line that is struck out, or an old price would read as current.
func (f *file) withStrikes(text uint64, glyphs []glyph) []glyph {
	if !slices.ContainsFunc(glyphs, func(g glyph) bool { return g.run != nil && g.run.strikes != nil }) {
		return glyphs
	}
	var l line
	for _, g := range glyphs {
		l.add(g.char, g.run)
	}
	var out []glyph
	wasStruck, lastInked := false, 0
	for i, g := range glyphs {
		if g.run != nil && !isInsideWord(glyphs, i) && f.isStruck(text, g, &l) != wasStruck {
			at, owner := len(out), g.run
			if wasStruck {
				at, owner = lastInked, nil // The closing mark goes with the text before the spaces.
			}
			out = slices.Insert(out, at, strikeMark(owner)...)
			wasStruck = !wasStruck
		}
		out = append(out, g)
		if g.run != nil {
			lastInked = len(out)
		}
	}
	if wasStruck {
		return slices.Insert(out, lastInked, strikeMark(nil)...)
	}
	return out
}

// isInsideWord reports whether a mark before glyph i could split a word, and so hide it from the rules.
func isInsideWord(glyphs []glyph, i int) bool {
	return i > 0 && glyphs[i-1].char != ' ' && (unicode.IsLetter(glyphs[i-1].char) || unicode.IsLetter(glyphs[i].char))
}

func strikeMark(r *run) []glyph { return []glyph{{char: '~', run: r}, {char: '~'}} }

// isStruck passes over a rule that sticks out of the line, as one of a chart's grid does.
func (f *file) isStruck(text uint64, g glyph, l *line) bool {
	f.call("FPDFText_GetLooseCharBox", text, g.index, f.out)
	middle := (f.float(0) + f.float(2)) / 2
	return !g.run.hidden && slices.ContainsFunc(g.run.strikes, func(rule box) bool {
		return rule.left < middle && middle < rule.right && rule.left > l.left-l.size && rule.right < l.right+l.size
	})
}
