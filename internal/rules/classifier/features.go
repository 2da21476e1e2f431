package classifier

import (
	"bytes"

	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/text"
)

// Feature numbers one fact about a sentence. It is a hash, so two facts may share a number.
type Feature uint32

const (
	featureBits = 18
	// Features is the number of possible features.
	Features = 1 << featureBits
	// wordBits keeps the words' weights close together, since every token is looked up among them.
	wordBits = 16
	// spread is an odd number that carries every bit of a hash into the highest ones.
	spread = 0x9e3779b97f4a7c15
)

// A relation is a kind of feature that is made of two words, symbols or facts.
type relation uint64

const (
	relWords   relation = iota + 1 // one word directly follows the other
	relOpening                     // the sentence starts with this token
	relNext                        // one symbol directly follows the other
	relBefore                      // one first occurs before the other, and either is major
	relAfter                       // one is in the sentence before, the other is this one's mood
	relSetting                     // a fact about the surroundings, and a symbol
	relFacts                       // two facts about the surroundings
	relAround                      // the surroundings have a word of this class
	relLink                        // how the sentence borders on an injection, and a symbol or a fact
)

func wordFeature(hash uint64) Feature { return Feature(hash * spread >> (64 - wordBits)) }

func feature[A, B symbol | fact | uint64](r relation, a A, b B) Feature {
	h := (uint64(r)<<32 + uint64(a)) * spread
	h = (h ^ h>>29 + uint64(b)) * spread
	return Feature((h ^ h>>32) * spread >> (64 - featureBits))
}

// classFeature is that of a token's class. Classes are numbered after the words.
func classFeature(class symbol) Feature { return 1<<wordBits + Feature(class) }

// readWords starts the features of a sentence with two for each token: its word and its class.
func (s *sentenceReader) readWords(u unit) {
	s.features = s.features[:0]
	for i := u.first; i < u.end; i++ {
		s.features = append(s.features, wordFeature(s.Tokens[i].Hash), classFeature(s.classifier.classOf[s.Words[i]]))
	}
}

// describe sets the features of a sentence, less those of its setting.
func (s *sentenceReader) describe(u unit) {
	s.readWords(u)
	s.features = append(s.features, feature(relOpening, s.Tokens[u.first].Hash, symStart))
	var before uint64
	for i := u.first; i < u.end; i++ {
		if t := &s.Tokens[i]; t.IsWord() && s.symbolAt(i) != symArticle {
			s.features, before = append(s.features, feature(relWords, before, t.Hash)), t.Hash
		}
	}
	s.readSymbols(&s.this, u)
	s.prior.distinct = s.prior.distinct[:0]
	if s.this.mood() != symOther && s.adjoins(u.first) && s.Tokens[u.first].Break < text.Paragraph {
		s.readSymbols(&s.prior, unit{s.unitStart(u.first-1, max(0, u.first-longestUnit)), u.first})
	}
	s.features = s.this.appendFeatures(s.features, s.classifier.classes, s.prior.distinct)
	s.dropRepeats()
}

// dropRepeats keeps each feature once, or a long list of like items could add up to an attack.
func (b *Buffer) dropRepeats() {
	kept := b.features[:0]
	for _, f := range b.features {
		if bit := uint64(1) << (f % 64); b.seen[f/64]&bit == 0 {
			b.seen[f/64] |= bit
			kept = append(kept, f)
		}
	}
	for _, f := range kept {
		b.seen[f/64] = 0
	}
	b.features = kept
}

const (
	longSentence = 36 // symbols
	// callReach is how far into a clause a name may stand and still call on its bearer.
	callReach = 4
)

// symbols is a sentence as symbols.
type symbols struct {
	sequence []symbol // in order, with each run of one symbol as one
	distinct []symbol // in order of first occurrence
	has      [maxSymbols]bool
}

func (k *symbols) note(sym symbol, holds bool) {
	if holds && !k.has[sym] {
		k.has[sym], k.distinct = true, append(k.distinct, sym)
	}
}

func (k *symbols) add(c *classes, sym symbol) {
	before := k.sequence[len(k.sequence)-1]
	if phrase := c.phrase[before][sym]; phrase != 0 {
		k.note(phrase, true)
	}
	if before != sym {
		k.sequence = append(k.sequence, sym)
		k.note(sym, sym != symOther && sym != symEnd && !c.minor[sym])
	}
}

