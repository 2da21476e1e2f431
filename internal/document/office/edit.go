package office

import (
	"archive/zip"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/document/content"
)

// A cut text is looked for in the rest of the file if its length, in bytes, is within these bounds.
// A shorter one could stand there by chance.
const shortestCopy, longestCopy, maxCopies = 12, 2048, 1000

// Edit returns the file with changes made to its text. doc is what Read made of data, and the changes, which
// are sorted and do not overlap, have offsets into its text. The same arguments always give the same bytes.
//
// It reads the file again, and this time notes which values in the XML each change falls on.
// The error is for a file that is too large or too damaged to be written again.
func Edit(data []byte, doc *content.Content, changes []content.Change) ([]byte, error) {
	a := newArchive(data, &content.Builder{})
	a.editor = newEditor(doc, changes)
	a.read(data)
	w := rewriter{values: a.editor.result(), embedded: a.editor.embedded, budget: unpackLimit(data)}
	return w.rewrite(a)
}

// editor collects the changes to a file's values while the file is read. Its methods do nothing on a nil editor.
type editor struct {
	// cuts are in the order of the Builder's input.
	cuts   []cut
	edited map[place]*editedValue
	// hits counts the times that a cut has fallen on a value.
	hits int
	// sheetNames has the new names of the sheets whose own names are cut, by their sections.
	sheetNames map[string]string
	// cutTexts replaces the cut texts in the values that are not read, such as the formula behind a cell's text.
	// copies are the values that it changes, and read those of them that turn out to be read after all.
	cutTexts *strings.Replacer
	copies   map[place]value
	read     map[place]bool
	embedded map[*zip.File]*archive
}

// cut is a part of the Builder's input that a change removes.
type cut struct {
	content.Span
	*replacement
}

// replacement is the text that a change puts in. It goes where the first of the change's cuts meets a value.
type replacement struct {
	text   string
	placed bool
	input  int
}

type editedValue struct {
	value
	changes []content.Change
}

func newEditor(doc *content.Content, changes []content.Change) *editor {
	e := &editor{
		edited: map[place]*editedValue{}, sheetNames: map[string]string{},
		copies: map[place]value{}, read: map[place]bool{}, embedded: map[*zip.File]*archive{},
	}
	pairs := e.renameSheets(doc.Sections, changes)
	for _, c := range changes {
		with := &replacement{text: c.Text}
		for _, span := range doc.InputOf(c.Span) {
			e.cuts = append(e.cuts, cut{span, with})
		}
		if text := strings.TrimSpace(doc.Text[c.Start:c.End]); isDistinctive(text) && len(pairs) < 2*maxCopies {
			pairs = append(pairs, text, c.Text)
		}
	}
	slices.SortFunc(e.cuts, func(a, b cut) int { return a.Start - b.Start })
	e.cutTexts = strings.NewReplacer(pairs...)
	return e
}

// isDistinctive is false for a single word of ASCII, which may also be a name or an id in the markup.
func isDistinctive(text string) bool {
	isPhrase := strings.ContainsFunc(text, func(c rune) bool { return c == ' ' || c >= utf8.RuneSelf })
	return isPhrase && len(text) >= shortestCopy && len(text) <= longestCopy
}

// renameSheets finds a new name for each sheet whose name is cut, since a sheet must have one.
// It returns the old and new texts that keep the references to these sheets right.
func (e *editor) renameSheets(sections []content.Section, changes []content.Change) (pairs []string) {
	for i, s := range sections {
		name, isSheet := strings.CutPrefix(s.Name, sheetSection)
		start := s.Start + len("["+sheetSection)
		next := sort.Search(len(changes), func(i int) bool { return changes[i].End > start })
		if !isSheet || next == len(changes) || changes[next].Start >= start+len(name) {
			continue
		}
		newName := fmt.Sprintf("Renamed %d", i+1)
		e.sheetNames[s.Name] = newName
		pairs = append(pairs, "'"+strings.ReplaceAll(name, "'", "''")+"'!", "'"+newName+"'!")
		if isDistinctive(name) {
			pairs = append(pairs, name, newName)
		}
	}
	return pairs
}

// nameSheet takes the name of the sheet that has a section.
func (e *editor) nameSheet(section string, name value) {
	if e != nil && e.sheetNames[section] != "" {
		e.set(name, e.sheetNames[section])
	}
}

