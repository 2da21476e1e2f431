package console

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/judge"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/text/jsondoc"
)

// findingView is a finding with the text that the log leaves out.
type findingView struct {
	clean.Finding
	Before     string          `json:"before"`
	Text       string          `json:"text"`
	After      string          `json:"after"`
	Cut        bool            `json:"cut"`
	MoreBefore bool            `json:"more_before"`
	MoreAfter  bool            `json:"more_after"`
	Author     string          `json:"author"`
	Received   *clean.Received `json:"received"`
	Exception  *exception      `json:"exception"`
}

func viewOf(f clean.Finding) findingView {
	e := f.Excerpt
	return findingView{
		Finding: f, Author: e.Author.String(), Received: f.Received,
		Before: e.Before, Text: e.Text, After: e.After, Cut: e.Cut, MoreBefore: e.MoreBefore, MoreAfter: e.MoreAfter,
	}
}

func withException(route *policy.Route, f clean.Finding, pattern string) findingView {
	view := viewOf(f)
	view.Exception = new(suggest(route, f, pattern))
	return view
}

// counts says how often some findings came, and how many of them the policy in force would cut or block.
// Unknown counts those of which it cannot be told, since their text is not kept or no route takes their path.
type counts struct {
	Count    int `json:"count"`
	StillCut int `json:"still_cut"`
	Unknown  int `json:"unknown"`
}

func (c counts) plus(other counts) counts {
	return counts{c.Count + other.Count, c.StillCut + other.StillCut, c.Unknown + other.Unknown}
}

type total struct {
	history.Source
	counts
}

// group stands for the findings of one source whose texts are the same but for their numbers.
// An agent sends its history again on every turn, so there are far fewer groups than findings.
type group struct {
	total
	// Decision is the id of the newest request that had one.
	Decision string      `json:"decision"`
	Finding  findingView `json:"finding"`
	// Texts counts the different texts, and MoreTexts is true if there were more.
	Texts     int  `json:"texts"`
	MoreTexts bool `json:"more_texts"`
	// RouteNow names the route that takes such requests now.
	RouteNow string `json:"route_now"`

	route *policy.Route
	texts []string
}

type findingList struct {
	list[group]
	selection
	Totals []total `json:"totals"`
}

// findingList puts injections first, and then the most frequent.
func (c *Console) findingList(ctx context.Context, f filter) findingList {
	g := c.guard()
	all, lost := c.findings.Within(f.period)
	named := c.shapesIn(ctx, f.search.id)
	var groups []group
	sums := map[history.Source]counts{}
	for _, alike := range all {
		if !f.showsSource(alike.Source) || f.show == "kept" && !isKept(alike.Finding) {
			continue
		}
		if !named[alike.Finding.Shape] {
			alike.Texts = f.search.among(alike)
		}
		if len(alike.Texts) == 0 {
			continue
		}
		group := groupOf(ctx, g, alike)
		groups = append(groups, group)
		sums[alike.Source] = sums[alike.Source].plus(group.counts)
	}
	for source, n := range lost {
		if f.showsSource(source) && f.search.findsIn(source.Route, source.Rule, source.Tool) {
			sums[source] = sums[source].plus(counts{Count: n, Unknown: n})
		}
	}
	totals := []total{}
	for source, sum := range sums {
		totals = append(totals, total{source, sum})
	}
	slices.SortFunc(totals, func(a, b total) int {
		return cmp.Or(byGravity(a, b), cmp.Compare(a.Route, b.Route), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Tool, b.Tool))
	})
	slices.SortStableFunc(groups, func(a, b group) int { return byGravity(a.total, b.total) })
	return findingList{listOf(groups, f.rows, group.withException), c.find(ctx, f), totals}
}

// shapesIn returns the shapes of the findings that the request with an id lists.
func (c *Console) shapesIn(ctx context.Context, id string) map[uint64]bool {
	shapes := map[uint64]bool{}
	if id == "" {
		return shapes
	}
	if r := c.byID(ctx, id); r != nil {
		for _, f := range r.Findings {
			shapes[cmp.Or(f.Shape, clean.ShapeOf(f.Finding, f.Excerpt.Text))] = true
		}
	}
	return shapes
}

// among returns those of the texts that the search finds.
func (s search) among(alike history.Alike) map[string]int {
	if len(s.words) > 0 {
		e := alike.Finding.Excerpt
		maps.DeleteFunc(alike.Texts, func(text string, _ int) bool {
			return !s.findsIn(alike.Route, alike.Rule, alike.Tool, e.Before+text+e.After)
		})
	}
	return alike.Texts
}

func byGravity(a, b total) int {
	return cmp.Or(oneIf(b.Level == detect.Injection)-oneIf(a.Level == detect.Injection), b.Count-a.Count)
}

func groupOf(ctx context.Context, g *guard.Guard, alike history.Alike) group {
	made := group{
		total: total{Source: alike.Source}, Decision: alike.Latest.ID, Texts: len(alike.Texts), MoreTexts: alike.HasMore,
		route: upstream.RouteNow(g.Policy, alike.Route, alike.Latest.Path), texts: slices.Sorted(maps.Keys(alike.Texts)),
	}
	for text, n := range alike.Texts {
		finding := alike.Finding
		finding.Excerpt.Text = text
		made.Count += n
		if made.route == nil {
			made.Unknown += n
		} else if stillCuts(ctx, g, made.route, finding) {
			made.StillCut += n
		}
	}
	if made.route != nil {
		made.RouteNow = made.route.Name
	}
	shown := alike.Finding
	shown.Received, shown.Place, shown.Repeats = nil, "", 0 // These belong to one request.
	if alike.Texts[shown.Excerpt.Text] == 0 {
		shown.Excerpt.Text = made.texts[0]
	}
	made.Finding = viewOf(shown)
	return made
}

func (g group) withException() group {
	g.Finding = withException(g.route, g.Finding.Finding, commonPattern(g.texts))
	e := g.Finding.Exception
	e.InForce = e.InForce && !slices.ContainsFunc(g.texts, func(text string) bool { return !g.route.Excepts(g.Tool, g.Rule, text) })
	if g.Texts > 1 && e.Entry != "" {
		e.Note = "The entry takes any digits where these texts differ. Do not use it if that number is an account or an amount. " + e.Note
	}
	return g
}

// stillCuts reports whether a route, as it is now and as if enforced, would cut or block a finding.
func stillCuts(ctx context.Context, g *guard.Guard, route *policy.Route, f clean.Finding) bool {
	e := f.Excerpt
	inUserText := e.Author == conversation.Document || e.Author == conversation.Mixed
	passage := conversation.Passage{Author: e.Author, Tool: f.Tool, InUserText: inUserText}
	if !route.ScansPassage(&passage) || isKept(f) {
		return false
	}
	cuts := func(a detect.Action) bool { return a.Edits() || a == detect.Block }
	switchedOff := slices.Contains(route.Detectors.DisableRules, f.Rule) || f.Rule == judge.Rule && route.Detectors.Judge == nil
	// In mixed text, some findings are left in whatever the route's actions are.
	maySpare := e.Author == conversation.Mixed && f.Action == detect.Allow
	if !switchedOff && !maySpare && !route.Excepts(f.Tool, f.Rule, e.Text) {
		return cuts(actionFor(route, f))
	}
	// Another rule may flag the same words, so the excerpt is read again. That asks no judge.
	passage.Value = jsondoc.TextOf(e.Before + e.Text + e.After)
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
