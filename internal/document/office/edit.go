package office

import (
	"strings"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/office/xmledit"
	"llmproxy/internal/document/office/xmlwalk"
)

// Edit returns the file with changes made to its text. doc is what Read made of data, and the changes, which
// are sorted and do not overlap, have offsets into its text. The same arguments always give the same bytes.
//
// It reads the file again, and this time notes which values in the XML each change falls on.
// The error is for a file that is too large or too damaged to be written again.
func Edit(data []byte, doc *content.Content, changes []content.Change) ([]byte, error) {
	a := newArchive(data, &content.Builder{})
	a.editor = xmledit.New(doc, changes)
	a.read(data)
	return a.editor.Write(xmledit.Archive{Files: a.files, Size: len(data)}, unpackLimit(data))
}

func (a *archive) findCopies(e *event) {
	if a.editor == nil {
		return
	}
	if e.Kind == xmlwalk.Characters {
		a.editor.FindCopies(e.Value())
	}
	for i := range e.Attrs {
		a.editor.FindCopies(e.AttrValueAt(i))
	}
}

// text returns the text of some values, which the caller must give to the Builder next.
func (a *archive) text(values ...value) string {
	input := a.b.InputLength()
	for _, v := range values {
		input = a.editor.Follow(v, input)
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
		return values[0].Text
	}
	var joined strings.Builder
	for _, v := range values {
		joined.WriteString(v.Text)
	}
	return joined.String()
}
