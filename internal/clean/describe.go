package clean

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/document/content"
)

const (
	// maxSingle is how many findings a passage may have before those with the same text are described as one.
	maxSingle = 50
	// maxDescribed bounds the findings of one Description.
	maxDescribed = 500
	// describedBytes is about what one of them takes, with the words around it before and after cleaning.
	describedBytes = 1 << 10
)

// Description is what the record keeps of a passage's findings. It is made once for a cached
// passage, and shared by all the requests that hold that, so nobody may change it.
type Description struct {
	// Findings are in the order of the text. They lack Place, Tool and the author, which differ between requests.
	Findings []Finding
	// Counts are of all findings, also of those that Findings has no room for.
	Counts []Count
	// Bytes is about the memory that it takes.
	Bytes int
}

// Count is the number of a rule's findings of one level.
type Count struct {
	Rule  string
	Level detect.Level
	N     int
}

// Received is what stands around the place of a finding in the text that goes upstream.
type Received struct {
	Text string `json:"text"`
	// MoreBefore and MoreAfter are true where that text goes on.
	MoreBefore bool `json:"more_before,omitzero"`
	MoreAfter  bool `json:"more_after,omitzero"`
	// Whole is true for a passage that would not come clean. Text takes its place, unless the request is refused.
	Whole bool `json:"whole,omitzero"`
}

// Describe describes the findings of a passage of this request.
func (r *Result) Describe(f *Flagged) *Description {
	mayShare := f.memo != nil && !f.spared
	if mayShare {
		if known := f.memo.description.Load(); known != nil {
			return known
		}
	}
	d := Describe(f.Text(), f.ResultWithText())
	if r.Request.ContentOf(f.Index) != nil {
		for _, finding := range d.Findings {
			if finding.Received != nil {
				finding.Received.Text = content.WithoutEmptyLabels(finding.Received.Text)
			}
		}
	}
	if mayShare {
		f.memo.description.Store(d)
	}
	return d
}

// Describe describes the findings of a text. result.Text must be the whole text after cleaning.
func Describe(text string, result sanitize.Result) *Description {
	d := &Description{}
	for _, f := range result.Findings {
		i := slices.IndexFunc(d.Counts, func(c Count) bool { return c.Rule == f.Rule && c.Level == f.Level })
		if i < 0 {
			i = len(d.Counts)
			d.Counts = append(d.Counts, Count{Rule: f.Rule, Level: f.Level})
		}
		d.Counts[i].N++
	}
	d.Findings = distinct(text, result.Findings)
	cuts := cutsIn(text, result)
	for i := range d.Findings {
		f := &d.Findings[i]
		f.Excerpt = conversation.ExcerptOf(text, f.Start, f.End)
		f.Received = received(result, cuts, f.Finding)
		d.Bytes += f.Bytes()
	}
	return d
}

// distinct counts repeated texts, and keeps at most maxDescribed findings: of each shape one, before any second.
func distinct(text string, found []sanitize.Finding) []Finding {
	type key struct {
		shape uint64
		text  string
	}
	all := make([]Finding, 0, min(len(found), maxSingle))
	first := map[key]int{}
	for _, f := range found {
		k := key{ShapeOf(f, text[f.Start:f.End]), text[f.Start:f.End]}
		if len(found) > maxSingle {
			if i, seen := first[k]; seen {
				all[i].Repeats++
				continue
			}
			first[k] = len(all)
		}
		all = append(all, Finding{Finding: f, Shape: k.shape})
	}
	if len(all) <= maxDescribed {
		return all
	}
	rank, seen := map[int]int{}, map[uint64]bool{}
	for _, f := range all {
		if seen[f.Shape] {
			rank[f.Start] += 2
		}
		if f.Level != detect.Injection {
			rank[f.Start]++
		}
		seen[f.Shape] = true
	}
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(rank[a.Start], rank[b.Start]) })
	return slices.SortedStableFunc(slices.Values(all[:maxDescribed]), func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
}

// ShapeOf is the same for the findings of one rule, level and action whose texts differ only in their numbers.
func ShapeOf(f sanitize.Finding, text string) uint64 {
	shape := fmt.Appendf(make([]byte, 0, 256), "%s %s %s ", f.Rule, f.Level, f.Action)
	for _, c := range []byte(text) {
		if c < '0' || c > '9' {
			shape = append(shape, c)
		} else if shape[len(shape)-1] != '0' {
			shape = append(shape, '0')
		}
	}
	sum := sha256.Sum256(shape)
	return binary.BigEndian.Uint64(sum[:]) >> 11 // A number in JSON is exact up to 53 bits.
}

// cut is a run of edited findings. It ends at end in the original text, and from and to enclose its place in the cleaned one.
type cut struct{ end, from, to int }

// cutsIn finds the place of each cut by the text that stayed between them, which the cleaned text has in the same order.
func cutsIn(text string, result sanitize.Result) (cuts []cut) {
	if result.Passes == 0 || result.Status != sanitize.Clean {
		return nil
	}
	done, at := 0, 0
	skip := func(kept string) {
		if len(cuts) > 0 {
			at += max(0, strings.Index(result.Text[at:], kept))
			cuts[len(cuts)-1].to = at
		}
		at = min(at+len(kept), len(result.Text))
	}
	for _, f := range result.Findings {
		if !f.Action.Edits() || f.End <= done {
			continue
		}
		kept := strings.TrimRight(text[done:max(done, f.Start)], " ")
		if len(cuts) > 0 {
			kept = strings.TrimLeft(kept, " ")
		}
		if kept != "" || len(cuts) == 0 {
			skip(kept)
			cuts = append(cuts, cut{from: at, to: len(result.Text)})
		}
		done = f.End
		cuts[len(cuts)-1].end = done
	}
	if rest := strings.Trim(text[done:], " "); rest != "" {
		skip(rest)
	}
	return cuts
}

// received returns nil for a finding that was left in.
func received(result sanitize.Result, cuts []cut, f sanitize.Finding) *Received {
	if result.Status != sanitize.Clean {
		return &Received{Text: sanitize.Removed, Whole: true}
	}
	i, _ := slices.BinarySearchFunc(cuts, f.End, func(c cut, end int) int { return cmp.Compare(c.end, end) })
	if !f.Action.Edits() || i == len(cuts) {
		return nil
	}
	e := conversation.ExcerptOf(result.Text, cuts[i].from, cuts[i].to)
	if e.Cut {
		e.After, e.MoreAfter = "", true
	}
	return &Received{Text: e.Before + e.Text + e.After, MoreBefore: e.MoreBefore, MoreAfter: e.MoreAfter}
}

// DescribedBytes is about the memory that the descriptions of all findings take while the request's record holds them.
func (r *Result) DescribedBytes() (n int) {
	for i := range r.Flagged {
		n += describedBytes * min(len(r.Flagged[i].result.Findings), maxDescribed)
	}
	return n
}
