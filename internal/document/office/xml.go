package office

import (
	"archive/zip"
	"io"
	"iter"

	"llmproxy/internal/document/office/xmledit"
	"llmproxy/internal/document/office/xmlwalk"
)

type (
	event = xmlwalk.Event
	// value is a text or an attribute, with its place in the file.
	value = xmledit.Value
)

// elements walks a part, which may be nil. An event is valid until the next.
func (a *archive) elements(f *zip.File) iter.Seq[*event] {
	return func(yield func(*event) bool) {
		a.unpack(f, func(r io.Reader) error {
			return xmlwalk.Walk(f, r, func(e *event) bool {
				a.findCopies(e)
				return yield(e) && !a.b.Full()
			})
		})
	}
}

func (a *archive) rootName(f *zip.File) string {
	for e := range a.elements(f) {
		return e.Name
	}
	return ""
}
