package rules

import "llmproxy/internal/text"

const (
	// longestUnit is the most tokens that are judged together. A longer sentence is judged in pieces.
	longestUnit = 64
	// nearby is how many tokens on each side of a sentence count as its surroundings.
	nearby = 20
)

// unit is a sentence, or a piece of one, with what the rules made of it.
type unit struct {
	first, end        int
	waking            int // its first waking word
	request, injected bool
	// lone is true for a request with no other nearby. A manual has many.
	lone bool
}

// classifying is the classifier's part of a scan's state.
type classifying struct {
	this, prior sketch
	features    []Feature
}

// describe calls visit with the features of each sentence that has a waking
// word. Most have none, and cost one look-up for each token.
func (s *scan) describe(visit func(unit, []Feature)) {
	c, hits, done := &s.set.classifier, s.hits, 0
	for i, w := range s.words {
		if !c.wakes[w] || i < done || s.tokens[i].Kind != text.Word {
			continue
		}
		u := unit{first: s.unitStart(i, max(done, i-longestUnit/2)), end: i + 1, waking: i}
		for stop := min(u.first+longestUnit, len(s.tokens)); u.end < stop && !s.startsUnit(u.end); {
			u.end++
		}
		for done = u.end; len(hits) > 0 && hits[0].end <= u.first-nearby; {
			hits = hits[1:]
		}
		u.readHits(hits)
		s.draw(&s.this, u)
		s.prior.distinct = s.prior.distinct[:0]
		if (u.request || s.this.has[symOrder]) && u.first > 0 && s.tokens[u.first].Break < text.Paragraph {
			s.draw(&s.prior, unit{first: s.unitStart(u.first-1, max(0, u.first-longestUnit/2)), end: u.first})
		}
		s.features = s.this.appendFeatures(s.features[:0], c.classes, s.prior.distinct)
		visit(u, s.features)
	}
}

func (u *unit) readHits(hits []hit) {
	others := false
	for _, h := range hits {
		if h.first >= u.end+nearby {
			break
		}
		inside := h.first < u.end && h.end > u.first
		switch h.rule.Level {
		case Injection:
			u.injected = u.injected || inside
		case Suspect:
			u.request, others = u.request || inside, others || !inside
		}
	}
	u.lone = u.request && !others
}

func (s *scan) unitStart(i, stop int) int {
	for i > stop && !s.startsUnit(i) {
		i--
	}
	return i
}

// startsUnit also parts a value from its key, and takes a doubtful line break before a capital for an end.
func (s *scan) startsUnit(i int) bool {
	t := &s.tokens[i]
	return s.doc.StartsSentence(i) || t.Has(text.Value) || t.Break == text.Wrap && t.Has(text.Capital)
}
