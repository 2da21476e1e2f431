package proxy

import (
	"net/http"

	"llmproxy/internal/conversation"
	"llmproxy/internal/guard"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/proxy/checkapi"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// asksCheckAPI reports whether the request is one that the route answers itself.
func (x *exchange) asksCheckAPI() bool { return x.route().CheckAPI && checkapi.At(x.target.Path) != "" }

// answerCheckAPI answers such a request. A refusal is part of its reply; only a body
// that cannot be read, or a failure, is an error.
func (x *exchange) answerCheckAPI() (*http.Response, error) {
	endpoint := checkapi.At(x.target.Path)
	x.endpoint = wire.Endpoint{API: chat.API{}}
	if x.out.Method != http.MethodPost {
		return nil, wire.NewError(http.StatusMethodNotAllowed, "method_not_allowed", "the check API takes only POST requests")
	}
	body, err := x.readBody()
	if err != nil {
		return nil, err
	}
	defer x.record.TimeAdded()()
	reply, err := x.checkAPIReply(endpoint, body)
	x.record.API = string(endpoint)
	if err != nil {
		return nil, err
	}
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: http.NoBody}
	upstream.ReplaceBody(response, reply)
	stamp(response.Header, x.record)
	return response, nil
}

func (x *exchange) checkAPIReply(endpoint checkapi.Endpoint, body []byte) (reply []byte, err error) {
	// Parsing the body copies its texts.
	err = x.memory.Take(2 * len(body))
	if err != nil {
		return nil, err
	}
	if endpoint == checkapi.LiteLLM {
		reply, err = x.answerGuardrail(body)
	} else {
		route := x.route()
		queue := x.policy.queues[route.Detectors.Judge]
		scanner := checkapi.Scanner{Cleaner: x.policy.Cleaner, Route: route, Record: x.record, Queue: queue}
		reply, err = scanner.Answer(x.out, body)
	}
	if err != nil {
		return nil, err
	}
	return reply, x.memory.Take(len(reply))
}

// answerGuardrail inspects the request that LiteLLM asks about. The model's answer never comes our way.
func (x *exchange) answerGuardrail(body []byte) ([]byte, error) {
	request, err := checkapi.ReadGuardrailRequest(body)
	if err != nil {
		return nil, conversation.Refuse(conversation.CodeInvalidRequest, "%v", err)
	}
	if request.Chat == nil {
		return checkapi.Pass(), nil
	}
	err = x.inspect(request.Chat)
	if x.inspection != nil && x.route().JudgeNeedsClient() && x.inspection.Checker.Scanned > 0 {
		x.record.AddGap(guard.GapJudgeFailed, "a passage")
	}
	if err == nil && (x.inspection.Checker.MayRefuse() || x.route().Perturb > 0) {
		err = x.coverage().Unchecked(guard.GapDeferredAnswer, "the answer")
	}
	if !x.route().Enforces() {
		return checkapi.Pass(), x.unlessMonitored(x.reportUnread(err))
	}
	switch {
	case conversation.IsRefusal(err):
		return checkapi.Block(x.explain(err).Error()), nil
	case err != nil:
		return nil, err
	case x.inspection.Edited:
		return request.Edit(x.inspection.Body.Join()), nil
	}
	return checkapi.Pass(), nil
}
