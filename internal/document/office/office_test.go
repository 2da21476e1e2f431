package office

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"llmproxy/internal/document/content"
	. "llmproxy/internal/document/documenttest"
	"llmproxy/internal/document/office/xmlwalk"
)

func read(data []byte) content.Content {
	var b content.Builder
	Read(data, &b)
	return b.Content()
}

func paragraph(text string) string { return "<w:p>" + Run("", text) + "</w:p>" }

func wordParts() map[string]string {
	const hiddenStyle = `<w:style w:styleId="A"><w:rPr><w:vanish/></w:rPr></w:style>`
	const derivedStyle = `<w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>`
	white, tiny := Run(`<w:color w:val="FFFFFF"/>`, "white"), Run(`<w:sz w:val="2"/>`, "a tiny sentence of its own")
	mixed := "<w:p>" + Run("", "One wo") + Run("<w:b/>", "rd, ") + white + Run("", " and") + tiny + "</w:p>"
	styledRuns := Run("", "styled ") + Run(`<w:vanish w:val="0"/>`, "shown") + `<w:r><wp:docPr descr="A cat"/></w:r>`
	styled := `<w:p><w:pPr><w:pStyle w:val="B"/></w:pPr>` + styledRuns + "</w:p>"
	darkCell := `<w:tc><w:tcPr><w:shd w:fill="000080"/></w:tcPr><w:p>` + white + "</w:p></w:tc>"
	table := "<w:tbl><w:tr>" + darkCell + "<w:tc>" + paragraph("b") + paragraph("c") + "</w:tc></w:tr></w:tbl>"
	fallback := "<mc:Fallback>" + paragraph("box") + paragraph("old") + "</mc:Fallback>"
	box := "<mc:AlternateContent><mc:Choice>" + paragraph("box") + "</mc:Choice>" + fallback + "</mc:AlternateContent>"
	return map[string]string{
		"_rels/.rels":                  Links("officeDocument /Word/document.xml"),
		"word/_rels/document.xml.rels": Links("styles styles.xml", "header h.xml", "comments c.xml"),
		"word/styles.xml":              "<w:styles>" + hiddenStyle + derivedStyle + "</w:styles>",
		"word/document.xml":            "\ufeff<w:document><w:body>" + mixed + styled + table + box + "</w:body></w:document>",
		"word/h.xml":                   "<w:hdr>" + paragraph("Top") + "</w:hdr>",
		"word/c.xml":                   "<w:comments>" + paragraph("Nice") + "</w:comments>",
		"word/stray.xml":               "<w:hdr>" + paragraph("Stray") + "</w:hdr>",
		"docProps/core.xml":            "<cp:coreProperties><dc:title>CV</dc:title></cp:coreProperties>",
	}
}

func sheetParts() map[string]string {
	const (
		sheets  = `<sheets><sheet name="Costs" r:id="1.xml"/><sheet name="Old" state="veryHidden" r:id="2.xml"/></sheets>`
		fonts   = `<fonts><font/><font><color theme="0"/></font></fonts>`
		fills   = `<fills><fill/><fill><patternFill patternType="solid"><fgColor rgb="FF000000"/></patternFill></fill></fills>`
		formats = `<cellXfs><xf/><xf numFmtId="14"/><xf fontId="1"/><xf fontId="1" fillId="1"/></cellXfs>`
		columns = `<cols><col min="4" max="4" hidden="1"/></cols>`
		rows    = `<row><c r="A1" t="s" s="3"><v>0</v></c><c r="C1" s="1"><v>45292</v></c><c><v>7</v></c></row>` +
			`<row><c><f>1+1</f></c><c s="2" t="inlineStr"><is><t>white</t></is></c><c><v>3</v></c></row>` +
			`<row hidden="1"><c><v>9</v></c></row>`
	)
	return map[string]string{
		"xl/_rels/workbook.xml.rels": Links("worksheet 1.xml", "worksheet 2.xml", "sharedStrings s.xml", "styles f.xml"),
		"xl/workbook.xml":            "<workbook>" + sheets + "</workbook>",
		"xl/s.xml":                   `<sst><si><r><t>Ite</t></r><r><t>m</t></r></si><si><t>unused</t></si></sst>`,
		"xl/f.xml":                   "<styleSheet>" + fonts + fills + formats + "</styleSheet>",
		"xl/1.xml":                   "<worksheet>" + columns + "<sheetData>" + rows + "</sheetData></worksheet>",
		"xl/2.xml":                   `<worksheet><row><c><v>5</v></c></row></worksheet>`,
		"xl/_rels/1.xml.rels":        Links("comments c.xml"),
		"xl/c.xml":                   `<comments><comment><text><r><t>Check</t></r></text></comment></comments>`,
	}
}

