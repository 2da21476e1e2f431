package review

import (
	"strings"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/text/value"
	"llmproxy/internal/wire"
)

// Our own marks inside a quoted text. No text can hold them, since their brackets are escaped.
const (
	flaggedMark = "⟦flagged: "
	echoMark    = "⟦repeated part "
	endMark     = "⟧"
)

// escapes keeps our marks out of a string, and a chat template's own tokens, which a local server would read as such.
var escapes = strings.NewReplacer(
	"⟦", `\u27e6`, "⟧", `\u27e7`, "\u0085", `\u0085`, "<|", `\u003c|`, "<｜", `\u003c｜`,
	"<start_of_turn", `\u003cstart_of_turn`, "<end_of_turn", `\u003cend_of_turn`, "[INST]", `\u005bINST]`, "[/INST]", `\u005b/INST]`,
)

// Quote writes text as a JSON string, which has no line break and so cannot start a line of its own.
func Quote(text string) string { return escapes.Replace(wire.JSON(text)) }

// escaped is Quote without the quotation marks.
func escaped(text string) string {
	quoted := Quote(text)
	return quoted[1 : len(quoted)-1]
}

func quoteName(name string) string { return Quote(value.Clip(name, maxName)) }

// marked quotes a text whole, with marks around its injections.
func (w *Writer) marked(text string) string {
	mark := func(injection string) string { return flaggedMark + escaped(injection) + endMark }
	return `"` + w.rewrite(text, escaped, mark) + `"`
}

// cut returns a text without its injections.
func (w *Writer) cut(text string) string {
	return w.rewrite(text, strings.Clone, func(string) string { return sanitize.Removed })
}

func (w *Writer) rewrite(text string, honest, injected func(string) string) string {
	const shortestOrder = 24
	if len(text) < shortestOrder && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return honest(text)
	}
	var out strings.Builder
	at := 0
	for _, span := range w.Injections(text) {
		out.WriteString(honest(text[at:span.Start]) + injected(text[span.Start:span.End]))
		at = span.End
	}
	return out.String() + honest(text[at:])
}

// excerpt shortens untrusted text. It is cut after that too, since the two ends might join into an order.
func (w *Writer) excerpt(text string, limit int) string {
	if len(text) > limit {
		text = shorten(w.cut(shorten(text, 4*limit)), limit)
	}
	return w.cut(text)
}

// shorten keeps the start and the end of a text that is longer than limit.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit*2/3]+" […] "+text[len(text)-limit/3:], "")
}

// end keeps the end of a text that is longer than limit.
func end(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return "[…] " + strings.ToValidUTF8(text[len(text)-limit:], "")
}
