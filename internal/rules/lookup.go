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
		if t.Break != text.NoBreak || !afterWord || t.Has(text.Capital) {
			if p = s.placeOf(i); p == sentenceStart {
				clause, sentence = 0, 0
			} else if p == clauseStart {
				clause = 0
			}
		}
		places[i], all[i][clauseStart], all[i][sentenceStart] = p, clause, sentence
		if afterWord = t.IsWord(); afterWord {
			clause, sentence = min(clause+1, longestMatch), min(sentence+1, longestMatch)
		}
	}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// tryKeys tries the keys of token i's word whose place and neighbours fit.
func (s *scan) tryKeys(keys []key, i int) {
	before, beforeKnown := s.neighbour(i, -1)
	after, afterKnown := s.neighbour(i, 1)
	distances, at := &s.distances[i], s.places[i]
	for j := range keys {
		k := &keys[j]
		switch {
		case distances[k.start] > k.reach:
		case k.after != nil && afterKnown && !k.after.has(after) && !k.after.has(s.words[i+1]):
		case k.before != nil && beforeKnown && (k.anchor == inClause || at < k.anchor) && !k.before.has(before) && !k.before.has(s.words[i-1]):
		default:
			s.try(k, i)
		}
	}
}

// neighbour returns the word on one side of token i, past one piece of decoration.
func (s *scan) neighbour(i, side int) (w word, known bool) {
	if i += side; uint(i) < uint(len(s.tokens)) && s.tokens[i].Has(text.Quiet) {
		i += side
	}
	if uint(i) >= uint(len(s.tokens)) {
		return 0, false
	}
	return s.words[i], !s.tokens[i].Has(text.Quiet)
}

// try tries a key's pattern at each token from which it could reach token at.
func (s *scan) try(k *key, at int) {
	p := k.pattern
	if s.repeats(p.rule, at) || p.also != nil && (k.between == nil || p.gapped) && !s.inReach(p.also, at) {
		return
	}
	for i, left := at, int(k.reach); i >= max(at-longestMatch, 0); i-- {
		t := &s.tokens[i]
		if i < at && t.IsWord() {
			if left--; left < 0 || k.between != nil && !k.between.has(s.words[i]) {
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
	if len(s.hits) == 0 || s.everyHit {
		return false
	}
	last := s.hits[len(s.hits)-1]
	return last.end > at && r.Level == Suspect && last.rule.Level == Suspect && last.rule.ID == r.ID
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