func slideParts() map[string]string {
	const white = `<a:solidFill><a:schemeClr val="bg1"/></a:solidFill>`
	shape := func(properties, fill, text string) string {
		run := "<a:r><a:rPr>" + fill + "</a:rPr><a:t>" + text + "</a:t></a:r>"
		return "<p:sp><p:spPr>" + properties + "</p:spPr><p:txBody><a:p>" + run + "</a:p></p:txBody></p:sp>"
	}
	const slides = `<p:sldId id="1" r:id="b.xml"/><p:sldId id="2" r:id="a.xml"/><p:sldId id="3" r:id="c.xml"/>`
	const dark = `<p:bg><a:solidFill><a:srgbClr val="101010"/></a:solidFill></p:bg>`
	return map[string]string{
		"ppt/_rels/presentation.xml.rels": Links("slide a.xml", "slide b.xml", "slide c.xml"),
		"ppt/presentation.xml":            "<p:presentation>" + slides + `<p:sldSz cx="100" cy="100"/></p:presentation>`,
		"ppt/b.xml": "<p:sld>" + shape("", white, "white") + shape(`<a:solidFill><a:srgbClr val="000000"/></a:solidFill>`, white, "boxed") +
			shape(`<a:xfrm><a:off x="200" y="0"/><a:ext cx="9" cy="9"/></a:xfrm>`, "", "outside") + "</p:sld>",
		"ppt/_rels/b.xml.rels": Links("notesSlide n.xml"),
		"ppt/n.xml":            "<p:notes>" + shape("", "", "Smile") + "</p:notes>",
		"ppt/a.xml":            "<p:sld>" + shape("", white, "on dark") + "</p:sld>",
		"ppt/_rels/a.xml.rels": Links("slideLayout l.xml"),
		"ppt/l.xml":            "<p:sldLayout>" + dark + shape("<p:ph/>", "", "Click to edit") + "</p:sldLayout>",
		"ppt/c.xml":            `<p:sld show="0">` + shape("", "", "skipped") + "</p:sld>",
	}
}

func TestText(t *testing.T) {
	const (
		wordText = "[body]\n\nOne word, and [hidden: «white»]\n\n[hidden: «a tiny sentence of its own»]\n\nshown [hidden: «styled»]\n\n" +
			"[hidden: «A cat»]\n\nwhite\tb c\n\nbox\n\nold\n\n" +
			"[header]\n\nTop\n\n[comments]\n\nNice\n\n[other parts]\n\nStray\n\n[properties]\n\n«CV»"
		sheetText = "[sheet Costs]\n\nItem\t\t45292\t[hidden: «7»]\n=1+1\t[hidden: «white»]\t3\n[hidden: «9»]\n\n" +
			"[sheet Costs, comments]\n\nCheck\n\n[sheet Old]\n\n[hidden: «5»]\n\n[text in no cell]\n\n[hidden: «unused»]"
		slideText = "[slide 1]\n\n[hidden: «white»]\n\nboxed\n\n[hidden: «outside»]\n\n[slide 1, notes]\n\nSmile\n\n" +
			"[slide 2]\n\non dark\n\n[slide 3]\n\n[hidden: «skipped»]"
	)
	for want, parts := range map[string]map[string]string{wordText: wordParts(), sheetText: sheetParts(), slideText: slideParts()} {
		if got := read(Zip(parts)); Marked(got) != want || got.Unread != nil {
			t.Errorf("got  %q\nwant %q\nunread %q", Marked(got), want, got.Unread)
		}
	}
}

