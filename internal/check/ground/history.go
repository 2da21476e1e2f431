package ground

import (
	"bytes"
	"slices"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/text/value"
)

// Source is a passage of the request, as the client sent it.
type Source struct {
	Author conversation.Author
	// Tool names the tool that gave the result.
	Tool string
	// Trusted is true for a result of a tool that the policy trusts.
	Trusted bool
	Text    jsondoc.Text
	// Findings may overlap, and come in any order. They are shared with the cache, and must not be changed.
	Findings []sanitize.Finding
	// Memo, if set, must go with this same Text and Findings each time.
	Memo *clean.Memo
}

func (s Source) text() string { return s.Text.String() }

// own is true for the user's and the system's words.
func (s Source) own() bool { return s.Author == conversation.User || s.Author == conversation.System }

func (s Source) readings() []string {
	if s.own() {
		return value.WordReadings(s.text())
	}
	return value.DataReadings(s.text())
}

// within keeps a span inside the text.
func (s Source) within(f sanitize.Finding) detect.Finding {
	start := min(max(f.Start, 0), len(s.text()))
	return detect.Finding{Start: start, End: min(max(f.End, start), len(s.text()))}
}

// outsideFindings returns the stretches of text that no finding covers.
func (s Source) outsideFindings() []string {
	var stretches []string
	at := 0
	for _, f := range slices.SortedFunc(slices.Values(s.Findings), func(a, b sanitize.Finding) int { return a.Start - b.Start }) {
		f := s.within(f)
		if f.Start > at {
			stretches = append(stretches, s.text()[at:f.Start])
		}
		at = max(at, f.End)
	}
	return append(stretches, s.text()[at:])
}

// History answers where a value came from. It indexes a part of the request
// only when a question needs it, and so is not safe for concurrent use.
type History struct {
	sources []Source
	tools   []conversation.Tool
	// selections holds an index for each of a Requirement's sources, for ownWords and for trustedResults.
	selections map[string]*index
	findings   map[bool]*index
	// data indexes the untrusted text outside findings, once it has been skimmed often enough.
	data     *index
	searches int
	// removed indexes removedTexts, the last that FromRemoved was given.
	removed      *index
	removedTexts []string
}

// NewHistory takes the request's passages in order, and the tools that it offers. They must not change afterwards.
func NewHistory(sources []Source, tools ...conversation.Tool) *History {
	return &History{sources: sources, tools: tools, selections: map[string]*index{}}
}

// Sources are those that NewHistory was given.
func (h *History) Sources() []Source { return h.sources }

// selection indexes the whole text of the sources that pass the test, once for each name.
func (h *History) selection(name string, test func(Source) bool) *index {
	x := h.selections[name]
	if x == nil {
		x = &index{}
		for i, s := range h.sources {
			if test(s) {
				x.add(location{source: i}, s.readings())
			}
		}
		h.selections[name] = x
	}
	return x
}

func (h *History) ownWords() *index { return h.selection("own", Source.own) }

func (h *History) trustedResults() *index {
	return h.selection("trusted", func(s Source) bool { return s.Trusted })
}

// inFindings indexes the injections, or else the suspects.
func (h *History) inFindings(injections bool) *index {
	if h.findings == nil {
		total := 0
		for _, s := range h.sources {
			total += len(s.Findings)
		}
		h.findings = map[bool]*index{false: {entries: make([]entry, 0, total)}, true: {}}
		for i, s := range h.sources {
			for j, text := range s.findingEntries() {
				x := h.findings[s.Findings[j].Level == detect.Injection]
				x.entries = append(x.entries, entry{location{i, j}, text})
			}
		}
	}
	return h.findings[injections]
}

// Bytes is about the memory that the indexes have come to take.
func (h *History) Bytes() int {
	n := h.data.bytes() + h.removed.bytes() + h.findings[false].bytes() + h.findings[true].bytes()
	for _, x := range h.selections {
		n += x.bytes()
	}
	return n
}

// findingEntries returns an index entry for each finding.
func (s Source) findingEntries() [][]byte {
	if len(s.Findings) == 0 {
		return nil
	}
	if s.Memo != nil {
		if kept := s.Memo.Findings.Load(); kept != nil {
			return *kept
		}
	}
	// The entries share one buffer, which is quicker to search and to collect than many.
	var all []byte
	ends, room := make([]int, len(s.Findings)), 0
	for i, f := range s.Findings {
		f := s.within(f)
		all = appendEntry(all, value.FindingReadings(s.text()[f.Start:f.End]))
		ends[i], room = len(all), room+clean.MemoBytes(f.End-f.Start)-24
	}
	all = bytes.Clone(all)
	entries, start := make([][]byte, len(ends)), 0
	for i, end := range ends {
		entries[i], start = all[start:end:end], end
	}
	if s.Memo != nil && room >= cap(all) {
		kept := entries
		s.Memo.Findings.Store(&kept)
	}
	return entries
}

// HistoryOf returns the request as the client sent it, for asking where a value came from.
func HistoryOf(r *clean.Result) *History {
	sources := make([]Source, len(r.Request.Passages))
	for i := range r.Request.Passages {
		p := &r.Request.Passages[i]
		scanned := r.Memos[i] != nil || r.Route.ScansPassage(p)
		trusted := p.Author == conversation.ToolResult && !scanned && r.Route.Tool(p.Tool).Trusted
		sources[i] = Source{Author: p.Author, Tool: p.Tool, Trusted: trusted, Text: p.Value, Memo: r.Memos[i]}
	}
	for i := range r.Flagged {
		sources[r.Flagged[i].Index].Findings = r.Flagged[i].Result().Findings
	}
	return NewHistory(sources, r.Request.Tools...)
}
