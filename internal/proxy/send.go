package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/guard"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/stored"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// send returns the response that the client may get: the only one, or the one that perturb chose.
func (x *exchange) send() (*http.Response, error) {
	if !x.inspection.Perturbs() {
		response, err := x.sender.call(x.out.Context(), nil, "")
		x.record.Sent = err == nil
		return response, err
	}
	held, err := x.inspection.SendWithVariants(x.out.Context(), x.sender)
	x.evidence.capture.KeepPerturbation(x.inspection.Test())
	x.record.Sent = err == nil || conversation.IsRefusal(err)
	if err != nil {
		return nil, err
	}
	return held.(*heldReply).response, nil
}

// sender makes the upstream calls of one request. It implements guard.Upstream.
type sender struct {
	options *Options
	request *http.Request
	target  upstream.Target
	memory  *memory.Account
	client  *model.Client
	capture *recording.Capture
	// original is the body as it came; nil where it streams through.
	original []byte
	// inspection is nil unless the body was read, and Follower unless the upstream stores replies.
	inspection *guard.Inspection
	*stored.Follower
	// history is nil unless the request is a turn of a history that the upstream keeps.
	history *keptHistory
}

func (x *exchange) newSender() *sender {
	return &sender{
		options: &x.proxy.options,
		request: x.out,
		target:  x.target,
		memory:  x.memory,
		client:  &x.client,
		capture: x.evidence.capture,
	}
}

// call makes one upstream call. Without a purpose it is the client's own, cleaned if need be, and body is nil.
func (s *sender) call(ctx context.Context, body []byte, purpose wire.Purpose) (response *http.Response, err error) {
	if s.NeedsMending() {
		response, err = s.callMending(ctx, body, purpose)
	} else {
		response, err = s.callOnce(ctx, body, purpose)
	}
	if err != nil || !succeeded(response) || !s.inspection.Answers() {
		return response, err
	}
	s.relabelJSON(response)
	if purpose == "" {
		s.capture.CopyReply(response, s.isStream(response))
	}
	return response, nil
}

// callMending is callOnce for a request that follows a stored reply which we may have changed.
func (s *sender) callMending(ctx context.Context, body []byte, purpose wire.Purpose) (*http.Response, error) {
	whole := body
	if whole == nil {
		whole = s.inspection.Body.Join()
	}
	mending := s.NewMending(whole)
	for {
		if mended := mending.Body(); mended != nil {
			body = mended
		}
		response, err := s.callOnce(ctx, body, purpose)
		if err != nil || response.StatusCode != http.StatusBadRequest || !mending.MayLackResults() {
			return response, err
		}
		held, err := s.hold(response)
		if err != nil {
			return response, err
		}
		plain, _ := held.plain()
		if !mending.AddMissingResult(plain) {
			return response, nil
		}
		purpose = cmp.Or(purpose, wire.ForRetry)
		s.client.Spend(wire.ForRetry, 0)
	}
}

func (s *sender) callOnce(ctx context.Context, body []byte, purpose wire.Purpose) (*http.Response, error) {
	s.memory.Paid.Store(true)
	request := s.request.WithContext(ctx)
	request.Header = request.Header.Clone()
	if purpose != "" {
		request.Header.Set(wire.PurposeHeader, string(purpose))
		request.Header.Del("Idempotency-Key")
		request.Header.Del("X-Idempotency-Key")
	}
	switch {
	case body != nil:
		upstream.DropBodyHeaders(request.Header)
		upstream.SetBody(request, conversation.Pieces{body})
	case s.inspection != nil && s.inspection.Edited:
		upstream.DropBodyHeaders(request.Header)
		upstream.SetBody(request, s.inspection.Body)
	case s.original != nil:
		upstream.SetBody(request, conversation.Pieces{s.original})
	}
	response, err := upstream.Call(s.options.Transport, request, s.target.Route.Timeout)
	if err != nil {
		return nil, err
	}
	s.target.HideQuery(response)
	response.Request = s.request // The request that was sent would keep its body in memory.
	return response, nil
}

// Ask implements guard.Upstream.
func (s *sender) Ask(ctx context.Context, body []byte, purpose wire.Purpose) perturb.Reply {
	err := s.memory.Take(len(body))
	if err != nil {
		return perturb.Reply{Err: err}
	}
	defer s.memory.Give(len(body))
	// A panic in one call would end the request while the others go on.
	reply, err := guard.Recovered(s.options.Log, s.inspection.ID, func() (perturb.Reply, error) {
		return s.callAndHold(ctx, body, purpose)
	})
	reply.Err = err
	// The client reads this error, and a transport's can name internal addresses.
	isOurs := errors.Is(err, upstream.ErrSilent) || errors.Is(err, memory.ErrBusy) || errors.Is(err, memory.ErrTooLarge)
	if purpose != "" && reply.Held == nil && !isOurs {
		reply.Err = upstream.ErrNoReply
	}
	return reply
}

// callAndHold returns, beside an error, a held reply if that can be relayed.
func (s *sender) callAndHold(ctx context.Context, body []byte, purpose wire.Purpose) (perturb.Reply, error) {
	response, err := s.call(ctx, body, purpose)
	if err != nil {
		return perturb.Reply{}, err
	}
	held, err := s.hold(response)
	if err != nil {
		return perturb.Reply{}, err
	}
	if !succeeded(response) {
		return perturb.Reply{Held: held}, fmt.Errorf("the upstream answered with status %d", response.StatusCode)
	}
	answer, err := held.answer()
	if errors.Is(err, memory.ErrBusy) {
		return perturb.Reply{}, err
	}
	return perturb.Reply{Held: held, Answer: answer}, err
}

func succeeded(response *http.Response) bool { return response.StatusCode/100 == 2 }

// isStream follows the SDKs, which read a stream that they asked for whatever its type, unless that says JSON.
func (s *sender) isStream(response *http.Response) bool {
	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	return strings.HasPrefix(contentType, s.inspection.Endpoint.API.Traits().Framing.ContentType()) ||
		s.inspection.Conversation.Stream && !strings.Contains(contentType, "json")
}
