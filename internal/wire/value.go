package wire

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// maxSteps bounds a place's length; what lies deeper has its ancestor's place.
const maxSteps = 12

// document is a checked request body.
type document struct {
	body    []byte
	extents []extent
	// steps are the ways to the values in use. Step 0 is the top level.
	steps  []step
	recent recentMembers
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
//
// Unlike gjson, it steps over long values at once, and notices where JSON
// parsers disagree on which member a key means.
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
	return alias(v.doc.body[v.start:v.end])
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
func (v Value) Get(key string) Value { return v.member(key, false) }

// Label returns a string member that is never edited, such as a role. It may
// therefore stand twice, with the same value.
func (v Value) Label(key string) string { return v.member(key, true).String() }

// Has reports whether a member is there and is not null, false or empty.
func (v Value) Has(key string) bool {
	switch v.member(key, true).Raw() {
	case "", "false", "0", `""`, "[]":
		return false
	}
	return true
}

func (v Value) member(key string, mayRepeat bool) (found Value) {
	if !v.IsObject() {
		return found
	}
	recent := &v.doc.recent
	var c cursor
	if recent.object != v.start+1 {
		c = v.children()
		recent.fill(&c, v.start+1)
	}
	for {
		for i := range recent.members[:recent.count] {
			if m := &recent.members[i]; m.mayBe(key) {
				found = v.match(m, key, found, mayRepeat)
			}
		}
		if recent.object != 0 || !recent.fill(&c, 0) {
			break
		}
	}
	if found.doc != nil {
		found.step = v.stepTo(key, 0)
	}
	return found
}

// match returns m's value if it is the first one for key, and else what was found before.
func (v Value) match(m *member, key string, found Value, mayRepeat bool) Value {
	value := Value{doc: v.doc, start: m.start, end: m.end, inner: m.inner}
	switch name := unescape(v.doc.body[m.keyStart+1 : m.keyEnd-1]); {
	case name != key:
		if strings.EqualFold(name, key) {
			v.refuse("a key differs from %q only in letter case", key)
		}
	case found.doc == nil:
		return value
	case !mayRepeat || found.Raw() != value.Raw():
		v.refuse("duplicate key %q", key)
	}
	return found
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
		if !v.IsObject() {
			return
		}
		for c := v.children(); c.next(); {
			if strings.EqualFold(c.key.String(), key) {
				if c.value.step = v.stepTo(key, 0); !yield(c.value) {
					return
				}
			}
		}
	}
}
