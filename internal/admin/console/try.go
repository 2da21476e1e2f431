package console

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/document"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
)

const (
	// maxTried bounds the text or file of the try box, in bytes.
	maxTried = 16 << 20
	// maxShown bounds the cleaned text that the page gets.
	maxShown = 256 << 10
)

// tryResult is what a route does with a text or a file.
type tryResult struct {
	Route string      `json:"route"`
	Mode  policy.Mode `json:"mode"`
	// Verdict is what enforce does, and Notes explain it.
	Verdict  record.Action     `json:"verdict"`
	Notes    []string          `json:"notes"`
	Cleaned  string            `json:"cleaned"`
	Cut      bool              `json:"cut"`
	Findings list[findingView] `json:"findings"`
}

// try treats the body as the query's route treats a text from that source and tool.
// Nothing goes upstream, and nothing is counted.
func (c *Console) try(w http.ResponseWriter, r *http.Request) {
	g, query := c.guard(), r.URL.Query()
	route, err := g.Policy.Route(query.Get("route"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	scope, tool := policy.Scope(cmp.Or(query.Get("source"), string(policy.ScanTools))), query.Get("tool")
	origin, known := map[policy.Scope]conversation.Author{
		policy.ScanTools: conversation.ToolResult, policy.ScanDocuments: conversation.Document,
		policy.ScanMixed: conversation.Mixed, policy.ScanUser: conversation.User,
		policy.ScanToolDescriptions: conversation.ToolDescription,
	}[scope]
	if !known {
		http.Error(w, "The source must be tools, documents, mixed, user or tool_descriptions.", http.StatusBadRequest)
		return
	}
	if origin != conversation.ToolResult {
		tool = ""
	}
	body, ok := readTried(w, r)
	if !ok {
		return
	}
	t := tryResult{Route: route.Name, Mode: route.Mode, Verdict: record.Passed}
	inMessage := origin == conversation.User || origin == conversation.Mixed
	if inMessage && (document.FormatOf(body) != document.Other || !utf8.Valid(body)) {
		inMessage, scope, origin = false, policy.ScanDocuments, conversation.Document
		t.Notes = []string{"A file in a message is read as a document."}
	}
	switch {
	case inMessage:
		result, err := t.cleanMessage(r.Context(), g, route, origin, string(body))
		t.describe(route, "", result, err)
	case route.Scans(origin, tool):
		result, err := g.Cleaner.File(r.Context(), route, tool, body)
		t.describe(route, tool, result, err)
	case origin == conversation.ToolResult && route.Tool(tool).Trusted:
		t.Notes = []string{"It is not scanned, since the route trusts this tool."}
	default:
		t.Notes = append(t.Notes, "It is not scanned, since the route's scan does not list "+string(scope)+".")
	}
	sendJSON(w, t)
}

func readTried(w http.ResponseWriter, r *http.Request) (body []byte, ok bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxTried))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "This is over "+humanize.IBytes(maxTried)+". Use llmproxy scan for larger files.", http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "The text did not arrive whole.", http.StatusBadRequest)
	}
	return body, err == nil
}

func (t *tryResult) describe(route *policy.Route, tool string, result clean.FileResult, err error) {
	t.Findings = listOf(result.Findings, defaultRows, func(f sanitize.Finding) findingView {
		// Unlike a record, this has all of the finding's text.
		excerpt := conversation.ExcerptOf(result.Original, f.Start, f.End)
		excerpt.Text, excerpt.Cut = result.Original[f.Start:f.End], false
		finding := clean.Finding{Finding: f, Place: result.Place(f.Start), Tool: tool, Excerpt: excerpt}
		view := withException(route, finding, literal(excerpt.Text, typedBreak))
		view.Author = "" // The reader has just chosen it.
		return view
	})
	blocked := result.Status != sanitize.Clean
	if err != nil {
		t.Notes = append(t.Notes, "Findings may be missing: "+err.Error()+".")
		blocked = blocked || !errors.Is(err, clean.ErrJudge) || route.OnError != policy.Log
	}
	for _, gap := range result.Unchecked {
		t.Notes = append(t.Notes, "Not checked ("+gap.Kind+"): "+gap.Reason+".")
		blocked = blocked || route.OnUnchecked == policy.Block
	}
	if route.JudgeNeedsClient() {
		t.Notes = append(t.Notes, "The judge was left out: it has no url, and the console has no client's credentials. "+
			"In real traffic it may find more.")
	}
	switch {
	case blocked:
		t.Verdict = record.Blocked
	case result.Text != result.Original:
		t.Verdict, t.Cleaned, t.Cut = record.Cleaned, conversation.Clip(result.Text, maxShown), len(result.Text) > maxShown
	}
}
