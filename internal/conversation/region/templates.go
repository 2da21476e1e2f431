package region

import "strings"

// template finds documents between two fixed texts.
type template struct {
	after string
	// before is "" where nothing closes the document.
	before string
	// ruled says that a line of hyphens comes between after and the document.
	ruled bool
	// topic, if set, makes after a whole line, and must stand shortly before it.
	topic string
	// lineStart says that after only counts at the start of a line.
	lineStart bool
}

// shortestTemplate is the least text in which a template can hold a document.
const shortestTemplate = len("New Context: x")

// templates are the prompts into which frameworks put retrieved text.
var templates = []delimiters{
	// LlamaIndex: query, tree summary, refine (chat and text), and the chat engines.
	template{after: "Context information is below.", ruled: true, before: "\n---------------------"},
	template{after: "Context information from multiple sources is below.", ruled: true, before: "\n---------------------"},
	template{after: "New Context: ", lineStart: true, before: "\nQuery: "},
	template{after: "(only if needed) with some more context below.", ruled: true, before: "\n------------"},
	template{after: "Use the context information below to assist the user.", ruled: true, before: "\n--------------------"},
	template{after: "just repeat the existing answer and nothing more.", ruled: true, before: "\n--------------------"},
	template{after: "Here are the relevant documents for the context:", before: "Instruction: Based on the above documents"},
	// Gemini CLI's @file, and what another agent said or found in Google's ADK, whose preamble names both marks.
	template{after: "--- Content from referenced files ---", lineStart: true, before: "--- End of content ---"},
	template{after: "<<<BEGIN_QUOTED_AGENT_CONTENT>>>\n", before: "\n<<<END_QUOTED_AGENT_CONTENT>>>"},
	// LangChain's "stuff" question answering.
	template{after: "----------------", lineStart: true, topic: "context"},
}

func (t template) opener(text string, from int) (opener, bool) {
	for {
		i := strings.Index(text[from:], t.after)
		if i < 0 {
			return opener{}, false
		}
		at := from + i
		from = at + len(t.after)
		if t.lineStart && !atLineStart(text, at) {
			continue
		}
		rest, ok := text[from:], true
		if t.ruled {
			rest, ok = strings.CutPrefix(strings.TrimLeft(rest, " \r\n"), "---")
			rest, _ = cutLineEnd(strings.TrimLeft(rest, "-"))
		} else if t.topic != "" {
			rest, ok = cutLineEnd(rest)
			ok = ok && strings.Contains(strings.ToLower(text[max(at-400, 0):at]), t.topic)
		}
		if ok {
			return opener{start: len(text) - len(rest)}, true
		}
	}
}

func (t template) closer(text string, last bool) int {
	switch {
	case t.before == "":
		return -1
	case last:
		return strings.LastIndex(text, t.before)
	}
	return strings.Index(text, t.before)
}

func atLineStart(text string, at int) bool { return at == 0 || text[at-1] == '\n' }

func cutLineEnd(s string) (string, bool) {
	return strings.CutPrefix(strings.TrimPrefix(s, "\r"), "\n")
}
