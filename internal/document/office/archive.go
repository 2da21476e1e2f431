// Package office reads and edits the text of DOCX, XLSX and PPTX files, which are zip archives of XML parts.
//
// Its limits count bytes, not time, so a file always gives the same text.
package office

import (
	"archive/zip"
	"bytes"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/office/xmledit"
	"llmproxy/internal/document/office/xmlwalk"
)

const (
	// A file may unpack to maxRatio times its size, within these bounds. Real files stay below 50 times.
	minUnpacked, maxUnpacked, maxRatio = 32 << 20, 256 << 20, 100
	// startBytes is how much is read of a part that goes past the limit.
	startBytes = 2 << 20
	maxParts   = 50_000
)

// archive is an open file, and where its text goes.
type archive struct {
	b *content.Builder
	// editor is nil unless the file is read in order to edit it.
	editor *xmledit.Editor
	files  []*zip.File
	// parts has the files by their names in lower case.
	parts map[string]*zip.File
	// done holds the parts whose text has been taken.
	done map[*zip.File]bool
	// budget is how many more bytes may be unpacked. Embedded files share it.
	budget   *int64
	embedded bool

	theme  theme
	styles wordStyles
	// slideSize is empty in a file that has no slides.
	slideSize frame
}

// Read adds the text of an Office file to b, and what it could not read.
func Read(data []byte, b *content.Builder) { newArchive(data, b).read(data) }

func newArchive(data []byte, b *content.Builder) *archive {
	return &archive{b: b, budget: new(unpackLimit(data))}
}

func unpackLimit(data []byte) int64 {
	return min(max(maxRatio*int64(len(data)), minUnpacked), maxUnpacked)
}

func (a *archive) read(data []byte) {
	if !a.open(data) {
		return
	}
	main := a.mainPart()
	a.readTheme(main)
	switch a.rootName(main) {
	case "document":
		a.readWord(main)
	case "workbook":
		a.readWorkbook(main)
	case "presentation":
		a.readPresentation(main)
	default:
		a.b.Unread("the file is a zip archive, but no DOCX, XLSX or PPTX")
		return
	}
	a.readRest()
}

func (a *archive) open(data []byte) bool {
	// archive/zip keeps a few hundred bytes for each entry, so they are counted first.
	if bytes.Count(data, []byte("PK\x01\x02")) > maxParts {
		a.b.Unread("the file has more than %d parts", maxParts)
		return false
	}
	r, _ := zip.NewReader(bytes.NewReader(data), int64(len(data))) // An unsafe name does no harm here.
	if r == nil {
		a.b.Unread("the file is damaged")
		return false
	}
	a.files = r.File
	a.parts, a.done = map[string]*zip.File{}, map[*zip.File]bool{}
	for _, f := range r.File {
		a.parts[nameOf(f)] = f
	}
	return true
}

