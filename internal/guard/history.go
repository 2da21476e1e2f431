package guard

import (
	"llmproxy/internal/check/ground"
	"llmproxy/internal/detect"
	"llmproxy/internal/wire"
)

// sources is the request as the client sent it, indexed like its passages.
func (x *Exchange) sources() *ground.History {
	if x.history != nil {
		return x.history
	}
	sources := make([]ground.Source, len(x.request.Passages))
	for i, p := range x.request.Passages {
		trusted := p.Origin == wire.ToolResult && x.route.Tool(p.Tool).Trusted && !x.route.ScansPassage(&p)
		sources[i] = ground.Source{Origin: p.Origin, Tool: p.Tool, Trusted: trusted, Text: p.Text}
	}
	for _, f := range x.flagged {
		spans := make([]ground.Span, len(f.result.Findings))
		for i, finding := range f.result.Findings {
			spans[i] = ground.Span{Start: finding.Start, End: finding.End, Injection: finding.Level == detect.Injection}
		}
		sources[f.passage].Findings, sources[f.passage].Memo = spans, f.memo
	}
	x.history = ground.NewHistory(sources, x.request.Tools...)
	return x.history
}

// accountForHistory keeps the indexes for the next check only if there is memory for them.
func (x *Exchange) accountForHistory() {
	if x.history == nil || x.Reserve == nil {
		return
	}
	if more := x.history.Bytes() - x.reserved; more > 0 && x.Reserve(more) {
		x.reserved += more
	} else if more > 0 {
		x.history = nil
	}
}
