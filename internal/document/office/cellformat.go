package office

import (
	"archive/zip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"llmproxy/internal/document/content"
)

// cellFormat is how a cell looks, and how its number is written.
type cellFormat struct {
	look
	number numberFormat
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
			solid = pattern == "solid"
			if e.name == "gradientFill" || pattern != "" && pattern != "none" {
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
		code = builtInFormat(id)
	}
	format := cellFormat{look{hidden: code.blank}.onPaper(), code}
	if i := e.integer("fontId"); i >= 0 && i < len(fonts) {
		format.color, format.size = fonts[i].color, fonts[i].size
	}
	if i := e.integer("fillId"); i >= 0 && i < len(fills) {
		format.background = fills[i]
	}
	return format
}

// numberFormat is what a format code such as "yyyy-mm-dd" means to us. The code ";;;" shows nothing.
type numberFormat struct {
	date, percent, blank bool
	// digits is the code of a format that pads whole numbers with zeros, such as "00000" or "000-0000".
	digits string
}

// builtInFormat knows the formats that a file names by number alone. The dates from 27 and from 50 on are East Asian.
func builtInFormat(id int) numberFormat {
	return numberFormat{
		date:    id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58,
		percent: id == 9 || id == 10,
	}
}

// paddedDigits matches the code for a postal code, a part number or the like.
var paddedDigits = regexp.MustCompile(`^0[0 -]{0,30}0$`)

// formatLiterals matches the parts of a format code that do not stand for the value.
var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

func parseNumberFormat(code string) numberFormat {
	bare := strings.ToLower(formatLiterals.ReplaceAllString(code, ""))
	return numberFormat{
		date:    strings.ContainsAny(bare, "ydh") || strings.Contains(bare, "mmm"),
		percent: strings.Contains(bare, "%"),
		blank:   strings.Count(code, ";") == 3 && strings.Trim(code, `; "`) == "",
		digits:  paddedDigits.FindString(strings.ReplaceAll(code, `\`, "")),
	}
}

// display writes out what a sheet stores as a bare number. It rounds nothing that Excel keeps.
func (w *workbook) display(c *cell) string {
	const lastDay, precision = 2_958_465, 15 // 31 December 9999, and Excel's significant digits
	if c.kind == "b" && (c.value == "0" || c.value == "1") {
		return strconv.FormatBool(c.value == "1")
	}
	n, err := strconv.ParseFloat(c.value, 64)
	switch format := c.format.number; {
	case err != nil, c.kind != "" && c.kind != "n":
	case format.date && n >= 0 && n <= lastDay:
		return w.date(n)
	case format.percent:
		return strconv.FormatFloat(100*n, 'g', precision, 64) + "%"
	case format.digits != "" && strings.Trim(c.value, "0123456789") == "":
		return pad(c.value, format.digits)
	}
	return c.value
}

// pad fills the zeros of a code with digits, from the right.
func pad(digits, code string) string {
	out := []byte(code)
	for i := len(out) - 1; i >= 0 && digits != ""; i-- {
		if out[i] == '0' {
			out[i], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return digits + string(out)
}

func (w *workbook) date(days float64) string {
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
