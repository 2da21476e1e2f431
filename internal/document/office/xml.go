package office

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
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
	at place
	// trimsSpace is true for a text that directly follows a tag which lets programs drop the spaces at its ends.
	trimsSpace bool
}

// place is where a text or an attribute stands in a file.
type place struct {
	// part is nil for a text that is not to be edited.
	part *zip.File
	// start and end enclose the text, or the whole tag, in the part's UTF-8.
	start, end int64
	// attribute counts from 1. It is 0 for a text.
	attribute int
}

// value is a text between tags, or an attribute's.
type value struct {
	place
	text string
	// closesTag is true where the place starts with the ">" before the text, so that an attribute can be added to that tag.
	closesTag bool
	isFormula bool
}

// value returns the event's text. A number in a cell or chart is never edited: it holds no order, and formulas depend on it.
func (e *event) value() value {
	v := value{place: e.at, text: e.text, closesTag: e.trimsSpace, isFormula: e.name == "f" || e.name == "definedName"}
	if v.closesTag {
		v.start--
	}
	if e.name == "v" && strings.Trim(e.text, "0123456789.+-Ee") == "" {
		v.part = nil
	}
	return v
}

func (e *event) attrValueAt(i int) value {
	v := value{place: e.at, text: e.attrs[i].Value}
	v.attribute = i + 1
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

func (e *event) attr(name string) string { return e.attrValue(name).text }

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
				a.editor.findCopies(e)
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
	decoded, _, err := decodeXML(r)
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
		e.at = place{part: part, start: e.at.end, end: decoder.InputOffset()}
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

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

// decodeXML returns a part in UTF-8, with its byte-order mark, and the charset that it had.
func decodeXML(r io.Reader) (io.Reader, encoding.Encoding, error) {
	const longestDeclaration = 256
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(longestDeclaration) // The next read meets the error again.
	var charset encoding.Encoding
	switch declared := declaredEncoding.FindSubmatch(head); {
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		charset = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		charset = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case declared == nil, bytes.HasPrefix(bytes.ToLower(declared[1]), []byte("utf")):
		return buffered, encoding.Nop, nil
	default:
		var err error
		charset, err = htmlindex.Get(string(declared[1]))
		if err != nil {
			return nil, nil, err
		}
	}
	return charset.NewDecoder().Reader(buffered), charset, nil
}
