package guard

import (
	"slices"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/detect"
	"llmproxy/internal/sanitize"
	"llmproxy/internal/wire"
)

// How much of a request's text a Record keeps, in bytes.
const (
	maxName    = 128
	maxPath    = 512
	maxFound   = 2048
	maxContext = 120
)

// Excerpt is a finding in its surrounding text.
type Excerpt struct {
	Before, Text, After string
	// Cut is true where Text is only the start of the finding.
	Cut bool
}

// recordFindings goes backwards, so that old history cannot crowd out the new turn.
func (x *Exchange) recordFindings() {
	if len(x.flagged) == 0 {
		return
	}
	r := x.Record
	r.ByRule, r.Findings = map[RuleLevel]int{}, make([]Finding, 0, maxListedSuspects)
	for _, f := range slices.Backward(x.flagged) {
		p := &x.request.Passages[f.passage]
		if f.result.Passes > 0 || f.result.Status != sanitize.Clean {
			r.Edits = appendListed(r.Edits, Edit{p.Place, f.result.Passes, f.result.Status})
		}
		for _, finding := range slices.Backward(f.result.Findings) {
			r.ByRule[RuleLevel{finding.Rule, finding.Level}]++
			count, listed := &r.Suspects, maxListedSuspects
			if finding.Level == detect.Injection {
				count, listed = &r.Injections, maxListed
			}
			if *count++; *count <= listed {
				r.Findings = append(r.Findings, placed(finding, p, p.Text))
			}
		}
	}
	slices.Reverse(r.Findings)
	slices.Reverse(r.Edits)
}

// placed describes a finding of passage p, whose offsets are into text.
func placed(f sanitize.Finding, p *wire.Passage, text string) Finding {
	return Finding{
		Rule: f.Rule, Level: f.Level, Action: f.Action, Pass: f.Pass, Start: f.Start, End: f.End,
		Place: p.Place, Tool: clip(resultOf(p), maxName), Excerpt: ExcerptOf(text, f.Start, f.End),
	}
}

// ExcerptOf copies text[start:end] and a little of what surrounds it.
func ExcerptOf(text string, start, end int) Excerpt {
	before, found, after := text[runeStart(text, max(0, start-maxContext)):start], head(text[start:end], maxFound), head(text[end:], maxContext)
	var copied strings.Builder
	copied.Grow(len(before) + len(found) + len(after))
	keep := func(s string) string {
		copied.WriteString(s)
		return copied.String()[copied.Len()-len(s):]
	}
	return Excerpt{Before: keep(before), Text: keep(found), After: keep(after), Cut: end-start > maxFound}
}

// clip copies at most n bytes of s, in whole characters.
func clip(s string, n int) string { return strings.Clone(head(s, n)) }

func head(s string, n int) string {
	if len(s) > n {
		return s[:runeStart(s, n)]
	}
	return s
}

// runeStart moves i back to the start of its character.
func runeStart(s string, i int) int {
	for range utf8.UTFMax - 1 {
		if i > 0 && !utf8.RuneStart(s[i]) {
			i--
		}
	}
	return i
}
