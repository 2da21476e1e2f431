package guard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/compress"
)

// prepare reads and cleans the body. One that cannot be read is reported, and streams through.
func (x *exchange) prepare() error {
	r := x.out
	sends := r.Method == http.MethodPost || r.ContentLength != 0
	reads := x.endpoint.API != nil && sends && (x.endpoint.Generates || r.ContentLength != 0)
	// Some clients offer h2c on every request.
	if protocol := r.Header.Get("Upgrade"); !reads && protocol != "" && !strings.EqualFold(protocol, "h2c") && httpguts.HeaderValuesContainsToken(r.Header["Connection"], "Upgrade") {
		if x.endpoint.FallsBackToHTTP && x.enforces {
			return wire.NewError(http.StatusUpgradeRequired, "websocket_unsupported", "a WebSocket cannot be checked; send POST requests")
		}
		return x.unchecked("upgrade", "the upgraded connection")
	}
	r.Header.Del("Upgrade")
	r.Header.Del("Connection")
	if !reads {
		if sends && x.endpoint.Gap != "" {
			return x.unchecked(x.endpoint.Gap, "the body")
		}
		return nil
	}
	body, err := x.readBody()
	if err != nil {
		return err
	}
	defer x.timeAdded()()
	if err = x.clean(body); x.checker == nil {
		return err
	}
	if x.answers() {
		upstream.AcceptReadable(r.Header, x.checker.Request.Stream)
	}
	return cmp.Or(err, x.memory.Take(x.keptBytes()))
}

func (x *exchange) readBody() ([]byte, error) {
	limit, in := x.Policy.Limits.MaxBody, cmp.Or[io.ReadCloser](x.out.Body, http.NoBody)
	body, err := x.memory.ReadAll(in, x.out.ContentLength, limit)
	if err != nil {
		x.out.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), in)) // Monitor sends it all the same.
	} else {
		x.original = conversation.Pieces{body}
		body, err = x.memory.Decode(body, x.out.Header, limit)
	}
	switch {
	case errors.Is(err, memory.ErrTooLarge):
		return nil, conversation.Refuse(conversation.CodeTooLarge, "the body is larger than max_body, %d bytes", limit)
	case errors.Is(err, compress.ErrEncoding):
		return nil, conversation.Refuse(conversation.CodeEncoding, "the body's Content-Encoding must be gzip, zstd or none")
	case errors.Is(err, memory.ErrCorrupt):
		return nil, conversation.Refuse(conversation.CodeInvalidRequest, "the body does not decompress as its Content-Encoding says")
	}
	return body, err
}

// clean finds the passages of a body, edits them, and plans the variants. It records all
// that it finds before it returns the first refusal. body must not change from here on.
func (x *exchange) clean(body []byte) error {
	ctx := x.out.Context()
	x.record.API, x.body, x.size = x.api.Name(), conversation.Pieces{body}, len(body)
	request, done, err := x.parse(ctx, body)
	if err != nil {
		return err
	}
	defer done()
	x.client.Body, x.client.Model, x.record.Model = body, request.Model, conversation.Clip(request.Model, conversation.MaxName)
	cleaned, failure := x.Cleaner.Request(ctx, x.route, request, x.enforces)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	x.keepRequest(body, cleaned, failure)
	x.checker, x.record.Passages, x.record.CacheHits = check.New(cleaned, x.Cleaner), cleaned.Scanned, cleaned.CacheHits
	x.findStored(body)
	if x.route.CarriesOn() && x.checker.Needed() || x.checker.MayCarryOn() {
		x.mayRetry, x.mayAsk = x.api.Allows(body)
		x.checker.Approvals.Credential = x.client.Credential()
	}
	for _, f := range slices.Backward(cleaned.Flagged) {
		x.record.AddFindings(f.Passage, f.Result())
	}
	x.warnOnce(request.Tools)
	refusal := cmp.Or(cleaned.Halt(), x.detectorFailed(failure), x.reportGaps(cleaned))
	if refusal == nil {
		x.edit(cleaned)
		refusal = x.planVariants(cleaned)
	}
	return refusal
}

