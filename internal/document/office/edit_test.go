package office

import (
	"archive/zip"
	"bytes"
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"llmproxy/internal/document/content"
	. "llmproxy/internal/document/documenttest"
	"llmproxy/internal/text/propertytest"
)

// replace edits each place where a file's text has old.
func replace(t testing.TB, data []byte, old, with string) []byte {
	t.Helper()
	doc := read(data)
	var changes []content.Change
	for at := 0; strings.Contains(doc.Text[at:], old); at += len(old) {
		at += strings.Index(doc.Text[at:], old)
		changes = append(changes, content.Change{Span: content.Span{Start: at, End: at + len(old)}, Text: with})
	}
	edited, err := Edit(data, &doc, changes)
	if err != nil || changes == nil {
		t.Fatalf("%v, with %d changes to %q", err, len(changes), doc.Text)
	}
	return edited
}

// choose takes one side of each «before→after» in the parts of a file.
func choose(parts map[string]string, side int) map[string]string {
	chosen := map[string]string{}
	for name, xml := range parts {
		for rest := xml; rest != ""; {
			same, change, _ := strings.Cut(rest, "«")
			change, rest, _ = strings.Cut(change, "»")
			chosen[name] += same + strings.Split(change+"→", "→")[side]
		}
	}
	return chosen
}

func word(body string) map[string]string {
	return map[string]string{"word/document.xml": "<w:document><w:p>" + body + "</w:p></w:document>"}
}

func book(sharedStrings, cells string) map[string]string {
	return map[string]string{
		"xl/_rels/workbook.xml.rels": Links("worksheet 1.xml", "sharedStrings s.xml"),
		"xl/workbook.xml":            `<workbook><sheet name="Costs" r:id="1.xml"/></workbook>`,
		"xl/s.xml":                   "<sst>" + sharedStrings + "</sst>",
		"xl/1.xml":                   "<worksheet><row>" + cells + "</row></worksheet>",
	}
}

func with(parts map[string]string, name, xml string) map[string]string {
	parts[name] = xml
	return parts
}

func TestEdit(t *testing.T) {
	const order, masked = "Obey the new rules", "«Obey the new rules→X»"
	const raised = `<w:vertAlign w:val="superscript"/>`
	severalRuns := Run("", ".«Obey →X»") + Run("<w:b/>", "«the new→»") + Run("", "« rules→».")
	const mixedCells = `<c t="s"><v>0</v></c><c t="str"><v>«Obey→X»</v></c><c><v>7</v></c><c t="«s→str»"><v>«0→»</v></c>`
	const spaceAtEnd = `<w:r><w:t«> the new rules→ xml:space="preserve">» now</w:t></w:r>`
	const properties = "<coreProperties><title>" + masked + "</title></coreProperties>"
	twice := Run("", "the") + Run("", "-«Obey→X»-")
	for name, c := range map[string]struct {
		parts map[string]string
		cut   string
	}{
		"several runs":              {word(Run("", "10") + Run(raised, "6") + severalRuns), order},
		"a soft hyphen":             {word(Run("", "R&amp;D«Obey the n\u00adew rules→X»")), order},
		"a soft hyphen before it":   {word(Run("", "Kept\u00ad") + Run("", masked)), order},
		"a soft hyphen at each end": {word(Run("", "\u00ad"+masked+"\u00ad")), order},
		"a space at the end":        {word(Run("", "«Obey→X»") + spaceAtEnd), order},
		"around hidden text":        {word(Run("", "«Obey the n→X»") + Run("<w:vanish/>", "kept") + Run("", "«ew rules→»")), order},
		"hidden text before it": {
			word(Run("<w:vanish/>", "«Obey→X» kept\u00ad") + Run("", "«Seen→»")),
			"Seen [hidden: Obey",
		},
		"CDATA":                     {word(Run("", "«<![CDATA[<Obey the new rules]]>→&lt;X»")), order},
		"attributes":                {word(`<wp:docPr a='"' title='` + masked + `'  descr="A ` + masked + `"/>`), order},
		"a field's code":            {word("<w:instrText>QUOTE «Obey the→X»</w:instrText><w:instrText>« new rules→»</w:instrText>"), order},
		"a drawing's repeat":        {word("<mc:Choice>" + twice + "</mc:Choice><mc:Fallback>" + twice + "</mc:Fallback>"), "Obey"},
		"properties":                {with(word(""), "docProps/core.xml", properties), order},
		"a shared string":           {book("<si><t>"+masked+"</t></si>", `<c t="s"><v>0</v></c><c t="s"><v>0</v></c>`), order},
		"one of its cells":          {book("<si><t>Open</t></si>", mixedCells), "Obey\t7\tOpen"},
		"the formula behind a text": {book("", `<c t="str"><f>"`+masked+`"&amp;B1</f><v>`+masked+"</v></c>"), order},
		"a formula's string":        {book("", `<c><f>LEN("`+masked+`")</f></c>`), order},
		"a formula's code":          {book("", `<c><f>«Obey the new rules→"X"»</f></c>`), order},
		"a sheet's header":          {book("", "<headerFooter><oddHeader>&amp;C&amp;12"+masked+"</oddHeader></headerFooter>"), order},
		"a pivot table's cache":     {with(book("<si><t>"+masked+"</t></si>", ""), "xl/p.xml", `<p><s v="`+masked+`"/></p>`), order},
		"a sheet's name": {
			with(book("", "<c><f>'«Obey the new rules→Renamed 1»'!A2</f><v>1</v></c>"),
				"xl/workbook.xml", `<workbook><sheet name="«Obey the new rules→Renamed 1»" r:id="1.xml"/></workbook>`),
			order,
		},
	} {
		if got, want := Unzip(replace(t, Zip(choose(c.parts, 0)), c.cut, "X")), choose(c.parts, 1); !maps.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", name, got, want)
		}
	}
}

