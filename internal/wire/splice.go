package wire

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"llmproxy/internal/wire/jsondoc"
)

// source is where a passage stands in the body.
type source struct {
	// start and end enclose the inside of a JSON string, or the value that a File's text replaces.
	start, end int32
	// offset is where the passage starts in that string's value. An encoded
	// passage runs to the string's end.
	offset   int32
	encoding encoding
}

func sourceOf(v jsondoc.Value) (at source) {
	at.start, at.end = v.Inside()
	return at
}

// Splice returns the body with the edits made, in one pass. With nothing to
// change it returns the body itself. Of several edits of one passage the last
// counts. It may be called many times, and concurrently.
//
// Every byte outside the edited passages stays. Inside one, the text that an
// edit keeps is spelled with the escapes that the sender used for it.
func (r *Request) Splice(edits []Edit) []byte { return r.Pieces(edits).Join() }

// Pieces is a body in parts, most of which are slices of the body that was edited.
type Pieces [][]byte

// Join copies nothing if there is only one piece.
func (p Pieces) Join() []byte {
	if len(p) == 1 {
		return p[0]
	}
	return bytes.Join(p, nil)
}

// Pieces is Splice without the copy of the body.
func (r *Request) Pieces(edits []Edit) Pieces {
	edits = r.changes(edits)
	s := splicer{body: r.body, out: make(Pieces, 0, 2*len(edits)+1)}
	for _, e := range edits {
		switch at := r.sources[e.Passage]; {
		case at.encoding == wholePart:
			s.out = append(s.out, r.body[s.copied:at.start], r.fileAsText(e, edits))
			s.copied = int(at.end)
		case int(at.end) > s.copied: // Otherwise it has gone with a file that was replaced.
			s.replace(at, r.Passages[e.Passage].Text, e)
		}
	}
	return append(s.out, r.body[s.copied:])
}

// fileAsText takes the edit of a file's text, and all the changes, since one may be to its name.
func (r *Request) fileAsText(e Edit, changes []Edit) []byte {
	f, name := r.fileOf(e.Passage), ""
	if f.name >= 0 {
		name = r.Passages[f.name].Text
		i, edited := slices.BinarySearchFunc(changes, r.sources[f.name].start, func(e Edit, start int32) int { return cmp.Compare(r.sources[e.Passage].start, start) })
		if edited {
			name = changes[i].Kept.Around(changes[i].Text, name)
		}
	}
	return f.asText(name, e.Kept.Around(e.Text, r.Passages[e.Passage].Text))
}

// changes returns the edits that change something, in the order of the body.
func (r *Request) changes(edits []Edit) []Edit {
	edits = slices.Clone(edits)
	slices.Reverse(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		x, y := r.sources[a.Passage], r.sources[b.Passage]
		return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.offset, y.offset))
	})
	edits = slices.CompactFunc(edits, func(a, b Edit) bool { return a.Passage == b.Passage })
	return slices.DeleteFunc(edits, func(e Edit) bool { return e.Text == e.Kept.Inside(r.Passages[e.Passage].Text) })
}

type splicer struct {
	body []byte
	out  Pieces
	// copied is how much of body has been dealt with. If that ends inside a
	// string, offset is how much of the string's value.
	copied, offset int
}

func (s *splicer) replace(at source, old string, e Edit) {
	if at.encoding != plain {
		s.keepUpTo(at, int(at.offset))
		s.out = append(s.out, at.encoding.appendEncoded(nil, e.Kept.Around(e.Text, old)))
		s.copied = int(at.end)
		return
	}
	old = e.Kept.Inside(old)
	shared := SharedEnds(old, e.Text)
	s.keepUpTo(at, int(at.offset)+e.Kept.Start+shared.Start)
	dropped := len(shared.Inside(old))
	raw := s.body[s.copied:at.end]
	raw = raw[:jsondoc.Advance(raw, dropped)]
	if middle := shared.Inside(e.Text); middle != "" {
		// Its escapes take about the share that they took of what it replaces.
		size := len(middle) + min(len(raw)-dropped, 5*len(middle))
		s.out = append(s.out, jsondoc.SpellingOf(raw).Append(make([]byte, 0, size), middle))
	}
	s.copied += len(raw)
	s.offset += dropped
}

// keepUpTo keeps the body up to an offset in a string's value.
func (s *splicer) keepUpTo(at source, offset int) {
	from := s.copied
	if from < int(at.start) {
		from, s.offset = int(at.start), 0
	}
	to := from + jsondoc.Advance(s.body[from:at.end], offset-s.offset)
	s.out = append(s.out, s.body[s.copied:to])
	s.copied, s.offset = to, offset
}

// SharedEnds returns the common prefix and suffix, in whole characters of old.
func SharedEnds(old, edited string) Ends {
	prefix, suffix, most := 0, 0, min(len(old), len(edited))
	for prefix < most && old[prefix] == edited[prefix] {
		prefix++
	}
	for prefix > 0 && prefix < len(old) && !utf8.RuneStart(old[prefix]) {
		prefix--
	}
	for suffix < most-prefix && old[len(old)-1-suffix] == edited[len(edited)-1-suffix] {
		suffix++
	}
	for suffix > 0 && !utf8.RuneStart(old[len(old)-suffix]) {
		suffix--
	}
	return Ends{prefix, suffix}
}
