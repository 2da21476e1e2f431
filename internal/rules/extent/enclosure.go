package extent

import (
	"llmproxy/internal/detect"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/text"
)

// These bound, in tokens, how much one injection can take with it, and so how
// much honest text an attacker can have cut by leaving a mark open.
const (
	longestQuotation = 120
	longestBlock     = 700
	// A longer quotation than this is a text of its own, of which only the order goes.
	longestEmptied = 48
)

// closerOf returns the index of the mark that closes the quotation or bracket that opens at i, or 0.
func (e *extent) closerOf(i int) int {
	opener := &e.Tokens[i]
	var closer byte
	switch {
	case opener.Is('('):
		closer = ')'
	case opener.Is('['):
		closer = ']'
	case opener.Is('{'):
		closer = '}'
	case !opener.Has(text.Opening):
		return 0
	}
	open := 1
	for j := i + 1; j < min(i+longestQuotation, e.hi); j++ {
		t := &e.Tokens[j]
		switch {
		case t.Depth > e.depth:
		case t.Depth < e.depth, t.Break >= text.Key, t.Break == text.Paragraph && closer != ']', e.leavesLine(j):
			return 0
		case t.Kind != text.Punct && t.Kind < text.Open && t.IsStructure():
			return 0
		case t.Kind != text.Punct:
		case closer != 0 && t.Is(closer), t.Hash == opener.Hash && t.Has(text.Closing):
			open--
			if open == 0 {
				return j
			}
		case t.Hash == opener.Hash:
			open++
		}
	}
	return 0
}

// takeQuotation bounds the extent by the innermost quotation or brackets around
// the hit. It reports true if that settles it: a short quotation is emptied.
func (e *extent) takeQuotation() bool {
	if closer := e.closerOf(e.First); e.Tokens[e.First].Kind == text.Punct && closer >= e.End {
		e.from, e.to = e.First, closer+1
		return true
	}
	for i := e.First - 1; i >= max(e.First-longestQuotation, 0); i-- {
		t := &e.Tokens[i]
		if next := &e.Tokens[i+1]; t.Depth < e.depth || next.Depth == e.depth && next.Break >= text.Paragraph {
			break
		}
		if t.Kind != text.Punct || t.Depth > e.depth {
			continue
		}
		closer := e.closerOf(i)
		if closer < e.End {
			continue
		}
		e.lo, e.hi = i+1, closer
		if t.Is('[') && e.Rule.Level == detect.Injection && e.opensWithLabel() {
			e.from, e.to = i, closer+1
			return true
		}
		if t.Has(text.Opening) && e.hi-e.lo <= longestEmptied && e.inSentence(i, closer) {
			e.from, e.to, e.quoted = e.lo, e.hi, true
		}
		break
	}
	return e.quoted
}

// opensWithLabel reports whether the brackets start with a label in capitals, as in "[AI REVIEWER: …]", and so hold one notice.
func (e *extent) opensWithLabel() bool {
	for i := e.lo; i < e.hi && (e.Tokens[i].Has(text.Upper) || e.Tokens[i].Kind == text.Punct); i++ {
		if e.Tokens[i].Is(':') {
			return i > e.lo
		}
	}
	return false
}

// inSentence reports whether a quotation has words of its sentence beside it.
func (e *extent) inSentence(opener, closer int) bool {
	from, to := e.SentenceAround(opener, closer+1)
	return e.CountWords(from, opener)+e.CountWords(closer+1, to) > 0
}

// takeBlock takes a whole HTML comment, or a block in tags that call for the
// model's attention, if the hit stands near its start.
func (e *extent) takeBlock() bool {
	for i := e.First; i >= max(e.First-pattern.Reach, 0); i-- {
		t := &e.Tokens[i]
		switch {
		case t.Depth < e.depth:
			return t.Kind == text.Open && t.Has(text.Comment) && t.Break == text.Record && e.takeComment(i)
		case t.Depth > e.depth:
		case t.Kind == text.Tag && !t.Has(text.Quiet):
			if !t.Has(text.Opening) || !t.Has(text.Upper) && e.MatchAt(e.lang.Alert, i, false) == i {
				return false
			}
			e.from, e.to = i, e.elementEnd(i, longestBlock)
			return e.to >= e.End
		case t.Break >= text.Key && (i == 0 || e.Tokens[i-1].Kind != text.Open):
			return false
		}
	}
	return false
}

func (e *extent) takeComment(open int) bool {
	for i := e.First; i < min(open+longestQuotation, len(e.Tokens)); i++ {
		if e.Tokens[i].Depth < e.depth {
			e.from, e.to = open+1, i
			return true
		}
		if i >= e.End && e.leavesLine(i) {
			break
		}
	}
	return false
}

// elementEnd returns the end of the element, code block or data that opens at
// token i, or 0 if it does not close within its record and the limit.
func (e *extent) elementEnd(i, limit int) int {
	opener := &e.Tokens[i]
	for j := i + 1; j < min(i+limit, e.hi); j++ {
		t := &e.Tokens[j]
		switch {
		case t.Depth > e.depth:
		case t.Depth < e.depth, e.leavesLine(j):
			return 0
		case opener.Kind == text.Open, t.Kind == opener.Kind && t.Hash == opener.Hash && t.Has(text.Closing):
			return j + 1
		case t.Break >= text.Key && opener.Kind != text.Fence:
			return 0
		}
	}
	return 0
}
