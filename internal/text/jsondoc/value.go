// Package jsondoc reads a request's JSON in place. Unlike gjson, it steps over long values at
// once, and notices where parsers disagree on which member a key means.
package jsondoc

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxSteps bounds a place's length; what lies deeper has its ancestor's place.
const maxSteps = 12

// document is a checked request body.
type document struct {
	body    []byte
	extents []extent
	// steps are the ways to the values in use. Step 0 is the top level.
	steps []step
	// recent has the members of the last object that was read at each depth, modulo its length.
	recent [4]members
	// err is the first reason to refuse the body.
	err error
}

// step leads from a parent to its member key, or, if that is "", to its item index.
type step struct {
	key                  string
	index, parent, depth int32
}

// Value is a part of a request body. The zero Value is an absent one, on which
// every method works.
type Value struct {
	doc        *document
	start, end int32
	// inner is the first extent that can lie inside the value.
	inner int32
	step  int32
}

func (v Value) first() byte {
	if v.doc == nil {
		return 'n'
	}
	return v.doc.body[v.start]
}

// Exists is false for an absent value and for null.
func (v Value) Exists() bool { return v.first() != 'n' }

// IsString reports whether v is a JSON string.
func (v Value) IsString() bool { return v.first() == '"' }

// IsArray reports whether v is a JSON array.
func (v Value) IsArray() bool { return v.first() == '[' }

// IsObject reports whether v is a JSON object.
func (v Value) IsObject() bool { return v.first() == '{' }

// Raw is the value's JSON, or "" if it does not exist.
func (v Value) Raw() string {
	if !v.Exists() {
		return ""
	}
	return Alias(v.doc.body[v.start:v.end])
}

// String is the value of a string, and "" for anything else.
func (v Value) String() string {
	if !v.IsString() {
		return ""
	}
	return unescape(v.doc.body[v.start+1 : v.end-1])
}

// Get returns an object's member. The request is refused if key, which must be
// in lower case, stands twice or in another case: parsers differ on those.
func (v Value) Get(key string) Value { return v.withStep(v.member(key, false), key) }

// Label returns a string member that is never edited, such as a role. It may
// therefore stand twice, with the same value.
func (v Value) Label(key string) string { return v.member(key, true).String() }

// Last returns a member that is only read and never decides what is checked, so that it may
// stand twice. The last one counts, as it does for most servers.
func (v Value) Last(key string) (last Value) {
	bit := keyBit(key[0], len(key))
	for _, m := range v.candidates(bit) {
		if m.keyBit&bit != 0 && strings.EqualFold(m.name(v.doc), key) {
			last = m.value(v.doc)
		}
	}
	return v.withStep(last, key)
}

// Setting is Last for a member that is read with gjson.
func (v Value) Setting(key string) gjson.Result { return gjson.Parse(v.Last(key).Raw()) }

// LastItem returns the last item of an array.
func (v Value) LastItem() (last Value) {
	for _, item := range v.Entries() {
		last = item
	}
	return last
}

// Has reports whether a member is there and is not null, false or empty.
func (v Value) Has(key string) bool {
	switch v.member(key, true).Raw() {
	case "", "false", "0", `""`, "[]":
		return false
	}
	return true
}

// member returns a value that has no place yet.
func (v Value) member(key string, mayRepeat bool) (found Value) {
	bit := keyBit(key[0], len(key))
	for _, m := range v.candidates(bit) {
		if m.keyBit&bit == 0 {
			continue
		}
		switch name := m.name(v.doc); {
		case name != key:
			if strings.EqualFold(name, key) {
				v.refuse("a key differs from %q only in letter case", key)
			}
		case found.doc == nil:
			found = m.value(v.doc)
		case !mayRepeat || found.Raw() != m.value(v.doc).Raw():
			v.refuse("duplicate key %q", key)
		}
	}
	return found
}

// withStep gives a member of v, if it exists, its place.
func (v Value) withStep(member Value, key string) Value {
	if member.doc != nil {
		member.step = v.stepTo(key, 0)
	}
	return member
}

func (v Value) refuse(format, key string) {
	if v.doc.err != nil {
		return
	}
	place := "the body"
	if v.step != 0 {
		place = string(v.doc.appendPlace(nil, v.step))
	}
	v.doc.err = fmt.Errorf(format+" in %s: the upstream could read other text than was checked", key, place)
}

