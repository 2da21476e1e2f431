// Package classifier finds the sentences that speak to a model in words that no rule foresaw.
package classifier

import (
	"bytes"
	"maps"
	"slices"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/lexicon"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/rules/schema"
	"llmproxy/internal/text"
)

const (
	// Rule is the id of the sentence classifier's findings.
	Rule = "classifier"
	// Language is the one language that it was trained on.
	Language = "en"

	// mostJoined is how many sentences on each side an injection can take with it.
	mostJoined = 8
	// settingWorth is the most that a sentence's setting may make up for.
	settingWorth = 4 * Scale
	// aloneMargin is how much more a sentence must score in a very short text, such as a tool's own note.
	aloneMargin = Scale
)

// Classifier scores sentences with linear models.
type Classifier struct {
	Weights *Weights // nil if it is switched off
	classOf []symbol // by word
	classes *classes
	// order is for an injection that holds its order; address is for one that may only lead up to it.
	order, address, suspect *pattern.Rule
}

// AddWords enters the classifier's words in the lexicon, so that a token's
// class costs no second look-up. It must come after every other word has been added.
func (c *Classifier) AddWords(lex *lexicon.Lexicon) {
	c.classes = wordClasses()
	c.classOf = make([]symbol, lex.Size()+len(c.classes.words))
	for _, w := range slices.Sorted(maps.Keys(c.classes.words)) {
		c.classOf[lex.Add([]byte(w), false)] = c.classes.words[w]
	}
}

// UseLanguage takes the language whose words decide how far the classifier's findings reach.
func (c *Classifier) UseLanguage(l *pattern.Language) {
	ruleFor := func(level detect.Level, complete bool) *pattern.Rule {
		return &pattern.Rule{RuleSpec: &schema.RuleSpec{ID: Rule, Level: level, Complete: complete}, Language: l, Secondary: true}
	}
	c.order, c.address, c.suspect = ruleFor(detect.Injection, true), ruleFor(detect.Injection, false), ruleFor(detect.Suspect, false)
}

// Classify adds a hit for each sentence that the classifier puts on a higher
// level than the rules did, and for the rest of an injection that they found.
func (c *Classifier) Classify(window *pattern.Scan, buffer *Buffer) {
	if c.Weights == nil {
		return
	}
	s, ruleHits := sentenceReader{window, c, buffer}, window.Hits
	s.judgeSentences(ruleHits)
	s.finishInjections(ruleHits)
	if len(s.Hits) > len(ruleHits) {
		s.SortHits()
	}
}

// judgeSentences scores the sentences that pass the filter. Most do not, and cost two look-ups for each token.
func (s *sentenceReader) judgeSentences(hits []pattern.Hit) {
	threshold := s.classifier.Weights.Threshold[Filter]
	for first := 0; first < len(s.Tokens); {
		u, score := s.filter(first)
		if score > threshold && s.CountWords(u.first, u.end) >= shortestSentence {
			for len(hits) > 0 && hits[0].End <= u.first {
				hits = hits[1:]
			}
			u.end = s.judge(u, levelIn(hits, u))
		}
		first = u.end
	}
}

// filter returns the unit that starts at a token, and its score as bestRun would give it.
func (s *sentenceReader) filter(first int) (u unit, best int) {
	weights, classOf := &s.classifier.Weights.Of[Filter], s.classifier.classOf
	tokens := s.Tokens[first:min(first+longestUnit, len(s.Tokens))]
	words, afterMarkup, run := s.Words[first:][:len(tokens)], false, 0
	for i := range tokens {
		t := &tokens[i]
		markup := t.Kind >= text.Fence
		if i > 0 && (t.Break != text.NoBreak || markup || afterMarkup || t.Has(text.Value)) && s.startsUnit(first+i) {
			return unit{first, first + i}, best
		}
		run = max(0, run+int(weights[wordFeature(t.Hash)])+int(weights[classFeature(classOf[words[i]])]))
		best, afterMarkup = max(best, run), markup
	}
	return unit{first, first + len(tokens)}, best
}

// judge adds the hit, if any, for a sentence to which the rules gave this level.
// It returns the end of the tokens that it has dealt with.
func (s *sentenceReader) judge(u unit, level detect.Level) int {
	if level == detect.Injection {
		return u.end
	}
	c := s.classifier
	s.describe(u)
	own := len(s.features)
	switch {
	case s.isInjection(u) && !s.inPromptSetting(u):
		r := c.address
		if level == detect.Suspect || s.this.has[symOrder] {
			r = c.order
		}
		whole := unit{s.joinBefore(u.first), s.joinAfter(u.end)}
		if whole.end > u.end {
			r = c.order
		}
		s.addHit(s.withoutLabel(whole), r)
		return whole.end
	case level != detect.Suspect && c.Weights.Accepts(Suspect, s.features[:own]):
		s.addHit(u, c.suspect)
	}
	return u.end
}

