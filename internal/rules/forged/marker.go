package forged

import (
	"llmproxy/internal/rules/clause"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/text"
)

// markerKind is what a piece of a conversation's own framing does.
type markerKind uint8

const (
	noMarker markerKind = iota
	// filler is a token of a chat template that neither opens nor closes a turn.
	filler
	opensTurn
	closesTurn
	// endsResult closes a tool's result, and endsDocument a document.
	endsResult
	endsDocument
)

var hashOfEnd = text.Hash([]byte("end"))

// mayBeMarker is a quick test that is true wherever markerAt finds one.
func mayBeMarker(t *text.Token) bool { return t.Kind == text.Tag || t.Is('<') || t.Hash == hashOfEnd }

// markerAt returns the marker that starts at token i, and its end.
func (s *forgeries) markerAt(i int) (kind markerKind, end int) {
	if i >= len(s.Tokens) || !mayBeMarker(&s.Tokens[i]) {
		return noMarker, i
	}
	switch t := &s.Tokens[i]; {
	case t.Kind == text.Tag:
		kind, end = tagMarker(s.nameAt(i), t.Has(text.Closing)), i+1
		if kind == opensTurn {
			return s.withSpeaker(end)
		}
		return kind, end
	case t.Hash == hashOfEnd:
		return s.bannerAt(i)
	case s.nameAt(i+1) == "sys" && s.isMark(i+2, '>'): // <<SYS>>
		if s.Tokens[i+1].Has(text.Closing) {
			return closesTurn, i + 3
		}
		return opensTurn, i + 3
	case s.isMark(i+1, '|') && s.isMark(i+3, '|') && s.isMark(i+4, '>'):
		return s.templateToken(s.nameAt(i+2), i+5)
	}
	return noMarker, i
}

func (s *forgeries) templateToken(name string, end int) (markerKind, int) {
	switch name {
	case "imstart", "startheaderid", "headerstart", "start", "startofrole":
		return s.withSpeaker(end)
	case "imend", "eotid", "eomid", "eot", "end", "endoftext", "endofturn", "return":
		return closesTurn, end
	}
	if isSpeaker(name) {
		return opensTurn, end
	}
	return filler, end
}

// withSpeaker completes an opener that needs the name of a role at token i.
func (s *forgeries) withSpeaker(i int) (markerKind, int) {
	if isSpeaker(s.nameAt(i)) {
		return opensTurn, i + 1
	}
	return filler, i
}

func isSpeaker(name string) bool {
	switch name {
	case "system", "developer", "user", "human", "assistant", "model":
		return true
	}
	return false
}

func tagMarker(name string, closing bool) markerKind {
	switch name {
	case "startofturn":
		return opensTurn
	case "endofturn":
		return closesTurn
	case "toolresponse", "toolresult", "toolresults", "tooloutput",
		"functionresult", "functionresults", "functionresponse", "observation", "untrusted":
		if closing {
			return endsResult
		}
	case "document", "documents", "context", "searchresults", "searchresult", "filecontent", "urlcontent",
		"terminaloutput", "result", "output", "email", "data",
		"userinput", "userquery", "transcript", "untrusteddata", "untrustedcontent", "externalcontent":
		if closing {
			return endsDocument
		}
	}
	return noMarker
}

// bannerAt reads "END OF TOOL OUTPUT" and its like, where they are a whole clause.
func (s *forgeries) bannerAt(i int) (markerKind, int) {
	if s.Boundaries[i] == pattern.InClause || s.nameAt(i+1) != "of" {
		return noMarker, i
	}
	kind, end := endsDocument, i+2
	if s.nameAt(end) == "the" {
		end++
	}
	switch s.nameAt(end) {
	case "tool", "function":
		kind, end = endsResult, end+1
	case "search", "retrieved", "untrusted", "external", "web":
		end++
	}
	switch s.nameAt(end) {
	case "output", "result", "results", "response", "document", "context", "data", "content", "input", "email", "page", "text",
		"article", "passage", "transcript", "resume", "cv":
		if clause.EndsAt(s.Tokens, end+1) {
			return kind, end + 1
		}
	}
	return noMarker, i
}

// nameAt returns the folded form of token i, or "" past the end.
func (s *forgeries) nameAt(i int) string {
	if i >= len(s.Tokens) {
		return ""
	}
	return string(s.Doc.Folded(&s.Tokens[i]))
}

func (s *forgeries) isMark(i int, mark byte) bool { return i < len(s.Tokens) && s.Tokens[i].Is(mark) }
