package text

import (
	"slices"

	"llmproxy/internal/text/layout"
)

// Span is a range of bytes in a passage.
type Span struct{ Start, End int }

// Sentences returns the sentences of a passage, in order. Deleting one, or
// putting plain words in its place, leaves the data around it well-formed.
func Sentences(passage string) []Span {
	var spans []Span
	Read(passage, func(d *Doc) {
		for first := d.From; first < d.To; {
			end := min(d.SentenceEnd(first), d.To)
			spans = d.AppendSpans(spans, d.afterKey(first, end), end)
			first = end
		}
	})
	return spans
}

// afterKey returns where the sentence from first to end starts if it is a YAML value, and end if it is only a key.
func (d *Doc) afterKey(first, end int) int {
	for i := first; i <= end && i < len(d.Tokens); i++ {
		if d.Tokens[i].Has(Value) && i > first {
			return i
		}
	}
	if d.Tokens[first].Break == Key && d.Tokens[end-1].Is(':') {
		return end
	}
	return first
}

// IsStructure reports whether the token is never part of a sentence.
func (t *Token) IsStructure() bool { return t.Kind >= Open || t.Kind >= Fence && !t.Has(Quiet) }

// StartsSentence reports whether token i is the first of a sentence, or is structure.
func (d *Doc) StartsSentence(i int) bool {
	return i == 0 || d.Tokens[i].Break >= Sentence || d.Tokens[i].IsStructure() || d.Tokens[i-1].IsStructure()
}

// SentenceEnd returns the index of the first token after i that starts a sentence, or len(d.Tokens).
func (d *Doc) SentenceEnd(i int) int {
	for i++; i < len(d.Tokens) && !d.StartsSentence(i); i++ {
	}
	return i
}

// AppendSpans appends the bytes of Tokens[from:to], as one span if it can. An
// inline tag whose partner is outside is left out, so that HTML stays
// well-formed without the spans; so is a piece that has no word.
func (d *Doc) AppendSpans(spans []Span, from, to int) []Span {
	var opened, strays []int
	for i := from; i < to; i++ {
		switch t := &d.Tokens[i]; {
		case t.Kind != Tag || !t.Has(Quiet) || t.Depth != d.Tokens[from].Depth:
		case t.Has(Opening):
			opened = append(opened, i)
		case t.Has(Closing) && len(opened) > 0:
			opened = opened[:len(opened)-1]
		case t.Has(Closing):
			strays = append(strays, i)
		}
	}
	for _, stray := range append(strays, opened...) {
		spans = d.appendSpan(spans, from, stray)
		for from = stray + 1; from < to && d.Tokens[from].Start <= d.Tokens[stray].End && d.inAttributes(from, stray); {
			from++
		}
	}
	return d.appendSpan(spans, from, to)
}

func (d *Doc) inAttributes(i, tag int) bool {
	return d.Tokens[i].Start < d.Tokens[tag].End || d.Tokens[i].Kind == Close
}

// AppendLines appends the bytes of Tokens[from:to], less the prefixes of the lines among them.
func (d *Doc) AppendLines(spans []Span, from, to int) []Span {
	for i := from + 1; i <= to; i++ {
		if i < to && d.lineAt(i) == nil {
			continue
		}
		if span := (Span{d.Tokens[from].Start, d.Tokens[i-1].End}); span.Start < span.End {
			spans = append(spans, span)
		}
		from = i
	}
	return spans
}

// lineAt returns the line that token i starts, if a prefix stands before it, or nil.
func (d *Doc) lineAt(i int) *layout.Line {
	n, found := slices.BinarySearchFunc(d.prefixed, d.Tokens[i].Start, func(l layout.Line, start int) int { return l.Offset - start })
	if !found || d.Tokens[i].Start <= d.Tokens[i-1].End {
		return nil
	}
	return &d.prefixed[n]
}

// StartsLogLine reports whether token i, which is not the first, follows a time stamp or the like.
func (d *Doc) StartsLogLine(i int) bool {
	line := d.lineAt(i)
	return line != nil && line.Logged
}

func (d *Doc) appendSpan(spans []Span, from, to int) []Span {
	for i := from; i < to; i++ {
		if t := &d.Tokens[i]; t.IsWord() || t.Kind == Tag && !t.Has(Quiet) && to-from > 1 {
			return d.AppendLines(spans, from, to)
		}
	}
	return spans
}
