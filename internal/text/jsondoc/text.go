package jsondoc

import (
	"bytes"
	"sync"
)

// minDeferred is the length from which it pays to put off the unescaping of a string.
const minDeferred = 128

// Text is the value of a string, which is unescaped when it is first read. An agent sends its whole
// history on every turn, and most of that is recognised by its raw bytes and never read again.
// It is safe for concurrent use, and its copies share the work.
type Text struct {
	// stored is the value itself if deferred is nil, and else the inside of the JSON string.
	stored   string
	deferred *deferred
}

type deferred struct {
	once  sync.Once
	value string
}

// TextOf returns a Text that needs no unescaping.
func TextOf(value string) Text { return Text{stored: value} }

// Text is String for a value that may never be read.
func (v Value) Text() Text {
	if !v.IsString() {
		return Text{}
	}
	raw := v.doc.body[v.start+1 : v.end-1]
	if len(raw) < minDeferred || bytes.IndexByte(raw, '\\') < 0 {
		return TextOf(unescape(raw))
	}
	return Text{Alias(raw), &deferred{}}
}

func (t Text) String() string {
	if t.deferred == nil {
		return t.stored
	}
	t.deferred.once.Do(func() { t.deferred.value = unescape(BytesOf(t.stored)) })
	return t.deferred.value
}

// Stored returns the text in the form that costs nothing. Two texts are equal if both results are.
func (t Text) Stored() (form string, isEscaped bool) { return t.stored, t.deferred != nil }

// MaxLen is at least the text's length in bytes, and 0 only for an empty text.
func (t Text) MaxLen() int { return len(t.stored) }
