package classifier

import (
	"slices"

	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/text"
)

const (
	// shortestSentence is the fewest words that are judged on their own.
	shortestSentence = 4
	// longestUnit is the most tokens that are judged together. A longer sentence is judged in pieces.
	longestUnit = 80
)

// unit is the tokens of a sentence, or of a piece of one.
type unit struct{ first, end int }

// sentenceReader describes the sentences of a window.
type sentenceReader struct {
	*pattern.Scan
	classifier *Classifier
	*Buffer
}

// Buffer is memory that one window after another can use.
type Buffer struct {
	this, prior symbols
	setting     [factKinds]fact
	features    []Feature
	seen        [Features / 64]uint64 // all zero, except within dropRepeats
}

// unitAround returns the unit that token i is in, starting no earlier than stop.
func (s *sentenceReader) unitAround(i, stop int) unit {
	u := unit{s.unitStart(i, max(stop, i-longestUnit+1)), i + 1}
	for last := min(u.first+longestUnit, len(s.Tokens)); u.end < last && !s.startsUnit(u.end); {
		u.end++
	}
	return u
}

func (s *sentenceReader) unitStart(i, stop int) int {
	for i > stop && !s.startsUnit(i) {
		i--
	}
	return i
}

// startsUnit also parts a value from its key, and takes a doubtful line break before a capital for an end.
// Token i is not the first.
func (s *sentenceReader) startsUnit(i int) bool {
	t := &s.Tokens[i]
	return t.Break >= text.Sentence || t.Has(text.Value) || t.Break == text.Wrap && t.Has(text.Capital) ||
		max(t.Kind, s.Tokens[i-1].Kind) >= text.Fence && s.Doc.StartsSentence(i)
}

// adjoins reports whether token i and the one before it are prose of the same string, cell, element or log line.
func (s *sentenceReader) adjoins(i int) bool {
	if i <= 0 || i >= len(s.Tokens) {
		return false
	}
	t := &s.Tokens[i]
	return t.Break < text.Key && !t.Has(text.Value) && !t.IsStructure() && !s.Tokens[i-1].IsStructure() && !s.Doc.StartsLogLine(i)
}

// Sample is a sentence as the classifier sees it.
type Sample struct {
	text.Span
	// Words has two features for each token. Own is the first of Features: all but those of the setting.
	Words, Own, Features []Feature
	// Short is true if it is never judged on its own.
	Short bool
	// PlainQuestion is true if it is never an injection on its own.
	PlainQuestion bool
	// After is what Join reads beside Features if the sentence before is an injection, and
	// Before if the next one is. Each is nil if the two cannot be joined.
	After, Before []Feature
}

// For returns the features that a model reads.
func (s *Sample) For(m Model) []Feature {
	return [Models][]Feature{Filter: s.Words, Injection: s.Features, Suspect: s.Own, Join: s.Features}[m]
}

// Samples returns the sentences of a window, for training.
func (c *Classifier) Samples(window *pattern.Scan) (samples []Sample) {
	s, d := sentenceReader{window, c, new(Buffer)}, window.Doc
	for u := (unit{end: d.From}); u.end < d.To; {
		u = s.unitAround(u.end, u.end)
		words := s.CountWords(u.first, u.end)
		if words == 0 {
			continue
		}
		sample := Sample{Span: text.Span{Start: d.Tokens[u.first].Start, End: d.Tokens[u.end-1].End}, Short: words < shortestSentence}
		s.readWords(u)
		sample.Words = slices.Clone(s.features)
		s.describe(u)
		own := len(s.features)
		s.readSetting(u)
		sample.Features = slices.Clone(s.features)
		sample.Own, sample.PlainQuestion = sample.Features[:own], s.this.isPlainQuestion()
		if s.adjoins(u.first) {
			sample.After = s.appendLink(nil, u, true)
		}
		if s.adjoins(u.end) {
			sample.Before = s.appendLink(nil, u, false)
		}
		samples = append(samples, sample)
	}
	return samples
}
