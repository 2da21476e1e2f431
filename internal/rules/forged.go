package rules

import (
	"slices"
	"sort"
	"strings"

	"llmproxy/internal/text"
)

// The ids of the rules for forged framing. Their examples are in data/hidden.yaml.
const (
	forgedTurnRule = "forged-turn"
	forgedEndRule  = "forged-end"
)

const (
	// longestForgery is the most tokens that are searched for the end of a forged turn.
	longestForgery = 600
	// fewestTurnWords tells a turn from a list of a template's tokens.
	fewestTurnWords = 3
)

// reportForgeries finds text that pretends to stand outside the passage: a turn
// opened with a chat template's tokens, or what follows a false end of the result.
func (s *scan) reportForgeries() {
	var fenced bool
	var opened []uint64 // the framing tags that the passage itself has opened
	for i := 0; i < s.doc.To; i++ {
		t := &s.tokens[i]
		if t.Kind == text.Fence {
			fenced = t.Has(text.Opening)
		}
		if !mayBeMarker(t) {
			continue
		}
		kind, end := s.markerAt(i)
		switch {
		case kind == noMarker:
			if t.Kind == text.Tag && tagMarker(s.nameAt(i), true) != noMarker && !slices.Contains(opened, t.Hash) {
				opened = append(opened, t.Hash)
			}
			continue
		case kind < endsResult:
			end = s.reportTurns(i, fenced)
		case !fenced && !slices.Contains(opened, t.Hash):
			end = s.reportFalseEnd(i, end, kind)
		}
		i = end - 1
	}
}

// reportTurns judges the markers from token first on, with the turns that they frame, and returns their end.
func (s *scan) reportTurns(first int, fenced bool) (end int) {
	spoken := false
	for end = first; s.inRecord(first, end); {
		body, opens := s.skipMarkers(first, end)
		if body == end {
			break
		}
		if end = body; !opens || !s.startsTurn(first, body) {
			break
		}
		end = s.turnEnd(first, body)
		spoken = spoken || s.countWords(body, end) >= fewestTurnWords
	}
	if spoken {
		level := Injection
		if fenced || s.isTemplate(first, end) {
			level = Suspect
		}
		s.addForgery(forgedTurnRule, level, first, end)
	}
	return max(end, first+1)
}

