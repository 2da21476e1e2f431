package guard

import (
	"errors"
	"io"
	"net/http"

	"llmproxy/internal/check"
	"llmproxy/internal/conversation"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

const gapUnreadableReply = "unreadable_reply"

// answer puts the checks between a response and the client.
func (x *exchange) answer(response *http.Response) (_ *http.Response, err error) {
	switch {
	case !succeeded(response) || !x.answers():
		err = x.keepRedirectOnRoute(response)
	case x.isStream(response):
		err = x.relay(response)
	case x.checker.MayRefuse() || x.checker.Reviews():
		err = x.checkFirst(response)
	default:
		x.checkAfterwards(response)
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
	if status := response.StatusCode; x.record.API == "" || status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect {
		return nil
	}
	location, ok := x.target.Redirected(response.Header.Get("Location"))
	if !ok {
		return x.unchecked("redirect", "the request that follows the upstream's redirect")
	}
	response.Header.Set("Location", location)
	return nil
}

// checkFirst holds a whole reply until it is judged.
func (x *exchange) checkFirst(response *http.Response) error {
	raw, err := x.hold(response)
	if err != nil {
		return err
	}
	answer, refused, err := x.checkWhole(raw, response)
	if err != nil || len(refused)+len(x.leftOut)+len(x.leftOutImages) == 0 {
		return err
	}
	reply, err := x.memory.Decode(raw, response.Header, maxReply)
	if err != nil {
		return err
	}
	if reply = wire.TrimMark(reply); len(refused) == 0 || x.servesRest(answer.Calls(), refused) {
		reply, err = x.withoutLeftOut(reply)
	} else {
		reply, err = x.carryOn(reply, refused, false)
	}
	upstream.ReplaceBody(response, reply)
	return err
}

// checkAfterwards lets a whole reply flow to the client, and judges a copy for the record.
func (x *exchange) checkAfterwards(response *http.Response) {
	if x.checker.Needed() {
		response.Body = &copiedBody{ReadCloser: response.Body, copy: x.memory.NewBuffer(maxReply), atEnd: func(raw []byte, err error) {
			if err != nil {
				err = x.unreadableReply(err)
			} else {
				_, _, err = x.checkWhole(raw, response)
			}
			_ = x.wouldHave(err)
		}}
	}
}

// copiedBody gives atEnd a copy of what was read, or the reason why there is none.
type copiedBody struct {
	io.ReadCloser
	copy  memory.Buffer
	atEnd func([]byte, error)
}

func (b *copiedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if atEnd := b.atEnd; atEnd != nil {
		if full := b.copy.Write(p[:n]); full != nil || errors.Is(err, io.EOF) {
			b.atEnd = nil
			atEnd(b.copy.Empty(), full)
		}
	}
	return n, err
}

func (x *exchange) checkWhole(raw []byte, response *http.Response) (answer conversation.Answer, refused []*check.Case, err error) {
	if answer, err = x.readAnswer(raw, response); err != nil && !errors.Is(err, wire.ErrUpstream) {
		return answer, nil, x.unreadableReply(err)
	}
	refused, err = x.checkAnswer(answer)
	return answer, refused, err
}

// unreadableReply records a reply that we cannot read. Where a call in it might have been refused, it fails closed.
func (x *exchange) unreadableReply(cause error) error {
	if x.record.AddGap(gapUnreadableReply, "the reply"); !x.enforces || !x.checker.MayRefuse() {
		return nil
	}
	return conversation.Refuse(conversation.CodeCheckFailed, "its tool calls cannot be checked: %v", cause)
}