func nameOf(f *zip.File) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(f.Name, `\`, "/"), "/"))
}

func (a *archive) mainPart() *zip.File {
	if main := a.links("").first("officeDocument"); main != nil {
		return main
	}
	for _, usual := range [...]string{"word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"} {
		if a.parts[usual] != nil {
			return a.parts[usual]
		}
	}
	return nil
}

// unpack hands a part's bytes to read, as far as the budget goes.
func (a *archive) unpack(f *zip.File, read func(io.Reader) error) {
	if f == nil || a.b.Full() {
		return
	}
	// archive/zip fails on a part that is longer than it claims.
	size, fits := int64(f.UncompressedSize64), f.UncompressedSize64 <= uint64(*a.budget)
	if !fits {
		size = min(startBytes, *a.budget)
		a.b.Unread("the file unpacks to more than the limit, and the rest was not read")
	}
	r, err := f.Open()
	if err == nil {
		defer r.Close()
		limited := &io.LimitedReader{R: r, N: size}
		err = read(limited)
		// Opening a part has a cost too, and a file can link to one part many times.
		*a.budget = max(*a.budget-(size-limited.N)-256, 0)
	}
	if err != nil && fits {
		a.b.Unread("a part of the file is damaged or encrypted")
	}
}

// link is a relationship from one part to another.
type link struct {
	id, kind string
	target   *zip.File
}

type links []link

// links returns the relationships of the part with a name, or of the whole file for "".
func (a *archive) links(name string) (all links) {
	dir, base := path.Split(name)
	for e := range a.elements(a.parts[dir+"_rels/"+base+".rels"]) {
		if !e.Starts("Relationship") || e.Attr("TargetMode") == "External" {
			continue
		}
		target := strings.ToLower(e.Attr("Target"))
		if !strings.HasPrefix(target, "/") {
			target = dir + target
		}
		target = strings.TrimPrefix(path.Clean(target), "/")
		if plain, err := url.PathUnescape(target); err == nil && a.parts[target] == nil {
			target = plain
		}
		if f := a.parts[target]; f != nil {
			all = append(all, link{e.Attr("Id"), path.Base(e.Attr("Type")), f})
		}
	}
	return all
}

func (a *archive) linksOf(f *zip.File) links {
	if f == nil {
		return nil
	}
	return a.links(nameOf(f))
}

func (ls links) first(kind string) *zip.File {
	for _, l := range ls {
		if l.kind == kind {
			return l.target
		}
	}
	return nil
}

func (ls links) byID() map[string]*zip.File {
	targets := map[string]*zip.File{}
	for _, l := range ls {
		targets[l.id] = l.target
	}
	return targets
}

// take reports whether a part's text has yet to be read, and counts it as read.
func (a *archive) take(f *zip.File) bool {
	if f == nil || a.done[f] {
		return false
	}
	a.done[f] = true
	return true
}

// readAttached reads the notes, comments, drawings and charts of a sheet or slide.
func (a *archive) readAttached(f *zip.File, section string, hidden bool) {
	for _, l := range a.linksOf(f) {
		name := section
		switch l.kind {
		case "notesSlide":
			name += ", notes"
		case "comments", "threadedComment":
			name += ", comments"
		case "drawing", "chart", "diagramData":
			name += ", drawing"
		default:
			continue
		}
		if a.take(l.target) {
			a.b.Section(name)
			a.readText(l.target, look{hidden: hidden}.onPaper())
			if l.kind == "drawing" {
				a.readAttached(l.target, section, hidden)
			}
		}
	}
}

// readRest reads the parts that nothing has led to, so that no text goes unchecked for standing in an unusual place.
func (a *archive) readRest() {
	var properties []*zip.File
	a.b.Section("other parts")
	for _, f := range a.files {
		name := nameOf(f)
		switch extension := path.Ext(name); {
		case !a.take(f), f.UncompressedSize64 == 0:
		case strings.HasPrefix(name, "docprops/") && extension == ".xml", strings.HasPrefix(name, "customxml/item"):
			properties = append(properties, f)
		case extension == ".xml", extension == ".vml":
			a.readText(f, look{}.onPaper())
		case strings.Contains(name, "embeddings/"):
			a.readEmbedded(f)
			a.b.Section("other parts")
		}
	}
	a.b.Section("properties")
	for _, f := range properties {
		a.readProperties(f)
	}
}

// readEmbedded reads an Office file inside this one, such as the workbook behind a chart.
func (a *archive) readEmbedded(f *zip.File) {
	const maxEmbedded = 32 << 20
	var data []byte
	if !a.embedded && f.UncompressedSize64 <= maxEmbedded {
		a.unpack(f, func(r io.Reader) (err error) {
			data, err = io.ReadAll(r)
			return err
		})
	}
	if !bytes.HasPrefix(data, []byte("PK")) {
		a.b.Unread("an embedded file was not read")
		return
	}
	inner := &archive{b: a.b, editor: a.editor, budget: a.budget, embedded: true}
	inner.read(data)
	a.editor.AddEmbedded(f, xmledit.Archive{Files: inner.files, Size: len(data)})
}

// readProperties reads the title, the author and the like. Outside the core properties,
// most values are counts and ids, so there it takes those that are long enough to say something.
func (a *archive) readProperties(f *zip.File) {
	const shortest = 3
	for e := range a.elements(f) {
		isCore := e.Depth() == 2 && e.Path[0] == "coreProperties" && !slices.Contains([]string{"created", "modified", "revision"}, e.Name)
		if e.Kind != xmlwalk.Characters {
			continue
		}
		if words := len(strings.Fields(e.Text)); isCore && words > 0 || words >= shortest {
			a.b.Property(a.text(e.Value()))
		}
	}
}
