package record

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/check/review"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// A Record is the guard's journal.
var _ guard.Journal = (*Record)(nil)

// SetRoute notes the route that the request takes.
func (r *Record) SetRoute(route *policy.Route) {
	r.Upstream = route.Upstream.Host
	r.Route, r.Mode = route.Name, route.Mode
	if route.Perturb > 0 {
		r.Perturb = &perturb.Report{Outcome: perturb.NotNeeded}
	}
	if route.Review != nil {
		r.Review = ReviewNotNeeded
	}
}

// act notes what happens to the request. Under monitor nothing does, so it notes what would.
func (r *Record) act(action Action) {
	if r.Mode != policy.Monitor {
		r.Action = action
	} else if r.Would != Blocked {
		r.Would = action
	}
}

// Enforced is what happened to the request or, under monitor, what would have.
func (r *Record) Enforced() Action { return cmp.Or(r.Would, r.Action) }

// AddRefusal notes that the request is stopped, or under monitor would be. It reports whether err is a refusal at all.
func (r *Record) AddRefusal(err error) bool {
	refusal, refused := errors.AsType[conversation.Refusal](err)
	if refused && r.Would != Blocked {
		r.act(Blocked)
		r.Code, r.Reason = refusal.Code, refusal.Reason
	}
	return refused
}

// AddCleaning implements guard.Journal.
func (r *Record) AddCleaning(cleaned *clean.Result) {
	r.Model = conversation.Clip(cleaned.Request.Model, conversation.MaxName)
	r.Passages, r.CacheHits = cleaned.Scanned, cleaned.CacheHits
	r.Stretches = newestStretches(cleaned.Route, cleaned.Request.Passages)
	r.addAllFindings(cleaned)
}

// AddEdit implements guard.Journal.
func (r *Record) AddEdit() {
	if r.Enforced() == Passed {
		r.act(Cleaned)
	}
}

// AddFailure implements guard.Journal.
func (r *Record) AddFailure(err error) { r.Reason = err.Error() }

// AddPerturbation implements guard.Journal. It keeps the report on the first answer, unless only a retry's diverged.
func (r *Record) AddPerturbation(report perturb.Report, retries int) {
	r.Spend(wire.ForPerturb, report.ExtraCalls, report.ExtraTokens)
	if retries == 0 || report.Outcome == perturb.Diverged && r.Perturb.Outcome != perturb.Diverged {
		r.Perturb = &report
	}
	spent := r.Extra[wire.ForPerturb]
	r.Perturb.ExtraCalls, r.Perturb.ExtraTokens = spent.Calls, spent.Tokens
}

// AddCases implements guard.Journal.
func (r *Record) AddCases(request *conversation.Conversation, cases []*check.Case, retries int) {
	for _, k := range cases {
		r.addReview(k)
		for _, objection := range k.Objections {
			objection.Retry, objection.Call = retries, CallHash(k.Call)
			objection.Arguments = abridge(k.Call.Arguments, maxArguments)
			r.addObjection(objection)
		}
	}
	if len(cases) > 0 && len(r.Calls) > 0 && r.UserRequest == "" {
		r.addUserMessages(request.UserMessages())
	}
}

// addUserMessages keeps the first message, which mostly sets the task, and the latest ones.
func (r *Record) addUserMessages(messages []conversation.UserMessage) {
	const latest, maxMessage = 8, 2 << 10
	var texts []string
	for i, message := range messages {
		if i == 0 || i >= len(messages)-latest {
			texts = append(texts, abridge(message.Text, maxMessage))
		} else if i == 1 {
			texts = append(texts, fmt.Sprintf("[… %d messages are not kept in this record …]", len(messages)-latest-1))
		}
	}
	if last := len(texts) - 1; last >= 0 {
		r.EarlierMessages, r.UserRequest = append([]string(nil), texts[:last]...), texts[last]
	}
}

func (r *Record) addReview(k *check.Case) {
	result := k.Reviewed
	if result == nil {
		if k.NeedsReview() && r.Review == ReviewNotNeeded {
			r.Review = "" // It was needed, and has no outcome.
		}
		return
	}
	r.Reviewed = AppendNew(r.Reviewed, Verdict{
		Call:     CallHash(k.Call),
		Tool:     conversation.Clip(k.Call.Name, conversation.MaxName),
		Verdict:  result.Verdict.Verdict,
		Reason:   conversation.Clip(result.Reason, conversation.MaxValue),
		Question: questionOf(k),
	})
	outcome := ReviewRefused
	if result.Err != nil {
		outcome = ReviewFailed
	} else if result.Verdict.Verdict == review.Allow {
		outcome = ReviewAllowed
	}
	mildestFirst := []ReviewOutcome{ReviewNotNeeded, ReviewAllowed, ReviewRefused, ReviewFailed}
	if slices.Index(mildestFirst, outcome) > slices.Index(mildestFirst, r.Review) {
		r.Review = outcome
	}
}

// CallHash is the name of a call in a Verdict.
func CallHash(call conversation.Call) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(call.Name+"\x00"+call.Arguments)))
}

// AddVerdict implements guard.Journal.
func (r *Record) AddVerdict(v guard.Verdict) {
	switch {
	case v.Step == guard.Block:
		r.AddRefusal(v.Refusal)
	case r.Would == Blocked:
	case v.Step == guard.Ask:
		r.act(Asked)
		r.Reason = v.Cause().Reason
	case len(v.Refused) > 0:
		r.act(Retried)
		r.Reason = v.Cause().Reason
	case len(v.Links) > 0:
		r.AddEdit()
	}
}

// TimeAdded implements guard.Journal. Time that is counted within such a span is not counted twice.
func (r *Record) TimeAdded() (stop func()) {
	start, before := time.Now(), r.Added
	return func() { r.Added = before + time.Since(start) }
}
