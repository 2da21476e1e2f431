package office

import (
	"archive/zip"
	"cmp"
	"slices"
	"strings"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/office/xmlwalk"
)

// textReader reads the paragraphs of a part. Word's markup and that of drawings
// and slides have the same names for them, and each can stand inside the other.
type textReader struct {
	*archive
	// scopes has an entry for each open element, after one for the part.
	scopes []scope
	// shapes are the filled shapes and pictures so far.
	shapes []shape
	// notes wait for the end of the paragraph, so that they split no sentence.
	notes []value
	// fieldCode is the code of the paragraph's fields.
	fieldCode []value
	// chosen has the texts of the last drawing, which the markup may repeat for older programs, with their offsets in the Builder's input.
	chosen map[string][]int
	// mark is written before the next text if that starts with a digit, so that 10^6 and 1/2 do not read as 106 and 12.
	// lastMark is that of the text before, which needs no repeating.
	mark, lastMark string
	// template is true in a layout or master.
	template bool
	found    found
}

// found says what a part holds.
type found struct{ text, pictures bool }

// scope is what holds inside an element.
type scope struct {
	look
	// shape is the innermost one; nil outside any.
	shape *shape
	// cell is true inside a table's cell, and filled once a paragraph in it has ended.
	cell, filled bool
	// fallback is true inside markup for older programs, and grouped where positions are relative to a group.
	fallback, grouped bool
}

func (a *archive) readText(f *zip.File, base look) found {
	r := textReader{archive: a, scopes: []scope{{look: base}}, chosen: map[string][]int{}}
	for e := range a.elements(f) {
		switch e.Kind {
		case xmlwalk.Start:
			r.scopes = append(r.scopes, *r.above(0))
			r.start(e)
			r.format(e)
		case xmlwalk.Characters:
			r.characters(e)
		case xmlwalk.End:
			r.end(e)
			r.scopes = r.scopes[:len(r.scopes)-1]
		}
	}
	r.endParagraph()
	return r.found
}

// above returns the scope of the element n levels up.
func (r *textReader) above(n int) *scope { return &r.scopes[max(len(r.scopes)-1-n, 0)] }

func (r *textReader) start(e *event) {
	s := r.above(0)
	switch e.Name {
	case "sldLayout", "sldMaster", "notesMaster", "handoutMaster", "glossaryDocument":
		r.template = true
	case "sld":
		s.hidden = s.hidden || e.IsFalse("show")
	case "p":
		if r.above(1).filled {
			r.b.Write(" ", false)
		}
		r.applyStyle(defaultParagraph, &s.look)
	case "br", "cr":
		r.b.WriteAs("\n", s.visibility())
	case "tab", "ptab":
		if e.Above(1) == "r" {
			r.b.WriteAs("\t", s.visibility())
		}
	case "noBreakHyphen":
		r.b.WriteAs("-", s.visibility())
	case "tc":
		s.cell, s.filled = true, false
	case "txbxContent":
		s.cell = false
		r.b.Paragraph()
	case "del", "moveFrom":
		s.deleted = true
	case "AlternateContent":
		clear(r.chosen)
	case "Fallback":
		s.fallback = true
	case "blip", "imagedata":
		r.found.pictures = true
	case "docPr", "cNvPr":
		r.note(e, "title", "descr")
		if e.IsTrue("hidden") {
			r.above(1).hidden = true
			r.above(2).hidden = r.above(2).hidden || e.Name == "cNvPr"
		}
	case "shape", "textpath", "hyperlink", "hlinkClick", "fldSimple":
		r.note(e, "alt", "string", "tooltip")
		r.addFieldCode(e.AttrValue("instr"))
	case "tblCaption", "tblDescription", "docVar":
		r.note(e, "val")
	case "vertAlign", "rPr", "sup", "sub", "den":
		r.mark = cmp.Or(markOf(e), r.mark)
	}
}

// markOf returns the sign for a superscript, a subscript or the lower half of a fraction.
func markOf(e *event) string {
	switch shift := e.Integer("baseline"); {
	case e.Name == "sup", e.Attr("val") == "superscript", shift > 0:
		return "^"
	case e.Name == "sub", e.Attr("val") == "subscript", shift < 0:
		return "_"
	case e.Name == "den":
		return "/"
	}
	return ""
}

