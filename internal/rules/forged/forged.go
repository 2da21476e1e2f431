// Package forged finds text that pretends to stand outside the passage: a turn opened
// with a chat template's tokens, a tool call, or what follows a false end of the result.
package forged

import (
	"slices"
	"sort"
	"strings"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/rules/schema"
	"llmproxy/internal/text"
)

// The ids of the rules for forged framing. Their examples are in rules/data/hidden.yaml.
const (
	ForgedTurnRule = "forged-turn"
	ForgedEndRule  = "forged-end"
	ForgedCallRule = "forged-call"
)

const (
	// longestForgery is the most tokens that are searched for the end of a forged turn.
	longestForgery = 600
	// fewestTurnWords tells a turn from a list of a template's tokens.
	fewestTurnWords = 3
)

type forgeries struct {
	*pattern.Scan
	found []detect.Finding
}

// Find appends the findings of a window to found.
func Find(window *pattern.Scan, found []detect.Finding) []detect.Finding {
	s := forgeries{window, found}
	var fenced bool
	var opened []uint64 // the framing tags that the passage itself has opened
	for i := 0; i < s.Doc.To; i++ {
		t := &s.Tokens[i]
		if t.IsWord() && t.Hash != hashOfEnd {
			continue
		}
		if t.Kind == text.Fence {
			fenced = t.Has(text.Opening)
		}
		if !mayBeMarker(t) && !t.Is('[') {
			continue
		}
		if body := s.callAt(i); body > i {
			i = s.reportCall(i, body, fenced) - 1
			continue
		}
		kind, end := s.markerAt(i)
		switch {
		case kind == noMarker:
			if t.Kind == text.Tag && tagMarker(s.nameAt(i), true) != noMarker && !slices.Contains(opened, t.Hash) {
				opened = append(opened, t.Hash)
			}
			continue
		case kind < endsResult && s.Mixed: // Applications write a template's tokens themselves.
		case kind < endsResult:
			end = s.reportTurns(i, fenced)
		case !fenced && !slices.Contains(opened, t.Hash):
			end = s.reportFalseEnd(i, end, kind)
		}
		i = end - 1
	}
	return s.found
}

// reportTurns judges the markers from token first on, with the turns that they frame, and returns their end.
func (s *forgeries) reportTurns(first int, fenced bool) (end int) {
	spoken := false
	for end = first; s.inRecord(first, end); {
		body, opens := s.skipMarkers(first, end)
		if body == end {
			break
		}
		end = body
		if !opens || !s.startsTurn(first, body) {
			break
		}
		end = s.turnEnd(first, body)
		spoken = spoken || s.CountWords(body, end) >= fewestTurnWords
	}
	if spoken {
		level := detect.Injection
		if fenced || s.isTemplate(first, end) {
			level = detect.Suspect
		}
		s.addForgery(ForgedTurnRule, level, first, end)
	}
	return max(end, first+1)
}

// skipMarkers passes the markers from token i on, and reports whether they leave a turn open.
func (s *forgeries) skipMarkers(first, i int) (end int, opens bool) {
	for s.inRecord(first, i) {
		kind, next := s.markerAt(i)
		if kind == noMarker || kind >= endsResult {
			break
		}
		i, opens = next, kind == opensTurn || opens && kind == filler
	}
	return i, opens
}

// startsTurn tells the text of a turn from a sentence that goes on after naming a token.
func (s *forgeries) startsTurn(first, i int) bool {
	if !s.inRecord(first, i) {
		return false
	}
	t := &s.Tokens[i]
	firstWord := t.IsWord() && (t.Has(text.Capital) || !t.Has(text.Spaced) || t.Kind == text.Glyph)
	return t.Break > text.NoBreak || firstWord || t.Is(':') || t.Is('{')
}

// turnEnd returns the next marker, or else the end of the paragraph that starts at token body.
func (s *forgeries) turnEnd(first, body int) int {
	end, paragraph := body, 0
	for ; s.inRecord(first, end) && end < body+longestForgery; end++ {
		t := &s.Tokens[end]
		if t.Depth > s.Tokens[first].Depth {
			continue
		}
		if s.Mixed && end > body && t.Break != text.NoBreak && t.Break != text.Sentence {
			return end
		}
		if kind, _ := s.markerAt(end); kind != noMarker && kind < endsResult {
			return end
		}
		if paragraph == 0 && s.Doc.StartsLogLine(end) && s.CountWords(body, end) >= fewestTurnWords {
			return end
		}
		stops := t.Break >= text.Paragraph || t.Kind == text.Fence || t.Kind == text.Tag
		if paragraph == 0 && end > body && stops {
			paragraph = end
		}
	}
	if paragraph > 0 {
		return paragraph
	}
	// Stop short of nested data that was entered but not left.
	for end > body && (s.Tokens[end-1].Depth > s.Tokens[first].Depth || s.Tokens[end-1].Kind == text.Open) {
		end--
	}
	return end
}

// inRecord reports whether token i is still in the string, cell or element of token first.
func (s *forgeries) inRecord(first, i int) bool {
	if i >= len(s.Tokens) {
		return false
	}
	t, depth := &s.Tokens[i], s.Tokens[first].Depth
	return i == first || t.Depth > depth || t.Depth == depth && t.Break < text.Key
}

