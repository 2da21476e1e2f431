package editable

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"llmproxy/internal/document/content"
	"llmproxy/internal/text/jsondoc"
)

// TextID names one text of a reply: the one from whose start a citation counts its offsets.
type TextID struct{ Choice, Item, Part int }

// TextAt is the path in a piece of a text, or of something that refers to one. The empty path is the piece itself.
type TextAt struct {
	Path string
	ID   TextID
}

// Change replaces a span of a reply's text, as it does in a file's.
type Change = content.Change

// Replace returns the change that puts text in the place of the bytes from start to end.
func Replace(start, end int, text string) Change {
	return Change{Span: content.Span{Start: start, End: end}, Text: text}
}

// TextEditor changes the texts of one reply, and keeps its citations on the same words. In a stream,
// it remembers the changes for the events that follow. Its zero value is ready for use.
type TextEditor struct {
	// seen is how long each streamed text is so far.
	seen map[TextID]length
	// changes count from the start of their text, in the unit of the reply's citations.
	changes map[TextID][]Change
	// removed holds all that the changes took out.
	removed map[string]bool
}

type length struct{ bytes, characters int }

// Saw takes each delta of a stream, from the first on, whether or not it will be edited.
func (e *TextEditor) Saw(id TextID, delta string) {
	if e.seen == nil {
		e.seen = map[TextID]length{}
	}
	before := e.seen[id]
	e.seen[id] = length{before.bytes + len(delta), before.characters + utf8.RuneCountInString(delta)}
}

// Edit makes the changes that edit wants in each text for the user. They must be in order, and not overlap.
// The deltas of a choice are one text, and must end with the last one that Saw has had.
func (e *TextEditor) Edit(r *Reply, edit func(text string) []Change) {
	if e.changes == nil {
		e.changes, e.removed = map[TextID][]Change{}, map[string]bool{}
	}
	changed := false
	for _, run := range r.textRuns() {
		if !run[0].piece.IsDelta {
			delete(e.changes, run[0].ID)
		}
		text := run.text()
		changes := edit(text)
		if len(changes) == 0 {
			continue
		}
		changed = true
		for _, change := range changes {
			e.removed[text[change.Start:change.End]] = true
		}
		e.change(r, run, changes)
	}
	if changed {
		r.emptyLogprobs()
	}
	e.mendCitations(r)
}

// change gives each stretch of a run its share of the changes.
func (e *TextEditor) change(r *Reply, run textRun, changes []Change) {
	offsets, start := e.offsetsOf(r, run), 0
	for i, s := range run {
		end := start + len(s.text)
		var own []Change
		for len(changes) > 0 && (changes[0].Start < end || i == len(run)-1) {
			next := changes[0]
			own = append(own, Replace(next.Start-start, min(next.End, end)-start, next.Text))
			changes = changes[1:]
			if next.End > end && i < len(run)-1 {
				changes = append([]Change{Replace(end, next.End, "")}, changes...)
			}
		}
		if len(own) > 0 {
			s.set(content.Apply(s.text, own))
			e.changes[s.ID] = append(e.changes[s.ID], r.inCitedUnit(s.text, own, offsets[s.ID])...)
		}
		offsets[s.ID] += r.citedLength(s.text)
		start = end
	}
}

// offsetsOf returns how much of each text came before a run.
func (e *TextEditor) offsetsOf(r *Reply, run textRun) map[TextID]int {
	offsets := map[TextID]int{}
	for _, s := range run {
		offsets[s.ID] += r.citedLength(s.text)
	}
	for id, inRun := range offsets {
		seen := e.seen[id].characters
		if r.CitesBytes {
			seen = e.seen[id].bytes
		}
		offsets[id] = max(0, seen-inRun)
	}
	return offsets
}

// stretch is a text, or a delta of one, in its piece.
type stretch struct {
	TextAt
	piece *Piece
	text  string
}

func (s stretch) set(text string) { s.piece.set(replace(s.piece.Raw, s.Path, jsondoc.Quote(text))) }

// textRun is a whole text, or the deltas of one choice.
type textRun []stretch

func (run textRun) text() string {
	var joined strings.Builder
	for _, s := range run {
		joined.WriteString(s.text)
	}
	return joined.String()
}

func (r *Reply) textRuns() (runs []textRun) {
	runOfChoice := map[int]int{}
	for piece := range r.pieces {
		for _, at := range piece.Texts {
			s := stretch{at, piece, piece.get(at.Path).Str}
			run, begun := runOfChoice[at.ID.Choice]
			switch {
			case s.text == "":
			case piece.IsDelta && begun:
				runs[run] = append(runs[run], s)
			case piece.IsDelta:
				runOfChoice[at.ID.Choice] = len(runs)
				fallthrough
			default:
				runs = append(runs, textRun{s})
			}
		}
	}
	return runs
}

func (p *Piece) get(path string) gjson.Result { return gjson.Get(p.Raw, cmp.Or(path, "@this")) }

func (r *Reply) emptyLogprobs() {
	for piece := range r.pieces {
		for _, field := range piece.Logprobs {
			if piece.get(field.Path).Type == gjson.JSON {
				piece.set(replace(piece.Raw, field.Path, field.Raw))
			}
		}
	}
}

// Follow starts a new paragraph with the reply's first text, which the client will add to the text that it has had.
func (r *Reply) Follow(shown string) {
	runs := r.textRuns()
	if shown == "" || len(runs) == 0 {
		return
	}
	first, gap := runs[0][0], "\n\n"
	if strings.HasPrefix(first.text, gap) {
		gap = ""
	}
	first.set(gap + first.text)
	editor := TextEditor{changes: map[TextID][]Change{first.ID: {{Text: shown + gap}}}}
	editor.mendCitations(r)
}
