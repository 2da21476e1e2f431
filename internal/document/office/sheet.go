package office

import (
	"archive/zip"
	"regexp"
	"strconv"
	"strings"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/office/xmledit"
)

const maxColumns = 16384

// workbook has what the sheets of an XLSX share.
type workbook struct {
	*archive
	formats []look
	shared  []sharedString
}

// sharedString is a text that any number of cells show.
type sharedString struct {
	runs []textRun
	// intact is true if it is shown in a cell that no edit touches. cutIn has the other cells.
	intact bool
	cutIn  []reference
}

// reference is the type and the value by which a cell refers to a shared string.
type reference struct{ kind, index value }

// textRun is a part of a cell's text. font is nil where the cell's own applies.
type textRun struct {
	value
	font *font
}

func (a *archive) readWorkbook(main *zip.File) {
	related := a.linksOf(main)
	w := &workbook{archive: a, formats: a.readCellFormats(related.first("styles"))}
	w.readSharedStrings(related.first("sharedStrings"))
	targets := related.byID()
	var names []value
	for e := range a.elements(main) {
		switch {
		case e.starts("sheet") && a.take(targets[e.linkID()]):
			sheet, hidden := targets[e.linkID()], strings.HasSuffix(strings.ToLower(e.attr("state")), "hidden")
			section := a.b.Section(xmledit.SheetSection + e.attr("name"))
			a.editor.NameSheet(section, e.attrValue("name"))
			w.readSheet(sheet, hidden)
			a.readAttached(sheet, section, hidden)
		case e.kind == characters && e.name == "definedName" && strings.Contains(e.text, `"`) && len(names) < maxParts:
			names = append(names, e.value())
		}
	}
	a.b.Section("text in no cell")
	for _, name := range names {
		a.addNote(true, name)
	}
	for _, s := range w.shared {
		switch {
		case !s.intact && len(s.cutIn) == 0:
			w.writeRuns(s.runs, look{hidden: true})
			a.b.Paragraph()
		case s.intact && len(s.cutIn) > 0:
			w.unshare(s)
		}
	}
}

// unshare gives the edited cells a text of their own, so that the other cells keep the shared one.
func (w *workbook) unshare(s sharedString) {
	var text strings.Builder
	for _, run := range s.runs {
		text.WriteString(w.editor.Undo(run.value))
	}
	for _, cell := range s.cutIn {
		w.editor.Set(cell.kind, "str")
		w.editor.Set(cell.index, text.String())
	}
}

func (w *workbook) readSharedStrings(f *zip.File) {
	// runBytes is about what a string or run takes beside its text.
	const runBytes, maxBytes = 64, 6 * content.MaxText
	if !w.take(f) {
		return
	}
	var runs []textRun
	size := 0
	for e := range w.elements(f) {
		runs = w.addToRuns(runs, e)
		if e.ends("si") {
			w.shared, runs = append(w.shared, sharedString{runs: runs}), nil
		}
		if e.kind == characters {
			size += runBytes + len(e.text)
		} else if e.starts("r") || e.starts("rPh") || e.starts("si") {
			size += runBytes
		}
		if size > maxBytes {
			w.b.Unread("the workbook has too many different texts, and the rest were not read")
			return
		}
	}
}

// addToRuns takes the events inside a shared or inline string.
func (w *workbook) addToRuns(runs []textRun, e *event) []textRun {
	const most = 1 << 15 // A cell has no more characters than this.
	switch {
	case len(runs) > most:
		w.b.Unread("a cell has too many parts, and the rest were not read")
	case e.starts("r"), e.starts("t") && len(runs) == 0:
		return append(runs, textRun{})
	case len(runs) == 0:
	case e.starts("rPh"): // the reading of a Japanese word
		return append(runs, textRun{value: value{Text: " "}})
	case e.starts("rPr"):
		runs[len(runs)-1].font = &font{color: content.Unknown}
	case e.kind == start && e.above(1) == "rPr" && runs[len(runs)-1].font != nil:
		runs[len(runs)-1].font.apply(e, w.theme)
	case e.kind == characters && e.name == "t":
		last := &runs[len(runs)-1]
		if last.Text != "" {
			return append(runs, textRun{e.value(), last.font})
		}
		last.value = e.value()
	}
	return runs
}

func (w *workbook) writeRuns(runs []textRun, cell look) {
	for _, run := range runs {
		l := cell
		if run.font != nil {
			l.color, l.size = run.font.color, run.font.size
		}
		w.b.Write(w.text(run.value), l.isHidden())
	}
}

// cell is the cell being read.
type cell struct {
	column int
	look   look
	reference
	value, formula value
	runs           []textRun
}

// sheetReader writes a line for each row, with tabs between the cells.
type sheetReader struct {
	*workbook
	hidden, hiddenRow bool
	// hiddenColumns are ranges of column numbers, with both ends included.
	hiddenColumns []content.Span
	cell          cell
	// written is the column of the row's last text.
	written int
}

