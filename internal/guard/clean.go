package guard

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"llmproxy/internal/policy"
	"llmproxy/internal/sanitize"
	"llmproxy/internal/wire"
)

// judgedAtOnce is how many passages of a request wait for the judge together.
const judgedAtOnce = 8

// Clean returns the body to send upstream, which is all of body unless
// Record.Action is Cleaned. body must not change from here on.
func (x *Exchange) Clean(ctx context.Context, endpoint wire.Endpoint, body []byte) (wire.Pieces, error) {
	x.endpoint, x.cleaned, x.Record.API = endpoint, wire.Pieces{body}, endpoint.API.Name()
	done, err := x.guard.lanes[x.route.Judge].takeTurn(ctx, len(body))
	if err != nil {
		return nil, err
	}
	defer done()
	request, err := endpoint.API.ReadRequest(body, x.route.DocumentMarkers)
	if err != nil {
		return x.cleaned, x.Unreadable(wire.Error{Status: http.StatusBadRequest, Code: CodeInvalidRequest, Message: err.Error()})
	}
	x.request, x.size = request, len(body)
	x.warnOfUnknownTools()
	scanErr := x.scan(ctx)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	x.recordFindings()
	if err := x.halt(); err != nil {
		return nil, err
	}
	if err := x.scanFailure(scanErr); err != nil {
		return nil, err
	}
	if err := x.reportGaps(); err != nil {
		return nil, err
	}
	x.edit()
	if err := x.planVariants(); err != nil {
		return nil, err
	}
	if x.Perturbs() {
		x.body = x.cleaned.Join()
		x.cleaned = wire.Pieces{x.body}
	}
	return x.cleaned, nil
}

// scan cleans each passage that the route scans, and returns the gravest failure.
func (x *Exchange) scan(ctx context.Context) error {
	c := &cleaner{guard: x.guard, route: x.route}
	if x.Enforces() {
		c.judge = x.guard.judges[x.route.Judge]
	}
	var (
		mu    sync.Mutex
		group errgroup.Group
	)
	shared, failure := c.findAcrossParts(ctx, x.request.Passages)
	scanOne := func(i int) {
		p := &x.request.Passages[i]
		got, err := c.cleanPassage(ctx, p, shared[i])
		mu.Lock()
		defer mu.Unlock()
		if len(got.result.Findings) > 0 {
			x.flagged = append(x.flagged, flagged{i, got})
		}
		if failure == nil || errors.Is(err, errPanic) {
			failure = err
		}
	}
	if c.judge != nil {
		group.SetLimit(judgedAtOnce)
	}
	for i, p := range x.request.Passages {
		if !x.route.ScansPassage(&p) || ctx.Err() != nil || c.panicked.Load() {
			continue
		}
		x.Record.Passages++
		if c.judge == nil {
			scanOne(i)
		} else {
			group.Go(func() error { scanOne(i); return nil })
		}
	}
	_ = group.Wait()
	slices.SortFunc(x.flagged, func(a, b flagged) int { return cmp.Compare(a.passage, b.passage) })
	x.Record.CacheHits = int(c.hits.Load())
	return failure
}

// resultOf names the tool whose settings apply to a passage; "" for none.
func resultOf(p *wire.Passage) string {
	if p.Origin == wire.ToolResult {
		return p.Tool
	}
	return ""
}

func (x *Exchange) scanFailure(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errJudge) && x.route.OnError == policy.Log:
		x.Record.addGap("judge_failed", "a passage")
		x.Record.Reason = err.Error()
		return nil
	default:
		x.Record.addGap(CodeCheckFailed, "a passage")
		return x.failCheck(err.Error())
	}
}

// halt stops the request for a new passage that is blocked or would not come
// clean. An old one is dropped, or it would end the conversation for good.
func (x *Exchange) halt() error {
	var halted error
	for i := range x.flagged {
		f := &x.flagged[i]
		p := x.request.Passages[f.passage]
		switch {
		case f.result.Status == sanitize.Clean || halted != nil:
		case p.Old:
			f.result.Text, f.result.Left, f.kept = sanitize.Removed, nil, wire.Ends{}
		case f.result.Status == sanitize.Blocked:
			cause := f.result.Findings[slices.IndexFunc(f.result.Findings, func(f sanitize.Finding) bool { return f.Action == sanitize.Block })]
			halted = x.block(CodeInjection, "rule %s found a likely prompt injection (level %s) in %s", cause.Rule, cause.Level, p.Place)
		default:
			last := slices.MaxFunc(f.result.Findings, func(a, b sanitize.Finding) int { return cmp.Compare(a.Pass, b.Pass) })
			halted = x.block(CodeSanitization, "rule %s still matches in %s after %d edit passes", last.Rule, p.Place, f.result.Passes)
		}
	}
	return halted
}

// reportGaps records every gap before it refuses, so that the header names them all.
func (x *Exchange) reportGaps() error {
	var refusal error
	report := func(kind, place string) {
		if refusal != nil {
			x.Record.addGap(kind, place)
		} else {
			refusal = x.Unchecked(kind, place)
		}
	}
	for _, gap := range x.request.Gaps {
		if gap.Origin != wire.ToolResult || !x.route.Tool(gap.Tool).Trusted {
			report(gap.Kind, gap.Place)
		}
	}
	for _, f := range x.flagged {
		if f.spared {
			report("signed_history", x.request.Passages[f.passage].Place)
		}
	}
	if x.deferred() && x.mayBlockCalls() {
		report("deferred_answer", "the answer")
	}
	return refusal
}

func (x *Exchange) edit() {
	edits := x.edits(nil)
	switch {
	case len(edits) == 0:
	case x.Enforces():
		x.cleaned, x.Record.Action = x.request.Pieces(edits), Cleaned
	default:
		x.Record.Would = cmp.Or(x.Record.Would, Cleaned)
	}
}

// edits lists the changes to the client's request. instead replaces cleaned
// texts, by their index in x.flagged.
func (x *Exchange) edits(instead map[int]string) []wire.Edit {
	var edits []wire.Edit
	for i, f := range x.flagged {
		if text, ok := instead[i]; ok {
			f.result.Text = text
		}
		if f.edits(x.request.Passages[f.passage].Text) {
			edits = append(edits, wire.Edit{Passage: f.passage, Text: f.result.Text, Kept: f.kept})
		}
	}
	return edits
}
