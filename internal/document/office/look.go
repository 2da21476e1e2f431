package office

import (
	"archive/zip"
	"cmp"
	"strconv"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/office/xmlwalk"
)

// look is as much of a text's formatting as decides whether it can be seen.
type look struct {
	color, background content.Color
	opacity           float64
	// size is in points, and 0 if unknown. scale is the share of that size which is drawn.
	size, scale float64
	// vanish is Word's mark for hidden text, which a run may switch off again. hidden holds for all inside an element.
	vanish, hidden bool
	// deleted is true inside a tracked deletion.
	deleted bool
}

// onPaper gives l the automatic colour, which stands out from any background, on white.
func (l look) onPaper() look {
	l.color, l.background, l.opacity, l.scale = content.Unknown, content.White, 1, 1
	return l
}

func (l look) isHidden() bool {
	size := cmp.Or(l.size, 11) * l.scale
	return l.hidden || l.vanish || size <= content.TinyPoints || l.color.BlendsInto(l.background, l.opacity)
}

func (l look) visibility() content.Visibility {
	switch {
	case l.deleted:
		return content.Deleted
	case l.vanish:
		return content.Vanished
	case l.isHidden():
		return content.Hidden
	}
	return content.Visible
}

// parseColor reads RRGGBB, AARRGGBB, and the names that matter on white or black.
func parseColor(text string) content.Color {
	switch text {
	case "white":
		return content.White
	case "black":
		return content.Black
	}
	n, err := strconv.ParseUint(text, 16, 32)
	if err != nil || len(text) < 6 {
		return content.Unknown
	}
	return content.Color(n & 0xffffff)
}

// theme has a file's colours by name, such as "lt1" or "accent2".
type theme map[string]content.Color

func (t theme) color(name string) content.Color {
	if c, ok := t[name]; ok {
		return c
	}
	return content.Unknown
}

func (a *archive) readTheme(main *zip.File) {
	a.theme = theme{"lt1": content.White, "dk1": content.Black}
	if f := a.linksOf(main).first("theme"); f != nil {
		for e := range a.elements(f) {
			if e.Kind == xmlwalk.Start && e.Above(2) == "clrScheme" && e.Above(3) == "themeElements" {
				a.theme[e.Above(1)] = parseColor(cmp.Or(e.Attr("lastClr"), e.Attr("val")))
			}
		}
	}
	for alias, name := range map[string]string{
		"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2",
		"background1": "lt1", "text1": "dk1", "background2": "lt2", "text2": "dk2",
		"light1": "lt1", "dark1": "dk1", "light2": "lt2", "dark2": "dk2",
	} {
		a.theme[alias] = a.theme.color(name)
	}
}

// paint applies an element inside a drawing's fill to a colour and its opacity.
func (t theme) paint(e *event, color *content.Color, opacity *float64) {
	switch e.Name {
	case "noFill":
		*opacity = 0
	case "srgbClr", "prstClr", "sysClr":
		*color, *opacity = parseColor(cmp.Or(e.Attr("lastClr"), e.Attr("val"))), 1
	case "schemeClr":
		*color, *opacity = t.color(e.Attr("val")), 1
	case "alpha":
		if n, ok := e.Number("val"); ok {
			*opacity = n / 100_000
		}
	case "gradFill", "blipFill", "pattFill", "grpFill", "scrgbClr", "hslClr", "lumMod", "lumOff", "shade", "tint":
		*color, *opacity = content.Unknown, 1
	}
}