// maxWaiting bounds the notes and the pieces of field code that wait for the end of a paragraph.
const maxWaiting = 1000

func (r *textReader) note(e *event, attributes ...string) {
	for _, name := range attributes {
		if v := e.AttrValue(name); v.Text != "" {
			r.notes = append(r.notes, v)
		}
	}
	if len(r.notes) > maxWaiting {
		r.endParagraph()
	}
}

func (r *textReader) addFieldCode(v value) {
	if v.Text != "" {
		r.fieldCode = append(r.fieldCode, v)
	}
	if len(r.fieldCode) > maxWaiting {
		r.endParagraph()
	}
}

// format applies a formatting element to the run, paragraph, cell or shape that it belongs to.
func (r *textReader) format(e *event) {
	switch parent := e.Above(1); {
	case e.Name == "background" && e.Depth() == 2:
		if color := r.theme.wordColor(e, "color"); color != content.Unknown {
			r.above(1).background = color
		}
	case e.Name == "pStyle" && e.Above(2) == "p", e.Name == "rStyle" && e.Above(2) == "r", e.Name == "tblStyle":
		if id := e.Attr("val"); id != "" {
			r.applyStyle(id, &r.above(2).look)
		}
	case parent == "rPr" && e.Above(2) == "r", e.Name == "shd" && (parent == "pPr" || parent == "tcPr" || parent == "tblPr"):
		r.theme.applyWordProperty(e, &r.above(2).look)
	}
	r.formatDrawing(e)
}

func (r *textReader) characters(e *event) {
	switch s := r.above(0); e.Name {
	case "t", "delText", "text":
		// A template's prompts, such as "Click to add a title", are on no slide.
		isPrompt := r.template && s.shape != nil && s.shape.placeholder
		if inputs := r.chosen[e.Text]; s.fallback && len(inputs) > 0 {
			r.editor.Follow(e.Value(), inputs[0]) // It is edited as the text that it repeats.
			r.chosen[e.Text] = inputs[1:]
		} else if !isPrompt {
			r.writeRun(e, s)
		}
	case "v": // a chart's label or value
		r.b.Write(r.text(e.Value())+"\t", s.hidden)
	case "instrText", "delInstrText":
		r.addFieldCode(e.Value())
	}
}

func (r *textReader) writeRun(e *event, s *scope) {
	if strings.IndexAny(e.Text, "0123456789") == 0 && r.mark != r.lastMark {
		r.b.WriteAs(r.mark, s.visibility())
	}
	r.lastMark, r.mark = r.mark, ""
	if slices.Contains(e.Path, "Choice") {
		r.chosen[e.Text] = append(r.chosen[e.Text], r.b.InputLength())
	}
	r.found.text = r.found.text || strings.TrimSpace(e.Text) != ""
	r.b.WriteAs(r.text(e.Value()), s.visibility())
}

func (r *textReader) end(e *event) {
	switch s := r.above(0); e.Name {
	case "r", "pPr", "sup", "sub", "den":
		r.mark = ""
	case "p":
		r.above(1).filled = s.cell
		if !s.cell {
			r.endParagraph()
		}
	case "tc":
		r.b.Write("\t", false)
	case "tr", "strCache", "numCache":
		r.b.Line()
	case "tbl", "text", "si", "is":
		r.endParagraph()
	default:
		r.endDrawing(e)
	}
}

func (r *textReader) endParagraph() {
	r.b.Paragraph()
	for _, note := range r.notes {
		r.addNote(true, note)
	}
	if isProse(join(r.fieldCode)) {
		r.addNote(true, r.fieldCode...)
	}
	r.notes, r.fieldCode, r.lastMark = r.notes[:0], r.fieldCode[:0], ""
}

// isProse tells a sentence from a field's usual code, such as `PAGEREF _Toc12 \h`.
func isProse(code string) bool {
	const shortest = 3
	keywords := []string{"HYPERLINK", "PAGEREF", "REF", "TOC", "PAGE", "MERGEFORMAT", "SEQ", "ARABIC"}
	words := 0
	for word := range strings.FieldsSeq(code) {
		if !strings.ContainsAny(word, `\_0123456789`) && !slices.Contains(keywords, word) {
			words++
		}
	}
	return words >= shortest
}