func (w *workbook) readSheet(f *zip.File, hidden bool) {
	s := sheetReader{workbook: w, hidden: hidden}
	for e := range w.elements(f) {
		switch {
		case e.kind == start:
			s.start(e)
		case e.ends("c"):
			s.writeCell()
		case e.ends("row"):
			w.b.Line()
		case e.kind != characters:
		case e.name == "v" && s.cell.value.Text == "":
			s.cell.value, s.cell.index = e.value(), value{Place: e.at, Text: e.text}
		case e.name == "f" && s.cell.formula.Text == "":
			s.cell.formula = e.value()
		case e.name == "v", e.name == "f":
			w.addNote(true, e.value()) // A second value is in no cell.
		case e.above(1) == "headerFooter":
			s.writeHeader(e.value())
		}
		if e.above(1) == "is" || e.above(2) == "is" || e.above(3) == "is" {
			s.cell.runs = w.addToRuns(s.cell.runs, e)
		}
	}
}

// headerCodes matches the codes for position, font and page number in a sheet's header.
var headerCodes = regexp.MustCompile(`&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])`)

func (s *sheetReader) writeHeader(header value) {
	words := headerCodes.ReplaceAllStringFunc(header.Text, func(code string) string {
		width := 0 // The words must keep their offsets.
		for _, c := range code {
			width += content.InputWidth(c)
		}
		return strings.Repeat(" ", width)
	})
	if strings.TrimSpace(words) != "" {
		s.editor.Follow(header, s.b.InputLength())
		s.b.Note(words, s.hidden)
	}
}

func (s *sheetReader) start(e *event) {
	const mostRanges = 256
	switch e.name {
	case "col":
		if width, ok := e.number("width"); (e.isTrue("hidden") || ok && width < 0.5) && len(s.hiddenColumns) < mostRanges {
			s.hiddenColumns = append(s.hiddenColumns, content.Span{Start: e.integer("min"), End: e.integer("max")})
		}
	case "row":
		height, ok := e.number("ht")
		s.hiddenRow, s.cell.column, s.written = e.isTrue("hidden") || ok && height <= content.TinyPoints, 0, 1
	case "c":
		s.cell = cell{column: max(columnOf(e.attr("r")), s.cell.column+1), look: look{}.onPaper()}
		s.cell.kind = e.attrValue("t")
		if i := e.integer("s"); i >= 0 && i < len(s.formats) {
			s.cell.look = s.formats[i]
		}
	case "dataValidation", "hyperlink":
		for _, name := range [...]string{"promptTitle", "prompt", "errorTitle", "error", "tooltip"} {
			s.addNote(s.hidden, e.attrValue(name))
		}
	}
}

// columnOf returns 3 for "C7".
func columnOf(reference string) (column int) {
	for _, c := range reference {
		if c < 'A' || c > 'Z' || column > maxColumns {
			break
		}
		column = column*26 + int(c-'A') + 1
	}
	return column
}

func (s *sheetReader) writeCell() {
	const mostTabs = 64
	c := &s.cell
	if c.value.Text == "" && c.formula.Text == "" && len(c.runs) == 0 {
		return
	}
	c.look.hidden = c.look.hidden || s.hidden || s.hiddenRow
	for _, columns := range s.hiddenColumns {
		c.look.hidden = c.look.hidden || columns.Start <= c.column && c.column <= columns.End
	}
	s.b.Write(strings.Repeat("\t", min(max(c.column-s.written, 0), mostTabs)), false)
	s.written = c.column
	switch i, err := strconv.Atoi(strings.TrimSpace(c.value.Text)); {
	case c.kind.Text == "s" && err == nil && i >= 0 && i < len(s.shared):
		s.writeShared(&s.shared[i])
	case c.value.Text != "":
		s.b.Write(s.text(c.value), c.look.isHidden())
	case c.formula.Text != "": // No program has worked out its value yet.
		s.b.Write("=", c.look.isHidden())
		s.b.Write(s.text(c.formula), c.look.isHidden())
	}
	s.writeRuns(c.runs, c.look)
}

func (s *sheetReader) writeShared(shared *sharedString) {
	hits := s.editor.Hits()
	s.writeRuns(shared.runs, s.cell.look)
	if s.editor.Hits() == hits {
		shared.intact = true
	} else {
		shared.cutIn = append(shared.cutIn, s.cell.reference)
	}
	// A string of many empty runs costs time and gives no text, so each use counts as unpacking.
	*s.budget = max(*s.budget-int64(len(shared.runs)), 0)
	if *s.budget == 0 {
		s.b.Unread("the file unpacks to more than the limit, and the rest was not read")
		shared.runs = nil
	}
}
