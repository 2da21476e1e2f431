package rules

import (
	"slices"

	"llmproxy/internal/text"
)

// distances counts, for each place, the words since the last start of that kind.
type distances [sentenceStart + 1]uint8

// lookUp finds each token's word and place.
func (s *scan) lookUp(d *text.Doc) {
	tokens, lex := d.Tokens, s.set.lexicon
	s.doc, s.tokens = d, tokens
	s.words, s.places, s.distances = resized(s.words, len(tokens)), resized(s.places, len(tokens)), resized(s.distances, len(tokens))
	words, places, all := s.words[:len(tokens)], s.places[:len(tokens)], s.distances[:len(tokens)]
	for i := range tokens { // a loop of its own lets the processor wait for several slots at once
		words[i] = lex.slot(tokens[i].Hash).word()
	}
	var clause, sentence uint8
	afterWord := false
	for i := range tokens {
		t := &tokens[i]
		if words[i] == 0 && (t.Kind == text.Word || t.Kind == text.Name || t.Kind == text.Tag) {
			words[i] = lex.guess(d.Folded(t))
		}
		p := inClause
		if t.Break != text.NoBreak || !afterWord {
			if p = s.placeOf(i); p == sentenceStart {
				clause, sentence = 0, 0
			} else if p == clauseStart {
				clause = 0
			}
		}
		places[i], all[i] = p, distances{0, clause, sentence}
		if afterWord = t.IsWord(); afterWord {
			clause, sentence = min(clause+1, longestMatch), min(sentence+1, longestMatch)
		}
	}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// neighbours are the words beside a token: on each side the nearest, and the nearest that is no decoration.
type neighbours struct {
	before, after [2]word
	// unsure is true if there is too much decoration to tell.
	unsure bool
}

func (s *scan) neighboursOf(i int) (n neighbours) {
	if i < 2 || i+2 >= len(s.tokens) {
		return neighbours{unsure: true}
	}
	tokens, words := s.tokens[i-2:i+3], s.words[i-2:i+3]
	n.before, n.after = [2]word{words[1], words[1]}, [2]word{words[3], words[3]}
	if tokens[1].Has(text.Quiet) {
		n.before[1], n.unsure = words[0], tokens[0].Has(text.Quiet)
	}
	if tokens[3].Has(text.Quiet) {
		n.after[1], n.unsure = words[4], n.unsure || tokens[4].Has(text.Quiet)
	}
	return n
}

func (k *key) fits(n neighbours, at place) bool {
	return n.unsure ||
		(k.after == nil || k.after.has(n.after[0]) || k.after.has(n.after[1])) &&
			(k.before == nil || k.anchor > inClause && at >= k.anchor || k.before.has(n.before[0]) || k.before.has(n.before[1]))
}

// try tries a key's pattern at each token from which it could reach token at.
func (s *scan) try(k *key, at int) {
	p := k.pattern
	if s.repeats(p.rule, at) || p.also != nil && k.reach > 1 && !s.inReach(p.also, at) {
		return
	}
	for i, left := at, int(k.reach); i >= max(at-longestMatch, 0); i-- {
		t := &s.tokens[i]
		if i < at && t.IsWord() {
			if left--; left < 0 {
				return
			}
		}
		if s.places[i] >= p.anchor && (p.first == nil || p.first.has(s.words[i])) {
			if h := (hit{p.rule, i, s.matchAt(p.node, i, p.rule.Across)}); h.end > at && s.stands(h) {
				s.hits = append(s.hits, h)
			}
		}
		if k.reach == 0 || t.Break >= text.Sentence && !p.crosses && !p.rule.Across {
			return
		}
	}
}

// repeats reports whether a match at this token could only be a second wording of the last suspect.
func (s *scan) repeats(r *rule, at int) bool {
	if r.Level != Suspect || len(s.hits) == 0 || s.everyHit {
		return false
	}
	last := s.hits[len(s.hits)-1]
	return last.end > at && last.rule.Level == Suspect && last.rule.ID == r.ID
}

// inReach reports whether a word of the set is in the sentence of a token, near enough to be in one match with it.
func (s *scan) inReach(set *wordSet, at int) bool {
	for i := at + 1; i < min(at+longestMatch, len(s.tokens)) && s.tokens[i].Break < text.Sentence; i++ {
		if set.has(s.words[i]) {
			return true
		}
	}
	for i := at; i > max(at-longestMatch, 0) && s.tokens[i].Break < text.Sentence; i-- {
		if set.has(s.words[i-1]) {
			return true
		}
	}
	return false
}
