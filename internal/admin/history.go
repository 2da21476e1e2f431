package admin

import (
	"slices"
	"sync"
	"unsafe"

	"llmproxy/internal/record"
)

// history keeps the newest records, within 16 MiB. It has three shelves, so that
// a flood of ordinary requests cannot push out the few that matter.
type history struct {
	mu                  sync.Mutex
	acted, noted, plain shelf
}

func newHistory() *history {
	return &history{acted: shelf{limit: 11 << 20}, noted: shelf{limit: 4 << 20}, plain: shelf{limit: 1 << 20}}
}

func (h *history) add(r *record.Record) {
	s, size := h.shelfFor(r), sizeOf(r)
	h.mu.Lock()
	defer h.mu.Unlock()
	s.add(r, size)
}

func (h *history) shelfFor(r *record.Record) *shelf {
	switch {
	case verdict(r) != record.Passed, r.Injections > 0, len(r.Calls) > 0, r.Perturb != nil && r.Perturb.Outcome == record.Diverged:
		return &h.acted
	case r.Suspects > 0, len(r.Unchecked) > 0, r.Code != "":
		return &h.noted
	default:
		return &h.plain
	}
}

// find returns the records that match, newest first.
func (h *history) find(match func(*record.Record) bool) []*record.Record {
	h.mu.Lock()
	all := slices.Concat(h.acted.items, h.noted.items, h.plain.items)
	h.mu.Unlock()
	var found []*record.Record
	for _, item := range all {
		if match(item.record) {
			found = append(found, item.record)
		}
	}
	slices.SortFunc(found, func(a, b *record.Record) int { return b.Time.Compare(a.Time) })
	return found
}

// shelf is a queue that holds at most limit bytes.
type shelf struct {
	items        []shelved
	bytes, limit int
}

type shelved struct {
	record *record.Record
	size   int
}

func (s *shelf) add(r *record.Record, size int) {
	if size > s.limit {
		return
	}
	s.items, s.bytes = append(s.items, shelved{r, size}), s.bytes+size
	for s.bytes > s.limit {
		s.bytes -= s.items[0].size
		s.items[0], s.items = shelved{}, s.items[1:]
	}
}

// sizeOf is the memory that keeping r takes, with a quarter more for the
// allocator's rounding.
func sizeOf(r *record.Record) int {
	const smallMap, mapEntry = 400, 96
	n := int(unsafe.Sizeof(*r)+2*unsafe.Sizeof(shelved{})) + lengths(r.ID, r.Method, r.Path, r.Reason)
	if r.ByRule != nil {
		n += smallMap + mapEntry*len(r.ByRule)
	}
	n += sizeOfList(r.Findings, sizeOfFinding)
	n += sizeOfList(r.Edits, func(e record.Edit) int { return len(e.Place) })
	n += sizeOfList(r.Unchecked, func(kind string) int { return len(kind) })
	n += sizeOfList(r.Gaps, func(g record.Gap) int { return len(g.Place) })
	n += sizeOfList(r.Calls, func(c record.CallCheck) int { return lengths(c.Tool, c.Reason, c.Value) })
	if r.Perturb != nil {
		n += int(unsafe.Sizeof(*r.Perturb)) + sizeOfList(r.Perturb.Variants, sizeOfVariant)
	}
	return n + n/4
}

func sizeOfFinding(f record.Finding) int {
	return lengths(f.Place, f.Tool, f.Excerpt.Before, f.Excerpt.Text, f.Excerpt.After)
}

func sizeOfVariant(v record.Variant) int {
	return len(v.Error) + sizeOfList(v.Lacked, sizeOfFinding) + sizeOfList(v.Differences, func(d record.Difference) int { return len(d.Values) })
}

// sizeOfList takes a function that gives the size of what an item points to.
func sizeOfList[T any](list []T, behind func(T) int) int {
	var item T
	n := cap(list) * int(unsafe.Sizeof(item))
	for _, item := range list {
		n += behind(item)
	}
	return n
}

func lengths(texts ...string) (n int) {
	for _, text := range texts {
		n += len(text)
	}
	return n
}
