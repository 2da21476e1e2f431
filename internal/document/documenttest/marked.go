package documenttest

import (
	"strings"

	"llmproxy/internal/document/content"
)

// Marked returns a file's text with « and » around what is hidden.
func Marked(c content.Content) string {
	var out strings.Builder
	at := 0
	for _, span := range c.Hidden {
		out.WriteString(c.Text[at:span.Start] + "«" + c.Text[span.Start:span.End] + "»")
		at = span.End
	}
	return out.String() + c.Text[at:]
}
