package jsondoc

import (
	"math"
	"slices"
	"unicode/utf8"
)

// members lists those of one object, which spares walking it again for each key that is asked for.
type members struct {
	// object is the offset after the object's brace, and 0 before the first.
	object int32
	// keyBits has the bits of all members.
	keyBits uint64
	list    []member
}

type member struct {
	keyStart, keyEnd, start, end, inner int32
	// keyBit rules out most keys at a glance. It has every bit if the key could be another spelling of any.
	keyBit uint64
}

// keyBit takes an ASCII key. It is the same in both letter cases.
func keyBit(first byte, length int) uint64 { return 1 << ((uint(first%32) + 13*uint(length)) % 64) }

// rawKeyBit takes a key as it stands in the body, with its quotation marks.
func rawKeyBit(raw []byte) uint64 {
	for _, c := range raw {
		if c == '\\' || c >= utf8.RuneSelf {
			return math.MaxUint64
		}
	}
	return keyBit(raw[1], len(raw)-2)
}

// candidates returns members of an object among which are all whose key has this bit. They are valid until another object is read.
func (v Value) candidates(bit uint64) []member {
	if !v.IsObject() {
		return nil
	}
	recent := &v.doc.recent[int(v.doc.steps[v.step].depth)%len(v.doc.recent)]
	if recent.object != v.start+1 {
		recent.fill(v)
	}
	if recent.keyBits&bit == 0 {
		return nil
	}
	return recent.list
}

func (m *members) fill(object Value) {
	const usualCount = 6
	m.object, m.keyBits, m.list = object.start+1, 0, slices.Grow(m.list[:0], usualCount)
	for c := object.children(); c.next(); {
		bit := rawKeyBit(object.doc.body[c.key.start:c.key.end])
		m.list = append(m.list, member{c.key.start, c.key.end, c.value.start, c.value.end, c.value.inner, bit})
		m.keyBits |= bit
	}
}

func (m *member) name(d *document) string {
	raw := d.body[m.keyStart+1 : m.keyEnd-1]
	if m.keyBit != math.MaxUint64 {
		return Alias(raw)
	}
	return unescape(raw)
}

func (m *member) value(d *document) Value {
	return Value{doc: d, start: m.start, end: m.end, inner: m.inner}
}
