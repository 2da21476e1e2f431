package console

import (
	"cmp"
	"context"
	"slices"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/judge"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
)

// findingView is a finding with the text that the log leaves out.
type findingView struct {
	clean.Finding
	Before     string        `json:"before"`
	Text       string        `json:"text"`
	After      string        `json:"after"`
	Cut        bool          `json:"cut"`
	MoreBefore bool          `json:"more_before"`
	MoreAfter  bool          `json:"more_after"`
	Received   *receivedView `json:"received"`
	Exception  *exception    `json:"exception"`
}

func viewOf(f clean.Finding) findingView {
	e := f.Excerpt
	return findingView{Finding: f, Before: e.Before, Text: e.Text, After: e.After, Cut: e.Cut, MoreBefore: e.MoreBefore, MoreAfter: e.MoreAfter}
}

func withException(route *policy.Route, f clean.Finding, pattern string) findingView {
	view := viewOf(f)
	view.Exception = new(suggest(route, f, pattern))
	return view
}

// source is a rule's findings of one level, in one tool's results on one route.
type source struct {
	Route string       `json:"route"`
	Rule  string       `json:"rule"`
	Tool  string       `json:"tool"`
	Level detect.Level `json:"level"`
}

// counts says how often some findings came, and how many of them the policy in force would cut or block.
type counts struct {
	Count    int `json:"count"`
	StillCut int `json:"still_cut"`
}

type total struct {
	source
	counts
}

// group stands for the findings of one source whose texts are the same but for their numbers.
// An agent sends its history again on every turn, so there are far fewer groups than findings.
type group struct {
	source
	counts
	// Decision is the id of the newest request that had one, and Finding is from there.
	Decision string      `json:"decision"`
	Finding  findingView `json:"finding"`
	Texts    int         `json:"texts"`
	texts    []string
}

type findingList struct {
	list[group]
	selection
	Totals []*total `json:"totals"`
}

// findingList puts injections first, and then the most frequent.
func (c *Console) findingList(ctx context.Context, f filter) findingList {
	g, found := c.guard(), c.find(f)
	groups := groupFindings(ctx, g, f, found.records)
	totals, bySource := []*total{}, map[source]*total{}
	for _, group := range groups {
		if bySource[group.source] == nil {
			bySource[group.source] = &total{source: group.source}
			totals = append(totals, bySource[group.source])
		}
		bySource[group.source].Count += group.Count
		bySource[group.source].StillCut += group.StillCut
	}
	slices.SortStableFunc(totals, func(a, b *total) int { return byGravity(*a, *b) })
	slices.SortStableFunc(groups, func(a, b *group) int { return byGravity(total{a.source, a.counts}, total{b.source, b.counts}) })
	return findingList{listOf(groups, f.rows, func(group *group) group { return group.withException(routeOf(g, group.Route)) }), found, totals}
}

func byGravity(a, b total) int {
	return cmp.Or(oneIf(b.Level == detect.Injection)-oneIf(a.Level == detect.Injection), b.Count-a.Count)
}

func groupFindings(ctx context.Context, g *guard.Guard, f filter, records []*record.Record) (groups []*group) {
	type key struct {
		source
		text string
	}
	type member struct {
		*group
		stillCut bool
	}
	byShape, byText := map[key]*group{}, map[key]member{}
	for _, r := range records {
		for _, finding := range r.Findings {
			if !f.matchesFinding(r, finding) {
				continue
			}
			exact := key{source{r.Route, finding.Rule, finding.Tool, finding.Level}, finding.Excerpt.Text}
			m, known := byText[exact]
			if !known {
				shape := key{exact.source, number.ReplaceAllString(exact.text, "0")}
				if byShape[shape] == nil {
					byShape[shape] = &group{source: exact.source, Decision: r.ID, Finding: viewOf(finding)}
					groups = append(groups, byShape[shape])
				}
				m = member{byShape[shape], stillCuts(ctx, g, routeOf(g, r.Route), finding)}
				byText[exact], m.texts = m, append(m.texts, exact.text)
			}
			m.Count++
			m.StillCut += oneIf(m.stillCut)
		}
	}
	return groups
}

func (g group) withException(route *policy.Route) group {
	g.Texts, g.Finding = len(g.texts), withException(route, g.Finding.Finding, commonPattern(g.texts))
	e := g.Finding.Exception
	e.InForce = e.InForce && !slices.ContainsFunc(g.texts, func(text string) bool { return !route.Excepts(g.Tool, g.Rule, text) })
	if g.Texts > 1 && e.Entry != "" {
		e.Note = "The entry takes any digits where these texts differ. Do not use it if that number is an account or an amount. " + e.Note
	}
	return g
}

// stillCuts reports whether a route, as it is now and as if enforced, would cut or block a finding.
func stillCuts(ctx context.Context, g *guard.Guard, route *policy.Route, f clean.Finding) bool {
	e := f.Excerpt
	scanned := route != nil && (route.Scans(e.Author, f.Tool) || e.Author == conversation.Document && route.Scans(conversation.User, ""))
	if !scanned || isKept(f) {
		return false
	}
	cuts := func(a detect.Action) bool { return edits(a) || a == detect.Block }
	dropped := route.Excepts(f.Tool, f.Rule, e.Text) || slices.Contains(route.Detectors.DisableRules, f.Rule) || f.Rule == judge.Rule && route.Detectors.Judge == nil
	if !dropped {
		return cuts(actionFor(route, f))
	}
	// Another rule may flag the same words, so the excerpt is read again. That asks no judge.
	passage := conversation.Passage{Text: e.Before + e.Text + e.After, Author: e.Author, Tool: f.Tool, InUserText: e.Author == conversation.Document}
	again, _ := g.Cleaner.Request(ctx, route, &conversation.Conversation{Passages: []conversation.Passage{passage}}, false)
	return len(again.Flagged) > 0 && slices.ContainsFunc(again.Flagged[0].Result().Findings, func(other sanitize.Finding) bool {
		return cuts(other.Action) && other.Start < len(e.Before)+len(e.Text) && other.End > len(e.Before)
	})
}

func actionFor(route *policy.Route, f clean.Finding) detect.Action {
	onInjection, onSuspect := route.OnInjection, route.OnSuspect
	if f.Tool != "" {
		settings := route.Tool(f.Tool)
		onInjection, onSuspect = settings.OnInjection, settings.OnSuspect
	}
	if f.Level == detect.Injection {
		return onInjection
	}
	return onSuspect
}
