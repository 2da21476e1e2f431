package xmledit

import (
	"fmt"
	"strings"
)

// Column is a column of a table in a sheet. Excel calls a file corrupt unless the
// column's name is the text of its header cell, is not empty, and is unique in its table.
type Column struct {
	Name Value
	// Header has the pieces of the header cell's text.
	Header []Value
	// CellType and Index are set if that text is a shared string. They are the cell's reference to it.
	CellType, Index Value
}

var (
	// A formula writes a column's name in square brackets, with an apostrophe before each of these marks.
	escapeInFormula   = strings.NewReplacer("'", "''", "[", "'[", "]", "']", "#", "'#", "@", "'@")
	unescapeInFormula = strings.NewReplacer("''", "'", "'[", "[", "']", "]", "'#", "#", "'@", "@")
	// A name has codes for the white space that an attribute would lose.
	escapeInName = strings.NewReplacer("\n", "_x000a_", "\r", "_x000d_", "\t", "_x0009_")
)

// NameColumns keeps the names of a table's columns, and the references to them, in step with the edited
// header cells. It must be called after those cells have been followed, and before any Undo.
func (e *Editor) NameColumns(columns []*Column) {
	if e == nil {
		return
	}
	var edited []int
	taken := map[string]bool{"": true}
	for i, c := range columns {
		_, isCopy := e.copies[c.Name.Place]
		if before, after := e.headerText(c); before != after || isCopy && before != "" {
			edited = append(edited, i)
		} else {
			taken[nameKey(before)] = true
		}
	}
	number := 0
	for _, i := range edited {
		before, after := e.headerText(columns[i])
		name := after
		for taken[nameKey(name)] {
			number = max(number, i) + 1
			name = fmt.Sprintf("Column%d", number)
		}
		taken[nameKey(name)] = true
		if name != after {
			e.setHeader(columns[i], name)
		}
		e.Set(columns[i].Name, escapeInName.Replace(name))
		e.columnNames[columns[i].Name.Text] = escapeInName.Replace(name)
		e.renameInFormulas(escapeInFormula.Replace(before), escapeInFormula.Replace(name))
	}
}

// renameInFormulas takes a column's old and new name as formulas write them. Some programs leave an "@" as it is.
func (e *Editor) renameInFormulas(old, name string) {
	for _, written := range [...]string{old, strings.ReplaceAll(old, "'@", "@")} {
		e.references = append(e.references, "["+written+"]", "["+name+"]", "[@"+written+"]", "[@"+name+"]")
	}
}

func nameKey(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func (e *Editor) headerText(c *Column) (before, after string) {
	var old, edited strings.Builder
	for _, v := range c.Header {
		old.WriteString(v.Text)
		edited.WriteString(e.textOf(v))
	}
	return old.String(), edited.String()
}

// setHeader changes no shared string, since other cells may show it too.
func (e *Editor) setHeader(c *Column, text string) {
	if c.Index.Part != nil {
		e.Set(c.CellType, "str")
		e.Set(c.Index, text)
		return
	}
	for _, v := range c.Header {
		e.Undo(v)
		e.Set(v, text)
		text = ""
	}
}
