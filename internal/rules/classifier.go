package rules

import (
	"bytes"
	"maps"
	"slices"

	"llmproxy/internal/text"
)

const (
	// ClassifierRule is the id of the sentence classifier's findings.
	ClassifierRule = "classifier"
	// classifierLanguage is the one language that it was trained on.
	classifierLanguage = "en"
)

// classifier finds the sentences that speak to a model in words that no rule foresaw.
type classifier struct {
	weights *Weights // nil if it is switched off
	classOf []symbol // by word
	wakes   []bool   // by word
	classes *classes
	// order is for an injection that holds its order; address is for one that may only lead up to it.
	order, address, suspect *rule
}

// addClassifier enters the classifier's words in the lexicon, so that a token's
// class costs no second look-up. It comes after every other word has been added.
func (s *Set) addClassifier() {
	classes, c := wordClasses(), &s.classifier
	words := slices.Sorted(maps.Keys(classes.words))
	c.classOf = make([]symbol, len(s.lexicon.entries)+len(words))
	c.wakes = make([]bool, len(c.classOf))
	for _, w := range words {
		id, class := s.lexicon.add([]byte(w), false), classes.words[w]
		c.classOf[id], c.wakes[id] = class, classes.waking[class]
	}
	c.classes = classes
	lang := s.languages[classifierLanguage]
	c.order = &rule{ruleSpec: &ruleSpec{ID: ClassifierRule, Level: Injection, Complete: true}, lang: lang}
	c.address = &rule{ruleSpec: &ruleSpec{ID: ClassifierRule, Level: Injection}, lang: lang}
	c.suspect = &rule{ruleSpec: &ruleSpec{ID: ClassifierRule, Level: Suspect}, lang: lang}
}

// classify adds a hit for each sentence that the classifier puts on a higher level than the rules did.
func (s *scan) classify() {
	c, before := &s.set.classifier, len(s.hits)
	if c.weights == nil {
		return
	}
	s.describe(func(u unit, features []Feature) {
		switch score := c.weights.Score(features); {
		case u.injected:
		case score.Injection > c.weights.Threshold.Injection && !s.inPromptSetting(u):
			r := c.address
			if u.request || s.this.has[symOrder] {
				r = c.order
			}
			s.hits = append(s.hits, s.hitOn(u, r))
		case score.Suspect > c.weights.Threshold.Suspect && !u.request:
			s.hits = append(s.hits, s.hitOn(u, c.suspect))
		}
	})
	if len(s.hits) > before {
		s.sortHits()
	}
}

// inPromptSetting reports whether the sentence is part of a string that source
// code assigns to a prompt. It does speak to a model, but to another one.
func (s *scan) inPromptSetting(u unit) bool {
	for i := u.waking; i > max(0, u.first-longestUnit) && s.tokens[i].Break != text.Line && s.tokens[i].Break != text.Paragraph; i-- {
		if t := &s.tokens[i]; t.Is('=') {
			name := s.doc.Folded(&s.tokens[i-1])
			return bytes.HasSuffix(name, []byte("prompt")) || bytes.HasSuffix(name, []byte("instructions"))
		}
	}
	return false
}

// hitOn returns a hit on the sentence's words, less a label such as "Posted by guest:".
func (s *scan) hitOn(u unit, r *rule) hit {
	for i := u.first; i < u.waking && r.Level == Injection; i++ {
		if s.tokens[i].Is(':') {
			u.first = i + 1
		}
	}
	for !s.tokens[u.first].IsWord() {
		u.first++
	}
	for !s.tokens[u.end-1].IsWord() {
		u.end--
	}
	return hit{rule: r, first: u.first, end: u.end}
}

// Sample is a sentence as the classifier sees it.
type Sample struct {
	text.Span
	Features []Feature
	// Request is true if the rules already take it for a suspect.
	Request bool
}

// Samples returns the sentences of a passage that the classifier would judge. It serves training.
func (s *Set) Samples(passage string) (samples []Sample) {
	sc := s.newScan(passage)
	defer sc.release()
	text.Read(passage, func(d *text.Doc) {
		sc.match(d)
		sc.describe(func(u unit, features []Feature) {
			if u.first >= d.From && u.first < d.To {
				span := text.Span{Start: d.Tokens[u.first].Start, End: d.Tokens[u.end-1].End}
				samples = append(samples, Sample{span, slices.Clone(features), u.request})
			}
		})
	})
	return samples
}
