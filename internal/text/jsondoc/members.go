package jsondoc

import (
	"iter"
	"math"
	"unicode/utf8"
)

// recentMembers spares walking an object again for each key that is asked for.
type recentMembers struct {
	// object is the offset after the object's brace, or 0 if these are only some of its members.
	object int32
	count  int
	// initials has the bits of all members.
	initials uint32
	members  [12]member
}

type member struct {
	keyStart, keyEnd, start, end, inner int32
	// initial has the bit of the key's first letter, or every bit if that could be any letter.
	initial uint32
}

func initialBit(c byte) uint32 {
	if c == '\\' || c >= utf8.RuneSelf {
		return math.MaxUint32
	}
	return 1 << (c % 32) // It is the same in both letter cases.
}

// candidates yields the members of an object whose key may be this one, however it is spelled. It rules out most at a glance.
func (v Value) candidates(key string) iter.Seq[*member] {
	return func(yield func(*member) bool) {
		if !v.IsObject() {
			return
		}
		recent := &v.doc.recent[int(v.doc.steps[v.step].depth)%len(v.doc.recent)]
		if recent.object == v.start+1 {
			recent.each(key, yield)
			return
		}
		c := v.children()
		for object := v.start + 1; recent.fill(&c, object) && recent.each(key, yield) && recent.object == 0; {
			object = 0
		}
	}
}

func (r *recentMembers) each(key string, yield func(*member) bool) bool {
	initial := initialBit(key[0])
	for i := 0; i < r.count && r.initials&initial != 0; i++ {
		m := &r.members[i]
		if m.initial&initial != 0 && int(m.keyEnd-m.keyStart) >= len(key)+2 && !yield(m) {
			return false
		}
	}
	return true
}

// fill takes the next members, and reports whether there were any.
func (r *recentMembers) fill(c *cursor, object int32) bool {
	r.object, r.count, r.initials = object, 0, 0
	for ; r.count < len(r.members) && c.next(); r.count++ {
		initial := initialBit(c.key.doc.body[c.key.start+1])
		r.members[r.count] = member{c.key.start, c.key.end, c.value.start, c.value.end, c.value.inner, initial}
		r.initials |= initial
	}
	if r.count == len(r.members) {
		r.object = 0
	}
	return r.count > 0
}

func (m *member) name(d *document) string { return unescape(d.body[m.keyStart+1 : m.keyEnd-1]) }

func (m *member) value(d *document) Value {
	return Value{doc: d, start: m.start, end: m.end, inner: m.inner}
}
