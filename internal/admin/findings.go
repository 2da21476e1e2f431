package admin

import (
	"cmp"
	"slices"

	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/record"
)

// findingView is a finding with the text that the log leaves out.
type findingView struct {
	record.Finding
	Before    string     `json:"before"`
	Text      string     `json:"text"`
	After     string     `json:"after"`
	Cut       bool       `json:"cut"`
	Exception *exception `json:"exception"`
}

func viewOf(f record.Finding) findingView {
	return findingView{Finding: f, Before: f.Excerpt.Before, Text: f.Excerpt.Text, After: f.Excerpt.After, Cut: f.Excerpt.Cut}
}

func withException(route *policy.Route, f record.Finding, lineBreak string) findingView {
	view := viewOf(f)
	view.Exception = new(suggest(route, f, lineBreak))
	return view
}

// distinctFinding stands for all the findings that one exception would drop. An
// agent sends its history again on every turn, so there are far fewer of these.
type distinctFinding struct {
	Route string `json:"route"`
	Count int    `json:"count"`
	// Decision is the id of the newest request that had it.
	Decision string      `json:"decision"`
	Finding  findingView `json:"finding"`
}

// distinctFindings puts injections first, and then the most frequent.
func (c *console) distinctFindings(f filter) list[distinctFinding] {
	type key struct{ route, rule, tool, text string }
	var all []*distinctFinding
	seen := map[key]*distinctFinding{}
	for _, r := range c.history.find(f.matches) {
		for _, finding := range r.Findings {
			if !f.matchesFinding(r, finding) {
				continue
			}
			k := key{r.Route, finding.Rule, finding.Tool, finding.Excerpt.Text}
			if seen[k] == nil {
				seen[k] = &distinctFinding{Route: r.Route, Decision: r.ID, Finding: viewOf(finding)}
				all = append(all, seen[k])
			}
			seen[k].Count++
		}
	}
	slices.SortStableFunc(all, func(a, b *distinctFinding) int {
		return cmp.Or(gravity(b.Finding.Level)-gravity(a.Finding.Level), b.Count-a.Count)
	})
	return listOf(all, func(d *distinctFinding) distinctFinding {
		d.Finding = withException(c.route(d.Route), d.Finding.Finding, exactBreak)
		return *d
	})
}

func gravity(level detect.Level) int {
	if level == detect.Injection {
		return 1
	}
	return 0
}