func (x *exchange) warnOnce(tools []conversation.Tool) {
	if len(tools) == 0 && !x.endpoint.Generates {
		return
	}
	for _, w := range check.Warnings(x.route, tools) {
		if _, warned := x.warned.LoadOrStore([2]any{x.route.Name, w}, true); !warned {
			x.options.Log.Warn(w.Message, "route", x.route.Name, "tool", w.Tool, "argument", w.Argument)
		}
	}
}

const gapJudgeFailed = "judge_failed"

func (x *exchange) detectorFailed(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, clean.ErrJudge) && x.route.OnError == policy.Log:
		x.record.AddGap(gapJudgeFailed, "a passage")
		x.record.Reason = err.Error()
		return nil
	}
	x.record.AddGap(conversation.CodeCheckFailed, "a passage")
	return checkFailed(err)
}

func (x *exchange) reportGaps(cleaned *clean.Result) (refusal error) {
	for _, gap := range cleaned.Request.Gaps {
		if gap.Author != conversation.ToolResult || !x.route.Tool(gap.Tool).Trusted {
			refusal = cmp.Or(refusal, x.unchecked(gap.Kind, gap.Place))
		}
	}
	for _, f := range cleaned.Flagged {
		if f.Spared() {
			refusal = cmp.Or(refusal, x.unchecked("signed_history", f.Place))
		}
	}
	if x.route.JudgeNeedsClient() && !x.endpoint.Generates && cleaned.Request.Stateful != "" && cleaned.Scanned > 0 {
		x.record.AddGap(gapJudgeFailed, "a passage") // This path leads to no model that could be asked.
	}
	if x.endpoint.Generates && x.checker.MissesCalls() {
		refusal = cmp.Or(refusal, x.unchecked(gapUnreviewedCall, "a call in the answer's text"))
	}
	if cleaned.Request.Deferred && x.checker.MayRefuse() {
		refusal = cmp.Or(refusal, x.unchecked("deferred_answer", "the answer"))
	}
	return refusal
}

// unchecked records content that we cannot read, and applies on_unchecked.
func (x *exchange) unchecked(kind, place string) error {
	if x.record.AddGap(kind, place); x.route.OnUnchecked != policy.Block {
		return nil
	}
	return conversation.Refuse(conversation.CodeUnchecked, "%s cannot be checked (%s), and on_unchecked is block", place, kind)
}

func (x *exchange) edit(cleaned *clean.Result) {
	if edits := cleaned.Edits(nil); len(edits) > 0 {
		x.body, x.record.Action = cleaned.Request.Pieces(edits), record.Cleaned
	}
}

func (x *exchange) planVariants(cleaned *clean.Result) (refusal error) {
	if x.route.Perturb == 0 {
		return nil
	}
	x.test = perturb.Plan(cleaned, x.endpoint)
	for _, gap := range x.test.Gaps {
		refusal = cmp.Or(refusal, x.unchecked(gap.Kind, gap.Place))
	}
	if x.record.Perturb = new(x.test.Report); x.test.Needed() {
		x.body = conversation.Pieces{x.body.Join()}
	}
	return refusal
}

// keptBytes is about the memory that the exchange keeps until its reply ends, beside the body as it came.
func (x *exchange) keptBytes() int {
	n := x.checker.Bytes()
	if x.test.Needed() {
		if n += x.test.Bytes(); x.record.Action == record.Cleaned {
			n += x.size
		}
	}
	return n
}

// answers reports whether the request was read, and its reply is a model's answer.
func (x *exchange) answers() bool {
	return x.checker != nil && x.endpoint.Generates && (x.checker.Request.Stream || !x.checker.Request.Deferred)
}
