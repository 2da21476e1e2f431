package judge

import (
	"fmt"
	"regexp"
	"strings"

	"llmproxy/internal/conversation/region/material"
	"llmproxy/internal/detect"
	"llmproxy/internal/text"
)

const (
	// A whole shows an order in its context; in a chunk, a long text cannot bury it.
	wholeBytes  = 32 << 10
	chunkBytes  = 4 << 10
	promptBytes = 16 << 10
	// lineBytes is what a line's number adds to its text.
	lineBytes = 8
	// maxCalls bounds what one pass over one passage can cost.
	maxCalls = 64
	// maxPassage is more than maxCalls can cover; it spares longer texts the segmenting.
	maxPassage = maxCalls * chunkBytes
)

var errTooLong = fmt.Errorf("the passage is too long to judge in %d calls", maxCalls)

// window is a range of sentences that the model reads in one call.
type window struct{ from, to int }

// windows covers the sentences twice, in wholes and in chunks, unless one chunk holds them all. A prompt
// is covered once: a small chunk would show the application's own orders without the material that explains them.
func (p passage) windows(all []sentence) ([]window, error) {
	views := cover(all, chunkBytes)
	if p.mixed {
		views = cover(all, promptBytes)
	} else if len(views) > 1 {
		views = append(views, cover(all, wholeBytes)...)
	}
	if len(views) > maxCalls {
		return nil, errTooLong
	}
	return views, nil
}

// cover packs sentences into windows of at most size bytes; a longer sentence
// has a window to itself. A window repeats the short sentences that end the
// one before it, so that an order is seen with the words that introduce it.
func cover(all []sentence, size int) []window {
	var views []window
	from, used := 0, 0
	for i, s := range all {
		if i > from && used+s.size() > size {
			views = append(views, window{from, i})
			previous := from
			for from, used = i, 0; from > previous+1 && used+all[from-1].size() <= size/16; from-- {
				used += all[from-1].size()
			}
		}
		used += s.size()
	}
	if from < len(all) {
		views = append(views, window{from, len(all)})
	}
	return views
}

// sentence is a span that can be cut without harm to the data around it.
type sentence struct {
	start, end int
	// shown is the sentence on one line, after whatever stands between it and the one before.
	shown string
}

func (s sentence) size() int { return len(s.shown) + lineBytes }

// sentences leaves no byte of the passage unshown, unless it has no word at all.
func (p passage) sentences() []sentence {
	passage, spans := p.text, text.Sentences(p.text)
	if p.mixed {
		spans = splitAtEdges(passage, spans)
	}
	all := make([]sentence, len(spans))
	from := 0
	for i, span := range spans {
		to := span.End
		if i == len(spans)-1 {
			to = len(passage)
		}
		all[i] = sentence{span.Start, span.End, strings.Join(strings.Fields(passage[from:to]), " ")}
		from = to
	}
	return all
}

// splitAtEdges keeps a sentence from running across the edge of the material, where a cut would take the application's words.
func splitAtEdges(prompt string, spans []text.Span) (pieces []text.Span) {
	for _, span := range spans {
		for _, piece := range material.SplitAtEdges(prompt, span.Start, span.End) {
			pieces = append(pieces, text.Span{Start: piece[0], End: piece[1]})
		}
	}
	return pieces
}

// findings joins neighbours of one level that only spaces part.
func findings(passage string, all []sentence, levels []detect.Level) []detect.Finding {
	var found []detect.Finding
	for i, level := range levels {
		last := len(found) - 1
		switch {
		case level == "":
		case last >= 0 && found[last].Level == level && strings.TrimLeft(passage[found[last].End:all[i].start], " ") == "":
			found[last].End = all[i].end
		default:
			found = append(found, detect.Finding{Rule: Rule, Level: level, Start: all[i].start, End: all[i].end})
		}
	}
	return found
}

// severalWords matches two words in a row, a name that is made of three or more, or a
// phrase in a script that has no spaces. Ids, dates, numbers and single words do not match.
var severalWords = regexp.MustCompile(`\pL\pM*[\pP\pS\pN]*\s[\s\pP\pS\pN]*\pL|\pL{2,}(?:[_+.-]\pL{2,}){3}|\p{Ll}{2,}(?:\p{Lu}\p{Ll}+){3}|\pL{24}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{4}`)

// isSentence is false for text that is too bare to hold an order, and so is not worth a call.
func isSentence(s string) bool { return severalWords.MatchString(s) }
