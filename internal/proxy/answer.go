package proxy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"

	"llmproxy/internal/guard"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/stream"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// answer puts the checks between a response and the client.
func (x *exchange) answer(response *http.Response) (_ *http.Response, err error) {
	switch {
	case !succeeded(response) || !x.inspection.Answers():
		err = x.unlessMonitored(x.keepRedirectOnRoute(response))
		stamp(response.Header, x.record)
	case x.sender.isStream(response):
		err = x.relay(response)
		x.stampEarly(response.Header)
	case x.route().Enforces() && (x.inspection.Checker.MayRefuse() || x.inspection.Checker.Reviews()):
		err = x.checkFirst(response)
		stamp(response.Header, x.record)
	case x.route().Enforces() && x.inspection.Checker.MayRefuseLinks():
		stamp(response.Header, x.record)
		err = x.checkFirstIfPossible(response)
		response.Header.Set(headerAction, string(x.record.Action))
	default:
		x.checkAfterwards(response)
		x.stampEarly(response.Header)
	}
	if err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}

// keepRedirectOnRoute matters because the client follows a 307 or 308 with its
// own body, the one that was not cleaned.
func (x *exchange) keepRedirectOnRoute(response *http.Response) error {
	resendsBody := response.StatusCode == http.StatusTemporaryRedirect || response.StatusCode == http.StatusPermanentRedirect
	if !resendsBody || x.endpoint.API == nil || x.out.ContentLength == 0 {
		return nil
	}
	location, ok := x.target.Redirected(response.Header.Get("Location"))
	if !ok {
		return x.coverage().UncheckedRedirect()
	}
	response.Header.Set("Location", location)
	return nil
}

// checkFirst holds a whole reply until it is judged, and carries the verdict out.
func (x *exchange) checkFirst(response *http.Response) error {
	held, err := x.sender.hold(response)
	if err != nil {
		return err
	}
	return x.carryOut(held)
}

// checkFirstIfPossible is checkFirst where only a link could be refused. A reply that cannot be held flows on, and is reported.
func (x *exchange) checkFirstIfPossible(response *http.Response) error {
	body := response.Body
	raw, err := x.memory.ReadAll(body, response.ContentLength, memory.MaxReply)
	response.Body = replayedBody{io.MultiReader(bytes.NewReader(raw), body), body}
	if errors.Is(err, memory.ErrBusy) || errors.Is(err, memory.ErrTooLarge) {
		return x.inspection.Unreadable(err)
	}
	if err != nil {
		return err
	}
	return x.carryOut(&heldReply{x.sender, response, raw})
}

func (x *exchange) carryOut(held *heldReply) error {
	verdict, err := x.check(held)
	if err != nil || verdict.Step == guard.Serve {
		return err
	}
	reply, err := held.Whole()
	if err != nil {
		return err
	}
	reply, err = x.inspection.CarryOut(x.out.Context(), x.sender, reply, verdict)
	upstream.ReplaceBody(held.response, reply)
	return err
}

// checkAfterwards lets a whole reply flow to the client, and judges a copy for the record.
func (x *exchange) checkAfterwards(response *http.Response) {
	if !x.inspection.Checker.Needed() {
		return
	}
	atEnd := func(raw []byte, err error) {
		if err != nil {
			_ = x.inspection.Unreadable(err)
			return
		}
		_, _ = x.check(&heldReply{x.sender, response, raw})
	}
	response.Body = &copiedBody{ReadCloser: response.Body, copy: x.memory.NewBuffer(memory.MaxReply), atEnd: atEnd}
}

// check returns an error for a block, and for a reply that had to be read and could not.
func (x *exchange) check(held *heldReply) (guard.Verdict, error) {
	answer, err := held.answer()
	if err != nil && !errors.Is(err, wire.ErrUpstream) {
		return guard.Verdict{}, x.inspection.Unreadable(err)
	}
	verdict := x.inspection.Check(x.out.Context(), answer, guard.Situation{})
	return verdict, verdict.Refusal
}

// relay puts the checks into a stream.
func (x *exchange) relay(response *http.Response) error {
	return stream.Relay(x.out.Context(), response, stream.Exchange{
		Inspection: x.inspection,
		Upstream:   x.sender,
		Memory:     x.memory,
		Background: x.background,
		Explain:    x.explain,
	})
}

// withKeepAlives runs respond. Where that holds a whole stream and takes long, it begins the
// stream without it: keep-alives come first, and then the answer or an error event.
func (x *exchange) withKeepAlives(respond func() (*http.Response, error)) (*http.Response, error) {
	if !x.inspection.Perturbs() || !x.inspection.Conversation.Stream {
		return respond()
	}
	api := x.api()
	// Written now, because the record belongs to the other goroutine until it is done.
	header := http.Header{"Content-Type": {api.Traits().Framing.ContentType()}, "Cache-Control": {"no-cache"}, "X-Accel-Buffering": {"no"}}
	x.stampEarly(header)
	header.Del(headerPerturb)
	early := &http.Response{StatusCode: http.StatusOK, Header: header, ContentLength: -1, Request: x.out}
	return x.background.Respond(api, early, respond, func(response *http.Response, err error) wire.Error {
		if err == nil {
			err = x.lateFailure(response)
		}
		return x.explain(err)
	})
}

// lateFailure carries the upstream's own error into a stream whose status is sent.
func (x *exchange) lateFailure(response *http.Response) wire.Error {
	held, _ := x.sender.hold(response)
	plain, _ := held.plain()
	code, message := wire.ReadError(plain)
	// The upstream's message stays out of the log: it may repeat the client's key.
	reason := fmt.Sprintf("the upstream answered with status %d and no stream", response.StatusCode)
	x.record.Code, x.record.Reason = "upstream_error", reason
	e := wire.Error{Status: response.StatusCode, Code: cmp.Or(code, "upstream_error"), Message: cmp.Or(message, "llmproxy: "+reason)}
	if e.Status < http.StatusBadRequest {
		e.Status = http.StatusBadGateway
	}
	return e
}
