package guard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"llmproxy/internal/check/perturb"
	"llmproxy/internal/check/review"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// maxReply bounds one held reply, and one event. The longest streams that
// models give, at some 250 bytes a token, are half of it.
const maxReply = 64 << 20

var errNoReply = errors.New("the upstream gave no whole reply")

// send returns the response that the client may get: the only one, or the one that perturb chose.
func (x *exchange) send() (*http.Response, error) {
	if !x.test.Needed() {
		return x.call(x.out.Context(), nil, "")
	}
	before := x.record.Added
	reply, err := x.runTest(x.test, func(body []byte) []byte { return body }, func(ctx context.Context, body []byte, extra bool) perturb.Reply {
		if extra {
			return x.ask(ctx, body, wire.ForPerturb)
		}
		return x.ask(ctx, nil, "")
	})
	x.keepPerturbation()
	if x.record.Added = before + time.Since(x.test.PrimaryDone); x.test.Report.Served == "variant" {
		x.record.Action = record.Cleaned
	}
	if errors.Is(reply.Err, perturb.ErrUnreadable) {
		x.record.AddGap(gapUnreadableReply, "the reply")
	}
	if err != nil || reply.Response == nil {
		return nil, cmp.Or(err, reply.Err)
	}
	return reply.Response, nil
}

// runTest perturbs and records it. Where only calls diverged, the primary is returned all the
// same if the checks will refuse just those calls, or if the reviewer allows them.
func (x *exchange) runTest(t *perturb.Test, extend func([]byte) []byte, send perturb.Send) (perturb.Reply, error) {
	reply, err := t.Run(x.out.Context(), x.body.Join(), extend, send)
	primary, calls := t.DivergedCalls()
	x.checker.Diverged = map[conversation.Call]string{}
	for _, call := range calls {
		x.checker.Diverged[call] = t.Reason()
	}
	if len(calls) > 0 && x.route.OnDivergence != policy.Log && (x.route.OnDivergence.CarriesOn() || x.reviewerAllows(calls)) {
		reply, err, t.Report.Served = primary, nil, "primary"
	}
	x.record.Spend(wire.ForPerturb, t.Report.ExtraCalls, t.Report.ExtraTokens)
	if x.retries == 0 || t.Report.Outcome == perturb.Diverged && x.record.Perturb.Outcome != perturb.Diverged {
		x.record.Perturb = new(t.Report)
	}
	x.record.Perturb.ExtraCalls, x.record.Perturb.ExtraTokens = x.record.Extra[wire.ForPerturb].Calls, x.record.Extra[wire.ForPerturb].Tokens
	return reply, err
}

func (x *exchange) reviewerAllows(calls []conversation.Call) bool {
	if !x.checker.Reviews() {
		return false
	}
	_, _ = x.checkCalls(calls, nil, calls)
	return !slices.ContainsFunc(calls, func(call conversation.Call) bool {
		return x.verdicts[call] == nil || x.verdicts[call].Verdict.Verdict != review.Allow
	})
}

// call makes one upstream call. Without a purpose it is the client's own, cleaned if need be, and body is nil.
func (x *exchange) call(ctx context.Context, body []byte, purpose wire.Purpose) (response *http.Response, err error) {
	if !x.resumes && !x.mayLackResults {
		response, err = x.callOnce(ctx, body, purpose)
	} else {
		if body == nil {
			body = x.body.Join()
		}
		response, err = x.callResuming(ctx, body, purpose)
	}
	if err == nil && purpose == "" {
		x.keepReply(response)
	}
	return response, err
}

func (x *exchange) callOnce(ctx context.Context, body []byte, purpose wire.Purpose) (*http.Response, error) {
	x.memory.Paid.Store(true)
	request := x.out.WithContext(ctx)
	if request.Header = request.Header.Clone(); purpose != "" {
		request.Header.Set(wire.PurposeHeader, string(purpose))
		request.Header.Del("Idempotency-Key")
		request.Header.Del("X-Idempotency-Key")
	}
	switch {
	case body != nil:
		upstream.DropBodyHeaders(request.Header)
		upstream.SetBody(request, conversation.Pieces{body})
	case x.record.Action == record.Cleaned:
		upstream.DropBodyHeaders(request.Header)
		upstream.SetBody(request, x.body)
	case x.original != nil:
		upstream.SetBody(request, x.original)
	}
	response, err := upstream.Call(x.options.Transport, request, x.route.Timeout)
	if err == nil {
		x.target.HideQuery(response)
		response.Request = x.out // The request that was sent would keep its body in memory.
	}
	return response, err
}

// ask is call for a reply that is held and read. It may be called concurrently.
func (x *exchange) ask(ctx context.Context, body []byte, purpose wire.Purpose) perturb.Reply {
	if err := x.memory.Take(len(body)); err != nil {
		return perturb.Reply{Err: err}
	}
	defer x.memory.Give(len(body))
	// A panic in one call would end the request while the others go on.
	reply, err := recovered(x, func() (perturb.Reply, error) { return x.callAndHold(ctx, body, purpose) })
	// The client reads this error, and a transport's can name internal addresses.
	if reply.Err = err; purpose != "" && reply.Response == nil && !errors.Is(err, upstream.ErrSilent) && !errors.Is(err, memory.ErrBusy) && !errors.Is(err, memory.ErrTooLarge) {
		reply.Err = errNoReply
	}
	return reply
}

// callAndHold returns, beside an error, a Response if that can be relayed.
func (x *exchange) callAndHold(ctx context.Context, body []byte, purpose wire.Purpose) (reply perturb.Reply, err error) {
	response, err := x.call(ctx, body, purpose)
	if err != nil {
		return reply, err
	}
	raw, err := x.hold(response)
	if err != nil {
		return reply, err
	}
	if reply.Response = response; !succeeded(response) {
		return reply, fmt.Errorf("the upstream answered with status %d", response.StatusCode)
	}
	if reply.Answer, err = x.readAnswer(raw, response); errors.Is(err, memory.ErrBusy) {
		reply.Response = nil
	}
	return reply, err
}

func succeeded(response *http.Response) bool { return response.StatusCode/100 == 2 }

// hold reads a whole reply, and leaves it ready to be relayed.
func (x *exchange) hold(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	raw, err := x.memory.ReadAll(response.Body, response.ContentLength, maxReply)
	response.Body = io.NopCloser(bytes.NewReader(raw))
	return raw, err
}

// readAnswer reads a held reply. Its errors quote nothing of it.
func (x *exchange) readAnswer(raw []byte, response *http.Response) (answer conversation.Answer, err error) {
	plain, err := x.memory.Decode(raw, response.Header, maxReply)
	if err == nil && x.isStream(response) {
		answer, err = wire.ReadStream(x.api, plain)
	} else if err == nil {
		answer, err = x.api.ReadAnswer(plain)
	}
	if err != nil && !errors.Is(err, memory.ErrBusy) && !errors.Is(err, wire.ErrUpstream) {
		err = perturb.ErrUnreadable
	}
	return answer, err
}

// isStream follows the SDKs, which read a stream that they asked for whatever its type, unless that says JSON.
func (x *exchange) isStream(response *http.Response) bool {
	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	return strings.HasPrefix(contentType, x.api.Framing().ContentType()) || x.checker.Request.Stream && !strings.Contains(contentType, "json")
}
