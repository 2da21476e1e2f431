package history

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
)

const (
	findingsBytes = 8 << 20
	// maxTexts bounds the texts that are kept of one shape. One more stands for all the others.
	maxTexts = 256
	// anyNumber stands in that one for each number that differs between them.
	anyNumber = "90817263540918273645"
	// maxLost bounds the sources that are counted without a text. Beyond it they lose the tool's name, which the client chose.
	maxLost = 500
	// textBytes is about what keeping a text takes, beside its letters and its counts.
	textBytes = 160
)

// Number matches a run of digits.
var Number = regexp.MustCompile(`[0-9]+`)

// Findings counts every finding of the last HoursCounted, whether or not Decisions keeps its request. It keeps each
// distinct text once, so repeats take no room. If it must drop a text, it still counts that. Its zero value is ready for use.
type Findings struct {
	mu     sync.Mutex
	shapes map[origin]map[uint64]*shape
	lost   map[Source]counts
	bytes  int
}

// Source is a rule's findings of one level, in one tool's results on one route.
type Source struct {
	Route string       `json:"route"`
	Rule  string       `json:"rule"`
	Tool  string       `json:"tool"`
	Level detect.Level `json:"level"`
}

type origin struct {
	route, tool string
	author      conversation.Author
}

// shape holds the findings of one origin whose texts are the same but for their numbers.
type shape struct {
	// first is the one that came first, and latest the newest request that had any.
	first  clean.Finding
	latest Latest
	// counts are those of first, and others those of the other texts. merged is the text that stands for any beyond maxTexts.
	counts counts
	others map[string]counts
	merged string
	bytes  int
}

// Latest names the newest request that had a finding.
type Latest struct {
	ID, Path string
	Time     time.Time
}

// counts has an entry for each minute in which something came.
type counts []minuteCount

type minuteCount struct{ minute, n int32 }

const minuteCountBytes = 16 // A slice may have twice the room that it uses.

func (c counts) plus(minute int64, n int) counts {
	if last := len(c) - 1; last >= 0 && int64(c[last].minute) == minute {
		c[last].n += int32(n)
		return c
	}
	if len(c) > minutesCounted {
		c = c.compact()
	}
	return append(c, minuteCount{int32(minute), int32(n)})
}

// compact joins the entries of one minute, and keeps no more minutes than are ever shown.
func (c counts) compact() (joined counts) {
	slices.SortFunc(c, func(a, b minuteCount) int { return cmp.Compare(a.minute, b.minute) })
	first := c[len(c)-1].minute - minutesCounted + 1
	for _, entry := range c {
		if entry.minute >= first {
			joined = joined.plus(int64(entry.minute), int(entry.n))
		}
	}
	return joined
}

func (c counts) within(p Period) (n int) {
	for _, entry := range c {
		if int64(entry.minute) >= p.first {
			n += int(entry.n)
		}
	}
	return n
}