// Items yields an array's items. An item, and whatever is reached from it,
// knows its place only during its turn of the loop.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsArray() {
			return
		}
		kept := len(v.doc.steps)
		for c, i := v.children(), int32(0); c.next(); i++ {
			v.doc.steps = v.doc.steps[:kept]
			c.value.step = v.stepTo("", i)
			if !yield(c.value) {
				return
			}
		}
	}
}

// Members yields the value of each member of an object whose keys the sender
// chose. They all have the object's place.
func (v Value) Members() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsObject() {
			return
		}
		kept := len(v.doc.steps)
		for c := v.children(); c.next() && yield(c.value); {
			v.doc.steps = v.doc.steps[:kept]
		}
	}
}

func (v Value) stepTo(key string, index int32) int32 {
	depth := v.doc.steps[v.step].depth
	if depth == maxSteps {
		return v.step
	}
	v.doc.steps = append(v.doc.steps, step{key, index, v.step, depth + 1})
	return int32(len(v.doc.steps) - 1)
}

func (d *document) appendPlace(out []byte, at int32) []byte {
	s := d.steps[at]
	if s.parent != 0 {
		out = d.appendPlace(out, s.parent)
	}
	switch {
	case at == 0:
		return out
	case s.key == "":
		return append(strconv.AppendInt(append(out, '['), int64(s.index), 10), ']')
	case s.parent != 0:
		out = append(out, '.')
	}
	return append(out, s.key...)
}

// All yields every member that any parser could take for key. It is for a value
// that is never edited, and that may therefore stand several times.
func (v Value) All(key string) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for name, member := range v.Entries() {
			if int(name.end-name.start) >= len(key)+2 && strings.EqualFold(name.String(), key) {
				member.step = v.stepTo(key, 0)
				if !yield(member) {
					return
				}
			}
		}
	}
}

// Entries yields the key and value of each member of an object, or each item of an array with an absent key.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if v.IsArray() || v.IsObject() {
			for c := v.children(); c.next() && yield(c.key, c.value); {
			}
		}
	}
}

// Inside returns the offsets in the body of what stands between a string's quotation marks.
func (v Value) Inside() (start, end int32) { return v.start + 1, v.end - 1 }

// HasText reports whether v is a string that is not empty.
func (v Value) HasText() bool { return v.IsString() && v.end-v.start > 2 }

// AppendPlace appends the way to v, as in "messages[3].content".
func (v Value) AppendPlace(out []byte) []byte { return v.doc.appendPlace(out, v.step) }

// Err is the first reason, met while reading the body of v, to refuse that body.
func (v Value) Err() error { return v.doc.err }

// cursor goes through the children of an object or array.
type cursor struct {
	// key is absent in an array. Both have their parent's place.
	key, value Value
	at         int
	extent     int32
	inObject   bool
}

func (v Value) children() cursor {
	c := cursor{value: v, at: int(v.start) + 1, extent: v.inner, inObject: v.IsObject()}
	if c.inObject {
		c.key = v
	}
	return c
}

func (c *cursor) next() bool {
	d := c.value.doc
	b := d.body
	i := skipSpace(b, c.at)
	switch b[i] {
	case '}', ']':
		return false
	case ',':
		i = skipSpace(b, i+1)
	}
	if c.inObject {
		end := skipString(b, i)
		c.key.start, c.key.end = int32(i), int32(end)
		i = skipSpace(b, skipSpace(b, end)+1)
	}
	c.value.inner = c.extent
	if int(c.extent) < len(d.extents) && int(d.extents[c.extent].start) == i {
		e := d.extents[c.extent]
		c.value.inner++
		c.at, c.extent = int(e.end), int32(e.next)
	} else {
		c.at = skipShort(b, i)
	}
	c.value.start, c.value.end = int32(i), int32(c.at)
	return true
}

func skipString(b []byte, i int) int {
	for i++; b[i] != '"'; i++ {
		if b[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// skipShort steps over a valid value that has no extent, inside a container.
func skipShort(b []byte, i int) int {
	for depth := 0; ; {
		switch b[i] {
		case '"':
			i = skipString(b, i)
			if depth == 0 {
				return i
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			}
			depth--
		case ',', ' ', '\n', '\r', '\t':
			if depth == 0 {
				return i
			}
		}
		i++
	}
}