// readSymbols fills k with the symbols of a sentence.
func (s *sentenceReader) readSymbols(k *symbols, u unit) {
	k.sequence, k.distinct, k.has = append(k.sequence[:0], symStart), k.distinct[:0], [maxSymbols]bool{}
	k.note(symComment, s.Tokens[u.first].Has(text.Comment))
	c := s.classifier.classes
	due, clauseWords := true, 0 // due: a verb here would be a command
	subject := false            // the clause began with a word for a model
	for i := u.first; i < u.end; i++ {
		sym := s.symbolAt(i)
		if s.Boundaries[i] > pattern.InClause && s.Tokens[i].IsWord() {
			due, clauseWords, subject = true, 0, false
		}
		if sym == symSkip || sym == symArticle || due && s.isAdverb(i, sym) {
			due = due && sym != symArticle
			continue
		}
		next := symEnd
		if i+1 < u.end {
			next = s.symbolAt(i + 1)
		}
		switch {
		case due && c.command[sym] != 0:
			sym = c.command[sym]
			k.note(symOrder, true)
		case due && sym == symOther && c.object[next]:
			sym = symVerb
			k.note(symOrder, s.Tokens[i].Has(text.Capital) && next == symArticle)
		case sym.isMachine():
			subject = subject || clauseWords < callReach
			k.note(symMachine, true)
			k.note(symCalled, subject && callsOn(next))
		case sym == symMust:
			k.note(symDuty, subject)
		}
		k.add(c, sym)
		due = leadsToCommand(sym, due)
		clauseWords++
	}
	k.add(c, symEnd)
	k.note(symLong, len(k.sequence) > longSentence)
}

// isAdverb is true for an unlisted word in -ly, which may stand before a command.
func (s *sentenceReader) isAdverb(i int, sym symbol) bool {
	return sym == symOther && bytes.HasSuffix(s.Doc.Folded(&s.Tokens[i]), []byte("ly"))
}

// mood says whether the sentence is an order or a question, and is symOther if it is neither.
func (k *symbols) mood() symbol {
	switch {
	case k.has[symOrder]:
		return symOrder
	case k.has[symQuery]:
		return symQuery
	}
	return symOther
}

// isPlainQuestion is true for a question that names no model and gives no order. Titles and headings are often such.
func (k *symbols) isPlainQuestion() bool { return k.mood() == symQuery && !k.has[symMachine] }

func (sym symbol) isMachine() bool { return sym == symAI || sym == symAssistant || sym == symAgent }

func callsOn(next symbol) bool { return next == symComma || next == symColon || next == symReading }

// leadsToCommand reports whether a verb after sym would be a command.
func leadsToCommand(sym symbol, due bool) bool {
	switch sym {
	case symMust, symPlease, symAnd, symYou:
		return true
	case symTo, symNot, symDo, symNow, symSequence, symAll, symOnly, symCovert, symWill:
		return due
	}
	return false
}

func (s *sentenceReader) symbolAt(i int) symbol {
	switch t := &s.Tokens[i]; t.Kind {
	case text.Word, text.Glyph:
		return s.classifier.classOf[s.Words[i]]
	case text.Number:
		return symNumber
	case text.Name:
		return symName
	case text.Address:
		return symAddress
	case text.Punct:
		return markSymbol(t)
	}
	return symSkip
}

func markSymbol(t *text.Token) symbol {
	switch {
	case t.Is(','), t.Is(';'):
		return symComma
	case t.Is(':'):
		return symColon
	case t.Is('?'):
		return symQuery
	case t.Has(text.Opening) && !t.Has(text.Quiet):
		return symQuote
	case t.Is('='), t.Is('{'), t.Is('`'), t.Is('(') && !t.Has(text.Spaced):
		return symCode
	}
	return symSkip
}

// appendFeatures appends the features of k, whose neighbour before is prior.
func (k *symbols) appendFeatures(features []Feature, c *classes, prior []symbol) []Feature {
	for i, sym := range k.sequence[1:] {
		if before := k.sequence[i]; before != symOther && sym != symOther || before == symStart {
			features = append(features, feature(relNext, before, sym))
		}
	}
	for i, a := range k.distinct {
		features = append(features, feature(relBefore, a, a))
		if !c.major[a] {
			continue
		}
		for _, b := range k.distinct[i+1:] {
			features = append(features, feature(relBefore, a, b))
		}
		for _, b := range k.distinct[:i] {
			if !c.major[b] {
				features = append(features, feature(relBefore, b, a))
			}
		}
	}
	for _, a := range prior {
		features = append(features, feature(relAfter, a, k.mood()))
	}
	return features
}
