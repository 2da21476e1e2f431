package checkapi

import (
	"context"
	"errors"
	"net/http"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/document"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/text/jsondoc"
)

// bodyPlace is the place of every finding and gap of a scan.
const bodyPlace = "the body"

// Scanner answers one request to the Scan endpoint.
type Scanner struct {
	Cleaner *clean.Cleaner
	Route   *policy.Route
	Record  *record.Record
	Queue   *memory.Queue
}

// Answer reports in any mode, as the scan command does: the caller decides what to do.
func (s Scanner) Answer(r *http.Request, body []byte) ([]byte, error) {
	request, err := ReadScanRequest(r.Header.Get("Content-Type"), body, r.URL.Query().Get("tool"))
	if err != nil {
		return nil, conversation.Refuse(conversation.CodeInvalidRequest, "%v", err)
	}
	result, err := s.scan(r.Context(), request, len(body))
	if r.Context().Err() != nil {
		return nil, r.Context().Err()
	}
	if errors.Is(err, clean.ErrJudge) {
		result.Unchecked = append(result.Unchecked, clean.Unchecked{Kind: guard.GapJudgeFailed, Reason: clean.ErrJudge.Error()})
	} else if s.Route.JudgeNeedsClient() {
		const reason = "the judge was left out: the check API can ask it only if the policy gives it a url"
		s.Record.AddGap(guard.GapJudgeFailed, bodyPlace)
		result.Unchecked = append(result.Unchecked, clean.Unchecked{Kind: guard.GapJudgeFailed, Reason: reason})
	}
	err = s.coverage().DetectorFailed(err)
	if err != nil {
		return nil, err
	}
	report := NewReport(request.ID, result.Result, s.Route.Perturb)
	refusal := s.record(request.Tool, result)
	var file []byte
	if refusal != nil {
		s.Record.AddRefusal(refusal)
		report.Status = sanitize.Failed
	} else {
		file = s.Cleaner.EditedFile(request.File, result)
	}
	return ScanReply(report, result.Unchecked, file), nil
}

func (s Scanner) coverage() guard.Coverage { return guard.Coverage{Route: s.Route, Journal: s.Record} }

func (s Scanner) scan(ctx context.Context, request ScanRequest, size int) (result clean.FileResult, err error) {
	// A PDF or Office file can take seconds to read, and other requests must not wait for that.
	if document.FormatOf(request.File) == document.Other {
		done, err := s.Queue.Wait(ctx, size)
		if err != nil {
			return result, err
		}
		defer done()
	}
	if request.File != nil {
		return s.Cleaner.FileOfType(ctx, s.Route, request.Tool, request.MediaType, request.File)
	}
	result.Original = request.Text
	result.Result, err = s.Cleaner.Text(ctx, s.Route, request.Tool, request.Text)
	return result, err
}

// record returns the refusal that a request with this text would have met.
func (s Scanner) record(tool string, result clean.FileResult) (refusal error) {
	passage := &conversation.Passage{Value: jsondoc.TextOf(result.Original), Author: conversation.Document, Place: bodyPlace}
	if tool != "" {
		passage.Author, passage.Tool = conversation.ToolResult, tool
	}
	s.Record.Passages = 1
	s.Record.AddFindings(passage, result.Result)
	if result.Text != result.Original {
		s.Record.AddEdit()
	}
	for _, u := range result.Unchecked {
		if u.Kind != guard.GapJudgeFailed {
			refusal = s.coverage().Unchecked(u.Kind, bodyPlace)
		}
	}
	switch result.Status {
	case sanitize.Clean:
		return refusal
	case sanitize.Blocked:
		return conversation.Refuse(conversation.CodeInjection, "a likely prompt injection was found in %s", bodyPlace)
	}
	return conversation.Refuse(conversation.CodeSanitization, "a rule still matches in %s after %d edit passes", bodyPlace, result.Passes)
}
