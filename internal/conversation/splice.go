package conversation

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"llmproxy/internal/text/jsondoc"
)

// Source is where a passage stands in the body.
type Source struct {
	// Start and End enclose the inside of a JSON string, or the value that a File's text replaces.
	Start, End int32
	// Offset is where the passage starts in that string's value. An encoded
	// passage runs to the string's end.
	Offset   int32
	Encoding Encoding
}

// Splice returns the body with the edits made, in one pass. With nothing to
// change it returns the body itself. Of several edits of one passage the last
// counts. It may be called many times, and concurrently.
//
// Every byte outside the edited passages stays. Inside one, the text that an
// edit keeps is spelled with the escapes that the sender used for it.
func (c *Conversation) Splice(edits []Edit) []byte { return c.Pieces(edits).Join() }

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
func (c *Conversation) Pieces(edits []Edit) Pieces {
	edits = c.changes(edits)
	s := splicer{body: c.Body, out: make(Pieces, 0, 2*len(edits)+1)}
	for _, e := range edits {
		switch at := c.Passages[e.Passage].Source; {
		case at.Encoding == WholePart:
			s.out = append(s.out, c.Body[s.copied:at.Start], c.fileAsText(e, edits))
			s.copied = int(at.End)
		case int(at.End) > s.copied: // Otherwise it has gone with a file that was replaced.
			s.replace(at, c.Passages[e.Passage].Text, e)
		}
	}
	return append(s.out, c.Body[s.copied:])
}

// fileAsText takes the edit of a file's text, and all the changes, since one may be to its name.
func (c *Conversation) fileAsText(e Edit, changes []Edit) []byte {
	f, name := c.fileOf(e.Passage), ""
	if f.Name >= 0 {
		name = c.Passages[f.Name].Text
		i, edited := slices.BinarySearchFunc(changes, c.Passages[f.Name].Source.Start, func(e Edit, start int32) int { return cmp.Compare(c.Passages[e.Passage].Source.Start, start) })
		if edited {
			name = changes[i].Kept.Around(changes[i].Text, name)
		}
	}
	return f.asText(name, e.Kept.Around(e.Text, c.Passages[e.Passage].Text))
}

// changes returns the edits that change something, in the order of the body.
func (c *Conversation) changes(edits []Edit) []Edit {
	edits = slices.Clone(edits)
	slices.Reverse(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		x, y := c.Passages[a.Passage].Source, c.Passages[b.Passage].Source
		return cmp.Or(cmp.Compare(x.Start, y.Start), cmp.Compare(x.Offset, y.Offset))
	})
	edits = slices.CompactFunc(edits, func(a, b Edit) bool { return a.Passage == b.Passage })
	return slices.DeleteFunc(edits, func(e Edit) bool { return e.Text == e.Kept.Inside(c.Passages[e.Passage].Text) })
}

type splicer struct {
	body []byte
	out  Pieces
	// copied is how much of body has been dealt with. If that ends inside a
	// string, offset is how much of the string's value.
	copied, offset int
}

func (s *splicer) replace(at Source, old string, e Edit) {
	if at.Encoding != Plain {
		s.keepUpTo(at, int(at.Offset))
		s.out = append(s.out, at.Encoding.appendEncoded(nil, e.Kept.Around(e.Text, old)))
		s.copied = int(at.End)
		return
	}
	old = e.Kept.Inside(old)
	shared := SharedEnds(old, e.Text)
	s.keepUpTo(at, int(at.Offset)+e.Kept.Start+shared.Start)
	dropped := len(shared.Inside(old))
	raw := s.body[s.copied:at.End]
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
func (s *splicer) keepUpTo(at Source, offset int) {
	from := s.copied
	if from < int(at.Start) {
		from, s.offset = int(at.Start), 0
	}
	to := from + jsondoc.Advance(s.body[from:at.End], offset-s.offset)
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
