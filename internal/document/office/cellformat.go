package office

import (
	"archive/zip"
	"strings"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/office/xmlwalk"
)

type font struct {
	color content.Color
	size  float64
}

func (f *font) apply(e *event, t theme) {
	switch e.Name {
	case "color":
		f.color = t.cellColor(e)
	case "sz":
		f.size, _ = e.Number("val")
	}
}

func (t theme) cellColor(e *event) content.Color {
	names := [...]string{"lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6"}
	tint, _ := e.Number("tint")
	switch i, indexed := e.Integer("theme"), e.Attr("indexed"); {
	case tint > 0.1 || tint < -0.1:
		return content.Unknown
	case e.Attr("theme") != "" && i >= 0 && i < len(names):
		return t.color(names[i])
	case indexed == "1", indexed == "9":
		return content.White
	case indexed == "0", indexed == "8":
		return content.Black
	}
	return parseColor(e.Attr("rgb"))
}

// readCellFormats returns the looks that cells refer to by their index.
func (a *archive) readCellFormats(f *zip.File) (formats []look) {
	// Excel itself allows about this many.
	const most = 1 << 16
	var (
		fonts []font
		fills []content.Color
		solid bool
		// blank says of each number format whether it shows nothing, as ";;;" does.
		blank = map[int]bool{}
	)
	a.take(f)
	for e := range a.elements(f) {
		switch parent := e.Above(1); {
		case e.Kind != xmlwalk.Start || max(len(fonts), len(fills), len(formats), len(blank)) == most:
		case parent == "numFmts":
			code := e.Attr("formatCode")
			blank[e.Integer("numFmtId")] = strings.Count(code, ";") == 3 && strings.Trim(code, `; "`) == ""
		case parent == "fonts":
			fonts = append(fonts, font{color: content.Unknown})
		case e.Above(2) == "fonts":
			fonts[len(fonts)-1].apply(e, a.theme)
		case parent == "fills":
			fills = append(fills, content.White)
		case e.Above(2) == "fills":
			pattern := e.Attr("patternType")
			solid = pattern == "solid"
			if e.Name == "gradientFill" || pattern != "" && pattern != "none" {
				fills[len(fills)-1] = content.Unknown
			}
		case e.Above(3) == "fills" && e.Name == "fgColor" && solid:
			fills[len(fills)-1] = a.theme.cellColor(e)
		case parent == "cellXfs":
			formats = append(formats, cellFormatOf(e, fonts, fills, blank))
		}
	}
	return formats
}

func cellFormatOf(e *event, fonts []font, fills []content.Color, blank map[int]bool) look {
	format := look{hidden: blank[e.Integer("numFmtId")]}.onPaper()
	if i := e.Integer("fontId"); i >= 0 && i < len(fonts) {
		format.color, format.size = fonts[i].color, fonts[i].size
	}
	if i := e.Integer("fillId"); i >= 0 && i < len(fills) {
		format.background = fills[i]
	}
	return format
}