// Add counts the findings of a request.
func (s *Findings) Add(r *record.Record) {
	if r.Injections+r.Suspects == 0 {
		return
	}
	passages := r.Flagged
	if passages == nil {
		passages = fromListed(r.Findings)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shapes == nil {
		s.shapes, s.lost = map[origin]map[uint64]*shape{}, map[Source]counts{}
	}
	described := 0
	for _, passage := range passages {
		described += s.addPassage(r, passage)
	}
	if described < r.Injections+r.Suspects {
		s.addUndescribed(r, passages)
	}
	if s.bytes > findingsBytes {
		s.makeRoom()
	}
}

// fromListed serves the recordings that have only the short list of findings.
func fromListed(findings []clean.Finding) (passages []record.Flagged) {
	for _, f := range findings {
		f.Shape = clean.ShapeOf(f.Finding, f.Excerpt.Text)
		passages = append(passages, record.Flagged{Place: f.Place, Tool: f.Tool, Author: f.Excerpt.Author, Findings: []clean.Finding{f}})
	}
	return passages
}

func (s *Findings) addPassage(r *record.Record, passage record.Flagged) (added int) {
	from := origin{r.Route, passage.Tool, passage.Author}
	shapes := s.shapes[from]
	if shapes == nil {
		shapes = map[uint64]*shape{}
		s.shapes[from] = shapes
		s.bytes += smallMap
	}
	minute := minuteOf(r.Time)
	for i := range passage.Findings {
		f := &passage.Findings[i]
		known := shapes[f.Shape]
		if known == nil {
			known = &shape{first: passage.Placed(*f), bytes: f.Bytes() + 2*textBytes + len(r.Path)}
			shapes[f.Shape] = known
			s.bytes += known.bytes
		}
		if !r.Time.Before(known.latest.Time) {
			known.latest = Latest{r.ID, r.Path, r.Time}
		}
		grown := known.count(f.Excerpt.Text, minute, 1+f.Repeats)
		known.bytes += grown
		s.bytes += grown
		added += 1 + f.Repeats
	}
	return added
}

// count returns by how many bytes the shape grows.
func (s *shape) count(text string, minute int64, n int) int {
	if text == s.first.Excerpt.Text {
		before := len(s.counts)
		s.counts = s.counts.plus(minute, n)
		return minuteCountBytes * (len(s.counts) - before)
	}
	if s.others == nil {
		s.others = map[string]counts{}
	}
	old, known := s.others[text]
	if !known && len(s.others) >= maxTexts {
		old, known = s.others[s.merged]
		delete(s.others, s.merged)
		s.merged = mergeNumbers(cmp.Or(s.merged, text), text)
		text = s.merged
	}
	grown := 0
	if !known {
		text = strings.Clone(text) // It shares its memory with the words around it.
		grown = textBytes + len(text)
	}
	s.others[text] = old.plus(minute, n)
	return grown + minuteCountBytes*(len(s.others[text])-len(old))
}

// mergeNumbers returns a, with anyNumber for each number that b has otherwise.
func mergeNumbers(a, b string) string {
	others := Number.FindAllString(b, -1)
	i := -1
	return Number.ReplaceAllStringFunc(a, func(number string) string {
		i++
		if i < len(others) && others[i] == number {
			return number
		}
		return anyNumber
	})
}

// addUndescribed counts the findings that a record had no room for.
func (s *Findings) addUndescribed(r *record.Record, passages []record.Flagged) {
	left := maps.Clone(r.ByRule)
	for _, passage := range passages {
		for _, f := range passage.Findings {
			if kind := (record.RuleLevel{Rule: f.Rule, Level: f.Level}); left[kind] > 0 {
				left[kind] -= 1 + f.Repeats
			}
		}
	}
	for kind, n := range left {
		if n > 0 {
			s.lose(Source{Route: r.Route, Rule: kind.Rule, Level: kind.Level}, counts{}.plus(minuteOf(r.Time), n))
		}
	}
}

func (s *Findings) lose(source Source, lost counts) {
	if s.lost[source] == nil && len(s.lost) >= maxLost {
		source.Tool = ""
	}
	all := s.lost[source]
	for _, entry := range lost {
		all = append(all, entry)
		if len(all) == cap(all) {
			all = all.compact()
			all = slices.Grow(all, len(all)+1)
		}
	}
	s.lost[source] = all
}

// makeRoom drops a quarter of the texts: suspects before injections, and of each those that have not come for longest.
func (s *Findings) makeRoom() {
	type entry struct {
		origin
		key uint64
		*shape
	}
	var all []entry
	for from, shapes := range s.shapes {
		for key, known := range shapes {
			all = append(all, entry{from, key, known})
		}
	}
	week := LastHours(HoursCounted)
	rank := func(e entry) int {
		if e.first.Level == detect.Injection && week.Holds(e.latest.Time) {
			return 1
		}
		return 0
	}
	slices.SortFunc(all, func(a, b entry) int { return cmp.Or(rank(a)-rank(b), a.latest.Time.Compare(b.latest.Time)) })
	for _, e := range all {
		if s.bytes <= findingsBytes*3/4 {
			return
		}
		source := Source{e.route, e.first.Rule, e.tool, e.first.Level}
		s.lose(source, e.counts)
		for _, other := range e.others {
			s.lose(source, other)
		}
		s.bytes -= e.bytes
		delete(s.shapes[e.origin], e.key)
		if len(s.shapes[e.origin]) == 0 {
			delete(s.shapes, e.origin)
			s.bytes -= smallMap
		}
	}
}

// Alike are the findings of one source whose texts are the same but for their numbers.
type Alike struct {
	Source
	// Finding is one of them, and Texts says how often each text came.
	Finding clean.Finding
	Texts   map[string]int
	// HasMore is true if there were more texts than are kept. One of Texts then stands for the others.
	HasMore bool
	Latest  Latest
}

// Within returns the findings of a period, newest first, and the numbers of those whose text is not kept.
func (s *Findings) Within(p Period) (all []Alike, lost map[Source]int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for from, shapes := range s.shapes {
		for _, known := range shapes {
			if !p.Holds(known.latest.Time) {
				continue
			}
			texts := map[string]int{}
			for text, c := range known.others {
				texts[text] = c.within(p)
			}
			texts[known.first.Excerpt.Text] += known.counts.within(p)
			maps.DeleteFunc(texts, func(_ string, n int) bool { return n == 0 })
			source := Source{from.route, known.first.Rule, from.tool, known.first.Level}
			all = append(all, Alike{source, known.first, texts, known.merged != "", known.latest})
		}
	}
	slices.SortFunc(all, func(a, b Alike) int {
		return cmp.Or(b.Latest.Time.Compare(a.Latest.Time), a.Finding.Start-b.Finding.Start, cmp.Compare(a.Finding.Shape, b.Finding.Shape))
	})
	lost = map[Source]int{}
	for source, c := range s.lost {
		if n := c.within(p); n > 0 {
			lost[source] = n
		}
	}
	return all, lost
}
