package xmledit

import (
	"archive/zip"
	"cmp"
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

// SheetSection stands before a sheet's name in the name of its section.
const SheetSection = "sheet "

// Editor collects the changes to a file's values while the file is read.
// Follow, NameSheet, NameColumns, AddEmbedded and Hits do nothing on a nil Editor.
type Editor struct {
	// cuts are in the order of the Builder's input.
	cuts   []cut
	edited map[Place]*editedValue
	hits   int
	// sheetNames has the new names of the sheets whose own names are cut, by their sections.
	sheetNames map[string]string
	// cutTexts replaces the cut texts in the values that are not read, such as the formula behind a cell's text.
	// copies are the values that it changes, and read those of them that turn out to be read after all.
	cutTexts *strings.Replacer
	copies   map[Place]Value
	read     map[Place]bool
	embedded map[*zip.File]Archive
	// pairs are the old and new texts of cutTexts, and references those of the formulas' references to renamed columns.
	pairs, references []string
	// columnNames has the new names of those columns, by their old ones.
	columnNames map[string]string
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
	Value
	changes []content.Change
}

// New takes changes to the text of doc, which are sorted and do not overlap.
func New(doc *content.Content, changes []content.Change) *Editor {
	e := &Editor{
		edited: map[Place]*editedValue{}, sheetNames: map[string]string{}, columnNames: map[string]string{},
		copies: map[Place]Value{}, read: map[Place]bool{}, embedded: map[*zip.File]Archive{},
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
	e.pairs, e.cutTexts = pairs, strings.NewReplacer(pairs...)
	return e
}

// isDistinctive is false for a single word of ASCII, which may also be a name or an id in the markup.
func isDistinctive(text string) bool {
	isPhrase := strings.ContainsFunc(text, func(c rune) bool { return c == ' ' || c >= utf8.RuneSelf })
	return isPhrase && len(text) >= shortestCopy && len(text) <= longestCopy
}

// renameSheets finds a new name for each sheet whose name is cut, since a sheet must have one.
// It returns the old and new texts that keep the references to these sheets right.
func (e *Editor) renameSheets(sections []content.Section, changes []content.Change) (pairs []string) {
	for i, s := range sections {
		name, isSheet := strings.CutPrefix(s.Name, SheetSection)
		start := s.Start + len("["+SheetSection)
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

// NameSheet takes the name of the sheet that has a section.
func (e *Editor) NameSheet(section string, name Value) {
	if e != nil && e.sheetNames[section] != "" {
		e.Set(name, e.sheetNames[section])
	}
}

// Follow applies the cuts to a value that starts at an offset in the Builder's input. It returns where the value ends.
func (e *Editor) Follow(v Value, input int) (end int) {
	if e == nil {
		return 0
	}
	if _, isCopy := e.copies[v.Place]; isCopy {
		e.read[v.Place] = true
	}
	cuts := e.cuts[sort.Search(len(e.cuts), func(i int) bool { return e.cuts[i].End > input }):]
	var changes []content.Change
	var last *replacement
	for i, c := range v.Text {
		for len(cuts) > 0 && cuts[0].End <= input {
			cuts = cuts[1:]
		}
		// A character with no width, such as a soft hyphen, is outside a cut that starts where it stands.
		next := input + content.InputWidth(c)
		if len(cuts) > 0 && cuts[0].Start < next && v.Part != nil {
			if cuts[0].replacement != last {
				last = cuts[0].replacement
				changes = append(changes, content.Change{Span: content.Span{Start: i}, Text: last.textAt(input)})
			}
			changes[len(changes)-1].End = i + utf8.RuneLen(c)
		}
		input = next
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

func (e *Editor) change(v Value, changes ...content.Change) {
	if len(changes) == 0 || v.Part == nil {
		return
	}
	e.hits++
	if e.edited[v.Place] == nil {
		e.edited[v.Place] = &editedValue{Value: v}
	}
	edited := e.edited[v.Place]
	edited.changes = content.Merge(append(edited.changes, changes...))
}

// Set replaces the whole of a value. Of two calls for one value, the first holds.
func (e *Editor) Set(v Value, text string) {
	e.change(v, content.Change{Span: content.Span{End: len(v.Text)}, Text: text})
}

// Hits counts the times that a cut has fallen on a value.
func (e *Editor) Hits() int {
	if e == nil {
		return 0
	}
	return e.hits
}

// Undo takes back the changes to a value, and returns the text that they would have left.
func (e *Editor) Undo(v Value) string {
	text := e.textOf(v)
	delete(e.edited, v.Place)
	return text
}

// textOf returns a value's text after the changes so far.
func (e *Editor) textOf(v Value) string {
	if edited := e.edited[v.Place]; edited != nil {
		return edited.newText()
	}
	return v.Text
}

// FindCopies looks for the cut texts in a value. It must be given every value of the file, before Follow is.
func (e *Editor) FindCopies(v Value) {
	holdsCut := func(text string) bool { return e.cutTexts.Replace(text) != text }
	if len(v.Text) >= shortestCopy && (holdsCut(v.Text) || strings.Contains(v.Text, "[") && holdsCut(unescapeInFormula.Replace(v.Text))) {
		e.copies[v.Place] = v
	}
}

// AddEmbedded takes an archive that is a part of the file, and whose values have been followed too.
func (e *Editor) AddEmbedded(part *zip.File, inner Archive) {
	if e != nil {
		e.embedded[part] = inner
	}
}

// Write returns the edited file. It fails if that takes unpacking more bytes than the budget, or a damaged part.
func (e *Editor) Write(file Archive, budget int64) ([]byte, error) {
	w := rewriter{values: e.result(), embedded: e.embedded, budget: budget}
	return w.rewrite(file)
}

// result returns the values that change, with their new texts, by their parts.
func (e *Editor) result() map[*zip.File][]Value {
	values := map[*zip.File][]Value{}
	inCopies := strings.NewReplacer(slices.Concat(e.references, e.pairs)...)
	for at, v := range e.copies {
		if !e.read[at] && e.edited[at] == nil {
			v.Text = cmp.Or(e.columnNames[v.Text], inCopies.Replace(v.Text)) // A pivot table names its fields as the columns.
			values[at.Part] = append(values[at.Part], v)
		}
	}
	for at, v := range e.edited {
		v.Text = v.newText()
		values[at.Part] = append(values[at.Part], v.Value)
	}
	return values
}

// newText turns a formula into a string if a change reaches outside its strings, since what is left of it would not parse.
func (v *editedValue) newText() string {
	text := content.Apply(v.Text, v.changes)
	if !v.IsFormula {
		return text
	}
	quotes, counted := 0, 0
	for _, c := range v.changes {
		quotes, counted = quotes+strings.Count(v.Text[counted:c.Start], `"`), c.End
		if quotes%2 == 0 || strings.Contains(v.Text[c.Start:c.End], `"`) {
			return `"` + strings.ReplaceAll(text, `"`, "") + `"`
		}
	}
	return text
}
