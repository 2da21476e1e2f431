package office

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"

	"llmproxy/internal/document/office/xmledit"
)

const (
	maxDepth = 256
	// maxToken bounds one tag or text, which the decoder holds in memory as a whole.
	maxToken = 4 << 20
)

var errXML = errors.New("the XML is cut off, or nested too deeply")

type eventKind uint8

const (
	start eventKind = iota
	end
	characters
)

// event is the start or end of an element, or text in it. Names have no prefix:
// a producer may choose any, and strict files have other namespaces.
type event struct {
	kind eventKind
	name string
	// path has the names of the open elements, with this one last.
	path  []string
	attrs []xml.Attr
	text  string
	// at is where the tag or text stands.
	at xmledit.Place
	// trimsSpace is true for a text that directly follows a tag which lets programs drop the spaces at its ends.
	trimsSpace bool
}

// value is a text or an attribute, with its place in the file.
type value = xmledit.Value

// value returns the event's text. A number in a cell or chart is never edited: it holds no order, and formulas depend on it.
func (e *event) value() value {
	v := value{Place: e.at, Text: e.text, ClosesTag: e.trimsSpace}
	v.IsFormula = e.name == "f" || e.name == "definedName"
	if v.ClosesTag {
		v.Start--
	}
	if e.name == "v" && strings.Trim(e.text, "0123456789.+-Ee") == "" {
		v.Part = nil
	}
	return v
}

func (e *event) attrValueAt(i int) value {
	v := value{Place: e.at, Text: e.attrs[i].Value}
	v.Attribute = i + 1
	return v
}

func (e *event) attrValue(name string) value {
	for i, a := range e.attrs {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return e.attrValueAt(i)
		}
	}
	return value{}
}

func (e *event) starts(name string) bool { return e.kind == start && e.name == name }
func (e *event) ends(name string) bool   { return e.kind == end && e.name == name }
func (e *event) depth() int              { return len(e.path) }

// above names the element n levels up.
func (e *event) above(n int) string {
	if n >= len(e.path) {
		return ""
	}
	return e.path[len(e.path)-1-n]
}

func (e *event) attr(name string) string { return e.attrValue(name).Text }

// linkID returns r:id, which may stand beside a plain id.
func (e *event) linkID() string {
	for _, a := range e.attrs {
		if a.Name.Local == "id" && a.Name.Space != "" {
			return a.Value
		}
	}
	return ""
}

func (e *event) number(name string) (float64, bool) {
	text := e.attr(name)
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

func (e *event) integer(name string) int {
	n, _ := e.number(name)
	return int(n)
}

func (e *event) isTrue(name string) bool { return e.attr(name) == "1" || e.attr(name) == "true" }

func (e *event) isFalse(name string) bool {
	value := e.attr(name)
	return value == "0" || value == "false" || value == "off"
}

// elements walks a part, which may be nil. An event is valid until the next.
func (a *archive) elements(f *zip.File) iter.Seq[*event] {
	return func(yield func(*event) bool) {
		a.unpack(f, func(r io.Reader) error {
			return walk(f, r, func(e *event) bool {
				a.findCopies(e)
				return yield(e) && !a.b.Full()
			})
		})
	}
}

func (a *archive) rootName(f *zip.File) string {
	for e := range a.elements(f) {
		return e.name
	}
	return ""
}

func walk(part *zip.File, r io.Reader, yield func(*event) bool) error {
	decoded, _, err := xmledit.Decode(r)
	if err != nil {
		return err
	}
	limited := &io.LimitedReader{R: decoded}
	decoder := xml.NewDecoder(bufio.NewReader(limited))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var e event
	var previous xml.Token
	for {
		limited.N = maxToken
		token, err := decoder.RawToken()
		e.at = xmledit.Place{Part: part, Start: e.at.End, End: decoder.InputOffset()}
		e.trimsSpace, previous = trimsSpace(previous), token
		if errors.Is(err, io.EOF) && e.depth() == 0 && limited.N > 0 {
			return nil
		} else if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if e.depth() == maxDepth {
				return errXML
			}
			e.kind, e.path, e.attrs = start, append(e.path, t.Name.Local), t.Attr
		case xml.EndElement:
			if e.above(0) != t.Name.Local {
				return errXML
			}
			e.kind, e.attrs = end, nil
		case xml.CharData:
			e.kind, e.text, e.attrs = characters, string(t), nil
		default:
			continue
		}
		e.name = e.above(0)
		if e.depth() > 0 && !yield(&e) {
			return nil
		}
		if e.kind == end {
			e.path = e.path[:len(e.path)-1]
		}
	}
}

// trimsSpace reports whether a token opens a text of Word or Excel with no xml:space. Drawings ("a:t") always keep their spaces.
func trimsSpace(token xml.Token) bool {
	tag, ok := token.(xml.StartElement)
	return ok && len(tag.Attr) == 0 && tag.Name.Space != "a" && (tag.Name.Local == "t" || tag.Name.Local == "delText")
}
