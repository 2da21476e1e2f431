// Package xmlwalk reads an XML part of a zip archive as a series of events, in bounded memory.
package xmlwalk

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"llmproxy/internal/document/office/xmledit"
)

const (
	maxDepth = 256
	// MaxToken bounds one tag or text, which the decoder holds in memory as a whole.
	MaxToken = 4 << 20
)

var errXML = errors.New("the XML is cut off, or nested too deeply")

// Kind says what an Event is.
type Kind uint8

// The kinds.
const (
	Start Kind = iota
	End
	Characters
)

// Event is the start or end of an element, or text in it. Names have no prefix:
// a producer may choose any, and strict files have other namespaces.
type Event struct {
	Kind Kind
	Name string
	// Path has the names of the open elements, with this one last.
	Path  []string
	Attrs []xml.Attr
	Text  string
	// At is where the tag or text stands.
	At xmledit.Place
	// trimsSpace is true for a text that directly follows a tag which lets programs drop the spaces at its ends.
	trimsSpace bool
}

// Value returns the event's text. A number in a cell or chart is never edited: it holds no order, and formulas depend on it.
func (e *Event) Value() xmledit.Value {
	v := xmledit.Value{Place: e.At, Text: e.Text, ClosesTag: e.trimsSpace}
	v.IsFormula = e.Name == "f" || e.Name == "definedName"
	if v.ClosesTag {
		v.Start--
	}
	if e.Name == "v" && strings.Trim(e.Text, "0123456789.+-Ee") == "" {
		v.Part = nil
	}
	return v
}

// AttrValueAt returns the attribute with an index, and its place.
func (e *Event) AttrValueAt(i int) xmledit.Value {
	v := xmledit.Value{Place: e.At, Text: e.Attrs[i].Value}
	v.Attribute = i + 1
	return v
}

// AttrValue returns the attribute with a name, and its place. Both are zero if there is none.
func (e *Event) AttrValue(name string) xmledit.Value {
	for i, a := range e.Attrs {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return e.AttrValueAt(i)
		}
	}
	return xmledit.Value{}
}

func (e *Event) Starts(name string) bool { return e.Kind == Start && e.Name == name }
func (e *Event) Ends(name string) bool   { return e.Kind == End && e.Name == name }
func (e *Event) Depth() int              { return len(e.Path) }

// Above names the element n levels up.
func (e *Event) Above(n int) string {
	if n >= len(e.Path) {
		return ""
	}
	return e.Path[len(e.Path)-1-n]
}

func (e *Event) Attr(name string) string { return e.AttrValue(name).Text }

// LinkID returns r:id, which may stand beside a plain id.
func (e *Event) LinkID() string {
	for _, a := range e.Attrs {
		if a.Name.Local == "id" && a.Name.Space != "" {
			return a.Value
		}
	}
	return ""
}

func (e *Event) Number(name string) (float64, bool) {
	text := e.Attr(name)
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

func (e *Event) Integer(name string) int {
	n, _ := e.Number(name)
	return int(n)
}

func (e *Event) IsTrue(name string) bool { return e.Attr(name) == "1" || e.Attr(name) == "true" }

// IsFalse is false for an attribute that is absent, as IsTrue is.
func (e *Event) IsFalse(name string) bool {
	value := e.Attr(name)
	return value == "0" || value == "false" || value == "off"
}

// Walk hands each event of a part, whose bytes r gives, to yield until that returns false. An event is valid until the next.
func Walk(part *zip.File, r io.Reader, yield func(*Event) bool) error {
	decoded, _, err := xmledit.Decode(r)
	if err != nil {
		return err
	}
	limited := &io.LimitedReader{R: decoded}
	decoder := xml.NewDecoder(bufio.NewReader(limited))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var e Event
	var previous xml.Token
	for {
		limited.N = MaxToken
		token, err := decoder.RawToken()
		e.At = xmledit.Place{Part: part, Start: e.At.End, End: decoder.InputOffset()}
		e.trimsSpace, previous = trimsSpace(previous), token
		if errors.Is(err, io.EOF) && e.Depth() == 0 && limited.N > 0 {
			return nil
		} else if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if e.Depth() == maxDepth {
				return errXML
			}
			e.Kind, e.Path, e.Attrs = Start, append(e.Path, t.Name.Local), t.Attr
		case xml.EndElement:
			if e.Above(0) != t.Name.Local {
				return errXML
			}
			e.Kind, e.Attrs = End, nil
		case xml.CharData:
			e.Kind, e.Text, e.Attrs = Characters, string(t), nil
		default:
			continue
		}
		e.Name = e.Above(0)
		if e.Depth() > 0 && !yield(&e) {
			return nil
		}
		if e.Kind == End {
			e.Path = e.Path[:len(e.Path)-1]
		}
	}
}

// trimsSpace reports whether a token opens a text of Word or Excel with no xml:space. Drawings ("a:t") always keep their spaces.
func trimsSpace(token xml.Token) bool {
	tag, ok := token.(xml.StartElement)
	return ok && len(tag.Attr) == 0 && tag.Name.Space != "a" && (tag.Name.Local == "t" || tag.Name.Local == "delText")
}
