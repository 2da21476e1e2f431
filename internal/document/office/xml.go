package office

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"strconv"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

func (e *event) attr(name string) string {
	for _, a := range e.attrs {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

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
			return walk(r, func(e *event) bool { return yield(e) && !a.b.Full() })
		})
	}
}

func (a *archive) rootName(f *zip.File) string {
	for e := range a.elements(f) {
		return e.name
	}
	return ""
}

func walk(r io.Reader, yield func(*event) bool) error {
	limited := &io.LimitedReader{R: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	decoder := xml.NewDecoder(bufio.NewReader(limited))
	decoder.CharsetReader = decodeCharset
	var e event
	for {
		limited.N = maxToken
		token, err := decoder.RawToken()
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

func decodeCharset(label string, r io.Reader) (io.Reader, error) {
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return nil, err
	}
	if name, _ := htmlindex.Name(encoding); name == "utf-16le" || name == "utf-16be" {
		return r, nil // Its byte-order mark has had it decoded.
	}
	return encoding.NewDecoder().Reader(r), nil
}
