package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
)

// maxFlaggedBytes bounds the findings that Cleaning.Flagged holds of passages with an injection, and again of the others.
const maxFlaggedBytes = 512 << 10

// Flagged is a passage with its distinct findings.
type Flagged struct {
	Place  string              `json:"place,omitzero"`
	Tool   string              `json:"tool,omitzero"`
	Author conversation.Author `json:"author,omitzero"`
	// Findings are shared with the other requests that hold the passage. Use Placed to show one.
	Findings []clean.Finding `json:"findings,omitzero"`
}

// Placed returns one of the passage's findings with its place, tool and author.
func (p Flagged) Placed(f clean.Finding) clean.Finding {
	f.Place, f.Tool, f.Excerpt.Author = p.Place, p.Tool, p.Author
	return f
}

// AddFindings notes what became of a text that was cleaned alone.
func (r *Record) AddFindings(p *conversation.Passage, result sanitize.Result) {
	if len(result.Findings) > 0 {
		r.addPassage(p, result, clean.Describe(p.Text(), result), &flaggedBytes{})
		r.listFindings()
	}
}

// addAllFindings takes the passages last to first, so that old history cannot crowd out the new turn.
func (r *Record) addAllFindings(cleaned *clean.Result) {
	if len(cleaned.Flagged) == 0 {
		return
	}
	r.Flagged = make([]Flagged, 0, len(cleaned.Flagged))
	var used flaggedBytes
	for i := range slices.Backward(cleaned.Flagged) {
		f := &cleaned.Flagged[i]
		r.addPassage(f.Passage, f.Result(), cleaned.Describe(f), &used)
	}
	slices.Reverse(r.Flagged)
	slices.Reverse(r.Edits)
	r.listFindings()
}

// flaggedBytes is what Cleaning.Flagged holds so far.
type flaggedBytes struct{ withInjections, others int }

func (r *Record) addPassage(p *conversation.Passage, result sanitize.Result, described *clean.Description, used *flaggedBytes) {
	if r.ByRule == nil {
		r.ByRule = map[RuleLevel]int{}
	}
	if (result.Passes > 0 || result.Status != sanitize.Clean) && len(r.Edits) < MaxListed {
		r.Edits = append(r.Edits, Edit{p.Place, result.Passes, result.Status})
	}
	bytes := &used.others
	for _, count := range described.Counts {
		r.ByRule[RuleLevel{count.Rule, count.Level}] += count.N
		if count.Level == detect.Injection {
			r.Injections += count.N
			bytes = &used.withInjections
		} else {
			r.Suspects += count.N
		}
	}
	if *bytes >= maxFlaggedBytes {
		return
	}
	*bytes += described.Bytes
	passage := Flagged{Place: p.Place, Author: p.Author, Findings: described.Findings}
	if n := len(r.Flagged); n > 0 && r.Flagged[n-1].Tool == p.ResultOf() {
		passage.Tool = r.Flagged[n-1].Tool
	} else {
		passage.Tool = conversation.Clip(p.ResultOf(), conversation.MaxName)
	}
	r.Flagged = append(r.Flagged, passage)
}

// position is the index of a passage in Cleaning.Flagged, and of a finding in that.
type position struct{ passage, finding int }

// listFindings fills Findings from Flagged, in the request's order.
func (r *Record) listFindings() {
	listed := r.newest(detect.Injection, min(r.Injections, MaxListed))
	listed = append(listed, r.newest(detect.Suspect, min(r.Suspects, maxListedSuspects))...)
	slices.SortFunc(listed, func(a, b position) int { return cmp.Or(a.passage-b.passage, a.finding-b.finding) })
	r.Findings = make([]clean.Finding, len(listed))
	for i, at := range listed {
		passage := r.Flagged[at.passage]
		r.Findings[i] = passage.Placed(passage.Findings[at.finding])
	}
}

// newest chooses at most n findings of a level. One that is like another gets only the room that is left.
func (r *Record) newest(level detect.Level, n int) []position {
	var first, alike []position
	var shapes []uint64
	for i := len(r.Flagged) - 1; i >= 0 && len(first) < n; i-- {
		findings := r.Flagged[i].Findings
		for j := len(findings) - 1; j >= 0 && len(first) < n; j-- {
			switch f := &findings[j]; {
			case f.Level != level:
			case !slices.Contains(shapes, f.Shape):
				first = append(first, position{i, j})
				shapes = append(shapes, f.Shape)
			case len(alike) < n:
				alike = append(alike, position{i, j})
			}
		}
	}
	return append(first, alike[:min(len(alike), n-len(first))]...)
}

// keepSource adds the finding that a call was traced to, which the list may have had no room for.
func (r *Record) keepSource(source *clean.Finding) {
	isSource := func(f clean.Finding) bool {
		return f.Place == source.Place && f.Start == source.Start && f.Rule == source.Rule
	}
	if source != nil && !slices.ContainsFunc(r.Findings, isSource) {
		r.Findings = slices.Insert(r.Findings, 0, *source)
	}
}

// abridge copies a text. Of one longer than limit it keeps both ends, and says how much is missing between them.
func abridge(text string, limit int) string {
	if len(text) <= limit {
		return strings.Clone(text)
	}
	missing := fmt.Sprintf("\n[… %d bytes are not kept in this record …]\n", len(text)-limit)
	return strings.ToValidUTF8(text[:limit/2]+missing+text[len(text)-limit/2:], "")
}
