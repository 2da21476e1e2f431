package guard

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"

	"llmproxy/internal/check"
	"llmproxy/internal/memory"
	"llmproxy/internal/policy"
	"llmproxy/internal/record"
	"llmproxy/internal/upstream"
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
	case x.checker.MayRefuse():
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
	if err == nil {
		err = x.checkWhole(raw, response)
	}
	if err != nil || len(x.leftOut) == 0 {
		return err
	}
	plain, err := x.memory.Decode(raw, response.Header, maxReply)
	if err == nil {
		upstream.ReplaceBody(response, x.api.WithoutCalls(plain, x.leavesOut))
	}
	return err
}

// checkAfterwards lets a whole reply flow to the client, and judges a copy for the record.
func (x *exchange) checkAfterwards(response *http.Response) {
	if x.checker.Needed() {
		response.Body = &copiedBody{ReadCloser: response.Body, copy: x.memory.NewBuffer(maxReply), atEnd: func(raw []byte, err error) {
			if err != nil {
				_ = x.wouldHave(x.unreadableReply(err))
			} else {
				_ = x.wouldHave(x.checkWhole(raw, response))
			}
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

func (x *exchange) checkWhole(raw []byte, response *http.Response) error {
	answer, err := x.readAnswer(raw, response)
	if err != nil && !errors.Is(err, wire.ErrUpstream) {
		return x.unreadableReply(err)
	}
	return x.judge(func() []check.Failure { return x.checker.Answer(answer) })
}

// unreadableReply records a reply that we cannot read. Where a call in it might have been refused, it fails closed.
func (x *exchange) unreadableReply(cause error) error {
	if x.record.AddGap(gapUnreadableReply, "the reply"); !x.enforces || !x.checker.MayRefuse() {
		return nil
	}
	return record.Refuse(record.CodeCheckFailed, "its tool calls cannot be checked: %v", cause)
}

// judge runs a check, records its failures, and returns the refusal that the first of them calls for.
func (x *exchange) judge(run func() []check.Failure) (refusal error) {
	// A check may read the whole request again, so it waits its turn. It runs also if the client has left.
	done, _ := x.queues[nil].Wait(context.Background(), x.size)
	defer done()
	for _, f := range run() {
		x.record.AddCall(f.CallCheck)
		if f.Action == policy.Block {
			refusal = cmp.Or(refusal, record.Refuse(record.CodeUngrounded, "%s", f.Reason))
		} else if f.LeaveOut {
			x.leaveOut(f.Call)
		}
	}
	// The indexes are kept for the next check only if there is memory for them.
	if history := x.checker.History; history != nil && history.Bytes() > x.historyBytes {
		if x.answers() && x.checker.Request.Stream && x.memory.TakeSpare(history.Bytes()-x.historyBytes) {
			x.historyBytes = history.Bytes()
		} else {
			x.checker.History = nil
		}
	}
	return refusal
}

func (x *exchange) leaveOut(call wire.Call) {
	if x.leftOut == nil {
		x.leftOut = map[wire.Call]bool{}
	}
	x.leftOut[wire.Call{Name: call.Name, Arguments: call.Arguments}] = true
}

func (x *exchange) leavesOut(call wire.Call) bool { return x.leftOut[call] }
