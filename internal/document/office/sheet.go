package office

import (
	"archive/zip"
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/office/xmledit"
	"llmproxy/internal/document/office/xmlwalk"
)

const maxColumns = 16384

// workbook has what the sheets of an XLSX share.
type workbook struct {
	*archive
	formats []look
	shared  []sharedString
	// tables has the columns of each table, of which there are tableColumns in all.
	tables       [][]*xmledit.Column
	tableColumns int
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
		case e.Starts("sheet") && a.take(targets[e.LinkID()]):
			sheet, hidden := targets[e.LinkID()], strings.HasSuffix(strings.ToLower(e.Attr("state")), "hidden")
			section := a.b.Section(xmledit.SheetSection + e.Attr("name"))
			a.editor.NameSheet(section, e.AttrValue("name"))
			w.readSheet(sheet, hidden)
			a.readAttached(sheet, section, hidden)
		case e.Kind == xmlwalk.Characters && e.Name == "definedName" && strings.Contains(e.Text, `"`) && len(names) < maxParts:
			names = append(names, e.Value())
		}
	}
	for _, columns := range w.tables {
		a.editor.NameColumns(columns)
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
		if e.Ends("si") {
			w.shared, runs = append(w.shared, sharedString{runs: runs}), nil
		}
		if e.Kind == xmlwalk.Characters {
			size += runBytes + len(e.Text)
		} else if e.Starts("r") || e.Starts("rPh") || e.Starts("si") {
			size += runBytes
		}
		if size > maxBytes {
			w.b.Unread("the workbook has too many different texts, and the rest were not read")
			return
		}
	}
}

// beforeReading parts a Japanese text from its reading, which the cell does not show.
var beforeReading = value{Text: " "}

// addToRuns takes the events inside a shared or inline string.
func (w *workbook) addToRuns(runs []textRun, e *event) []textRun {
	const most = 1 << 15 // A cell has no more characters than this.
	switch {
	case len(runs) > most:
		w.b.Unread("a cell has too many parts, and the rest were not read")
	case e.Starts("r"), e.Starts("t") && len(runs) == 0:
		return append(runs, textRun{})
	case len(runs) == 0:
	case e.Starts("rPh"):
		return append(runs, textRun{value: beforeReading})
	case e.Starts("rPr"):
		runs[len(runs)-1].font = &font{color: content.Unknown}
	case e.Kind == xmlwalk.Start && e.Above(1) == "rPr" && runs[len(runs)-1].font != nil:
		runs[len(runs)-1].font.apply(e, w.theme)
	case e.Kind == xmlwalk.Characters && e.Name == "t":
		last := &runs[len(runs)-1]
		if last.Text != "" {
			return append(runs, textRun{e.Value(), last.font})
		}
		last.value = e.Value()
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
	headers       map[position]*xmledit.Column
	row           int
	cell          cell
	// written is the column of the row's last text.
	written int
}

func (w *workbook) readSheet(f *zip.File, hidden bool) {
	s := sheetReader{workbook: w, hidden: hidden, headers: w.readTables(f)}
	for e := range w.elements(f) {
		switch {
		case e.Kind == xmlwalk.Start:
			s.start(e)
		case e.Ends("c"):
			s.writeCell()
		case e.Ends("row"):
			w.b.Line()
		case e.Kind != xmlwalk.Characters:
		case e.Name == "v" && s.cell.value.Text == "":
			s.cell.value, s.cell.index = e.Value(), value{Place: e.At, Text: e.Text}
		case e.Name == "f" && s.cell.formula.Text == "":
			s.cell.formula = e.Value()
		case e.Name == "v", e.Name == "f":
			w.addNote(true, e.Value()) // A second value is in no cell.
		case e.Above(1) == "headerFooter":
			s.writeHeader(e.Value())
		}
		if e.Above(1) == "is" || e.Above(2) == "is" || e.Above(3) == "is" {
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
	switch e.Name {
	case "col":
		if width, ok := e.Number("width"); (e.IsTrue("hidden") || ok && width < 0.5) && len(s.hiddenColumns) < mostRanges {
			s.hiddenColumns = append(s.hiddenColumns, content.Span{Start: e.Integer("min"), End: e.Integer("max")})
		}
	case "row":
		s.row = cmp.Or(e.Integer("r"), s.row+1)
		height, ok := e.Number("ht")
		s.hiddenRow, s.cell.column, s.written = e.IsTrue("hidden") || ok && height <= content.TinyPoints, 0, 1
	case "c":
		s.cell = cell{column: max(columnOf(e.Attr("r")), s.cell.column+1), look: look{}.onPaper()}
		s.cell.kind = e.AttrValue("t")
		if i := e.Integer("s"); i >= 0 && i < len(s.formats) {
			s.cell.look = s.formats[i]
		}
	case "dataValidation", "hyperlink":
		for _, name := range [...]string{"promptTitle", "prompt", "errorTitle", "error", "tooltip"} {
			s.addNote(s.hidden, e.AttrValue(name))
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
		s.noteHeader(s.shared[i].runs, c.reference)
		s.writeShared(&s.shared[i])
	case len(c.runs) > 0 && c.value.Text == "" && c.formula.Text == "":
		s.noteHeader(c.runs, reference{})
	case c.value.Text != "":
		s.noteHeader([]textRun{{value: c.value}}, reference{})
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
