package rules

import (
	"maps"
	"slices"

	"llmproxy/internal/text"
)

const (
	// ClassifierRule is the id of the sentence classifier's findings.
	ClassifierRule = "classifier"
	// classifierLanguage is the one language that it was trained on.
	classifierLanguage = "en"
	// longestUnit is the most tokens that are judged together. A longer sentence is judged in pieces.
	longestUnit = 64
	// fewestKnown is how many words of its classes a sentence needs to be judged.
	fewestKnown = 2
)

// classifier finds the sentences that speak to a model in words that no rule foresaw.
type classifier struct {
	weights            *Weights // nil if it is switched off
	classOf            []symbol // by word
	classes            *classes
	injection, suspect *rule
}

// addClassifier enters the classifier's words in the lexicon, so that a token's
// class costs no second look-up. It comes after every other word has been added.
func (s *Set) addClassifier() {
	classes, c := wordClasses(), &s.classifier
	words := slices.Sorted(maps.Keys(classes.words))
	c.classOf = make([]symbol, len(s.lexicon.entries)+len(words))
	for _, w := range words {
		c.classOf[s.lexicon.add([]byte(w), false)] = classes.words[w]
	}
	c.classes = classes
	c.injection = &rule{ruleSpec: &ruleSpec{ID: ClassifierRule, Level: Injection}, lang: s.languages[classifierLanguage]}
	c.suspect = &rule{ruleSpec: &ruleSpec{ID: ClassifierRule, Level: Suspect}, lang: s.languages[classifierLanguage]}
}

// useWeights switches the classifier on, if the set's options allow. Nil means the built-in weights.
func (s *Set) useWeights(w *Weights) (err error) {
	if !s.enabled(ClassifierRule) || !slices.Contains(s.selected, classifierLanguage) {
		return nil
	}
	if w == nil {
		w, err = builtInWeights()
	}
	s.classifier.weights = w
	return err
}

// unit is a sentence, or a piece of one, with what the rules made of it.
type unit struct {
	first, end              int
	known                   int
	request, injected, lone bool
}

// classifying is the classifier's part of a scan's state.
type classifying struct {
	units    []unit
	sketches [2]sketch
	features []Feature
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
		case score.Injection > c.weights.Threshold.Injection:
			s.hits = append(s.hits, s.hitOn(u, c.injection))
		case score.Suspect > c.weights.Threshold.Suspect && !u.request:
			s.hits = append(s.hits, s.hitOn(u, c.suspect))
		}
	})
	if len(s.hits) > before {
		s.sortHits()
	}
}

func (s *scan) hitOn(u unit, r *rule) hit {
	for !s.tokens[u.first].IsWord() {
		u.first++
	}
	for !s.tokens[u.end-1].IsWord() {
		u.end--
	}
	return hit{rule: r, first: u.first, end: u.end}
}

// describe calls visit with the features of each sentence that is worth judging.
func (s *scan) describe(visit func(unit, []Feature)) {
	s.findUnits()
	this, prior := &s.sketches[0], &s.sketches[1]
	drawn := false
	for i, u := range s.units {
		if u.known < fewestKnown {
			drawn = false
			continue
		}
		u.lone = u.request && (i == 0 || !s.units[i-1].request) && (i+1 == len(s.units) || !s.units[i+1].request)
		s.draw(this, u)
		var neighbour []symbol
		if drawn && s.tokens[u.first].Break < text.Paragraph {
			neighbour = prior.distinct
		}
		s.features = this.appendFeatures(s.features[:0], s.set.classifier.classes, neighbour)
		visit(u, s.features)
		this, prior, drawn = prior, this, true
	}
}

func (s *scan) findUnits() {
	s.units = s.units[:0]
	classOf, hits := s.set.classifier.classOf, s.hits
	injectedTo := 0
	for first := 0; first < len(s.tokens); {
		u := unit{first: first, end: first}
		for stop := min(first+longestUnit, len(s.tokens)); u.end < stop && (u.end == first || !s.startsUnit(u.end)); u.end++ {
			if classOf[s.words[u.end]] > symSkip && s.tokens[u.end].Kind == text.Word {
				u.known++
			}
		}
		for ; len(hits) > 0 && hits[0].first < u.end; hits = hits[1:] {
			u.request = u.request || hits[0].rule.Level == Suspect
			if hits[0].rule.Level == Injection {
				injectedTo = max(injectedTo, hits[0].end)
			}
		}
		u.injected = injectedTo > first
		s.units, first = append(s.units, u), u.end
	}
}

// startsUnit also parts a value from its key, and takes a doubtful line break before a capital for an end.
func (s *scan) startsUnit(i int) bool {
	t := &s.tokens[i]
	return s.doc.StartsSentence(i) || t.Has(text.Value) || t.Break == text.Wrap && t.Has(text.Capital)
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
