package rules

import (
	"slices"

	"llmproxy/internal/text"
)

type op uint8

const (
	opWords  op = iota // one token that is among words
	opToken            // one token that passes test
	opCheck            // no token; the place passes test
	opSeq              // each of parts in turn
	opAny              // one of parts
	opRepeat           // parts[0], up to count times
	opGap              // up to count words of the clause
	opOnward           // on to the next word, even in the next sentence
	opAhead            // no token; parts[0] follows
	opBehind           // no token; parts[0] precedes
)

// node is a compiled pattern, or a part of one. The nodes of a concept are shared by all that use it.
type node struct {
	op     op
	negate bool // of opAhead and opBehind
	count  int
	words  wordSet
	parts  []*node
	test   func(s *scan, i int) bool

	// width is the most tokens that it takes, not counting those skipped.
	width int
	// keys are words of which every match holds one, at most reach tokens from
	// its start. cost guesses how often they turn up; it is noKeys if there are none.
	keys  []word
	reach int
	cost  int
	// first, where known, has every word that a match can start with.
	first *node
	// anchor is the kind of start that a match needs, if any.
	anchor place
}

const noKeys = 1 << 30

// wordSet is sorted. Its filter spares the search for most words that it lacks.
type wordSet struct {
	sorted []word
	filter [4]uint64
}

func (s *wordSet) has(w word) bool {
	if s.filter[w>>6&3]&(1<<(w&63)) == 0 {
		return false
	}
	_, ok := slices.BinarySearch(s.sorted, w)
	return ok
}

func wordsNode(words []word, cost int) *node {
	slices.Sort(words)
	n := &node{op: opWords, words: wordSet{sorted: slices.Compact(words)}, width: 1, cost: cost}
	for _, w := range n.words.sorted {
		n.words.filter[w>>6&3] |= 1 << (w & 63)
	}
	n.keys, n.first = n.words.sorted, n
	return n
}

// commonness guesses how often a word turns up: short words do so most.
func commonness(t *text.Token, folded []byte) int {
	switch n := len(folded); {
	case t.Kind == text.Punct, string(folded) == "the":
		return 400
	case t.Kind == text.Glyph:
		return 15
	case n <= 5:
		return [...]int{0, 100, 80, 30, 8, 3}[n]
	}
	return 1
}

func seqNode(parts []*node) *node {
	if len(parts) == 1 {
		return parts[0]
	}
	n := &node{op: opSeq, parts: parts, cost: noKeys}
	for _, p := range parts {
		if n.width == 0 {
			n.first, n.anchor = p.first, max(n.anchor, p.anchor)
		}
		if p.cost < n.cost {
			n.keys, n.cost, n.reach = p.keys, p.cost, n.width+p.reach
		}
		n.width += p.width
	}
	return n
}

// anyNode joins the alternatives that are single words into one set.
func anyNode(alternatives []*node) *node {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	var words []word
	var parts []*node
	cost := 0
	for _, a := range alternatives {
		if a.op == opWords {
			words, cost = append(words, a.words.sorted...), cost+a.cost
		} else {
			parts = append(parts, a)
		}
	}
	if len(parts) == 0 {
		return wordsNode(words, cost)
	}
	if len(words) > 0 {
		parts = append(parts, wordsNode(words, cost))
	}
	n := &node{op: opAny, parts: parts}
	var first []word
	for _, p := range parts {
		n.width, n.reach, n.cost = max(n.width, p.width), max(n.reach, p.reach), min(n.cost+p.cost, noKeys)
		n.keys = append(n.keys, p.keys...)
		if p.first != nil {
			first = append(first, p.first.words.sorted...)
		}
	}
	if !slices.ContainsFunc(parts, func(p *node) bool { return p.first == nil }) {
		n.first = wordsNode(first, 0)
	}
	return n
}

func repeatNode(part *node, count int) *node {
	return &node{op: opRepeat, parts: []*node{part}, count: count, width: part.width * count, cost: noKeys}
}

func lookNode(op op, negate bool, part *node) *node {
	return &node{op: op, negate: negate, parts: []*node{part}, cost: noKeys}
}
