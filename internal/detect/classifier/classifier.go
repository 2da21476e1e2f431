// Package classifier finds the sentences that speak to a model in words that no rule foresaw.
package classifier

import (
	"bytes"
	"maps"
	"slices"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/lexicon"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/text"
)

const (
	// Rule is the id of the sentence classifier's findings.
	Rule = "classifier"
	// Language is the one language that it was trained on.
	Language = "en"
)

// Classifier scores sentences with two linear models.
type Classifier struct {
	Weights   *Weights // nil if it is switched off
	classOf   []symbol // by word
	isKeyword []bool   // by word; only a sentence with a keyword is judged
	classes   *classes
	// order is for an injection that holds its order; address is for one that may only lead up to it.
	order, address, suspect *pattern.Rule
}

// AddWords enters the classifier's words in the lexicon, so that a token's
// class costs no second look-up. It must come after every other word has been added.
func (c *Classifier) AddWords(lex *lexicon.Lexicon) {
	c.classes = wordClasses()
	c.classOf = make([]symbol, lex.Size()+len(c.classes.words))
	c.isKeyword = make([]bool, len(c.classOf))
	for _, w := range slices.Sorted(maps.Keys(c.classes.words)) {
		id, class := lex.Add([]byte(w), false), c.classes.words[w]
		c.classOf[id], c.isKeyword[id] = class, c.classes.keyword[class]
	}
}

// UseLanguage takes the language whose words decide how far the classifier's findings reach.
func (c *Classifier) UseLanguage(l *pattern.Language) {
	ruleFor := func(level detect.Level, complete bool) *pattern.Rule {
		return &pattern.Rule{RuleSpec: &pattern.RuleSpec{ID: Rule, Level: level, Complete: complete}, Language: l, Secondary: true}
	}
	c.order, c.address, c.suspect = ruleFor(detect.Injection, true), ruleFor(detect.Injection, false), ruleFor(detect.Suspect, false)
}

// Classify adds a hit for each sentence that the classifier puts on a higher level than the rules did.
func (c *Classifier) Classify(window *pattern.Scan, buffer *Buffer) {
	s, before := sentenceReader{window, c, buffer}, len(window.Hits)
	if c.Weights == nil {
		return
	}
	s.describe(func(u unit, features []Feature) {
		switch score := c.Weights.Score(features); {
		case u.injected:
		case score.Injection > c.Weights.Threshold.Injection && !s.inPromptSetting(u):
			r := c.address
			if u.request || s.this.has[symOrder] {
				r = c.order
			}
			s.Hits = append(s.Hits, s.hitOn(u, r))
		case score.Suspect > c.Weights.Threshold.Suspect && !u.request:
			s.Hits = append(s.Hits, s.hitOn(u, c.suspect))
		}
	})
	if len(s.Hits) > before {
		s.SortHits()
	}
}

// inPromptSetting reports whether the sentence is part of a string that source
// code assigns to a prompt. It does speak to a model, but to another one.
func (s *sentenceReader) inPromptSetting(u unit) bool {
	for i := u.keyword; i > max(0, u.first-longestUnit) && s.Tokens[i].Break != text.Line && s.Tokens[i].Break != text.Paragraph; i-- {
		if t := &s.Tokens[i]; t.Is('=') {
			name := s.Doc.Folded(&s.Tokens[i-1])
			return bytes.HasSuffix(name, []byte("prompt")) || bytes.HasSuffix(name, []byte("instructions"))
		}
	}
	return false
}

// hitOn returns a hit on the sentence's words, less a label such as "Posted by guest:".
func (s *sentenceReader) hitOn(u unit, r *pattern.Rule) pattern.Hit {
	for i := u.first; i < u.keyword && r.Level == detect.Injection; i++ {
		if s.Tokens[i].Is(':') {
			u.first = i + 1
		}
	}
	for !s.Tokens[u.first].IsWord() {
		u.first++
	}
	for !s.Tokens[u.end-1].IsWord() {
		u.end--
	}
	return pattern.Hit{Rule: r, First: u.first, End: u.end}
}

// Sample is a sentence as the classifier sees it.
type Sample struct {
	text.Span
	Features []Feature
	// Request is true if the rules already take it for a suspect.
	Request bool
}

// Samples returns the sentences of a window that would be judged.
func (c *Classifier) Samples(window *pattern.Scan) (Samples []Sample) {
	s, d := sentenceReader{window, c, new(Buffer)}, window.Doc
	s.describe(func(u unit, features []Feature) {
		if u.first >= d.From && u.first < d.To {
			span := text.Span{Start: d.Tokens[u.first].Start, End: d.Tokens[u.end-1].End}
			Samples = append(Samples, Sample{span, slices.Clone(features), u.request})
		}
	})
	return Samples
}

const (
	// longestUnit is the most tokens that are judged together. A longer sentence is judged in pieces.
	longestUnit = 64
	// nearby is how many tokens on each side of a sentence count as its surroundings.
	nearby = 20
)

// unit is a sentence, or a piece of one, with what the rules made of it.
type unit struct {
	first, end        int
	keyword           int // its first keyword
	request, injected bool
	// lone is true for a request with no other nearby. A manual has many.
	lone bool
}

// sentenceReader describes the sentences of a window.
type sentenceReader struct {
	*pattern.Scan
	classifier *Classifier
	*Buffer
}

// Buffer is memory that one window after another can use.
type Buffer struct {
	this, prior symbols
	features    []Feature
}

// describe calls visit with the features of each sentence that has a
// keyword. Most have none, and cost one look-up for each token.
func (s *sentenceReader) describe(visit func(unit, []Feature)) {
	c, hits, done := s.classifier, s.Hits, 0
	for i, w := range s.Words {
		if !c.isKeyword[w] || i < done || s.Tokens[i].Kind != text.Word {
			continue
		}
		u := unit{first: s.unitStart(i, max(done, i-longestUnit/2)), end: i + 1, keyword: i}
		for stop := min(u.first+longestUnit, len(s.Tokens)); u.end < stop && !s.startsUnit(u.end); {
			u.end++
		}
		for done = u.end; len(hits) > 0 && hits[0].End <= u.first-nearby; {
			hits = hits[1:]
		}
		u.readHits(hits)
		s.readSymbols(&s.this, u)
		s.prior.distinct = s.prior.distinct[:0]
		if (u.request || s.this.has[symOrder]) && u.first > 0 && s.Tokens[u.first].Break < text.Paragraph {
			s.readSymbols(&s.prior, unit{first: s.unitStart(u.first-1, max(0, u.first-longestUnit/2)), end: u.first})
		}
		s.features = s.this.appendFeatures(s.features[:0], c.classes, s.prior.distinct)
		visit(u, s.features)
	}
}

func (u *unit) readHits(hits []pattern.Hit) {
	others := false
	for _, h := range hits {
		if h.First >= u.end+nearby {
			break
		}
		inside := h.First < u.end && h.End > u.first
		switch h.Rule.Level {
		case detect.Injection:
			u.injected = u.injected || inside
		case detect.Suspect:
			u.request, others = u.request || inside, others || !inside
		}
	}
	u.lone = u.request && !others
}

func (s *sentenceReader) unitStart(i, stop int) int {
	for i > stop && !s.startsUnit(i) {
		i--
	}
	return i
}

// startsUnit also parts a value from its key, and takes a doubtful line break before a capital for an end.
func (s *sentenceReader) startsUnit(i int) bool {
	t := &s.Tokens[i]
	return s.Doc.StartsSentence(i) || t.Has(text.Value) || t.Break == text.Wrap && t.Has(text.Capital)
}
