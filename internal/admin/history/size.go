package history

import (
	"unsafe"

	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/evidence/record"
)

// smallMap and mapEntry are about the bytes that a map takes, and each of its entries.
const smallMap, mapEntry = 400, 96

// sizeOf is the memory that keeping r takes, with a quarter more for the
// allocator's rounding.
func sizeOf(r *record.Record) int {
	n := int(unsafe.Sizeof(*r) + 2*unsafe.Sizeof(Entry{}))
	n += lengths(r.ID, r.Method, r.Path, r.Reason, r.UserRequest, r.Model, r.TraceID, r.RequestID)
	n += sizeOfList(r.EarlierMessages, func(text string) int { return len(text) })
	if r.ByRule != nil {
		n += smallMap + mapEntry*len(r.ByRule)
	}
	n += sizeOfList(r.Findings, sizeOfFinding)
	n += sizeOfList(r.Stretches, func(s record.Stretch) int { return lengths(s.Place, s.Opening) })
	n += sizeOfList(r.Edits, func(e record.Edit) int { return len(e.Place) })
	n += sizeOfList(r.Unchecked, func(kind string) int { return len(kind) })
	n += sizeOfList(r.Gaps, func(g record.Gap) int { return len(g.Place) })
	n += sizeOfList(r.Calls, sizeOfCall)
	n += sizeOfList(r.Reviewed, func(v record.Verdict) int { return lengths(v.Call, v.Tool, v.Reason, v.Question) })
	if r.Extra != nil {
		n += smallMap
	}
	if r.Perturb != nil {
		n += int(unsafe.Sizeof(*r.Perturb)) + len(r.Perturb.Answer) + sizeOfList(r.Perturb.Variants, sizeOfVariant)
	}
	return n + n/4
}

func sizeOfFinding(f clean.Finding) int {
	return lengths(f.Place, f.Tool) + f.Bytes() - int(unsafe.Sizeof(f))
}

func sizeOfCall(c check.Objection) int {
	n := lengths(c.Tool, c.Reason, c.Value, c.Arguments, c.ReviewerSaid, c.Call, c.Fingerprint)
	if c.Source != nil {
		n += c.Source.Bytes()
	}
	return n + sizeOfList(c.Values, func(v check.ValueOrigin) int { return lengths(v.Argument, v.Value, v.Origin) })
}

func sizeOfVariant(v perturb.Variant) int {
	return lengths(v.Error, v.Answer) + sizeOfList(v.Lacked, sizeOfFinding) +
		sizeOfList(v.Differences, func(d perturb.Difference) int { return len(d.Values) })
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
