package guard

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/document"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/proxy/checkapi"
	"llmproxy/internal/wire"
)

// asksCheckAPI reports whether the request is one that the route answers itself.
func (x *exchange) asksCheckAPI() bool { return x.route.CheckAPI && checkapi.At(x.target.Path) != "" }

// answerCheckAPI is handle for such a request. A refusal is part of its reply; only a body
// that cannot be read, or a failure, is an error.
func (x *exchange) answerCheckAPI() (*http.Response, error) {
	endpoint := checkapi.At(x.target.Path)
	x.api, x.endpoint = chat.API{}, wire.Endpoint{API: chat.API{}}
	if x.out.Method != http.MethodPost {
		return nil, wire.NewError(http.StatusMethodNotAllowed, "method_not_allowed", "the check API takes only POST requests")
	}
	body, err := x.readBody()
	if err != nil {
		return nil, err
	}
	defer func(start time.Time) { x.record.API, x.record.Added = string(endpoint), time.Since(start) }(time.Now())
	// Parsing the body copies its texts.
	if err := x.memory.Take(2 * len(body)); err != nil {
		return nil, err
	}
	answer := x.answerScan
	if endpoint == checkapi.LiteLLM {
		answer = x.answerGuardrail
	}
	reply, err := answer(body)
	if err == nil {
		err = x.memory.Take(len(reply))
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: http.StatusOK, ContentLength: int64(len(reply)), Body: io.NopCloser(bytes.NewReader(reply)),
		Header: http.Header{"Content-Type": {"application/json"}, "Content-Length": {strconv.Itoa(len(reply))}},
	}, nil
}

func (x *exchange) answerGuardrail(body []byte) ([]byte, error) {
	request, err := checkapi.ReadGuardrailRequest(body)
	switch {
	case err != nil:
		return nil, conversation.Refuse(conversation.CodeInvalidRequest, "%v", err)
	case request.Chat == nil:
		return checkapi.Pass(), nil
	}
	err = x.clean(request.Chat)
	if x.route.JudgeNeedsClient() && x.record.Passages > 0 {
		x.record.AddGap(gapJudgeFailed, "a passage")
	}
	if err == nil && (x.checker.MayRefuse() || x.route.Perturb > 0) {
		err = x.unchecked("deferred_answer", "the answer") // The model's answer never comes our way.
	}
	switch stop, err := x.settle(err); {
	case err != nil:
		return nil, err
	case stop != nil:
		return checkapi.Block(stop.Error()), nil
	case x.record.Action == record.Cleaned:
		return request.Edit(x.body.Join()), nil
	}
	return checkapi.Pass(), nil
}

// settle records a refusal, and returns it as stop unless the route only monitors. Any other error is returned as failure.
func (x *exchange) settle(err error) (stop, failure error) {
	if !x.enforces {
		return nil, x.wouldHave(err)
	}
	if _, refused := errors.AsType[conversation.Refusal](err); refused {
		return x.explain(err), nil
	}
	return nil, err
}

// answerScan reports in any mode, as the scan command does: the caller decides what to do.
func (x *exchange) answerScan(body []byte) ([]byte, error) {
	request, err := checkapi.ReadScanRequest(x.out.Header.Get("Content-Type"), body, x.out.URL.Query().Get("tool"))
	if err != nil {
		return nil, conversation.Refuse(conversation.CodeInvalidRequest, "%v", err)
	}
	result, err := x.scan(request, len(body))
	if x.out.Context().Err() != nil {
		return nil, x.out.Context().Err()
	}
	if errors.Is(err, clean.ErrJudge) {
		result.Unchecked = append(result.Unchecked, clean.Unchecked{Kind: gapJudgeFailed, Reason: clean.ErrJudge.Error()})
	} else if x.route.JudgeNeedsClient() {
		x.record.AddGap(gapJudgeFailed, "the body")
		result.Unchecked = append(result.Unchecked, clean.Unchecked{Kind: gapJudgeFailed, Reason: "the judge was left out: the check API can ask it only if the policy gives it a url"})
	}
	if err := x.detectorFailed(err); err != nil {
		return nil, err
	}
	report := checkapi.NewReport(request.ID, result.Result, x.route.Perturb)
	refusal := x.recordScan(request.Tool, result)
	if refusal != nil {
		report.Status = sanitize.Failed
	}
	_, err = x.settle(refusal)
	return checkapi.ScanReply(report, result.Unchecked), err
}

func (x *exchange) scan(request checkapi.ScanRequest, size int) (result clean.FileResult, err error) {
	ctx := x.out.Context()
	// A PDF or Office file can take seconds to read, and other requests must not wait for that.
	if document.FormatOf(request.File) == document.Other {
		done, err := x.queues[x.route.Detectors.Judge].Wait(ctx, size)
		if err != nil {
			return result, err
		}
		defer done()
	}
	if request.File != nil {
		return x.Cleaner.File(ctx, x.route, request.Tool, request.File)
	}
	result.Original = request.Text
	result.Result, err = x.Cleaner.Text(ctx, x.route, request.Tool, request.Text)
	return result, err
}

// recordScan returns the refusal that a request with this text would have met.
func (x *exchange) recordScan(tool string, result clean.FileResult) (refusal error) {
	const place = "the body"
	passage := &conversation.Passage{Text: result.Original, Author: conversation.Document, Place: place}
	if tool != "" {
		passage.Author, passage.Tool = conversation.ToolResult, tool
	}
	x.record.Passages = 1
	if x.record.AddFindings(passage, result.Result); result.Text != result.Original {
		x.record.Action = record.Cleaned
	}
	for _, u := range result.Unchecked {
		if u.Kind != gapJudgeFailed {
			refusal = x.unchecked(u.Kind, place)
		}
	}
	switch result.Status {
	case sanitize.Clean:
		return refusal
	case sanitize.Blocked:
		return conversation.Refuse(conversation.CodeInjection, "a likely prompt injection was found in %s", place)
	}
	return conversation.Refuse(conversation.CodeSanitization, "a rule still matches in %s after %d edit passes", place, result.Passes)
}
