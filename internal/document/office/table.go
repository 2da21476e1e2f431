package office

import (
	"archive/zip"
	"strconv"
	"strings"

	"llmproxy/internal/document/office/xmledit"
)

// position is a cell's row and column, from 1.
type position struct{ row, column int }

// readTables adds a sheet's tables to the workbook's. It returns their columns by the positions of their header cells.
func (w *workbook) readTables(sheet *zip.File) map[position]*xmledit.Column {
	headers, seen := map[position]*xmledit.Column{}, map[*zip.File]bool{}
	for _, l := range w.linksOf(sheet) {
		if l.kind != "table" || seen[l.target] {
			continue
		}
		seen[l.target] = true
		var columns []*xmledit.Column
		var next position
		for e := range w.elements(l.target) {
			switch {
			case e.Starts("table") && !e.IsFalse("headerRowCount"):
				corner, _, _ := strings.Cut(e.Attr("ref"), ":")
				row, _ := strconv.Atoi(strings.TrimLeft(corner, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")) // Row 0 has no cells.
				next = position{row, columnOf(corner)}
			case e.Starts("tableColumn") && next.row > 0 && w.tableColumns < maxParts:
				headers[next] = &xmledit.Column{Name: e.AttrValue("name")}
				columns = append(columns, headers[next])
				next.column++
				w.tableColumns++
			}
		}
		w.tables = append(w.tables, columns)
	}
	return headers
}

// noteHeader tells a table's column where its name stands, if the cell is its header.
func (s *sheetReader) noteHeader(runs []textRun, shared reference) {
	c := s.headers[position{s.row, s.cell.column}]
	if c == nil {
		return
	}
	c.CellType, c.Index = shared.kind, shared.index
	c.Header = nil
	for _, run := range runs {
		if run.value == beforeReading {
			break
		}
		if run.Text != "" {
			c.Header = append(c.Header, run.value)
		}
	}
}
