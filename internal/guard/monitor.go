package guard

import (
	"cmp"
	"errors"
	"net/http"

	"llmproxy/internal/check"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/wire/compress"
)

// monitor is handle for a route that may not change, hold or block anything. It takes the
// same steps, sends the client's own bytes, and records what enforce would have done.
func (x *exchange) monitor() (*http.Response, error) {
	err := x.prepare()
	switch busy := errors.Is(err, memory.ErrBusy); {
	case busy && x.checker != nil: // The request was read, and there is no memory to keep it for the answer.
		if x.answers() && x.checker.Needed() {
			x.record.AddGap(gapUnreadableReply, "the reply")
		}
		x.checker, err = nil, nil
	case busy:
		err = conversation.Refuse("overloaded", "%v", err)
	}
	if x.body, x.test = nil, nil; x.wouldHave(err) != nil {
		return nil, err
	}
	x.reviewPending = x.checker != nil && x.checker.Reviews()
	response, err := x.call(x.out.Context(), nil, "")
	switch {
	case err != nil:
	case !succeeded(response) || !x.answers():
		_ = x.wouldHave(x.keepRedirectOnRoute(response))
	case x.isStream(response):
		x.watch(response)
	default:
		x.checkAfterwards(response)
	}
	return response, err
}

// wouldHave records an edit or a refusal as what enforce would have done. It returns any other error.
func (x *exchange) wouldHave(err error) error {
	r := x.record
	if !x.enforces && r.Action == record.Cleaned {
		r.Action, r.Would = record.Passed, record.Cleaned
	}
	refusal, refused := errors.AsType[conversation.Refusal](err)
	if !refused {
		return err
	}
	if x.checker == nil && r.Code == "" && refusal.Code != conversation.CodeUnchecked {
		r.AddGap("unreadable_body", "the body")
	}
	r.Would, r.Code, r.Reason = record.Blocked, cmp.Or(r.Code, refusal.Code), cmp.Or(r.Reason, refusal.Reason)
	return nil
}

// foresee says what would come of refused calls and images, where no model may be asked again.
func (x *exchange) foresee(refused []*check.Case) (record.Action, error) {
	if len(refused) == 0 {
		if len(x.leftOutImages) > 0 {
			return record.Cleaned, nil
		}
		return x.record.Action, nil
	}
	first, _ := refused[0].Refusal()
	x.record.Reason = cmp.Or(x.record.Reason, first.Reason)
	switch {
	case x.mayRetry && allRetry(refused):
		return record.Retried, nil
	case x.mayAsk:
		return record.Asked, nil
	}
	return x.record.Action, refusalOf(first)
}

// watch relays a stream as it comes, whatever its checks say and however it ends.
func (x *exchange) watch(response *http.Response) {
	s := x.openStream(response)
	if s == nil {
		_ = x.unreadableReply(compress.ErrEncoding)
		return
	}
	response.Body = &piecewise{hasMore: s.events.Buffered, Closer: s.body, next: func() ([]byte, error) {
		event, err := s.events.Next()
		if err == nil {
			_, refusal := s.check(event)
			_ = x.wouldHave(refusal)
		} else if _, fault := s.end(err); x.wouldHave(fault) != nil {
			_ = x.explain(fault)
		}
		return event.Raw, err
	}}
}
