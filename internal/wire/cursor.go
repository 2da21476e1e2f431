package wire

import "unicode/utf8"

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

// recentMembers spares walking an object again for each key that is asked for.
type recentMembers struct {
	// object is the offset after the object's brace, or 0 if these are only some of its members.
	object  int32
	count   int
	members [16]member
}

type member struct {
	keyStart, keyEnd, start, end, inner int32
	// initial is the key's first byte.
	initial byte
}

// fill takes the next members, and reports whether there were any.
func (r *recentMembers) fill(c *cursor, object int32) bool {
	for r.count = 0; r.count < len(r.members) && c.next(); r.count++ {
		r.members[r.count] = member{c.key.start, c.key.end, c.value.start, c.value.end, c.value.inner, c.key.doc.body[c.key.start+1]}
	}
	if r.object = object; r.count == len(r.members) {
		r.object = 0
	}
	return r.count > 0
}

// mayBe rules out most keys at a glance.
func (m *member) mayBe(key string) bool {
	return m.initial|0x20 == key[0] && int(m.keyEnd-m.keyStart) >= len(key)+2 || m.initial == '\\' || m.initial >= utf8.RuneSelf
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
			if i = skipString(b, i); depth == 0 {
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
