package localtools

// Cline describes its tools in the system prompt, and the model writes its calls in the answer's text, as XML.

import (
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
)

// CallsInText reports whether the model's calls will stand in its text, and not in the API's fields for them.
func (t *Table) CallsInText(request *conversation.Conversation) bool {
	return len(request.Tools) == 0 && (t.OffersWriter(request) ||
		slices.ContainsFunc(request.Passages, func(p conversation.Passage) bool { return p.Author == conversation.ToolResult && p.InUserText }))
}

// WrittenCalls finds the calls of a request's tools in an answer's text.
func WrittenCalls(request *conversation.Conversation, text string) (calls []conversation.Call) {
	tools := offered(request)
	isTool := func(name string) bool { return slices.Contains(tools, conversation.Tool{Name: name}) }
	for _, call := range elements(text, isTool) {
		arguments := wire.Object{}
		for _, a := range elements(call.text, func(string) bool { return true }) {
			arguments[a.name] = strings.TrimSpace(a.text)
		}
		calls = append(calls, conversation.Call{Name: call.name, Arguments: wire.JSON(arguments)})
	}
	return calls
}

var openingTag = regexp.MustCompile(`<(\w+)>`)

// elements lists the outermost elements with wanted names. One that is not closed runs to the end.
func elements(text string, wanted func(name string) bool) (all []argument) {
	for {
		at := openingTag.FindStringSubmatchIndex(text)
		if at == nil {
			return all
		}
		element := argument{name: text[at[2]:at[3]]}
		text = text[at[1]:]
		if wanted(element.name) {
			element.text, text, _ = strings.Cut(text, "</"+element.name+">")
			all = append(all, element)
		}
	}
}