func TestHiddenTextStandsApartFromWhatShows(t *testing.T) {
	const white = `<w:color w:val="FFFFFF"/>`
	shown := func(text string) string { return Run("", text) }
	price := shown("It is $") + Deleted("900") + "<w:ins>" + shown("500") + "</w:ins>"
	moved := "<w:moveFrom>" + shown("if the goods ") + shown("are sound ") + "</w:moveFrom>"
	vanished := Run("<w:vanish/>", " x ") + "<w:r><w:rPr><w:vanish/></w:rPr><w:br/><w:t>y</w:t></w:r>"
	for want, markup := range map[string]string{
		"It is $500 and is due. [deleted: «900»] [deleted: «not»]": price + shown(" and is ") + Deleted("not ") + shown("due."),
		"We pay now.\n\n[deleted: «if the goods are sound»]":       shown("We pay ") + moved + shown("now."),
		"previous [hidden: «x  y»]":                                shown("prev") + vanished + shown("ious"),
		"previous [hidden: «x»]":                                   shown("prev") + Run(white, "x") + shown("ious"),
		"two words":                                                shown("two") + Run(white, " ") + shown("words"),
		"two words [hidden: «,»]":                                  shown("two") + Run(white, ", ") + shown("words"),
		"[deleted: «Old»] [hidden: «new»]":                         Deleted("Old") + Run(white, "new"),
	} {
		if got := Marked(read(DOCX(markup))); got != "[body]\n\n"+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAThemeColourWinsOverTheValue(t *testing.T) {
	const white = `<w:color w:val="000000" w:themeColor="background1"/>`
	for properties, hidden := range map[string]bool{
		white: true,
		white + `<w:shd w:fill="FFFFFF" w:themeFill="text1"/>`:                   false,
		`<w:color w:val="FFFFFF" w:themeColor="text1"/>`:                         false,
		`<w:color w:val="000000" w:themeColor="text1" w:themeTint="05"/>`:        true,
		`<w:color w:val="808080" w:themeColor="background1" w:themeShade="80"/>`: false,
		`<w:color w:val="FFFFFF" w:themeColor="none"/>`:                          true,
	} {
		if got := read(DOCX(Run(properties, "text"))); (len(got.Hidden) > 0) != hidden {
			t.Errorf("%s: got %q", properties, got.Text)
		}
	}
}

func TestScriptsAndFractionsStandApartFromTheirNumbers(t *testing.T) {
	const raised = `<w:vertAlign w:val="superscript"/>`
	math := func(name, text string) string {
		return "<m:" + name + "><m:r><m:t>" + text + "</m:t></m:r></m:" + name + ">"
	}
	for want, markup := range map[string]string{
		"10^62 cells": Run("", "10") + Run(raised, "6") + Run(raised, "2") + Run("", " cells"),
		"1st 20":      "<w:pPr><w:rPr>" + raised + "</w:rPr></w:pPr>" + Run("", "1") + Run(raised, "st") + Run("", " 2") + Run("", "0"),
		"1/2 of 3_4":  "<m:f>" + math("num", "1") + math("den", "2") + "</m:f>" + Run("", " of 3") + math("sub", "4"),
		"2^3":         `<a:r><a:t>2</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>3</a:t></a:r>`,
	} {
		if got := read(DOCX(markup)).Text; got != "[body]\n\n"+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatIsNotReadIsReported(t *testing.T) {
	first := Run("", "First")
	with := func(name, part string) []byte {
		return Zip(map[string]string{"word/document.xml": "<w:document>" + paragraph("First") + "</w:document>", name: part})
	}
	nested := with("word/embeddings/a.docx", string(DOCX(first)))
	repeated := sheetParts()
	repeated["xl/s.xml"] = "<sst><si><t>" + strings.Repeat("First ", 100_000) + "</t></si></sst>"
	repeated["xl/1.xml"] = "<worksheet>" + strings.Repeat(`<c t="s"><v>0</v></c>`, 100_000) + "</worksheet>"
	for name, c := range map[string]struct {
		data         []byte
		text, unread string
	}{
		"a zip bomb":          {DOCX(first, strings.Repeat("<w:r/>", minUnpacked/5)), "First", "unpacks to more"},
		"a string used often": {Zip(repeated), "First", "text past 16 MiB"},
		"deep nesting":        {DOCX(first, strings.Repeat("<w:r>", 1000)), "First", "damaged"},
		"one endless text":    {DOCX(first, Run("", strings.Repeat("a", 2*xmlwalk.MaxToken))), "First", "damaged"},
		"broken XML":          {DOCX(first, "<w:r"), "First", "damaged"},
		"truncated":           {DOCX(first)[:100], "", "damaged"},
		"another archive":     {Zip(map[string]string{"a.txt": "a"}), "", "no DOCX"},
		"only a picture":      {DOCX("<a:blip/>"), "", "pictures"},
		"an embedded object":  {with("word/embeddings/object.bin", "data"), "First", "embedded"},
		"embedded twice over": {with("word/embeddings/a.docx", string(nested)), "First", "embedded"},
	} {
		if got := read(c.data); !strings.Contains(got.Text, c.text) || len(got.Unread) != 1 || !strings.Contains(got.Unread[0], c.unread) {
			t.Errorf("%s: got %.40q, unread %q", name, got.Text, got.Unread)
		}
	}
}

func isDamage(reason string) bool { return strings.Contains(reason, "damaged") }

// FuzzPart changes one part of a file, since a change to the archive's bytes would only fail its checksum.
func FuzzPart(f *testing.F) {
	files := []map[string]string{wordParts(), sheetParts(), slideParts()}
	for i, parts := range files {
		for j, name := range slices.Sorted(maps.Keys(parts)) {
			f.Add(uint8(i), uint8(j), parts[name])
		}
	}
	f.Fuzz(func(t *testing.T, file, part uint8, xml string) {
		parts := maps.Clone(files[int(file)%len(files)])
		parts[slices.Sorted(maps.Keys(parts))[int(part)%len(parts)]] = xml
		got, end := read(Zip(parts)), 0
		for _, span := range got.Hidden {
			if span.Start < end || span.End <= span.Start || !utf8.ValidString(got.Text[span.Start:span.End]) {
				t.Fatalf("bad span %v in %q", span, got.Text)
			}
			end = span.End
		}
		for _, p := range slices.Concat(got.Splits...) {
			words := strings.TrimSpace(p.Text)
			if at := p.Start + strings.Index(p.Text, words); words != "" && !strings.HasPrefix(got.Text[at:], words) {
				t.Fatalf("bad piece %v in %q", p, got.Text)
			}
		}
		all := []content.Change{{Span: content.Span{End: len(got.Text)}, Text: "<&>"}}
		edited, err := Edit(Zip(parts), &got, all)
		if err != nil || got.Unread == nil && slices.ContainsFunc(read(edited).Unread, isDamage) {
			t.Fatalf("the edit failed or broke the file: %v", err)
		}
		if !utf8.ValidString(got.Text) {
			t.Fatalf("%q is not UTF-8", got.Text)
		}
	})
}
