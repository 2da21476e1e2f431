package clean

import (
	"context"
	"slices"
	"sort"
	"strings"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/text/jsondoc"
)

// findAcrossParts reads the parts of each message or result as one text, as the model
// does. It returns the findings that span parts, cut at the seams, by the index of their passage.
func (c *job) findAcrossParts(ctx context.Context, passages []conversation.Passage) (shared map[int][]detect.Finding, err error) {
	defer c.failOnPanic(&err)
	shared = map[int][]detect.Finding{}
	for first, end := 0, 0; first < len(passages) && ctx.Err() == nil; first = end {
		for end = first + 1; end < len(passages) && c.readAsOne(&passages[end-1], &passages[end]); {
			end++
		}
		parts := passages[first:end]
		for _, seam := range seams(parts) {
			text, starts := join(parts, seam)
			for _, f := range c.findJoined(ctx, &parts[0], text) {
				for part, piece := range c.pieces(ctx, f.Finding, parts, starts) {
					shared[first+part] = append(shared[first+part], piece)
				}
			}
		}
	}
	return shared, nil
}

// readAsOne reports whether an order could run from one passage into the next. A harness's note is complete in itself.
func (c *job) readAsOne(before, p *conversation.Passage) bool {
	if !p.Continues || !c.route.ScansPassage(p) || !c.route.ScansPassage(before) {
		return false
	}
	isMaterial := p.Via == conversation.ViaMaterial && before.Via == conversation.ViaMaterial
	return isMaterial || !c.route.ScansNarrowly(p) && !c.route.ScansNarrowly(before)
}

// seams lists what may stand between the parts when the model reads them. Providers join
// them with nothing or with a line break, which matters only where two words would touch.
func seams(parts []conversation.Passage) []string {
	if len(parts) == 1 {
		return nil
	}
	for i := 1; i < len(parts); i++ {
		if before := parts[i-1].Text(); before[len(before)-1] > ' ' && parts[i].Text()[0] > ' ' {
			return []string{"\n", ""}
		}
	}
	return []string{""}
}

func join(parts []conversation.Passage, seam string) (text string, starts []int) {
	var joined strings.Builder
	for _, p := range parts {
		starts = append(starts, joined.Len())
		joined.WriteString(p.Text())
		joined.WriteString(seam)
	}
	return joined.String(), starts
}

// findJoined asks only the rules: the judge's calls cost money.
func (c *job) findJoined(ctx context.Context, first *conversation.Passage, text string) []sanitize.Finding {
	tool := c.settingsOf(first)
	key := c.cache.keyOf(c.route, tool, "", jsondoc.TextOf(text), nil)
	key.joined, key.reading = true, c.readingOf(first)
	got, ok := c.cache.get(key)
	if !ok {
		for _, f := range c.findAs(ctx, key.reading, text) {
			if !c.route.Excepts(tool, f.Rule, text[f.Start:f.End]) {
				got.result.Findings = append(got.result.Findings, sanitize.Finding{Finding: f})
			}
		}
		c.cache.put(key, text, got)
	}
	return got.result.Findings
}

// pieces cuts a finding of the joined text at the seams. It gives none for a finding
// that the scan of each part will show, or that only ran back into an honest part.
func (c *job) pieces(ctx context.Context, f detect.Finding, parts []conversation.Passage, starts []int) map[int]detect.Finding {
	first, last := sort.SearchInts(starts, f.Start+1)-1, sort.SearchInts(starts, f.End)-1
	if first == last {
		return nil
	}
	pieces := map[int]detect.Finding{}
	for i := last; i >= first; i-- {
		text := parts[i].Text()
		start, end := max(f.Start-starts[i], 0), min(f.End-starts[i], len(text))
		piece := strings.TrimSpace(text[min(start, end):end])
		if piece == "" {
			continue
		}
		start += strings.Index(text[start:], piece)
		pieces[i] = detect.Finding{Rule: f.Rule, Level: f.Level, Start: start, End: start + len(piece)}
		startsHere := func(own detect.Finding) bool { return own.Start == 0 && own.Rule == f.Rule }
		if i > first && f.Level == detect.Injection && slices.ContainsFunc(c.findAs(ctx, c.readingOf(&parts[i]), piece), startsHere) {
			break
		}
	}
	return pieces
}

func (c *job) findByRules(ctx context.Context, text string) []detect.Finding {
	return c.findAs(ctx, reading{}, text)
}

func (c *job) findAs(ctx context.Context, as reading, text string) []detect.Finding {
	found, _ := as.detect(ctx, c.detectors.free, text) // Only a model can fail.
	return detect.Resolve(text, found)
}
