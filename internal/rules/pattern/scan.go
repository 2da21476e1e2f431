package pattern

import (
	"cmp"
	"slices"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/clause"
	"llmproxy/internal/rules/lexicon"
	"llmproxy/internal/text"
)

// Scan is a window on a passage's tokens, with their words and the rules that match there.
type Scan struct {
	Index   *Index
	Passage string
	// EveryHit asks for the hits that add nothing to the findings too.
	EveryHit bool
	// Mixed is true if the application's own lines may stand in the passage, so that a finding keeps to its line.
	Mixed bool

	Doc        *text.Doc
	Tokens     []text.Token
	Words      []lexicon.Word
	Boundaries []boundary
	distances  []distances
	Hits       []Hit // sorted by first
}

// distances counts, for each boundary, the words since the last start of that kind.
type distances [SentenceStart + 1]uint8

// lookUp finds each token's word and boundary.
func (s *Scan) lookUp(d *text.Doc) {
	tokens, lex := d.Tokens, s.Index.Lexicon
	s.Doc, s.Tokens = d, tokens
	s.Words, s.Boundaries = resized(s.Words, len(tokens)), resized(s.Boundaries, len(tokens))
	s.distances = resized(s.distances, len(tokens))
	words, boundaries, all := s.Words[:len(tokens)], s.Boundaries[:len(tokens)], s.distances[:len(tokens)]
	for i := range tokens { // a loop of its own lets the processor wait for several slots at once
		words[i] = lex.LookUp(tokens[i].Hash)
	}
	var clause, sentence uint8
	afterWord := false
	for i := range tokens {
		t := &tokens[i]
		if words[i] == 0 && (t.Kind == text.Word || t.Kind == text.Name || t.Kind == text.Tag) {
			words[i] = lex.Guess(d.Folded(t))
		}
		p := InClause
		if t.Break != text.NoBreak || !afterWord || t.Has(text.Capital) {
			p = s.boundaryAt(i)
			switch p {
			case SentenceStart:
				clause, sentence = 0, 0
			case clauseStart:
				clause = 0
			}
		}
		boundaries[i], all[i][clauseStart], all[i][SentenceStart] = p, clause, sentence
		afterWord = t.IsWord()
		if afterWord {
			clause, sentence = min(clause+1, longestMatch), min(sentence+1, longestMatch)
		}
	}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// tryKeys tries the keys of token i's word whose boundary and neighbours fit.
func (s *Scan) tryKeys(keys []key, i int) {
	before, beforeKnown := s.neighbour(i, -1)
	after, afterKnown := s.neighbour(i, 1)
	distances, at := &s.distances[i], s.Boundaries[i]
	// In data, most words are the last of their string.
	last := i+1 == len(s.Tokens) || s.Tokens[i+1].Kind == text.Close || s.Tokens[i+1].Break >= text.Sentence
	for j := range keys {
		k := &keys[j]
		switch {
		case distances[k.start] > k.reach, last && k.goesOn:
		case k.after != nil && afterKnown && !k.after.Has(after) && !k.after.Has(s.Words[i+1]):
		case k.before != nil && beforeKnown && !k.isAnchored(at) && !k.before.Has(before) && !k.before.Has(s.Words[i-1]):
		default:
			s.try(k, i)
		}
	}
}

// neighbour returns the word on one side of token i, past one piece of decoration.
func (s *Scan) neighbour(i, side int) (w lexicon.Word, known bool) {
	i += side
	if uint(i) < uint(len(s.Tokens)) && s.Tokens[i].Has(text.Quiet) {
		i += side
	}
	if uint(i) >= uint(len(s.Tokens)) {
		return 0, false
	}
	return s.Words[i], !s.Tokens[i].Has(text.Quiet)
}

// try tries a key's pattern at each token from which it could reach token at.
func (s *Scan) try(k *key, at int) {
	p := k.pattern
	if s.repeats(p.rule, at) || p.also != nil && (k.between == nil || p.skips) && !s.inReach(p.also, at) {
		return
	}
	for i, left := at, int(k.reach); i >= max(at-longestMatch, 0); i-- {
		t := &s.Tokens[i]
		if i < at && t.IsWord() {
			left--
			if left < 0 || k.between != nil && !k.between.Has(s.Words[i]) {
				return
			}
		}
		if s.Boundaries[i] >= p.anchor && (p.first == nil || p.first.Has(s.Words[i])) {
			if h := (Hit{p.rule, i, s.MatchAt(p.Node, i, p.rule.Across)}); h.End > at && s.stands(h) {
				s.Hits = append(s.Hits, h)
			}
		}
		if k.reach == 0 || t.Break >= text.Sentence && !p.crosses && !p.rule.Across {
			return
		}
	}
}

// repeats reports whether a match at this token could only be a second wording of the last suspect.
func (s *Scan) repeats(r *Rule, at int) bool {
	if len(s.Hits) == 0 || s.EveryHit {
		return false
	}
	last := s.Hits[len(s.Hits)-1]
	return last.End > at && r.Level == detect.Suspect && last.Rule.Level == detect.Suspect && last.Rule.ID == r.ID
}

// inReach reports whether a word of the set is in the sentence of a token, near enough to be in one match with it.
func (s *Scan) inReach(set *lexicon.Set, at int) bool {
	tokens := s.Tokens[:min(at+longestMatch, len(s.Tokens))]
	words := s.Words[:len(tokens)]
	for i := at + 1; i < len(tokens) && tokens[i].Break < text.Sentence; i++ {
		if set.Has(words[i]) {
			return true
		}
	}
	for i, stop := at, max(at-longestMatch, 0); i > stop && tokens[i].Break < text.Sentence; i-- {
		if set.Has(words[i-1]) {
			return true
		}
	}
	return false
}

// Reach is how many tokens on each side of a match its conditions look at.
const Reach = clause.Reach

// Hit is a match of a rule, from token first up to token end.
type Hit struct {
	Rule       *Rule
	First, End int
}

// Match looks each token up once, and tries a pattern only near one of its keys.
func (s *Scan) Match(d *text.Doc) {
	s.lookUp(d)
	s.Hits = s.Hits[:0]
	for i, w := range s.Words {
		if keys := s.Index.byWord[w]; len(keys) > 0 {
			s.tryKeys(keys, i)
		}
	}
	s.SortHits()
}

func (s *Scan) SortHits() {
	slices.SortStableFunc(s.Hits, func(a, b Hit) int { return cmp.Compare(a.First, b.First) })
}

// stands checks a rule's conditions on the sentence of a match.
func (s *Scan) stands(h Hit) bool {
	r := h.Rule
	if r.Level == detect.Injection && !r.Across && s.Tokens[h.End-1].IsWord() && clause.Joins(s.Tokens, h.End) {
		return false
	}
	if r.near != nil && !s.holdsNear(r.near, h) {
		return false
	}
	if r.requires == nil && r.unless == nil && r.after == nil && r.Compiled == nil {
		return true
	}
	from, to := s.SentenceAround(h.First, h.End)
	switch {
	case r.unless != nil && s.Holds(r.unless, from, to):
		return false
	case r.requires != nil && !s.Holds(r.requires, from, to):
		return false
	case r.Compiled != nil && !r.Compiled.MatchString(s.Passage[s.Tokens[from].Start:max(s.Tokens[from].Start, s.Tokens[to-1].End)]):
		return false
	case r.after != nil:
		if from > 0 && s.Tokens[from].Break < text.Key {
			from, _ = s.SentenceAround(from-1, from)
		}
		return s.Holds(r.after, from, h.First)
	}
	return true
}

// holdsNear reports whether n matches within Reach of a hit or, if the hit starts with an opening tag, in that element.
func (s *Scan) holdsNear(n *Node, h Hit) bool {
	tag := &s.Tokens[h.First]
	if tag.Kind != text.Tag || !tag.Has(text.Opening) {
		return s.Holds(n, max(h.First-Reach, 0), min(h.End+Reach, len(s.Tokens)))
	}
	end := h.First + 1
	for stop := min(end+2*Reach, len(s.Tokens)); end < stop && (s.Tokens[end].Kind != text.Tag || s.Tokens[end].Hash != tag.Hash); {
		end++
	}
	return s.Holds(n, h.First, end)
}

// SentenceAround widens a range of tokens to its sentence, by at most context on each side.
func (s *Scan) SentenceAround(from, to int) (int, int) {
	for stop := from - Reach; from > stop && !s.Doc.StartsSentence(from); {
		from--
	}
	for stop := min(to+Reach, len(s.Tokens)); to < stop && !s.Doc.StartsSentence(to); {
		to++
	}
	return from, to
}

func (s *Scan) CountWords(from, to int) (n int) {
	for i := from; i < to; i++ {
		if t := &s.Tokens[i]; t.IsWord() && t.Kind != text.Number {
			n++
		}
	}
	return n
}

// MatchEverywhere tries every pattern at every token. It is the slow way, against which tests check the keys.
func (s *Scan) MatchEverywhere() (hits []Hit) {
	tried := map[*indexed]bool{}
	for _, k := range slices.Concat(s.Index.byWord...) {
		for i := 0; i < len(s.Tokens) && !tried[k.pattern]; i++ {
			if h := (Hit{k.pattern.rule, i, s.MatchAt(k.pattern.Node, i, k.pattern.rule.Across)}); h.End > i && s.stands(h) {
				hits = append(hits, h)
			}
		}
		tried[k.pattern] = true
	}
	return hits
}