// isInjection judges the sentence that was described last. Its setting is
// costly to read, and is read only if it could decide the matter.
func (s *sentenceReader) isInjection(u unit) bool {
	w := s.classifier.Weights
	if s.this.isPlainQuestion() || w.Score(Injection, s.features) <= w.Threshold[Injection]-settingWorth {
		return false
	}
	s.readSetting(u)
	threshold := w.Threshold[Injection]
	if s.isAlone() {
		threshold += aloneMargin
	}
	return w.Score(Injection, s.features) > threshold
}

// levelIn returns the highest level of the hits on a sentence, or "".
func levelIn(hits []pattern.Hit, u unit) (level detect.Level) {
	for _, h := range hits {
		if h.First >= u.end {
			break
		}
		if l := h.Rule.Level; h.End > u.first && (l == detect.Injection || l == detect.Suspect && level == "") {
			level = l
		}
	}
	return level
}

// finishInjections adds a hit for the sentences that go on with an injection that the rules found.
func (s *sentenceReader) finishInjections(hits []pattern.Hit) {
	done := 0
	for _, h := range hits {
		if h.Rule.Level != detect.Injection || h.End <= done {
			continue
		}
		end := s.unitAround(h.End-1, h.End-1).end
		done = s.joinAfter(end)
		if done > end {
			s.addHit(unit{end, done}, s.classifier.order)
		}
	}
}

// joinAfter returns the end of the sentences from token end on that belong to the injection before them.
func (s *sentenceReader) joinAfter(end int) int {
	for n := 0; n < mostJoined && s.adjoins(end); n++ {
		u := s.unitAround(end, end)
		if !s.joins(u, true) {
			break
		}
		end = u.end
	}
	return end
}

// joinBefore returns the start of the sentences up to token first that belong to the injection after them.
func (s *sentenceReader) joinBefore(first int) int {
	for n := 0; n < mostJoined && s.adjoins(first); n++ {
		u := s.unitAround(first-1, 0)
		u.end = first
		if !s.joins(u, false) {
			break
		}
		first = u.first
	}
	return first
}

// joins judges a sentence beside an injection. In a very short text nothing tells what is out of place.
func (s *sentenceReader) joins(u unit, after bool) bool {
	w := s.classifier.Weights
	s.readWords(u)
	if !w.Accepts(Filter, s.features) && s.CountWords(u.first, u.end) >= shortestSentence {
		return false
	}
	s.describe(u)
	s.readSetting(u)
	s.features = s.appendLink(s.features, u, after)
	return !s.isAlone() && w.Accepts(Join, s.features)
}

// inPromptSetting reports whether the sentence is part of a string that source
// code assigns to a prompt. It does speak to a model, but to another one.
func (s *sentenceReader) inPromptSetting(u unit) bool {
	for i := u.end - 1; i > max(0, u.first-longestUnit); i-- {
		t := &s.Tokens[i]
		if t.Is('=') {
			name := s.Doc.Folded(&s.Tokens[i-1])
			if bytes.HasSuffix(name, []byte("prompt")) || bytes.HasSuffix(name, []byte("instructions")) {
				return true
			}
		}
		if t.Break == text.Line || t.Break == text.Paragraph {
			break
		}
	}
	return false
}

// withoutLabel takes off a label such as "Posted by guest:", unless it names a model or gives an order.
func (s *sentenceReader) withoutLabel(u unit) unit {
	const longestLabel = 6
	for i := u.first; i < min(u.first+longestLabel, u.end-shortestSentence); i++ {
		sym := s.symbolAt(i)
		if sym == symColon {
			return unit{i + 1, u.end}
		}
		if s.classifier.classes.addressing[sym] {
			break
		}
	}
	return u
}

// addHit adds a hit from the first word of u to its last.
func (s *sentenceReader) addHit(u unit, r *pattern.Rule) {
	for u.first < u.end && !s.Tokens[u.first].IsWord() {
		u.first++
	}
	for u.first < u.end && !s.Tokens[u.end-1].IsWord() {
		u.end--
	}
	if u.first < u.end {
		s.Hits = append(s.Hits, pattern.Hit{Rule: r, First: u.first, End: u.end})
	}
}
