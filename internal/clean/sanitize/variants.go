package sanitize

import (
	"maps"
	"slices"

	"llmproxy/internal/detect"
)

// Variant is a request without some of the findings that were left in it.
type Variant struct {
	// Texts maps the index of each result that differs to its new text.
	Texts   map[int]string
	Removed []Removal
}

// Removal is a finding that a variant lacks.
type Removal struct {
	// Result is an index into the results; the finding's offsets are into its Text.
	Result  int
	Finding Finding
}

// Variants returns the first k distinct variants of a request whose passages
// gave these results: without all the findings left in; without each unquoted
// one, if there are several; without the quoted ones. Where an injection is
// tested the suspects stay, since they may be the honest part of the text.
func Variants(results []Result, k int) []Variant {
	var variants []Variant
	add := func(removed []Removal) {
		if len(removed) == 0 || len(variants) >= k {
			return
		}
		v := without(results, removed)
		if !slices.ContainsFunc(variants, func(o Variant) bool { return maps.Equal(o.Texts, v.Texts) }) {
			variants = append(variants, v)
		}
	}
	all := tested(results)
	add(all)
	if unquoted := filter(all, func(r Removal) bool { return !r.Finding.Quoted }); len(unquoted) > 1 {
		for i := 0; i < len(unquoted) && len(variants) < k; i++ {
			if i == 0 || !sameCut(results, unquoted[i-1], unquoted[i]) {
				add(unquoted[i : i+1 : i+1])
			}
		}
	}
	add(filter(all, func(r Removal) bool { return r.Finding.Quoted }))
	return variants
}

func tested(results []Result) []Removal {
	var all []Removal
	for i, r := range results {
		for _, f := range r.Left {
			all = append(all, Removal{Result: i, Finding: f})
		}
	}
	if injections := filter(all, func(r Removal) bool { return r.Finding.Level == detect.Injection }); len(injections) > 0 {
		return injections
	}
	return all
}

func without(results []Result, removed []Removal) Variant {
	v := Variant{Texts: map[int]string{}, Removed: removed}
	var found []Finding
	for i, r := range removed {
		found = append(found, r.Finding)
		if i+1 == len(removed) || removed[i+1].Result != r.Result {
			v.Texts[r.Result], _ = edit(results[r.Result].Text, found)
			found = found[:0]
		}
	}
	return v
}

// sameCut reports whether cutting a or the later b leaves the same text. It
// reads only what lies between them, which keeps a text that repeats one
// sentence from costing a copy for each repeat.
func sameCut(results []Result, a, b Removal) bool {
	if a.Result != b.Result {
		return false
	}
	text := results[a.Result].Text
	aStart, aEnd := withSpace(text, a.Finding.Start, a.Finding.End)
	bStart, bEnd := withSpace(text, b.Finding.Start, b.Finding.End)
	return aStart <= bStart && aEnd <= bEnd && text[aStart:bStart] == text[aEnd:bEnd]
}