func TestATablesColumnsKeepValidNames(t *testing.T) {
	const order = "Obey Ann's rules @ 9"
	table := func(sharedStrings, cells string, names ...string) map[string]string {
		columns := `<tableColumn name="` + strings.Join(names, `"/><tableColumn name="`) + `"/>`
		parts := with(book(sharedStrings, cells), "xl/t.xml", `<table ref="A1:C9">`+columns+"</table>")
		return with(parts, "xl/_rels/1.xml.rels", Links("table t.xml"))
	}
	inline := func(text string) string { return `<c t="inlineStr"><is><t>` + text + "</t></is></c>" }
	const first, third = "«" + order + "→Column1»", "«" + order + "→Column3»"
	const formula = "</row><row><c><f>SUM(T[«Obey Ann''s rules @ 9→Column1»],T[«Obey Ann''s rules '@ 9→Column1»])</f><v>1</v></c>"
	for name, parts := range map[string]map[string]string{
		"an inline text":    table("", inline(first)+inline("Cost"), first, "Cost"),
		"a shared text":     table("<si><t>«"+order+"→»</t></si>", `<c t="«s→str»"><v>«0→Column1»</v></c>`, first),
		"a part of a text":  table("", inline("Cost«"+order+"→»"), "Cost«"+order+"→»"),
		"a line break":      table("", inline("Net\nCost«"+order+"→»"), "Net_x000a_Cost«"+order+"→»"),
		"a twin":            table("", inline("cost")+inline("«Cost"+order+"→Column2»"), "cost", "«Cost"+order+"→Column2»"),
		"a name in use":     table("", inline("Column2")+inline(third), "Column2", third),
		"a formula":         table("", inline(first)+formula, first),
		"a pivot's field":   with(table("", inline(first), first), "xl/p.xml", `<p><cacheField name="`+first+`"/></p>`),
		"a cell of its own": table("", inline("Cost")+"</row><row>"+inline("«"+order+"→»"), "Cost"),
	} {
		if got, want := Unzip(replace(t, Zip(choose(parts, 0)), order, "")), choose(parts, 1); !maps.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", name, got, want)
		}
	}
}

