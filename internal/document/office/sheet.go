package office

import (
	"archive/zip"
	"regexp"
	"strconv"
	"strings"

	"llmproxy/internal/document/content"
)

const maxColumns = 16384

// workbook has what the sheets of an XLSX share.
type workbook struct {
	*archive
	formats []cellFormat
	shared  []sharedString
	// from1904 is true where dates count from that year.
	from1904 bool
}

type sharedString struct {
	runs []textRun
	used bool
}

// textRun is a part of a cell's text. font is nil where the cell's own applies.
type textRun struct {
	text string
	font *font
}

func (a *archive) readWorkbook(main *zip.File) {
	related := a.linksOf(main)
	w := &workbook{archive: a, formats: a.readCellFormats(related.first("styles"))}
	w.readSharedStrings(related.first("sharedStrings"))
	targets := related.byID()
	var names []string
	for e := range a.elements(main) {
		switch {
		case e.starts("workbookPr"):
			w.from1904 = w.from1904 || e.isTrue("date1904")
		case e.starts("sheet") && a.take(targets[e.linkID()]):
			sheet, name, hidden := targets[e.linkID()], "sheet "+e.attr("name"), strings.HasSuffix(strings.ToLower(e.attr("state")), "hidden")
			a.b.Section(name)
			w.readSheet(sheet, hidden)
			a.readAttached(sheet, name, hidden)
		case e.kind == characters && e.name == "definedName" && strings.Contains(e.text, `"`) && len(names) < maxParts:
			names = append(names, e.text)
		}
	}
	a.b.Section("text in no cell")
	for _, name := range names {
		a.b.Note(name, true)
	}
	for _, s := range w.shared {
		if !s.used {
			w.writeRuns(s.runs, look{hidden: true})
			a.b.Paragraph()
		}
	}
}

func (w *workbook) readSharedStrings(f *zip.File) {
	// runBytes is about what a string or run takes beside its text.
	const runBytes, maxBytes = 48, 4 * content.MaxText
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
			size += len(e.text)
		} else if e.starts("si") || e.starts("r") || e.starts("rPh") {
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
	const most = 4096
	switch {
	case len(runs) < most && (e.starts("r") || e.starts("t") && len(runs) == 0):
		return append(runs, textRun{})
	case len(runs) == 0:
	case e.starts("rPh"): // the reading of a Japanese word
		return append(runs, textRun{text: " "})
	case e.starts("rPr"):
		runs[len(runs)-1].font = &font{color: content.Unknown}
	case e.kind == start && e.above(1) == "rPr" && runs[len(runs)-1].font != nil:
		runs[len(runs)-1].font.apply(e, w.theme)
	case e.kind == characters && e.name == "t":
		// Joining copies the text so far, so only a short run grows.
		if last := &runs[len(runs)-1]; len(last.text) < 256 {
			last.text += e.text
		} else {
			return append(runs, textRun{e.text, last.font})
		}
	}
	return runs
}

func (w *workbook) writeRuns(runs []textRun, cell look) {
	for _, run := range runs {
		l := cell
		if run.font != nil {
			l.color, l.size = run.font.color, run.font.size
		}
		w.b.Write(run.text, l.isHidden())
	}
}

// cell is the cell being read.
type cell struct {
	column         int
	kind           string
	format         cellFormat
	value, formula string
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
		case e.name == "v" && s.cell.value == "":
			s.cell.value = e.text
		case e.name == "f" && s.cell.formula == "":
			s.cell.formula = e.text
		case e.name == "v", e.name == "f":
			w.b.Note(e.text, true) // A second value is in no cell.
		case e.above(1) == "headerFooter":
			w.b.Note(headerCodes.ReplaceAllString(e.text, " "), hidden)
		}
		if e.above(1) == "is" || e.above(2) == "is" || e.above(3) == "is" {
			s.cell.runs = w.addToRuns(s.cell.runs, e)
		}
	}
}

// headerCodes matches the codes for position, font and page number in a sheet's header.
var headerCodes = regexp.MustCompile(`&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])`)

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
		s.cell = cell{column: max(columnOf(e.attr("r")), s.cell.column+1), kind: e.attr("t"), format: cellFormat{look: look{}.onPaper()}}
		if i := e.integer("s"); i >= 0 && i < len(s.formats) {
			s.cell.format = s.formats[i]
		}
	case "dataValidation", "hyperlink":
		for _, name := range [...]string{"promptTitle", "prompt", "errorTitle", "error", "tooltip"} {
			s.b.Note(e.attr(name), s.hidden)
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
	c, runs := &s.cell, s.cell.runs
	switch i, err := strconv.Atoi(strings.TrimSpace(c.value)); {
	case c.kind == "s" && err == nil && i >= 0 && i < len(s.shared):
		runs, s.shared[i].used = append(runs, s.shared[i].runs...), true
		// A string of many empty runs costs time and gives no text, so each use counts as unpacking.
		*s.budget = max(*s.budget-int64(len(runs)), 0)
		if *s.budget == 0 {
			s.b.Unread("the file unpacks to more than the limit, and the rest was not read")
			s.shared = nil
		}
	case c.value != "":
		runs = append([]textRun{{text: s.display(c)}}, runs...)
	case c.formula != "": // No program has worked out its value yet.
		runs = append([]textRun{{text: "=" + c.formula}}, runs...)
	}
	if len(runs) == 0 {
		return
	}
	l := c.format.look
	l.hidden = l.hidden || s.hidden || s.hiddenRow
	for _, columns := range s.hiddenColumns {
		l.hidden = l.hidden || columns.Start <= c.column && c.column <= columns.End
	}
	s.b.Write(strings.Repeat("\t", min(max(c.column-s.written, 0), mostTabs)), false)
	s.written = c.column
	s.writeRuns(runs, l)
}
