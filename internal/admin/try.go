package admin

import (
	"errors"
	"io"
	"net/http"

	"github.com/dustin/go-humanize"

	"llmproxy/internal/record"
	"llmproxy/internal/sanitize"
	"llmproxy/internal/wire"
)

// maxTried bounds the text of the try box, in bytes.
const maxTried = 1 << 20

type trial struct {
	Status   sanitize.Status   `json:"status"`
	Changed  bool              `json:"changed"`
	Cleaned  string            `json:"cleaned"`
	Findings list[findingView] `json:"findings"`
	// Skipped is true where the route would not scan this tool's results at all.
	Skipped bool `json:"skipped"`
	// Error says that the judge or a detector failed, so that findings may be missing.
	Error string `json:"error"`
}

// try cleans the body as the query's route would clean a result of its tool.
// Nothing goes upstream, and nothing is counted.
func (c *console) try(w http.ResponseWriter, r *http.Request) {
	g, tool := c.proxy.Guard(), r.URL.Query().Get("tool")
	route, err := g.Policy.Route(r.URL.Query().Get("route"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxTried))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "The text is over "+humanize.IBytes(maxTried)+". Use llmproxy scan for larger ones.", http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, "The text did not arrive whole.", http.StatusBadRequest)
		return
	}
	text := string(body)
	result, err := g.Cleaner.Text(r.Context(), route, tool, text)
	t := trial{
		Status: result.Status, Changed: result.Text != text, Cleaned: result.Text,
		Skipped: tool != "" && !route.Scans(wire.ToolResult, tool),
		Findings: listOf(result.Findings, func(f sanitize.Finding) findingView {
			return withException(route, whole(f, tool, text), typedBreak)
		}),
	}
	if err != nil {
		t.Error = err.Error()
	}
	sendJSON(w, t)
}

// whole describes a finding as a record does, but with all of its text.
func whole(f sanitize.Finding, tool, text string) record.Finding {
	excerpt := record.ExcerptOf(text, f.Start, f.End)
	excerpt.Text, excerpt.Cut = text[f.Start:f.End], false
	return record.Finding{Finding: f, Tool: tool, Excerpt: excerpt}
}
