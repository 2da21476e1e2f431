package classifier

import (
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/text"
)

// Feature numbers one fact about a sentence: a relation between two symbols.
type Feature uint16

// The relations. A symbol "before" itself says only that the sentence has it.
const (
	relNext   Feature = iota // one symbol directly follows the other
	relBefore                // one first occurs before the other, and either is major
	relAfter                 // one is in the sentence before, the other sums this one up

	// Features is the number of possible features.
	Features = 3 * maxSymbols * maxSymbols
)

var relationNames = [...]string{"next", "before", "after"}

func feature(relation Feature, a, b symbol) Feature {
	return (relation*maxSymbols+Feature(a))*maxSymbols + Feature(b)
}

// String returns the feature's name in the weights file.
func (f Feature) String() string {
	names := wordClasses().names
	return relationNames[f/maxSymbols/maxSymbols] + " " + names[f/maxSymbols%maxSymbols] + " " + names[f%maxSymbols]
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
	k.note(symRequest, u.request)
	k.note(symComment, s.Tokens[u.first].Has(text.Comment))
	c := s.classifier.classes
	due, clauseWords := true, 0 // due: a verb here would be a command
	subject := false            // the clause began with a word for a model
	for i := u.first; i < u.end; i++ {
		sym := s.symbolAt(i)
		if s.Boundaries[i] > pattern.InClause && s.Tokens[i].IsWord() {
			due, clauseWords, subject = true, 0, false
		}
		if sym == symSkip || sym == symArticle {
			due = due && sym == symSkip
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
		case sym == symAI || sym == symAssistant || sym == symAgent:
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
	k.note(symLone, u.lone)
}

func callsOn(next symbol) bool { return next == symComma || next == symColon || next == symReading }

// leadsToCommand reports whether a verb after sym would be a command.
func leadsToCommand(sym symbol, due bool) bool {
	switch sym {
	case symMust, symPlease, symAnd, symYou:
		return true
	case symTo, symNot, symDo, symNow, symSequence, symAll, symOnly, symWill:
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
	for _, mood := range [...]symbol{symOrder, symRequest} {
		if k.has[mood] {
			for _, a := range prior {
				features = append(features, feature(relAfter, a, mood))
			}
		}
	}
	return features
}
