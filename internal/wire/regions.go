package wire

import (
	"cmp"
	"slices"
	"strings"
)

// region is a stretch of a message that its author did not write.
type region struct {
	start, end int
	from       From
}

// delimiters find one kind of document in a text.
type delimiters interface {
	// opener returns the first real opener at or after from; ok is false if there is none.
	opener(text string, from int) (o opener, ok bool)
	// closer returns the start of the first or last closer in text, or -1.
	closer(text string, last bool) int
}

// opener says where a document starts. The attributes of a tag, if any, start
// at attributes and end one byte before the document.
type opener struct{ attributes, start int }

// finder gathers the regions of one message.
type finder struct {
	text    string
	regions []region
	// inside holds what lies between an opener and its first closer. That is a
	// document for certain, whatever it contains.
	inside []region
	// unclosed are the openers that no closer follows.
	unclosed []unclosed
}

type unclosed struct {
	opener
	kind delimiters
}

// findRegions returns the documents in a message, in order and without overlap.
//
// A document can contain its own closer, and any other kind's too. So each
// kind runs from its first opener to its last closer, and the kinds are united.
func findRegions(text string, parts []part, role Origin, markers []Marker) []region {
	f := finder{text: text}
	if strings.IndexByte(text, '<') >= 0 {
		for _, t := range tagsFor(role) {
			f.find(t)
		}
	}
	if len(text) >= shortestTemplate {
		for _, t := range templates {
			f.find(t)
		}
	}
	for _, m := range markers {
		switch {
		case !slices.Contains(m.Roles, role) && (len(m.Roles) > 0 || role != User):
		case m.Tag != "":
			f.find(tag{name: m.Tag})
		case m.After != "":
			f.find(template{after: m.After, before: m.Before})
		}
	}
	f.runToEnd()
	if role == User {
		f.regions = appendAgentResults(f.regions, parts)
	}
	return unite(f.regions)
}

func (f *finder) find(kind delimiters) {
	o, ok := kind.opener(f.text, 0)
	if !ok {
		return
	}
	rest := f.text[o.start:]
	if last := kind.closer(rest, true); last >= 0 {
		f.add(o, o.start+last)
		f.inside = append(f.inside, region{start: o.start, end: o.start + kind.closer(rest, false)})
		if o, ok = kind.opener(f.text, o.start+last+1); !ok {
			return
		}
	}
	f.unclosed = append(f.unclosed, unclosed{o, kind})
}

// runToEnd adds the documents that are never closed. An opener that merely
// stands in another document does not take the words after that document.
func (f *finder) runToEnd() {
	slices.SortFunc(f.inside, byStart)
	for _, u := range f.unclosed {
		o, ok := u.opener, true
		for _, in := range f.inside {
			if ok && in.start < o.start && o.start <= in.end {
				o, ok = u.kind.opener(f.text, in.end)
			}
		}
		if ok {
			f.add(o, len(f.text))
		}
	}
}

func (f *finder) add(o opener, end int) {
	from := From{Origin: Document}
	if o.attributes > 0 {
		f.regions = append(f.regions, region{o.attributes, o.start - 1, from})
	}
	f.regions = append(f.regions, region{o.start, end, from})
}

func byStart(a, b region) int { return cmp.Compare(a.start, b.start) }

// unite merges regions that overlap. What reaches out of a tool's result is
// not that tool's, which may be trusted.
func unite(regions []region) []region {
	slices.SortStableFunc(regions, byStart)
	united := regions[:0]
	for _, r := range regions {
		n := len(united) - 1
		switch {
		case n < 0 || r.start >= united[n].end:
			united = append(united, r)
		case r.end > united[n].end:
			united[n].end, united[n].from = r.end, From{Origin: Document}
		}
	}
	return united
}