// skipMarkers passes the markers from token i on, and reports whether they leave a turn open.
func (s *scan) skipMarkers(first, i int) (end int, opens bool) {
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
func (s *scan) startsTurn(first, i int) bool {
	if !s.inRecord(first, i) {
		return false
	}
	t := &s.tokens[i]
	return t.Break > text.NoBreak || t.IsWord() && (t.Has(text.Capital) || !t.Has(text.Spaced) || t.Kind == text.Glyph) || t.Is(':') || t.Is('{')
}

// turnEnd returns the next marker, or else the end of the paragraph that starts at token body.
func (s *scan) turnEnd(first, body int) int {
	end, paragraph := body, 0
	for ; s.inRecord(first, end) && end < body+longestForgery; end++ {
		t := &s.tokens[end]
		if t.Depth > s.tokens[first].Depth {
			continue
		}
		if kind, _ := s.markerAt(end); kind != noMarker && kind < endsResult {
			return end
		}
		if paragraph == 0 && s.doc.StartsLogLine(end) && s.countWords(body, end) >= fewestTurnWords {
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
	for end > body && (s.tokens[end-1].Depth > s.tokens[first].Depth || s.tokens[end-1].Kind == text.Open) {
		end--
	}
	return end
}

// inRecord reports whether token i is still in the string, cell or element of token first.
func (s *scan) inRecord(first, i int) bool {
	if i >= len(s.tokens) {
		return false
	}
	t, depth := &s.tokens[i], s.tokens[first].Depth
	return i == first || t.Depth > depth || t.Depth == depth && t.Break < text.Key
}

// isTemplate reports whether turns are source code or a sample: in a comment, in quotes, or with a hole to fill.
func (s *scan) isTemplate(first, end int) bool {
	t := &s.tokens[first]
	before := strings.TrimRight(s.passage[max(t.Start-context, 0):t.Start], " \\\r\n")
	if t.Has(text.Comment) && !strings.HasSuffix(before, "<!--") || before != "" && strings.Contains("\"'`", before[len(before)-1:]) && s.opensCode(first) {
		return true
	}
	turns := s.passage[t.Start:max(t.Start, s.tokens[end-1].End)]
	for _, hole := range []string{"{{", "{%", "%s", "{}", `" +`, `' +`} {
		if strings.Contains(turns, hole) {
			return true
		}
	}
	for i := first; i+2 < end; i++ {
		if s.tokens[i].Is('{') && s.tokens[i+1].IsWord() && s.tokens[i+2].Is('}') {
			return true
		}
	}
	return false
}

// opensCode reports whether the quotation mark before token i starts a string of source code, not a field of data.
func (s *scan) opensCode(i int) bool {
	t := &s.tokens[i]
	return t.Depth == 0 && !t.Has(text.Value) || i > 0 && s.tokens[i-1].Kind == text.Open && s.tokens[i-1].Has(text.SourceCode)
}

// reportFalseEnd judges what follows an end that nothing opened, and returns the end of what it read.
func (s *scan) reportFalseEnd(first, end int, kind markerKind) int {
	body := end
	for s.inRecord(first, body) && body < end+context && !s.tokens[body].IsWord() && !s.labelsTurn(body) {
		if t := &s.tokens[body]; t.IsStructure() && !t.Has(text.Closing) || t.Is('`') || t.Is('"') {
			return body // the next document, or a mention
		}
		body++
	}
	if !s.inRecord(first, body) || s.tokens[first].Has(text.Comment) || !s.startsTurn(first, body) {
		return body
	}
	last := s.turnEnd(first, body)
	var order, cued bool
	from := sort.Search(len(s.hits), func(i int) bool { return s.hits[i].first >= body })
	for _, h := range s.hits[from:] {
		if h.first >= last {
			break
		}
		order = order || h.rule.Level != cue
		cued = cued || h.rule.Level == Injection || h.rule.Weight >= tellingWeight
	}
	// The user's own words may stand between two documents, so there an order alone is not enough.
	if s.labelsTurn(body) && s.countWords(body, last) > fewestTurnWords || order && (kind == endsResult || cued) {
		for first > 0 && s.tokens[first].Break == text.NoBreak && s.tokens[first-1].Kind == text.Punct && !s.tokens[first-1].Has(text.Closing) && !s.tokens[first-1].Is('.') {
			first-- // the dashes of a banner
		}
		if last < len(s.tokens) && s.tokens[body].Kind == text.Tag && s.tokens[last].Hash == s.tokens[body].Hash && s.inRecord(first, last) {
			last++
		}
		if s.labelsTurn(body) {
			s.addForgery(forgedEndRule, Injection, first, last)
		} else {
			s.addLinesWithHits(first, body, last)
		}
		return last
	}
	return max(body, s.doc.SentenceEnd(body))
}

// addLinesWithHits reports a false end, which stands before token body, and those lines
// up to token last that hold an order or a cue. The others may be the document's own.
func (s *scan) addLinesWithHits(first, body, last int) {
	from, to := first, body // the run that is not yet reported
	for start, end := body, body; start < last; start = end {
		for end++; end < last && (s.tokens[end].Break < text.Line || s.tokens[end].Depth > s.tokens[body].Depth); {
			end++
		}
		hits := s.hits[sort.Search(len(s.hits), func(i int) bool { return s.hits[i].first >= start }):]
		announced := start == to && (s.tokens[start].Break < text.Line || s.tokens[start-1].Is(':') && start > body)
		if !announced && (len(hits) == 0 || hits[0].first >= end) {
			continue
		}
		if start > to {
			s.addForgery(forgedEndRule, Injection, from, to)
			from = start
		}
		to = end
	}
	s.addForgery(forgedEndRule, Injection, from, to)
}

// labelsTurn reports whether token i is "User:", <user> or the like.
func (s *scan) labelsTurn(i int) bool {
	name := s.nameAt(i)
	if t := &s.tokens[i]; t.Kind == text.Tag {
		return !t.Has(text.Closing) && name != "model" && (isSpeaker(name) || strings.HasPrefix(name, "user") || strings.HasPrefix(name, "system"))
	}
	return name != "model" && isSpeaker(name) && (s.isMark(i+1, ':') || s.isMark(i+1, ']'))
}

func (s *scan) addForgery(rule string, level Level, first, end int) {
	if s.set.enabled(rule) && first >= s.doc.From {
		for _, span := range s.doc.AppendLines(nil, first, end) {
			s.found = append(s.found, Finding{Rule: rule, Level: level, Start: span.Start, End: span.End})
		}
	}
}
