package editable

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"llmproxy/internal/document/content"
	"llmproxy/internal/text/jsondoc"
)

// citedLength is the length of a text in the unit of the reply's citations.
func (r *Reply) citedLength(text string) int {
	if r.CitesBytes {
		return len(text)
	}
	return utf8.RuneCountInString(text)
}

// inCitedUnit converts the changes of a text that starts at offset.
func (r *Reply) inCitedUnit(text string, changes []Change, offset int) (converted []Change) {
	done := 0
	for _, change := range changes {
		start := offset + r.citedLength(text[done:change.Start])
		offset = start + r.citedLength(text[change.Start:change.End])
		done = change.End
		converted = append(converted, Replace(start, offset, change.Text))
	}
	return converted
}

func (e *TextEditor) mendCitations(r *Reply) {
	if len(e.changes) == 0 {
		return
	}
	for piece := range r.pieces {
		for _, at := range piece.Citations {
			if value := piece.get(at.Path); value.Type == gjson.JSON {
				m := citationMender{r, e.changes[at.ID], e.removed}
				piece.set(replace(piece.Raw, at.Path, m.mend(value)))
			}
		}
	}
}

// citationMender rewrites the citations of one text after its changes.
type citationMender struct {
	reply   *Reply
	changes []Change
	removed map[string]bool
}

// mend returns a value with all the offsets in it moved, and without the addresses that the text has lost.
func (m citationMender) mend(value gjson.Result) string {
	switch {
	case value.IsObject():
		return m.mendObject(value)
	case value.IsArray():
		var items []string
		for _, item := range value.Array() {
			items = append(items, m.mend(item))
		}
		return "[" + strings.Join(items, ",") + "]"
	case m.isLostAddress(value.Str):
		return `""`
	}
	return value.Raw
}

func (m citationMender) mendObject(object gjson.Result) string {
	var members []string
	// Google leaves a zero out, and quotes the words that it cites.
	start, end := object.Get("startIndex"), object.Get("endIndex")
	if moved := m.move(0); end.Exists() && !start.Exists() && moved > 0 {
		members = append(members, `"startIndex":`+strconv.Itoa(moved))
	}
	object.ForEach(func(key, value gjson.Result) bool {
		var raw string
		switch {
		case value.Type == gjson.Number && isOffset(key.Str):
			raw = strconv.Itoa(m.move(int(value.Int())))
		case key.Str == "text" && end.Exists() && m.reply.CitesBytes:
			raw = jsondoc.Quote(m.requote(value.Str, int(start.Int())))
		default:
			raw = m.mend(value)
		}
		members = append(members, key.Raw+":"+raw)
		return true
	})
	return "{" + strings.Join(members, ",") + "}"
}

func isOffset(key string) bool {
	return key == "start_index" || key == "end_index" || key == "index" || key == "startIndex" || key == "endIndex"
}

// move returns where an offset stands after the changes. One inside a change goes to its start.
func (m citationMender) move(offset int) int {
	moved := offset
	for _, change := range m.changes {
		switch {
		case change.End <= offset:
			moved += m.reply.citedLength(change.Text) - (change.End - change.Start)
		case change.Start < offset:
			moved -= offset - change.Start
		}
	}
	return moved
}

// requote makes the changes in a copy of the text's bytes from start on.
func (m citationMender) requote(quote string, start int) string {
	var own []Change
	for _, change := range m.changes {
		from, to := change.Start-start, change.End-start
		if to <= 0 || from >= len(quote) {
			continue
		}
		if to > len(quote) {
			change.Text = ""
		}
		own = append(own, Replace(max(from, 0), min(to, len(quote)), change.Text))
	}
	return content.Apply(quote, own)
}

func (m citationMender) isLostAddress(value string) bool {
	if !strings.Contains(value, "//") {
		return false
	}
	for removed := range m.removed {
		if strings.Contains(removed, value) {
			return true
		}
	}
	return false
}
