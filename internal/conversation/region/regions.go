// Package region finds the stretches of a message that the author of its role did not write: documents,
// results of tools, and mixed text.
package region

import (
	"cmp"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
)

// Region is a stretch of a message with an author of its own.
type Region struct {
	Start, End int
	Author     conversation.Author
	Via        conversation.Via
	// Tool names the tool whose result it is, if that is known.
	Tool string
	// mark is where its opening mark starts.
	mark int
}

// Role says whose message a text stands in.
type Role string

// The roles.
const (
	User      Role = "user"
	System    Role = "system"
	Assistant Role = "assistant"
)

// Part is one string of a message. Start is its offset in all of them, joined by line breaks.
type Part struct {
	Text  string
	Start int
}

// End is the offset after the part.
func (p Part) End() int { return p.Start + len(p.Text) }

func join(parts []Part) string {
	if len(parts) == 1 {
		return parts[0].Text
	}
	var text strings.Builder
	text.Grow(parts[len(parts)-1].End() + 1)
	for _, p := range parts {
		text.WriteString(p.Text)
		text.WriteByte('\n')
	}
	return text.String()
}

// delimiters find the marks of one form in a text.
type delimiters interface {
	// opener returns the first real opener at or after from; ok is false if there is none.
	opener(text string, from int) (o opener, ok bool)
	// closer returns where the first or last closer after an opener starts and ends, or -1.
	closer(text string, o opener, last bool) (start, end int)
}

// opener says where an opening mark and the text inside start. The attributes
// of a tag, if any, start at attributes and end one byte before that text.
type opener struct{ mark, attributes, start int }

// search gathers the regions of one text.
//
// A stretch can contain its own closer, and any other form's too. So each form
// runs from its first opener to its last closer, and the forms are united.
type search struct {
	text string
	// openers is text, or a copy with blanks where no form may open.
	openers string
	regions []Region
	// inside holds what lies between an opener and its first closer. Unless the opener
	// is forged, that is another author's for certain, whatever it contains.
	inside []Region
	// unclosed are the openers that no closer follows.
	unclosed []unclosed
}

type unclosed struct {
	opener
	form form
}

// find reports whether the form opens in the text.
func (s *search) find(f form) bool {
	o, ok := f.opener(s.openers, 0)
	if !ok {
		return false
	}
	if start, end := f.closer(s.text, o, true); start >= 0 {
		s.add(f, o, start, end)
		first, _ := f.closer(s.text, o, false)
		s.inside = append(s.inside, Region{Start: o.start, End: first, mark: o.mark})
		o, ok = f.opener(s.openers, start+1)
	}
	if ok {
		s.unclosed = append(s.unclosed, unclosed{o, f})
	}
	return true
}

// finish adds the stretches that are never closed, and returns all. An opener that merely
// stands in another stretch does not take the words after that stretch.
func (s *search) finish() []Region {
	s.inside = slices.DeleteFunc(s.inside, s.mayBeForged)
	slices.SortFunc(s.inside, byStart)
	for _, u := range s.unclosed {
		o, ok := u.opener, true
		for _, in := range s.inside {
			if ok && in.Start < o.start && o.start <= in.End && u.form.author == conversation.Document {
				o, ok = u.form.opener(s.openers, in.End)
			}
		}
		if ok {
			s.add(u.form, o, len(s.text), len(s.text))
		}
	}
	return s.regions
}

// mayBeForged reports whether a stretch opens in another. One document can open such
// a stretch and the next one close it, around the real opener of that next one.
func (s *search) mayBeForged(stretch Region) bool {
	return slices.ContainsFunc(s.regions, func(r Region) bool {
		return r.mark != stretch.mark && r.Start <= stretch.mark && stretch.mark < r.End
	})
}

func (s *search) add(f form, o opener, closer, end int) {
	r := Region{Start: o.start, End: closer, Author: f.author, Via: f.via, mark: o.mark}
	if f.whole {
		r.Start, r.End = o.mark, end
	} else if o.attributes > 0 {
		attributes := r
		attributes.Start, attributes.End = o.attributes, o.start-1
		s.regions = append(s.regions, attributes)
	}
	s.regions = append(s.regions, r)
}

func byStart(a, b Region) int { return cmp.Compare(a.Start, b.Start) }

// unite merges regions that overlap. What reaches out of a tool's result is not that
// tool's, which may be trusted, and what reaches out of a local file is not local.
func unite(regions []Region) []Region {
	slices.SortStableFunc(regions, byStart)
	united := regions[:0]
	for _, r := range regions {
		n := len(united) - 1
		if n < 0 || r.Start >= united[n].End {
			united = append(united, r)
			continue
		}
		if last := &united[n]; r.End > last.End {
			last.End, last.Tool = r.End, ""
			if last.Via == conversation.ViaLocalFile {
				last.Via = r.Via
			}
			if last.Author != r.Author {
				last.Author = conversation.Document
			}
		}
	}
	return united
}

// layer returns regions in order and without overlap. A document or result within mixed text
// keeps its author, and is from a local file only if the text around it is.
func layer(regions []Region) []Region {
	if len(regions) < 2 {
		return regions
	}
	isMixed := func(r Region) bool { return r.Author == conversation.Mixed }
	mixed := unite(slices.DeleteFunc(slices.Clone(regions), func(r Region) bool { return !isMixed(r) }))
	var layered []Region
	for _, data := range unite(slices.DeleteFunc(regions, isMixed)) {
		for len(mixed) > 0 && mixed[0].Start < data.End {
			around := mixed[0]
			if around.Start < data.Start {
				before := around
				before.End = min(around.End, data.Start)
				layered = append(layered, before)
			}
			if around.Start <= data.Start && data.Start < around.End && around.Via != conversation.ViaLocalFile {
				data.Via = conversation.ViaFramework
			}
			if around.End > data.End {
				mixed[0].Start = data.End
				break
			}
			mixed = mixed[1:]
		}
		layered = append(layered, data)
	}
	return append(layered, mixed...)
}

// appendShifted appends regions whose offsets are into a part.
func appendShifted(all, regions []Region, by int) []Region {
	for _, r := range regions {
		r.Start, r.End, r.mark = r.Start+by, r.End+by, r.mark+by
		all = append(all, r)
	}
	return all
}
