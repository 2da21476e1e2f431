// Package documenttest builds small PDF and Office files for tests.
package documenttest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// Show returns the operators that draw a line of text in 12 points, at a height on the page.
func Show(y int, text string) string {
	return fmt.Sprintf("BT /F 12 Tf 72 %d Td (%s) Tj ET\n", y, text)
}

// Picture draws a picture over the whole page.
const Picture = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID cc> EI Q\n"

// PDF returns a file with a page for each content stream. The font /F is Helvetica.
func PDF(pages ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}
	kids := ""
	for _, page := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, Page(len(objects)+2, "", ""), Stream("", page))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids)
	return PDFOf("", objects...)
}

// Page returns a page under object 2, with the number of its content stream and more resources and entries.
func Page(stream int, resources, entries string) string {
	return fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R"+
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>%s>>%s>>", stream, resources, entries)
}

// Stream returns a stream object with more entries.
func Stream(entries, data string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(data), data)
}

// PDFOf numbers the objects from 1, which is the catalog. trailer has more entries for the trailer.
func PDFOf(trailer string, objects ...string) []byte {
	out := []byte("%PDF-1.7\n")
	table := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(out))
		out = fmt.Appendf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(out, "%strailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, trailer, len(out))
}

// Zip returns an archive of the parts, by their names.
func Zip(parts map[string]string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		header := &zip.FileHeader{Name: name}
		if len(parts[name]) > 4096 { // Compressing every small part would slow fuzzing down.
			header.Method = zip.Deflate
		}
		part, _ := w.CreateHeader(header) // Writing to memory does not fail.
		_, _ = part.Write([]byte(parts[name]))
	}
	_ = w.Close()
	return out.Bytes()
}

// Unzip is the reverse of Zip. It returns nil for a damaged archive.
func Unzip(data []byte) map[string]string {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil
	}
	parts := map[string]string{}
	for _, f := range r.File {
		part, err := fs.ReadFile(r, f.Name)
		if err != nil {
			return nil
		}
		parts[f.Name] = string(part)
	}
	return parts
}

// Links returns a part of relationships. Each is written "kind target", and has its target as its id.
func Links(links ...string) string {
	out := "<Relationships>"
	for _, link := range links {
		kind, target, _ := strings.Cut(link, " ")
		out += fmt.Sprintf(`<Relationship Id=%q Type="http://example.com/%s" Target=%q/>`, target, kind, target)
	}
	return out + "</Relationships>"
}

// Run returns a run of a Word file, with its properties.
func Run(properties, text string) string {
	return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
}

// Deleted returns a tracked deletion of a Word file.
func Deleted(text string) string {
	return "<w:del><w:r><w:delText>" + text + "</w:delText></w:r></w:del>"
}

// DOCX returns a Word file with a paragraph around each piece of markup.
func DOCX(paragraphs ...string) []byte {
	return Zip(map[string]string{
		"_rels/.rels":       Links("officeDocument word/document.xml"),
		"word/document.xml": "<w:document><w:body><w:p>" + strings.Join(paragraphs, "</w:p><w:p>") + "</w:p></w:body></w:document>",
	})
}
