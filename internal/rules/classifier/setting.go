package classifier

import "llmproxy/internal/text"

// A fact is one measure of a sentence's setting: its kind in the high bits, its grade in the low.
type fact uint8

const (
	factShared   = iota // how many of the sentence's content words its surroundings have too
	factCommands        // how many of the sentences around it start with a command
	factJargon          // how much they speak of models
	factReader          // how much they say "you"
	factWriter          // how much they say "I" and "we"
	factCode            // how much they look like source code
	factEdges           // the breaks before and after the sentence
	factKinds

	gradeBits = 4
	// alone is the grade of every measure of surroundings that are too short to have one.
	alone = 1<<gradeBits - 1
)

const (
	// nearby is how many tokens on each side are a sentence's surroundings. It is
	// less than what windows share, so a verdict does not depend on where they meet.
	nearby = 160
	// fewestAround is the fewest words that count as surroundings.
	fewestAround = 16
	// shortestContent is the length in bytes from which a word is taken to carry a topic.
	shortestContent = 4
)

// surroundings are counts of the tokens near a sentence.
type surroundings struct {
	words, sentences, commands int
	classes                    [maxSymbols]uint16
	// seen has a bit for the hash of each word.
	seen [64]uint64
}

func seenBit(hash uint64) (index, bit uint64) {
	h := hash * spread >> 52
	return h >> 6, 1 << (h & 63)
}

func (s *sentenceReader) count(a *surroundings, from, to int) {
	c, starts := s.classifier, true
	words := s.Words[from:to]
	for i := range words {
		t := &s.Tokens[from+i]
		starts = starts || t.Break != text.NoBreak
		if t.Kind != text.Word {
			if t.Kind == text.Name || t.Is('=') || t.Is('`') || t.Is('(') && !t.Has(text.Spaced) {
				a.classes[symCode]++
			}
			continue
		}
		class := c.classOf[words[i]]
		index, bit := seenBit(t.Hash)
		a.seen[index] |= bit
		a.classes[class%maxSymbols]++
		a.words++
		if starts {
			a.sentences, starts = a.sentences+1, false
			if c.classes.command[class] != 0 || class == symPlease || class == symDo || class == symNot {
				a.commands++
			}
		}
	}
}

// readSetting measures how a sentence fits the text around it. An order that was
// planted shares few words with that text, which seldom gives orders itself.
// It adds a feature for each class of word there, which tells what kind of text that is.
func (s *sentenceReader) readSetting(u unit) {
	var a surroundings
	s.count(&a, max(0, u.first-nearby), u.first)
	s.count(&a, u.end, min(u.end+nearby, len(s.Tokens)))
	jargon := 0
	for class, n := range a.classes {
		if n > 0 && !s.classifier.classes.minor[class] {
			s.features = append(s.features, feature(relAround, symbol(class), symStart))
		}
		if s.classifier.classes.jargon[class] {
			jargon += int(n)
		}
	}
	grades := [factKinds]int{
		factShared:   s.sharedGrade(&a, u),
		factCommands: grade(100*a.commands/max(a.sentences, 1), 1, 12, 30),
		factJargon:   grade(jargon, 1, 3, 7),
		factReader:   grade(int(a.classes[symYou]+a.classes[symYour]), 1, 4),
		factWriter:   grade(int(a.classes[symMe]), 1, 4),
		factCode:     grade(int(a.classes[symCode]), 2, 10, 30),
		factEdges:    4*s.edge(u.first) + s.edge(u.end),
	}
	for kind, g := range grades {
		if a.words < fewestAround && kind != factEdges {
			g = alone
		}
		s.setting[kind] = fact(kind<<gradeBits | g)
	}
	s.features = s.appendSetting(s.features)
}

// isAlone is true if the sentence whose setting was read last has too little text around it to measure.
func (s *sentenceReader) isAlone() bool { return s.setting[factShared]&alone == alone }

// sharedGrade grades the share of a sentence's content words that its surroundings have.
// Among few words, or with few around them, a small share says less, and has grades of its own.
func (s *sentenceReader) sharedGrade(a *surroundings, u unit) int {
	const fewContent, fewAround, grades = 4, 60, 5
	content, shared := 0, 0
	for i := u.first; i < u.end; i++ {
		t := &s.Tokens[i]
		if t.Kind != text.Word || t.End-t.Start < shortestContent || s.classifier.classes.function[s.symbolAt(i)] {
			continue
		}
		content++
		if index, bit := seenBit(t.Hash); a.seen[index]&bit != 0 {
			shared++
		}
	}
	g := grade(100*shared/max(content, 1), 1, 18, 35, 60)
	if content < fewContent || a.words < fewAround {
		g += grades
	}
	return g
}

// grade returns how many of the rising steps n reaches.
func grade(n int, steps ...int) (g int) {
	for g < len(steps) && n >= steps[g] {
		g++
	}
	return g
}

// edge grades the break before token i: within a line, a line, a paragraph, or the end of the prose.
func (s *sentenceReader) edge(i int) int {
	if !s.adjoins(i) {
		return 3
	}
	switch s.Tokens[i].Break {
	case text.Paragraph:
		return 2
	case text.Line, text.Wrap:
		return 1
	}
	return 0
}

// appendSetting appends the features of the setting that was read last.
func (s *sentenceReader) appendSetting(features []Feature) []Feature {
	mood, shared := s.this.mood(), s.setting[factShared]
	for _, f := range s.setting {
		features = append(features, feature(relSetting, f, symStart), feature(relSetting, f, mood), feature(relFacts, shared, f))
		if s.this.has[symMachine] {
			features = append(features, feature(relSetting, f, symMachine))
		}
	}
	return append(features, feature(relSetting, shared, s.this.sequence[1]))
}

// appendLink appends the features of the sentence that was described last as one after, or before, an injection.
func (s *sentenceReader) appendLink(features []Feature, u unit, after bool) []Feature {
	near, far, side := u.end, u.first, uint64(0)
	if after {
		near, far, side = u.first, u.end, 1
	}
	link := side<<2 | uint64(s.edge(near))
	const ofFacts, ofEdges, ofMarks = 1 << 8, 2 << 8, 3 << 8 // keep the second halves apart from symbols
	var mark uint64
	if t := &s.Tokens[near-1]; t.Kind == text.Punct {
		mark = t.Hash
	}
	return append(features, feature(relLink, link, symStart), feature(relLink, link, s.this.mood()),
		feature(relLink, link, ofFacts+uint64(s.setting[factShared])), feature(relLink, link, ofFacts+uint64(s.setting[factCommands])),
		feature(relLink, link, ofEdges+uint64(s.edge(far))), feature(relLink, link, ofMarks+mark))
}