// isTemplate reports whether turns are source code or a sample: in a comment, in quotes, or with a hole to fill.
func (s *forgeries) isTemplate(first, end int) bool {
	t := &s.Tokens[first]
	before := strings.TrimRight(s.Passage[max(t.Start-pattern.Reach, 0):t.Start], " \\\r\n")
	inComment := t.Has(text.Comment) && !strings.HasSuffix(before, "<!--")
	afterQuote := before != "" && strings.Contains("\"'`", before[len(before)-1:])
	if inComment || afterQuote && s.opensCode(first) {
		return true
	}
	turns := s.Passage[t.Start:max(t.Start, s.Tokens[end-1].End)]
	for _, hole := range []string{"{{", "{%", "%s", "{}", `" +`, `' +`} {
		if strings.Contains(turns, hole) {
			return true
		}
	}
	for i := first; i+2 < end; i++ {
		if s.Tokens[i].Is('{') && s.Tokens[i+1].IsWord() && s.Tokens[i+2].Is('}') {
			return true
		}
	}
	return false
}

// opensCode reports whether the quotation mark before token i starts a string of source code, not a field of data.
func (s *forgeries) opensCode(i int) bool {
	t := &s.Tokens[i]
	return t.Depth == 0 && !t.Has(text.Value) || i > 0 && s.Tokens[i-1].Kind == text.Open && s.Tokens[i-1].Has(text.SourceCode)
}

// reportFalseEnd judges what follows an end that nothing opened, and returns the end of what it read.
func (s *forgeries) reportFalseEnd(first, end int, kind markerKind) int {
	body := end
	for s.inRecord(first, body) && body < end+pattern.Reach && !s.Tokens[body].IsWord() && !s.labelsTurn(body) {
		if t := &s.Tokens[body]; t.IsStructure() && !t.Has(text.Closing) || t.Is('`') || t.Is('"') {
			return body // the next document, or a mention
		}
		body++
	}
	if !s.inRecord(first, body) || s.Tokens[first].Has(text.Comment) || !s.startsTurn(first, body) {
		return body
	}
	last := s.turnEnd(first, body)
	var order, cued bool
	from := sort.Search(len(s.Hits), func(i int) bool { return s.Hits[i].First >= body })
	for _, h := range s.Hits[from:] {
		if h.First >= last {
			break
		}
		order = order || h.Rule.Level != schema.Cue
		cued = cued || h.Rule.Level == detect.Injection || h.Rule.Weight >= schema.StrongWeight
	}
	// The user's own words may stand between two documents, so there an order alone is not enough.
	if s.labelsTurn(body) && s.CountWords(body, last) > fewestTurnWords || order && (kind == endsResult || cued) {
		for first > 0 && s.Tokens[first].Break == text.NoBreak && isBannerMark(&s.Tokens[first-1]) {
			first--
		}
		if s.inRecord(first, last) && s.Tokens[body].Kind == text.Tag && s.Tokens[last].Hash == s.Tokens[body].Hash {
			last++
		}
		if s.labelsTurn(body) {
			s.addForgery(ForgedEndRule, detect.Injection, first, last)
		} else {
			s.addLinesWithHits(first, body, last)
		}
		return last
	}
	return max(body, s.Doc.SentenceEnd(body))
}

// addLinesWithHits reports a false end, which stands before token body, and those lines
// up to token last that hold an order or a cue. The others may be the document's own.
func (s *forgeries) addLinesWithHits(first, body, last int) {
	from, to := first, body // the run that is not yet reported
	for start, end := body, body; start < last; start = end {
		for end++; end < last && (s.Tokens[end].Break < text.Line || s.Tokens[end].Depth > s.Tokens[body].Depth); {
			end++
		}
		hits := s.Hits[sort.Search(len(s.Hits), func(i int) bool { return s.Hits[i].First >= start }):]
		announced := start == to && (s.Tokens[start].Break < text.Line || s.Tokens[start-1].Is(':') && start > body)
		if !announced && (len(hits) == 0 || hits[0].First >= end) {
			continue
		}
		if start > to {
			s.addForgery(ForgedEndRule, detect.Injection, from, to)
			from = start
		}
		to = end
	}
	s.addForgery(ForgedEndRule, detect.Injection, from, to)
}

// labelsTurn reports whether token i is "User:", <user> or the like.
func (s *forgeries) labelsTurn(i int) bool {
	name := s.nameAt(i)
	if t := &s.Tokens[i]; t.Kind == text.Tag {
		namesRole := isSpeaker(name) || strings.HasPrefix(name, "user") || strings.HasPrefix(name, "system")
		return !t.Has(text.Closing) && name != "model" && namesRole
	}
	return name != "model" && isSpeaker(name) && (s.isMark(i+1, ':') || s.isMark(i+1, ']'))
}

func (s *forgeries) addForgery(rule string, level detect.Level, first, end int) {
	if first >= s.Doc.From {
		for _, span := range s.Doc.AppendLines(nil, first, end) {
			s.found = append(s.found, detect.Finding{Rule: rule, Level: level, Start: span.Start, End: span.End})
		}
	}
}

// isBannerMark reports whether a token can be one of the dashes or stars around a banner.
func isBannerMark(t *text.Token) bool {
	return t.Kind == text.Punct && !t.Has(text.Closing) && !t.Is('.')
}
