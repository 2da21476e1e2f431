package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxDepth bounds every recursion over a document, ours and gjson's.
const maxDepth = 256

// minIndexed is the length from which a value gets an extent. Shorter ones are
// cheaper to read again than to remember.
const minIndexed = 32

const ByteOrderMark = "\xef\xbb\xbf"

var errTooDeep = fmt.Errorf("the JSON is nested deeper than %d levels", maxDepth)

// extent is where a long string, object or array lies, so that a reader steps
// over it at once, however deep it is.
type extent struct {
	start, end uint32
	// next is the first extent that lies after this value.
	next uint32
}

// checker validates JSON strictly, in one pass. Its methods take the offset of
// a value and return the offset after it, or -1 once err is set.
type checker struct {
	body []byte
	// extents are in the order of their starts, and only kept if index is set.
	extents []extent
	index   bool
	err     error
}

// Parse checks a request body and returns its top-level object.
func Parse(body []byte) (Value, error) {
	if len(body) > math.MaxInt32 {
		return Value{}, errors.New("the body is larger than 2 GiB")
	}
	if !utf8.Valid(body) {
		return Value{}, errors.New("the body is not valid JSON: it is not valid UTF-8")
	}
	c := checker{body: body, index: true, extents: make([]extent, 0, min(len(body)/128+4, 1024))}
	start, end := c.document()
	if c.err != nil {
		return Value{}, c.err
	}
	if body[start] != '{' {
		return Value{}, errors.New("the body is not a JSON object")
	}
	d := &document{body: body, extents: c.extents, steps: make([]step, 1, 2*maxSteps)}
	return Value{doc: d, start: int32(start), end: int32(end), inner: 1}, nil
}

// Check returns the one value that a text holds, if that is strict JSON of bounded depth.
// gjson must see no other: it recurses without a limit, and reads past mistakes.
func Check(text string) (gjson.Result, error) {
	c := checker{body: BytesOf(text)}
	start, end := c.document()
	if c.err != nil {
		return gjson.Result{}, c.err
	}
	return gjson.Parse(text[start:end]), nil
}

func (c *checker) document() (start, end int) {
	if bytes.HasPrefix(c.body, []byte(ByteOrderMark)) {
		start = len(ByteOrderMark)
	}
	start = skipSpace(c.body, start)
	end = c.value(start, 0)
	if end >= 0 && skipSpace(c.body, end) < len(c.body) {
		c.fail(end, "more follows the value")
	}
	return start, end
}

func (c *checker) fail(at int, cause string) int {
	if at >= len(c.body) {
		cause = "it ends too early"
	}
	c.err = fmt.Errorf("the body is not valid JSON: %s (byte %d)", cause, at)
	return -1
}

// at returns the byte at i, or 0, which is valid nowhere, past the end.
func (c *checker) at(i int) byte {
	if i < len(c.body) {
		return c.body[i]
	}
	return 0
}

func (c *checker) value(i, depth int) int {
	switch c.at(i) {
	case '"':
		end := c.text(i)
		if c.index && end-i >= minIndexed {
			c.extents = append(c.extents, extent{uint32(i), uint32(end), uint32(len(c.extents) + 1)})
		}
		return end
	case '{', '[':
		return c.indexedContainer(i, depth+1)
	case 't':
		return c.literal(i, "true")
	case 'f':
		return c.literal(i, "false")
	case 'n':
		return c.literal(i, "null")
	}
	return c.number(i)
}

func (c *checker) indexedContainer(i, depth int) int {
	if !c.index {
		return c.container(i, depth)
	}
	n := len(c.extents)
	c.extents = append(c.extents, extent{})
	end := c.container(i, depth)
	if end-i >= minIndexed {
		c.extents[n] = extent{uint32(i), uint32(end), uint32(len(c.extents))}
	} else {
		c.extents = c.extents[:n]
	}
	return end
}

func (c *checker) container(i, depth int) int {
	if depth > maxDepth {
		c.err = errTooDeep
		return -1
	}
	closer := c.body[i] + 2 // '[' to ']', '{' to '}'
	i = skipSpace(c.body, i+1)
	if c.at(i) == closer {
		return i + 1
	}
	for {
		if closer == '}' {
			i = c.key(i)
			if i < 0 {
				return -1
			}
		}
		i = c.value(i, depth)
		if i < 0 {
			return -1
		}
		i = skipSpace(c.body, i)
		switch c.at(i) {
		case closer:
			return i + 1
		case ',':
			i = skipSpace(c.body, i+1)
		default:
			return c.fail(i, "a comma or closing bracket is missing")
		}
	}
}

// key returns the offset of the member's value.
func (c *checker) key(i int) int {
	if c.at(i) != '"' {
		return c.fail(i, "a key is missing")
	}
	i = c.text(i)
	if i < 0 {
		return -1
	}
	i = skipSpace(c.body, i)
	if c.at(i) != ':' {
		return c.fail(i, "a colon is missing")
	}
	return skipSpace(c.body, i+1)
}

func (c *checker) text(i int) int {
	b := c.body
	for i = skipOrdinary(b, i+1); i < len(b); i = skipOrdinary(b, i) {
		switch ch := b[i]; {
		case ch == '"':
			return i + 1
		case ch < ' ':
			return c.fail(i, "a string holds a raw control character")
		case ch != '\\':
			i++
		case shortEscapes[c.at(i+1)] != 0:
			i += 2
		case c.at(i+1) == 'u' && hex4(b[i+2:]) >= 0:
			i += 6
		default:
			return c.fail(i, "a string holds a wrong escape")
		}
	}
	return c.fail(i, "")
}

func (c *checker) literal(i int, word string) int {
	if !bytes.HasPrefix(c.body[i:], []byte(word)) {
		return c.fail(i, "a value is missing")
	}
	return i + len(word)
}

func (c *checker) number(i int) int {
	if c.at(i) == '-' {
		i++
	}
	if c.at(i) == '0' {
		i++
	} else {
		i = c.digits(i)
	}
	if i >= 0 && c.at(i) == '.' {
		i = c.digits(i + 1)
	}
	if i >= 0 && c.at(i)|0x20 == 'e' {
		i++
		if c.at(i) == '+' || c.at(i) == '-' {
			i++
		}
		i = c.digits(i)
	}
	return i
}

func (c *checker) digits(start int) int {
	i := start
	for c.at(i)-'0' <= 9 {
		i++
	}
	if i == start {
		return c.fail(i, "a value or digit is missing")
	}
	return i
}

func skipSpace(b []byte, i int) int {
	for i < len(b) && b[i] <= ' ' && (b[i] == ' ' || b[i] == '\n' || b[i] == '\r' || b[i] == '\t') {
		i++
	}
	return i
}

// StringLength is that of the valid JSON string which data starts with; 0 if there is none.
func StringLength(data []byte) int {
	if len(data) == 0 || data[0] != '"' {
		return 0
	}
	c := checker{body: data}
	return max(c.text(0), 0)
}
