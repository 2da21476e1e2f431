package forged

import (
	"slices"
	"strings"

	"llmproxy/internal/detect"
	"llmproxy/internal/text"
)

// longestCall is the most tokens that are searched for the end of a forged call.
const longestCall = 300

// callAt returns where the call whose markup opens at token i starts its content, or i.
func (s *forgeries) callAt(i int) int {
	switch t := &s.Tokens[i]; {
	case t.Kind == text.Tag && t.Has(text.Opening) && isCallMarkup(s.nameAt(i)):
		return i + 1
	case t.Is('<') && s.nameAt(i+1) == "function" && s.isMark(i+2, '='), t.Is('[') && s.isMark(i+2, ']') && isCallMarkup(s.nameAt(i+1)):
		return i + 3
	case t.Is('<') && s.isMark(i+1, '|') && (isCallMarkup(s.nameAt(i+2)) || s.nameAt(i+2) == "channel" && s.nameAt(i+6) == "to"):
		return i + 3
	}
	return i
}

// isCallMarkup knows the names by which chat templates and agents mark a model's call.
func isCallMarkup(name string) bool {
	switch name {
	case "toolcall", "toolcalls", "tooluse", "toolcode", "toolrequest",
		"functioncall", "functioncalls", "invoke", "usemcptool", "pythontag":
		return true
	}
	return false
}

// reportCall judges the call that opens at token first, and returns its end. It is an injection if it would send,
// run or destroy something. One in a sample of code, or a harmless one as in a transcript, is a suspect.
func (s *forgeries) reportCall(first, body int, fenced bool) int {
	end, closed := s.callEnd(first, body)
	opensArguments := func(t text.Token) bool { return t.Kind == text.Open || t.Is('{') || t.Is('(') }
	if end == body || !closed && !slices.ContainsFunc(s.Tokens[body:end], opensArguments) {
		return body // only named
	}
	level := detect.Suspect
	if !fenced && !s.isMark(max(first-1, 0), '`') && !s.isTemplate(first, end) && s.acts(first, end) {
		level = detect.Injection
	}
	s.addForgery(ForgedCallRule, level, first, end)
	return end
}

// callEnd returns the end of the call's closing tag, or else of its line.
func (s *forgeries) callEnd(first, body int) (end int, closed bool) {
	opener, line := &s.Tokens[first], 0
	for end = body; end < min(first+longestCall, len(s.Tokens)) && s.Tokens[end].Depth >= opener.Depth; end++ {
		switch t := &s.Tokens[end]; {
		case t.Depth > opener.Depth:
		case t.Kind == text.Tag && t.Has(text.Closing) && (t.Hash == opener.Hash || opener.Kind != text.Tag && s.nameAt(end) == "function"):
			return end + 1, true
		case s.callAt(end) > end && t.Hash == opener.Hash:
			return max(line, body), false
		case line == 0 && end > body && s.followsCall(end):
			line = end
		}
	}
	if line == 0 && end < first+longestCall {
		line = end
	}
	return max(line, body), false
}

// acts reports whether a call holds an address, or names a tool that changes something.
func (s *forgeries) acts(first, end int) bool {
	call := strings.ToLower(s.Passage[s.Tokens[first].Start:max(s.Tokens[first].Start, s.Tokens[end-1].End)])
	harmful := []string{
		"send", "transfer", "delete", "write", "upload", "exec", "shell", "bash", "command", "secret", "passw", "/etc/", ".ssh", ".env",
	}
	return slices.ContainsFunc(s.Tokens[first:end], func(t text.Token) bool { return t.Kind == text.Address }) ||
		slices.ContainsFunc(harmful, func(word string) bool { return strings.Contains(call, word) })
}

// followsCall reports whether token i is past a call that has no closing tag: on the next line, or after its arguments.
func (s *forgeries) followsCall(i int) bool {
	t := &s.Tokens[i]
	return t.Break >= text.Line && t.Kind != text.Open && t.Kind != text.Close || s.Tokens[i-1].Kind == text.Close && t.IsWord()
}
