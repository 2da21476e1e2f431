package conversation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"llmproxy/internal/document"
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
	// Charset is that of an encoded text file.
	Charset document.Charset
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
	for _, e := range c.place(edits) {
		switch {
		case e.file != nil:
			s.replaceEncoded(e.at, e.file)
		case e.at.Encoding == WholePart:
			s.out = append(s.out, c.Body[s.copied:e.at.Start], c.fileAsText(*e.Edit, edits))
			s.copied = int(e.at.End)
		case int(e.at.End) > s.copied: // Otherwise it has gone with a file that was replaced.
			s.replace(e.at, c.Passages[e.Passage].Text(), *e.Edit)
		}
	}
	return append(s.out, c.Body[s.copied:])
}

// placedEdit is an edit, and the place in the body that it changes.
type placedEdit struct {
	*Edit
	at Source
	// file is the edited Office file, or nil.
	file []byte
}

// place returns edits in the order of their places. An Office file's edit changes only its data, which may follow its name.
func (c *Conversation) place(edits []Edit) []placedEdit {
	placed := make([]placedEdit, len(edits))
	for i, e := range edits {
		placed[i] = placedEdit{Edit: &edits[i], at: c.Passages[e.Passage].Source}
		if placed[i].at.Encoding != WholePart {
			continue
		}
		f := c.fileOf(e.Passage)
		if file := f.edited(e.Changes); file != nil {
			placed[i].file, placed[i].at = file, f.At
			placed[i].at.Encoding = f.At.Encoding.ForData(f.Data)
		}
	}
	if len(c.Files) > 0 {
		slices.SortStableFunc(placed, func(a, b placedEdit) int { return cmp.Compare(a.at.Start, b.at.Start) })
	}
	return placed
}

// fileAsText takes the edit of a file's text, and all the changes, since one may be to its name.
func (c *Conversation) fileAsText(e Edit, changes []Edit) []byte {
	f, name := c.fileOf(e.Passage), ""
	if f.Name >= 0 {
		name = c.Passages[f.Name].Text()
		byStart := func(e Edit, start int32) int { return cmp.Compare(c.Passages[e.Passage].Source.Start, start) }
		i, edited := slices.BinarySearchFunc(changes, c.Passages[f.Name].Source.Start, byStart)
		if edited {
			name = changes[i].Kept.Around(changes[i].Text, name)
		}
	}
	return f.asText(name, f.cleanedText(c.Passages[e.Passage].Text(), e))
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
	return slices.DeleteFunc(edits, func(e Edit) bool { return e.Text == e.Kept.Inside(c.Passages[e.Passage].Text()) })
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
		s.replaceEncoded(at, s.textFile(at, e.Kept.Around(e.Text, old)))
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

func (s *splicer) replaceEncoded(at Source, file []byte) {
	s.keepUpTo(at, int(at.Offset))
	s.out = append(s.out, at.Encoding.appendEncoded(nil, file))
	s.copied = int(at.End)
}

// textFile returns the bytes of the text file at a place, with a new text.
func (s *splicer) textFile(at Source, text string) []byte {
	if at.Charset == 0 {
		return []byte(text)
	}
	// The string and the file in it have both been decoded before.
	var data string
	_ = json.Unmarshal(s.body[at.Start-1:at.End+1], &data)
	original, _ := at.Encoding.Decode(data[at.Offset:])
	return at.Charset.EncodeEdited(text, original)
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
