package office

import (
	"archive/zip"
	"fmt"
	"slices"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/office/xmlwalk"
)

// frame is a rectangle on a slide, in the file's own unit.
type frame struct{ x, y, width, height float64 }

func (f frame) overlaps(o frame) bool {
	return f.x <= o.x+o.width && o.x <= f.x+f.width && f.y <= o.y+o.height && o.y <= f.y+f.height
}

// shape is a text box, a figure or a picture.
type shape struct {
	frame
	fill    content.Color
	opacity float64
	// placed is true if the frame is known, and ownFill if the shape's style does not decide the fill.
	placed, ownFill, placeholder bool
}

func (a *archive) readPresentation(main *zip.File) {
	targets := a.linksOf(main).byID()
	var slides []*zip.File
	for e := range a.elements(main) {
		if e.Starts("sldSz") {
			a.slideSize.width, _ = e.Number("cx")
			a.slideSize.height, _ = e.Number("cy")
		} else if slide := targets[e.LinkID()]; e.Starts("sldId") && a.take(slide) {
			slides = append(slides, slide)
		}
	}
	backgrounds := map[*zip.File]content.Color{nil: content.White}
	for i, slide := range slides {
		name, base := fmt.Sprintf("slide %d", i+1), look{}.onPaper()
		base.background = a.background(slide, backgrounds)
		a.b.Section(name)
		if found := a.readText(slide, base); found.pictures && !found.text {
			a.b.Unread("slide %d is a picture", i+1)
		}
		a.readAttached(slide, name, false)
	}
}

// background returns the colour behind a slide, which may come from its layout or that layout's master.
func (a *archive) background(f *zip.File, known map[*zip.File]content.Color) content.Color {
	if color, ok := known[f]; ok {
		return color
	}
	known[f] = content.White // in case the links form a loop
	color, opacity := content.Unknown, 0.0
	for e := range a.elements(f) {
		if e.Kind == xmlwalk.Start && slices.Contains(e.Path, "bg") && !slices.Contains(e.Path, "gsLst") {
			a.theme.paint(e, &color, &opacity)
		} else if e.Starts("spTree") {
			break
		}
	}
	if opacity == 0 {
		parent := "slideMaster"
		if a.rootName(f) == "sld" {
			parent = "slideLayout"
		}
		color = a.background(a.linksOf(f).first(parent), known)
	}
	known[f] = color
	return color
}

// formatDrawing applies an element of a drawing's markup to the shape or run that it belongs to.
func (r *textReader) formatDrawing(e *event) {
	s := r.above(0)
	switch e.Name {
	case "sp", "wsp":
		s.shape = &shape{fill: content.Unknown}
	case "pic", "graphicFrame": // A table's cell gives its fill only after its text.
		s.shape = &shape{fill: content.Unknown, opacity: 1, ownFill: true}
		s.background = content.Unknown
	case "grpSp":
		s.grouped = true
	case "rPr", "defRPr":
		if hundredths, ok := e.Number("sz"); ok {
			r.above(ownerOf(e, 0)).size = max(hundredths/100, 0.1)
		}
	case "normAutofit":
		if scale, ok := e.Number("fontScale"); ok {
			r.above(2).scale = scale / 100_000
		}
	case "txBody", "txbx":
		r.enterShape(s)
	case "textbox": // in markup for older programs
		s.background = content.Unknown
	default:
		r.formatFill(e)
		if s.shape != nil {
			s.shape.format(e, s.grouped)
		}
	}
}

// ownerOf takes how many levels up a run's or a paragraph's properties are, and returns the same for that run or paragraph.
func ownerOf(e *event, properties int) int {
	if e.Above(properties) == "defRPr" {
		return properties + 2
	}
	return properties + 1
}

// formatFill handles a fill, the colour in it, and the changes to that colour.
func (r *textReader) formatFill(e *event) {
	for up := 1; up <= 3; up++ {
		if up > 1 && e.Above(up-1) != "solidFill" {
			continue
		}
		switch shape := r.above(0).shape; e.Above(up) {
		case "rPr", "defRPr":
			run := r.above(ownerOf(e, up))
			r.theme.paint(e, &run.color, &run.opacity)
		case "spPr":
			if shape != nil && (up > 1 || e.Name == "noFill" || e.Name == "gradFill" || e.Name == "blipFill" || e.Name == "pattFill") {
				r.theme.paint(e, &shape.fill, &shape.opacity)
				shape.ownFill = true
			}
		}
	}
}

func (s *shape) format(e *event, grouped bool) {
	switch {
	case e.Name == "ph":
		s.placeholder = true
	case e.Name == "fillRef" && !s.ownFill && e.Integer("idx") > 0:
		s.opacity = 1
	case e.Name == "off" && e.Above(1) == "xfrm":
		s.x, _ = e.Number("x")
		s.y, _ = e.Number("y")
		s.placed = !grouped
	case e.Name == "ext" && e.Above(1) == "xfrm":
		s.width, _ = e.Number("cx")
		s.height, _ = e.Number("cy")
	}
}

// enterShape works out what lies behind a shape's text, and whether it is on the slide at all.
func (r *textReader) enterShape(s *scope) {
	if s.shape == nil {
		return
	}
	if s.shape.placed && r.slideSize.width > 0 && !r.slideSize.overlaps(s.shape.frame) {
		s.hidden = true
	}
	if s.shape.opacity > 0 {
		s.background = s.shape.fill
		return
	}
	for _, below := range slices.Backward(r.shapes) {
		if !below.placed || !s.shape.placed || below.overlaps(s.shape.frame) {
			if below.fill != s.background {
				s.background = content.Unknown
			}
		}
	}
}

func (r *textReader) endDrawing(e *event) {
	const remembered = 64
	if s := r.above(0).shape; (e.Name == "sp" || e.Name == "wsp" || e.Name == "pic") && s.opacity > 0 {
		r.shapes = append(r.shapes[max(len(r.shapes)-remembered, 0):], *s)
	}
}
