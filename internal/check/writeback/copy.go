package writeback

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

// shown is a passage as the model saw it, with the places of its cuts.
type shown struct {
	text string
	cuts []sanitize.Finding
	// views are the whole passage and, if that is JSON, each of its strings that had a cut.
	views []*view
}

func show(request *conversation.Conversation, passage *clean.Flagged) *shown {
	text := passage.Text()
	s := &shown{text: text}
	var marked strings.Builder
	done := 0
	for _, f := range passage.Result().Findings {
		if !isCut(f) || f.End <= done {
			continue
		}
		marked.WriteString(strings.ReplaceAll(text[done:max(done, f.Start)], cutMark, ""))
		fmt.Fprint(&marked, cutMark, len(s.cuts), cutMark)
		s.cuts = append(s.cuts, f)
		done = f.End
	}
	marked.WriteString(strings.ReplaceAll(text[done:], cutMark, ""))
	s.addViews("", cmp.Or(amongFields(request, passage.Index, marked.String()), marked.String()))
	return s
}

func (s *shown) addViews(key, text string) {
	v := newView(key, wordsOf(readable(text)))
	s.views = append(s.views, v)
	trimmed := strings.TrimSpace(text)
	v.hasFields = strings.IndexAny(trimmed, "{[") == 0 && json.Valid([]byte(trimmed))
	if !v.hasFields {
		return
	}
	for _, leaf := range value.Leaves(trimmed) {
		if strings.Contains(leaf.Text, cutMark) {
			s.addViews(leaf.Key, leaf.Text)
		}
	}
}

// lostBy lists, in order, the cuts whose place a call writes without their text.
func (s *shown) lostBy(c *call) []int {
	c.readTexts()
	lost := map[int]bool{}
	for _, v := range s.views {
		for _, n := range v.overwrittenBy(c) {
			lost[n] = true
		}
	}
	if len(lost) == 0 {
		return nil
	}
	// The model may know the text from elsewhere, and under monitor it has seen it.
	written := " " + strings.Join(c.whole, " ") + " "
	return slices.DeleteFunc(slices.Sorted(maps.Keys(lost)), func(n int) bool {
		if n >= len(s.cuts) { // The passage had the mark in an escape of its own.
			return true
		}
		words := wordsOf(readable(s.text[s.cuts[n].Start:s.cuts[n].End])).words
		return len(words) > 0 && strings.Contains(written, " "+strings.Join(words, " ")+" ")
	})
}

// view is one text that a tool could save, indexed by its runs of a few words.
type view struct {
	wording
	// key is that of the JSON member that holds the text, and hasFields is true if the text is JSON itself.
	key       string
	hasFields bool
	runLength int
	runs      map[run]span
}

type run [3]string

// span holds the indexes of two words.
type span struct{ first, last int }

func newView(key string, w wording) *view {
	// Three words in a row are rarely chance, but one change to a short text may leave no three.
	const shortText, tinyText = 24, 4
	v := &view{wording: w, key: key, runLength: len(run{}), runs: map[run]span{}}
	if len(w.words) <= tinyText {
		v.runLength = 1
	} else if len(w.words) <= shortText {
		v.runLength = 2
	}
	for i := range len(w.words) - v.runLength + 1 {
		r := v.runAt(w.words, i)
		at, seen := v.runs[r]
		if !seen {
			at.first = i
		}
		at.last = i
		v.runs[r] = at
	}
	return v
}

func (v *view) runAt(words []string, i int) (r run) {
	copy(r[:], words[i:i+v.runLength])
	return r
}

// overwrittenBy lists the cuts of this view whose place a call writes.
func (v *view) overwrittenBy(c *call) (cuts []int) {
	add := func(overwrites func(cutPlace) bool) {
		for _, cut := range v.cuts {
			if overwrites(cut) {
				cuts = append(cuts, cut.n)
			}
		}
	}
	if len(v.words) == 0 { // The model saw an empty text, or only the marker.
		writes := slices.ContainsFunc(c.leaves, func(leaf value.Leaf) bool {
			return v.key != "" && leaf.Key == v.key || strings.Contains(leaf.Text, sanitize.Removed)
		})
		add(func(cutPlace) bool { return writes })
		return cuts
	}
	for _, words := range c.texts {
		copied, ok := v.copyIn(words)
		if ok {
			add(func(cut cutPlace) bool {
				return copied.surrounds(cut) || !c.isEdit && !v.hasFields && v.reaches(copied, cut)
			})
		}
	}
	if len(cuts) == 0 && v.isRecastBy(c) {
		add(func(cutPlace) bool { return true })
	}
	if v.hasFields && v.runLength > 1 {
		joined := v.runsAcrossCuts(c.whole)
		add(func(cut cutPlace) bool { return joined[cut.at] })
	}
	return cuts
}

// copied says which words of a view a text repeats.
type copied struct {
	// sure runs from the first to the last word that it must have taken from there. A repeated run counts where it is nearest the others.
	sure span
	// likely is sure, widened by the words that the text has before and after those: the model may have rewritten its neighbours.
	likely span
	// runs counts the runs that it repeats.
	runs int
}

// copyIn returns false if the words share no more with the view than chance explains.
func (v *view) copyIn(words []string) (c copied, ok bool) {
	const longCopy = 20
	c.sure = span{len(v.words), -1}
	for i := range len(words) - v.runLength + 1 {
		at, found := v.runs[v.runAt(words, i)]
		if !found {
			continue
		}
		c.runs++
		if at.last < c.sure.first {
			c.sure.first, c.likely.first = at.last, at.last-i
		}
		if end := at.first + v.runLength - 1; end > c.sure.last {
			c.sure.last, c.likely.last = end, at.first+len(words)-1-i
		}
	}
	if c.runs >= len(v.words)-v.runLength+1 { // It is all there, though every run may be a repeated one.
		c.sure = span{0, len(v.words) - 1}
		c.likely = c.sure
	}
	shorter := min(len(words), len(v.words))
	return c, c.runs > 0 && (c.runs >= longCopy || 3*(c.runs+v.runLength-1) >= shorter)
}

func (c copied) surrounds(cut cutPlace) bool { return c.sure.first < cut.at && cut.at <= c.sure.last }

// reaches reports whether a copy of one side of a cut would replace it too: it comes up to the cut,
// or it is most of a section that starts or ends with the cut. Another section is saved apart.
func (v *view) reaches(c copied, cut cutPlace) bool {
	const slack = 2
	start, end := 0, len(v.words)
	if cut.section > 0 {
		start = v.headings[cut.section-1]
	}
	if cut.section < len(v.headings) {
		end = v.headings[cut.section]
	}
	isMost := 2*(c.sure.last-c.sure.first+1) >= len(v.words)
	if c.sure.last < start || c.sure.first >= end {
		return isMost && start == end // The cut is all that stands before the first heading.
	}
	atEdge := cut.at == start || cut.at == end
	inSection := min(c.sure.last+1, end) - max(c.sure.first, start)
	return c.likely.first-slack <= cut.at && cut.at <= c.likely.last+1+slack || atEdge && 2*inSection >= end-start
}

// runsAcrossCuts marks each place between two words where the view has a run that the words repeat.
// It shows that a call saves a record with the field that a cut has emptied, and not only its other fields.
func (v *view) runsAcrossCuts(words []string) map[int]bool {
	joined := map[int]bool{}
	for i := range len(words) - v.runLength + 1 {
		at, found := v.runs[v.runAt(words, i)]
		for j := 1; found && at.first == at.last && j < v.runLength; j++ {
			joined[at.first+j] = true
		}
	}
	return joined
}
