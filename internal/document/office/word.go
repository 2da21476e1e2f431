package office

import (
	"archive/zip"
	"slices"
	"strconv"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/office/xmlwalk"
)

func (a *archive) readWord(main *zip.File) {
	related := a.linksOf(main)
	a.readWordStyles(related.first("styles"))
	base := look{}.onPaper()
	a.applyStyle("", &base)
	a.take(main)
	a.b.Section("body")
	if found := a.readText(main, base); found.pictures && !found.text {
		a.b.Unread("the file has pictures and no text")
	}
	for _, kind := range [...]string{"header", "footer", "footnotes", "endnotes", "comments"} {
		for _, l := range related {
			if l.kind == kind && a.take(l.target) {
				a.b.Section(kind)
				a.readText(l.target, base)
			}
		}
	}
	if related.first("aFChunk") != nil {
		a.b.Unread("an embedded file was not read")
	}
}

// wordStyles has the styles by id. Under "" are the document's defaults.
type wordStyles map[string]*wordStyle

type wordStyle struct {
	basedOn string
	// properties has the last element of each name.
	properties []event
	// shaded is true for a table's style that fills some cells.
	shaded bool
}

func (a *archive) readWordStyles(f *zip.File) {
	style := &wordStyle{}
	a.styles = wordStyles{"": style}
	for e := range a.elements(f) {
		switch {
		case e.Kind != xmlwalk.Start:
		case e.Name == "style":
			style = &wordStyle{}
			if id := e.Attr("styleId"); id != "" {
				a.styles[id] = style
			}
			if e.IsTrue("default") && e.Attr("type") == "paragraph" {
				a.styles[defaultParagraph] = style
			}
		case e.Name == "basedOn":
			style.basedOn = e.Attr("val")
		case e.Name == "shd" && e.Above(1) == "tcPr":
			style.shaded = true
		case e.Above(2) == "tblStylePr":
		case (e.Above(1) == "rPr" || e.Above(1) == "pPr") && a.theme.applyWordProperty(e, &look{}):
			style.properties = slices.DeleteFunc(style.properties, func(p event) bool { return p.Name == e.Name })
			style.properties = append(style.properties, event{Name: e.Name, Attrs: e.Attrs[:min(len(e.Attrs), 12)]})
		}
	}
}

// defaultParagraph is the key of the style of a paragraph that names none. No XML can hold it as an id.
const defaultParagraph = "\x00"

// applyStyle gives l a style's properties, and those of the styles that it is based on.
func (a *archive) applyStyle(id string, l *look) {
	const longest = 12
	var chain []*wordStyle
	for style := a.styles[id]; style != nil && len(chain) < longest; style = a.styles[style.basedOn] {
		chain = append(chain, style)
		if style.basedOn == "" {
			break
		}
	}
	for _, style := range slices.Backward(chain) {
		for i := range style.properties {
			a.theme.applyWordProperty(&style.properties[i], l)
		}
		if style.shaded {
			l.background = content.Unknown
		}
	}
}

// applyWordProperty reports whether the element is a property that bears on the look.
func (t theme) applyWordProperty(e *event, l *look) bool {
	switch e.Name {
	case "vanish":
		l.vanish = !e.IsFalse("val")
	case "color":
		l.color = t.wordColor(e, "val")
	case "sz":
		if halfPoints, ok := e.Number("val"); ok {
			l.size = max(halfPoints/2, 0.1)
		}
	case "w":
		if percent, ok := e.Number("val"); ok {
			l.scale = min(percent/100, 1)
		}
	case "shd":
		if fill := t.wordColor(e, "fill"); e.Attr("val") == "solid" {
			l.background = t.wordColor(e, "color")
		} else if fill != content.Unknown {
			l.background = fill
		}
	case "highlight":
		if e.Attr("val") != "none" {
			l.background = parseColor(e.Attr("val"))
		}
	default:
		return false
	}
	return true
}

// wordColor returns the colour in an attribute, unless the element names one of the theme's in its place.
func (t theme) wordColor(e *event, attribute string) content.Color {
	name, tint, shade := "themeColor", "themeTint", "themeShade"
	if attribute == "fill" {
		name, tint, shade = "themeFill", "themeFillTint", "themeFillShade"
	}
	color := t.color(e.Attr(name))
	if color == content.Unknown {
		return parseColor(e.Attr(attribute))
	}
	if share, err := strconv.ParseUint(e.Attr(tint), 16, 8); err == nil {
		return content.White - darken(content.White-color, share)
	}
	if share, err := strconv.ParseUint(e.Attr(shade), 16, 8); err == nil {
		return darken(color, share)
	}
	return color
}

// darken keeps a share, out of 255, of each of red, green and blue.
func darken(c content.Color, share uint64) (darker content.Color) {
	for shift := 0; shift < 24; shift += 8 {
		darker |= (c >> shift & 0xff) * content.Color(share) / 255 << shift
	}
	return darker
}
