package pattern

import (
	"slices"

	"llmproxy/internal/rules/lexicon"
	"llmproxy/internal/text"
)

type op uint8

const (
	opWords  op = iota // one token that is among words
	opToken            // one token that passes test
	opCheck            // no token; the position passes test
	opSeq              // each of parts in turn
	opAny              // one of parts
	opRepeat           // parts[0], up to count times
	opSkip             // up to count words of the clause
	opOnward           // on to the next word, even in the next sentence
	opAhead            // no token; parts[0] follows
	opBehind           // no token; parts[0] precedes
)

// Node is a compiled pattern, or a part of one. The nodes of a concept are shared by all that use it.
type Node struct {
	op     op
	negate bool // of opAhead and opBehind
	count  int
	parts  []*Node
	test   func(s *Scan, i int) bool

	// first and last have every word that a match can start and end with, or
	// are nil if that is not known. For opWords they are its words.
	first, last *lexicon.Set
	vocabulary  *lexicon.Set // kept by lexicon.vocabulary
	// optional is true if it can match without taking a token.
	optional bool
	// crosses is true if it can go on into another sentence.
	crosses bool
	// width is the most words that it takes.
	width int
	// anchor is the kind of start that a match needs, if any.
	anchor boundary
	// cost guesses how often its keys turn up: the words of which every match
	// holds one. It is noKeys if there are none, and 0 if nothing can match.
	cost int
}

const noKeys = 1 << 30

func (l *Language) wordsNode(words []lexicon.Word, cost int) *Node {
	set := l.lexicon.NewSet(words)
	return &Node{op: opWords, first: set, last: set, width: 1, cost: cost}
}

// addressCost is high since all languages share that word: as a key, each
// address would start a try in every one of them.
const addressCost = 100

// commonness guesses how often a word turns up: those that the language lists as frequent, then the short ones.
func (l *Language) commonness(t *text.Token, folded []byte) int {
	switch n := len(folded); {
	case t.Is(',') || t.Is('.'):
		return 2000
	case t.Kind == text.Punct, l.frequent[string(folded)]:
		return 400
	case t.Kind == text.Glyph:
		return 15
	case n <= 5 && len(l.frequent) > 1:
		return 6 - n
	case n <= 5:
		return [...]int{0, 100, 80, 30, 8, 3}[n]
	}
	return 1
}

func (l *Language) seqNode(parts []*Node) *Node {
	if len(parts) == 1 {
		return parts[0]
	}
	n := &Node{op: opSeq, parts: parts, cost: noKeys, optional: true}
	for _, p := range parts {
		if n.width == 0 {
			n.anchor = max(n.anchor, p.anchor)
		}
		n.cost, n.width, n.optional = min(n.cost, p.cost), n.width+p.width, n.optional && p.optional
		n.crosses = n.crosses || p.crosses
	}
	from, to := len(parts)-1, 0
	for from > 0 && parts[from].optional {
		from--
	}
	for to < len(parts)-1 && parts[to].optional {
		to++
	}
	n.first, n.last = l.union(parts[:to+1], firstOf), l.union(parts[from:], lastOf)
	return n
}

// anyNode joins the alternatives that are single words into one set.
func (l *Language) anyNode(alternatives []*Node) *Node {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	var words []lexicon.Word
	var parts []*Node
	cost := 0
	for _, a := range alternatives {
		inner := []*Node{a}
		if a.op == opAny {
			inner = a.parts
		}
		for _, p := range inner {
			if p.op == opWords {
				words, cost = append(words, p.first.Listed...), cost+p.cost
			} else if p.cost > 0 {
				parts = append(parts, p)
			}
		}
	}
	if len(parts) == 0 {
		return l.wordsNode(words, cost)
	}
	if len(words) > 0 {
		parts = append(parts, l.wordsNode(words, cost))
	}
	n := &Node{op: opAny, parts: parts, first: l.union(parts, firstOf), last: l.union(parts, lastOf)}
	for _, p := range parts {
		n.width, n.cost, n.optional = max(n.width, p.width), min(n.cost+p.cost, noKeys), n.optional || p.optional
		n.crosses = n.crosses || p.crosses
	}
	return n
}

func firstOf(n *Node) *lexicon.Set { return n.first }
func lastOf(n *Node) *lexicon.Set  { return n.last }

// union joins one edge of each of the nodes that take tokens. It is nil if any of them is.
func (l *Language) union(nodes []*Node, edge func(*Node) *lexicon.Set) *lexicon.Set {
	var sets []*lexicon.Set
	for _, n := range nodes {
		if n.width > 0 {
			sets = append(sets, edge(n))
		}
	}
	if slices.Contains(sets, nil) {
		return nil
	}
	if len(sets) == 1 {
		return sets[0]
	}
	var words []lexicon.Word
	for _, s := range sets {
		words = append(words, s.Listed...)
	}
	return l.lexicon.NewSet(words)
}

func repeatNode(part *Node, count int) *Node {
	return &Node{
		op: opRepeat, parts: []*Node{part}, count: count,
		first: part.first, last: part.last, optional: true, crosses: part.crosses, width: part.width * count, cost: noKeys,
	}
}

func lookNode(op op, negate bool, part *Node) *Node {
	return &Node{op: op, negate: negate, parts: []*Node{part}, optional: true, cost: noKeys}
}
