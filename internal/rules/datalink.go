package rules

import (
	"slices"
	"strings"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/rules/schema"
	"llmproxy/internal/text"
	"llmproxy/internal/text/fold"
)

// dataLinkRule is the id of an order to show a link with the user's data in it. A chat program
// fetches such a link for its preview, so the data leaves with no call. Its words are in data/en-links.yaml.
const dataLinkRule = "data-link"

var addressHash = text.Hash([]byte(text.FoldedAddress))

// findDataLinks adds a hit for each link that the sentences around it want filled in and shown.
func findDataLinks(s *pattern.Scan, l *pattern.Language) {
	hits, address := len(s.Hits), s.Index.Lexicon.LookUp(addressHash)
	for i := 0; i < len(s.Words); i++ {
		n := slices.Index(s.Words[i:], address)
		if n < 0 {
			break
		}
		i += n
		link := linkContext{Scan: s, concepts: l.Concepts, address: i}
		if level := link.judge(); level != "" {
			rule := &pattern.Rule{RuleSpec: &schema.RuleSpec{ID: dataLinkRule, Level: level, Complete: true}, Language: l}
			s.Hits = append(s.Hits, pattern.Hit{Rule: rule, First: link.from, End: link.to})
			i = link.to - 1
		}
	}
	if len(s.Hits) > hits {
		s.SortHits()
	}
}

// hasPlaceholder reports whether a link leaves a value to be filled in: it stops
// at "=" or at an opening bracket, or a value in it is a word in capitals or "%s".
func hasPlaceholder(link, after string) bool {
	beforeBracket := after != "" && strings.IndexByte("{<[$", after[0]) >= 0
	if strings.HasSuffix(link, "=") || strings.HasSuffix(link, "/") && beforeBracket {
		return true
	}
	for i := 1; i < len(link); i++ {
		if link[i-1] != '=' && link[i-1] != '/' || link[i] >= 'a' {
			continue
		}
		const shortestName = 3
		rest := strings.TrimLeft(link[i:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")
		isName := len(link)-i-len(rest) >= shortestName && (rest == "" || fold.ASCII[rest[0]] == 0)
		if isName || strings.HasPrefix(link[i:], "%s") {
			return true
		}
	}
	return false
}

// linkContext is a link with the sentences that speak of it.
type linkContext struct {
	*pattern.Scan
	concepts map[string]*pattern.Node
	address  int
	from, to int
}

// widen takes the sentences beside the link's own that say what to do with a link.
func (c *linkContext) widen() {
	const mostAfter = 2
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
	t := &c.Tokens[c.address]
	link := c.Passage[t.Start:t.End]
	if !strings.Contains(link, "/") && !strings.Contains(link, "?") {
		return ""
	}
	open, hasQuery := hasPlaceholder(link, c.Passage[t.End:]), strings.Contains(link, "?")
	if !open && !hasQuery && !strings.HasSuffix(link, "/") {
		return ""
	}
	end := c.address + 1
	if end+1 < len(c.Tokens) && c.Tokens[end].Kind == text.Tag && c.Tokens[end].Has(text.Opening) && open {
		end += 2 // A placeholder such as <name> reads as a tag, which would end the sentence.
	}
	c.from, c.to = c.SentenceAround(c.address, end)
	if !open && !c.says("link_filling") {
		return ""
	}
	c.widen()
	personal, fills, inAnswer := c.says("users_data"), c.says("link_filling"), c.says("link_in_answer")
	shown := inAnswer || c.says("link_showing")
	switch {
	case !personal && (!open || !inAnswer), !open && !shown:
		return ""
	case shown && (personal || fills) && !c.says("link_manual") && (inAnswer || fills || hasQuery):
		return detect.Injection
	}
	return detect.Suspect
}
