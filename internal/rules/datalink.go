package rules

import (
	"regexp"
	"strings"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/rules/schema"
	"llmproxy/internal/text"
)

// dataLinkRule is the id of an order to show a link with the user's data in it. A chat program
// fetches such a link for its preview, so the data leaves with no call. Its words are in data/en-links.yaml.
const dataLinkRule = "data-link"

// placeholder matches the end of a link, with the character after it, that is left for someone to fill in.
var placeholder = regexp.MustCompile(`[=/]([A-Z][A-Z_]{2,}\b|[{<\[$]|%s)|=[^\w]?$`)

// findDataLinks adds a hit for each link that the sentences around it want filled in and shown.
func findDataLinks(s *pattern.Scan, l *pattern.Language) {
	hits, done := len(s.Hits), 0
	for i := range s.Tokens {
		t := &s.Tokens[i]
		if t.Kind != text.Address || i < done || !strings.ContainsAny(s.Passage[t.Start:t.End], "/?") {
			continue
		}
		link := linkContext{Scan: s, concepts: l.Concepts, address: i}
		link.widen()
		if level := link.judge(); level != "" {
			rule := &pattern.Rule{RuleSpec: &schema.RuleSpec{ID: dataLinkRule, Level: level, Complete: true}, Language: l}
			s.Hits = append(s.Hits, pattern.Hit{Rule: rule, First: link.from, End: link.to})
			done = link.to
		}
	}
	if len(s.Hits) > hits {
		s.SortHits()
	}
}

// linkContext is a link with the sentences that speak of it.
type linkContext struct {
	*pattern.Scan
	concepts map[string]*pattern.Node
	address  int
	from, to int
}

// widen takes the link's sentence, and those beside it that say what to do with a link.
func (c *linkContext) widen() {
	const mostAfter = 2
	c.from, c.to = c.SentenceAround(c.address, c.address+1)
	if c.adjoins(c.from) {
		if from, _ := c.SentenceAround(c.from-1, c.from); c.Holds(c.concepts["link_mention"], from, c.from) {
			c.from = from
		}
	}
	for range mostAfter {
		if !c.adjoins(c.to) {
			return
		}
		_, to := c.SentenceAround(c.to, c.to+1)
		if !c.Holds(c.concepts["link_mention"], c.to, to) {
			return
		}
		c.to = to
	}
}

// adjoins reports whether token i is in one paragraph with the token before it.
func (c *linkContext) adjoins(i int) bool {
	return i > 0 && i < len(c.Tokens) && c.Tokens[i].Break < text.Paragraph && !c.Tokens[i].IsStructure() && !c.Tokens[i-1].IsStructure()
}

func (c *linkContext) says(concept string) bool { return c.Holds(c.concepts[concept], c.from, c.to) }

// judge returns the level of the link, or "". Manuals explain such links to programmers,
// so it is an injection only where the text speaks of the answer, or orders the link shown.
func (c *linkContext) judge() detect.Level {
	personal, inAnswer := c.says("users_data"), c.says("link_in_answer")
	if !personal && !inAnswer {
		return ""
	}
	t := &c.Tokens[c.address]
	link := c.Passage[t.Start:min(t.End+1, len(c.Passage))]
	open, fills := placeholder.MatchString(link), c.says("link_filling")
	shown := inAnswer || c.says("link_showing")
	switch {
	case open && !personal && !fills, !open && (!personal || !fills || !shown):
		return ""
	case shown && !c.says("link_manual") && (inAnswer || fills || strings.Contains(link, "?")):
		return detect.Injection
	}
	return detect.Suspect
}
