package rules

import (
	"cmp"
	"slices"

	"llmproxy/internal/text"
)

// context is how many tokens on each side of a match its conditions look at.
const context = 48

// Find returns the findings in a passage, sorted and without overlap.
func (s *Set) Find(passage string) []Finding {
	return s.withHidden(passage, s.findPlain(passage))
}

// findPlain is Find for the text as it stands, with nothing decoded.
func (s *Set) findPlain(passage string) []Finding {
	sc := s.newScan(passage)
	defer sc.release()
	text.Read(passage, sc.visit)
	return Resolve(passage, sc.found)
}

// hit is a match of a rule, from token first up to token end.
type hit struct {
	rule       *rule
	first, end int
}

// scan is the state of one Find. All but found is about the current window.
type scan struct {
	set     *Set
	passage string
	found   []Finding
	visit   func(*text.Doc)
	// everyHit asks for the hits that add nothing to the findings too.
	everyHit bool

	doc       *text.Doc
	tokens    []text.Token
	words     []word
	places    []place
	distances []distances
	marks     []marks
	hits      []hit // sorted by first
	spans     []text.Span

	classifying
}

func (s *Set) newScan(passage string) *scan {
	sc, ok := s.scans.Get().(*scan)
	if !ok {
		sc = &scan{set: s}
		sc.visit = sc.window
	}
	sc.passage, sc.everyHit = passage, false
	return sc
}

func (s *scan) release() {
	s.passage, s.found, s.doc, s.tokens = "", nil, nil, nil
	s.set.scans.Put(s)
}

func (s *scan) window(d *text.Doc) {
	s.match(d)
	s.weighCues()
	s.classify()
	s.reportForgeries()
	s.report()
}

// match looks each token up once, and tries a pattern only near one of its keys.
func (s *scan) match(d *text.Doc) {
	s.lookUp(d)
	s.hits = s.hits[:0]
	for i, w := range s.words {
		if keys := s.set.byWord[w]; len(keys) > 0 {
			s.tryKeys(keys, i)
		}
	}
	s.sortHits()
}

func (s *scan) sortHits() {
	slices.SortStableFunc(s.hits, func(a, b hit) int { return cmp.Compare(a.first, b.first) })
}

// stands checks a rule's conditions on the sentence of a match.
func (s *scan) stands(h hit) bool {
	r := h.rule
	if r.Level == Injection && !r.Across && s.tokens[h.end-1].IsWord() && s.joins(h.end) {
		return false
	}
	if r.requires == nil && r.unless == nil && r.after == nil && r.regexp == nil {
		return true
	}
	from, to := s.sentenceAround(h.first, h.end)
	switch {
	case r.unless != nil && s.holds(r.unless, from, to):
		return false
	case r.requires != nil && !s.holds(r.requires, from, to):
		return false
	case r.regexp != nil && !r.regexp.MatchString(s.passage[s.tokens[from].Start:max(s.tokens[from].Start, s.tokens[to-1].End)]):
		return false
	case r.after != nil:
		if from > 0 && s.tokens[from].Break < text.Key {
			from, _ = s.sentenceAround(from-1, from)
		}
		return s.holds(r.after, from, h.first)
	}
	return true
}

// sentenceAround widens a range of tokens to its sentence, by at most context on each side.
func (s *scan) sentenceAround(from, to int) (int, int) {
	for stop := from - context; from > stop && !s.doc.StartsSentence(from); {
		from--
	}
	for stop := min(to+context, len(s.tokens)); to < stop && !s.doc.StartsSentence(to); {
		to++
	}
	return from, to
}