// text returns the text of some values, which the caller must give to the Builder next.
func (a *archive) text(values ...value) string {
	input := a.b.InputLength()
	for _, v := range values {
		input = a.editor.follow(v, input)
	}
	return join(values)
}

// addNote adds a text that stands by itself.
func (a *archive) addNote(hidden bool, values ...value) {
	if strings.TrimSpace(join(values)) != "" { // The Builder does not count a blank note.
		a.b.Note(a.text(values...), hidden)
	}
}

func join(values []value) string {
	if len(values) == 1 {
		return values[0].text
	}
	var joined strings.Builder
	for _, v := range values {
		joined.WriteString(v.text)
	}
	return joined.String()
}

// follow applies the cuts to a value that starts at an offset in the Builder's input. It returns where the value ends.
func (e *editor) follow(v value, input int) (end int) {
	if e == nil {
		return 0
	}
	if _, isCopy := e.copies[v.place]; isCopy {
		e.read[v.place] = true
	}
	cuts := e.cuts[sort.Search(len(e.cuts), func(i int) bool { return e.cuts[i].End > input }):]
	var changes []content.Change
	var last *replacement
	for i, c := range v.text {
		for len(cuts) > 0 && cuts[0].End <= input {
			cuts = cuts[1:]
		}
		if len(cuts) > 0 && cuts[0].Start <= input && v.part != nil {
			if cuts[0].replacement != last {
				last = cuts[0].replacement
				changes = append(changes, content.Change{Span: content.Span{Start: i}, Text: last.textAt(input)})
			}
			changes[len(changes)-1].End = i + utf8.RuneLen(c)
		}
		input += content.InputWidth(c)
	}
	e.change(v, changes...)
	return input
}

func (r *replacement) textAt(input int) string {
	if !r.placed {
		r.placed, r.input = true, input
	}
	if r.input != input {
		return ""
	}
	return r.text
}

func (e *editor) change(v value, changes ...content.Change) {
	if len(changes) == 0 || v.part == nil {
		return
	}
	e.hits++
	if e.edited[v.place] == nil {
		e.edited[v.place] = &editedValue{value: v}
	}
	edited := e.edited[v.place]
	edited.changes = content.Merge(append(edited.changes, changes...))
}

func (e *editor) set(v value, text string) {
	e.change(v, content.Change{Span: content.Span{End: len(v.text)}, Text: text})
}

func (e *editor) hitCount() int {
	if e == nil {
		return 0
	}
	return e.hits
}

// undo takes back the changes to a value, and returns the text that they would have left.
func (e *editor) undo(v value) string {
	edited := e.edited[v.place]
	if edited == nil {
		return v.text
	}
	delete(e.edited, v.place)
	return edited.newText()
}

// findCopies looks for the cut texts in an event's text and attributes.
func (e *editor) findCopies(in *event) {
	if e == nil {
		return
	}
	look := func(v value) {
		if len(v.text) >= shortestCopy && e.cutTexts.Replace(v.text) != v.text {
			e.copies[v.place] = v
		}
	}
	if in.kind == characters {
		look(in.value())
	}
	for i := range in.attrs {
		look(in.attrValueAt(i))
	}
}

// result returns the values that change, with their new texts, by their parts.
func (e *editor) result() map[*zip.File][]value {
	values := map[*zip.File][]value{}
	for at, v := range e.copies {
		if !e.read[at] && e.edited[at] == nil {
			v.text = e.cutTexts.Replace(v.text)
			values[at.part] = append(values[at.part], v)
		}
	}
	for at, v := range e.edited {
		v.text = v.newText()
		values[at.part] = append(values[at.part], v.value)
	}
	return values
}

// newText turns a formula into a string if a change reaches outside its strings, since what is left of it would not parse.
func (v *editedValue) newText() string {
	text := content.Apply(v.text, v.changes)
	if !v.isFormula {
		return text
	}
	quotes, counted := 0, 0
	for _, c := range v.changes {
		quotes, counted = quotes+strings.Count(v.text[counted:c.Start], `"`), c.End
		if quotes%2 == 0 || strings.Contains(v.text[c.Start:c.End], `"`) {
			return `"` + strings.ReplaceAll(text, `"`, "") + `"`
		}
	}
	return text
}