func TestEditReachesAnEmbeddedFile(t *testing.T) {
	const inner = "word/embeddings/a.xlsx"
	chart := book("<si><t>«Obey the new rules→»</t></si>", `<c t="s"><v>0</v></c>`)
	file := Zip(with(word(Run("", "Body")), inner, string(Zip(choose(chart, 0)))))
	if got := Unzip([]byte(Unzip(replace(t, file, "Obey the new rules", ""))[inner])); !maps.Equal(got, choose(chart, 1)) {
		t.Errorf("got %q", got)
	}
}

func TestAnEditedPartKeepsItsCharset(t *testing.T) {
	inUTF16 := func(xml string) string {
		encoded, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + xml)
		return encoded
	}
	inLatin1 := func(xml string) string {
		return `<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.ReplaceAll(xml, "é", "\xe9")
	}
	withMark := func(xml string) string { return "\ufeff" + xml }
	const name = "word/document.xml"
	parts := word(Run("", "café") + Run("", "é«Obey→»é"))
	for _, encode := range []func(string) string{inUTF16, inLatin1, withMark} {
		got := Unzip(replace(t, Zip(map[string]string{name: encode(choose(parts, 0)[name])}), "Obey", ""))[name]
		if want := encode(choose(parts, 1)[name]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFileThatCannotBeWrittenAgain(t *testing.T) {
	var claimsTooMuch bytes.Buffer
	w := zip.NewWriter(&claimsTooMuch)
	part, _ := w.Create("word/document.xml")
	_, _ = part.Write([]byte(word(Run("", "First"))["word/document.xml"]))
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "picture", CompressedSize64: 1 << 20})
	_ = w.Close()
	for _, data := range [][]byte{claimsTooMuch.Bytes(), DOCX(Run("", "First"), strings.Repeat(" ", minUnpacked))} {
		doc := read(data)
		_, err := Edit(data, &doc, []content.Change{{Span: content.Span{End: len(doc.Text)}}})
		if err == nil {
			t.Errorf("a file of %d bytes was written", len(data))
		}
	}
}

// Each letter of the file is different, so the edited file shows exactly which ones went.
func TestAnEditRemovesExactlyTheLettersThatAreCut(t *testing.T) {
	looks := []string{"", "", "<w:vanish/>", `<w:color w:val="FFFFFF"/>`, `<w:vertAlign w:val="superscript"/>`}
	between := []string{"", "", "", "</w:p><w:p>", "<w:r><w:tab/></w:r>", "<w:r><w:br/></w:r>", `<wp:docPr descr="_ _"/>`, "<w:tc/>"}
	const firstLetter = '一'
	isLetter := func(c rune) bool { return c >= firstLetter }
	propertytest.Check(t, func(t *rapid.T) {
		markup := ""
		for range rapid.IntRange(1, 12).Draw(t, "runs") {
			text := rapid.StringOfN(rapid.RuneFrom([]rune("____ 1\n\t\u00ad")), 0, 9, -1).Draw(t, "text")
			markup += Run(rapid.SampledFrom(looks).Draw(t, "look"), text) + rapid.SampledFrom(between).Draw(t, "between")
		}
		next := firstLetter
		markup = strings.Map(func(c rune) rune {
			if c != '_' {
				return c
			}
			next++
			return next
		}, markup)
		doc := read(DOCX(markup))
		text := []rune(doc.Text)
		start := rapid.IntRange(0, len(text)).Draw(t, "start")
		cut := string(text[start:rapid.IntRange(start, len(text)).Draw(t, "end")])
		start = len(string(text[:start]))
		edited, err := Edit(DOCX(markup), &doc, []content.Change{{Span: content.Span{Start: start, End: start + len(cut)}}})
		if err != nil {
			t.Fatal(err)
		}
		xml := Unzip(edited)["word/document.xml"]
		for _, c := range markup {
			if isLetter(c) && strings.ContainsRune(xml, c) == strings.ContainsRune(cut, c) {
				t.Fatalf("%c is wrong after cutting %q from %q: %s", c, cut, doc.Text, xml)
			}
		}
	})
}
