package office

import (
	"archive/zip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"llmproxy/internal/document/content"
)

// cellFormat is how a cell looks, and whether its number stands for a date or time.
type cellFormat struct {
	look
	date bool
}

type font struct {
	color content.Color
	size  float64
}

func (f *font) apply(e *event, t theme) {
	switch e.name {
	case "color":
		f.color = t.cellColor(e)
	case "sz":
		f.size, _ = e.number("val")
	}
}

func (t theme) cellColor(e *event) content.Color {
	names := [...]string{"lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6"}
	tint, _ := e.number("tint")
	switch i, indexed := e.integer("theme"), e.attr("indexed"); {
	case tint > 0.1 || tint < -0.1:
		return content.Unknown
	case e.attr("theme") != "" && i >= 0 && i < len(names):
		return t.color(names[i])
	case indexed == "1", indexed == "9":
		return content.White
	case indexed == "0", indexed == "8":
		return content.Black
	}
	return parseColor(e.attr("rgb"))
}

func (a *archive) readCellFormats(f *zip.File) (formats []cellFormat) {
	// Excel itself allows about this many.
	const most = 1 << 16
	var (
		fonts []font
		fills []content.Color
		solid bool
		codes = map[int]numberFormat{}
	)
	a.take(f)
	for e := range a.elements(f) {
		switch parent := e.above(1); {
		case e.kind != start || max(len(fonts), len(fills), len(formats), len(codes)) == most:
		case parent == "numFmts":
			codes[e.integer("numFmtId")] = parseNumberFormat(e.attr("formatCode"))
		case parent == "fonts":
			fonts = append(fonts, font{color: content.Unknown})
		case e.above(2) == "fonts":
			fonts[len(fonts)-1].apply(e, a.theme)
		case parent == "fills":
			fills = append(fills, content.White)
		case e.above(2) == "fills":
			pattern := e.attr("patternType")
			if solid = pattern == "solid"; e.name == "gradientFill" || pattern != "" && pattern != "none" {
				fills[len(fills)-1] = content.Unknown
			}
		case e.above(3) == "fills" && e.name == "fgColor" && solid:
			fills[len(fills)-1] = a.theme.cellColor(e)
		case parent == "cellXfs":
			formats = append(formats, cellFormatOf(e, fonts, fills, codes))
		}
	}
	return formats
}

func cellFormatOf(e *event, fonts []font, fills []content.Color, codes map[int]numberFormat) cellFormat {
	id := e.integer("numFmtId")
	code, ok := codes[id]
	if !ok {
		code.date = id >= 14 && id <= 22 || id >= 45 && id <= 47 // the built-in formats for dates and times
	}
	format := cellFormat{look{hidden: code.blank}.onPaper(), code.date}
	if i := e.integer("fontId"); i >= 0 && i < len(fonts) {
		format.color, format.size = fonts[i].color, fonts[i].size
	}
	if i := e.integer("fillId"); i >= 0 && i < len(fills) {
		format.background = fills[i]
	}
	return format
}

// numberFormat is what a format code such as "yyyy-mm-dd" means to us. The code ";;;" shows nothing.
type numberFormat struct{ date, blank bool }

// formatLiterals matches the parts of a format code that do not stand for the value.
var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

func parseNumberFormat(code string) numberFormat {
	return numberFormat{
		date:  strings.ContainsAny(formatLiterals.ReplaceAllString(code, ""), "ydhYDH"),
		blank: strings.Count(code, ";") == 3 && strings.Trim(code, `; "`) == "",
	}
}

// display writes out a truth value or a date, which a sheet stores as a number.
func (w *workbook) display(c *cell) string {
	const lastDay = 2_958_465 // 31 December 9999
	if c.kind == "b" && (c.value == "0" || c.value == "1") {
		return strconv.FormatBool(c.value == "1")
	}
	days, err := strconv.ParseFloat(c.value, 64)
	if !c.format.date || err != nil || c.kind != "" && c.kind != "n" || !(days >= 0 && days <= lastDay) {
		return c.value
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if w.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	moment := time.Unix(epoch.Unix()+int64(days*24*60*60+0.5), 0).UTC()
	if days < 1 {
		return moment.Format(time.TimeOnly)
	}
	return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00")
}
