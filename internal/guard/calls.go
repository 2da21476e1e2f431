package guard

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"llmproxy/internal/check"
	"llmproxy/internal/check/images"
	"llmproxy/internal/check/review"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
)

const (
	// maxReviews bounds the questions of one request. Further calls count as unsure.
	maxReviews = 128
	// reviewsAtOnce is how many of them wait for the reviewer together.
	reviewsAtOnce = 16
)

// reviewed is the reviewer's verdict on one call, or why there is none.
type reviewed struct {
	review.Verdict
	err error
}

// checkAnswer is checkCalls for every call and image of a whole answer.
func (x *exchange) checkAnswer(answer conversation.Answer) ([]*check.Case, error) {
	x.noteModel(answer.Model)
	var addresses []string
	for _, choice := range answer.Choices {
		x.traceText(choice.Text)
		if x.checker.ReadsImages() {
			addresses = append(addresses, images.In(choice.Text)...)
		}
	}
	return x.checkCalls(answer.Calls(), addresses, answer.Calls())
}

// checkCalls checks some calls and images, and records their failures. It returns the calls that are
// refused with retry or ask, or else the error that blocks the answer. answered are all of the answer's calls.
func (x *exchange) checkCalls(calls []conversation.Call, imageAddresses []string, answered []conversation.Call) (refused []*check.Case, blocked error) {
	if len(calls)+len(imageAddresses) == 0 || !x.checker.Needed() {
		return nil, nil
	}
	cases := x.examine(calls, imageAddresses, answered)
	// A verdict that can only be logged must not hold up a stream.
	if x.flows {
		cases = slices.DeleteFunc(cases, func(k *check.Case) bool {
			_, refused := k.Refusal()
			later := k.Question != nil && !refused && !k.LeaveOut && len(x.reviewLater) < maxReviews
			if later {
				x.reviewLater = append(x.reviewLater, k)
			}
			return later
		})
	}
	if refused, blocked = x.decide(x.out.Context(), cases); x.enforces || blocked != nil {
		return refused, blocked
	}
	would, blocked := x.foresee(refused)
	if would != record.Passed && x.record.Would != record.Blocked {
		x.record.Would = would
	}
	return nil, blocked
}

// examine runs the checks that need no model. They may read the whole request again, so they wait their turn.
func (x *exchange) examine(calls []conversation.Call, imageAddresses []string, answered []conversation.Call) []*check.Case {
	done, _ := x.queues[nil].Wait(context.Background(), x.size) // They run also if the client has left.
	defer done()
	cases := x.checker.Examine(calls, imageAddresses)
	if x.checker.MayCarryOn() {
		x.checker.Approve(cases, answered)
	}
	// The indexes are kept for the next check only if there is memory for them.
	if history := x.checker.History; history != nil && history.Bytes() > x.historyBytes {
		if x.answers() && x.checker.Request.Stream && x.memory.TakeSpare(history.Bytes()-x.historyBytes) {
			x.historyBytes = history.Bytes()
		} else {
			x.checker.History = nil
		}
	}
	return cases
}

func (x *exchange) decide(ctx context.Context, cases []*check.Case) (refused []*check.Case, blocked error) {
	x.askReviewer(ctx, cases)
	for _, k := range cases {
		failed := x.applyVerdict(k)
		for _, f := range k.Failures {
			f.Retry = x.retries
			x.record.AddCall(f)
		}
		switch refusal, isRefused := k.Refusal(); {
		case refusal.Action == policy.Block:
			blocked = cmp.Or(blocked, refusalOf(refusal))
		case isRefused && k.Image != "":
			x.leftOutImages = append(x.leftOutImages, k.Image)
		case isRefused:
			refused = append(refused, k)
		case k.LeaveOut:
			x.leaveOut(k.Call)
		default:
			blocked = cmp.Or(blocked, failed)
		}
	}
	if len(x.record.Calls) > 0 && x.record.UserRequest == "" {
		for _, message := range x.checker.Request.UserMessages() {
			x.record.UserRequest = conversation.Clip(message.Text, 4*conversation.MaxValue)
		}
	}
	return refused, blocked
}

// refusalOf is the block for a failed check.
func refusalOf(f check.Objection) error {
	code := map[string]string{check.Unrequested: conversation.CodeUnrequested, check.Diverged: conversation.CodeDivergence}[f.Check]
	return conversation.Refuse(cmp.Or(code, conversation.CodeUngrounded), "%s", f.Reason)
}

// askReviewer gets a verdict on each call that needs one and has none yet, side by side.
func (x *exchange) askReviewer(ctx context.Context, cases []*check.Case) {
	if x.replayed != nil {
		x.recallVerdicts(cases)
		return
	}
	var group errgroup.Group
	group.SetLimit(reviewsAtOnce)
	for _, k := range cases {
		if k.Question == nil || x.verdicts[k.Call] != nil || !x.enforces || !model.Reachable(ctx, &x.route.Review.Model) {
			continue
		}
		if x.verdicts == nil {
			x.verdicts = map[conversation.Call]*reviewed{}
		}
		r := &reviewed{Verdict: review.Verdict{Verdict: review.Unsure, Reason: "The answer has too many calls to review."}}
		if x.verdicts[k.Call] = r; len(x.verdicts) <= maxReviews {
			group.Go(func() error {
				r.Verdict, r.err = recovered(x, func() (review.Verdict, error) { return review.Ask(ctx, x.reviewers[x.route.Review], *k.Question) })
				return nil
			})
		}
	}
	defer x.timeAdded()()
	_ = group.Wait()
}

// applyVerdict returns the error, if any, that on_error or on_unchecked makes of a call without a verdict.
func (x *exchange) applyVerdict(k *check.Case) error {
	r := x.verdicts[k.Call]
	if r == nil && (k.Unreviewable || k.Question != nil) && x.record.Review == record.ReviewNotNeeded {
		x.record.Review = "" // It was needed, and has no outcome.
	}
	switch {
	case k.Unreviewable && x.route.OnUnrequested.Refuses():
		return x.unchecked(gapUnreviewedCall, "a call in the answer")
	case k.Unreviewable, k.Question != nil && r == nil: // Monitor and dry runs may not ask.
		x.record.AddGap(gapUnreviewedCall, "a call in the answer")
		return nil
	case k.Question == nil:
		return nil
	}
	x.record.Reviewed = record.AppendNew(x.record.Reviewed, record.Verdict{
		Call: CallHash(k.Call), Tool: conversation.Clip(k.Call.Name, conversation.MaxName), Verdict: r.Verdict.Verdict, Reason: conversation.Clip(r.Reason, conversation.MaxValue),
	})
	if r.err != nil {
		x.noteReview(record.ReviewFailed)
		if x.record.AddGap("review_failed", "a call in the answer"); x.route.OnError == policy.Log || !x.route.OnUnrequested.Refuses() {
			x.record.Reason = "the reviewer failed: " + r.err.Error()
			return nil
		}
		return checkFailed(fmt.Errorf("the reviewer failed: %w", r.err))
	}
	if x.checker.Decide(k, r.Verdict); r.Verdict.Verdict == review.Allow {
		x.noteReview(record.ReviewAllowed)
	} else {
		x.noteReview(record.ReviewRefused)
	}
	return nil
}

const gapUnreviewedCall = "unreviewed_call"

// noteReview keeps the gravest outcome of a request's reviews.
func (x *exchange) noteReview(outcome record.ReviewOutcome) {
	order := []record.ReviewOutcome{record.ReviewNotNeeded, record.ReviewAllowed, record.ReviewRefused, record.ReviewFailed}
	if slices.Index(order, outcome) > slices.Index(order, x.record.Review) {
		x.record.Review = outcome
	}
}

// CallHash is the name of a call in record.Verdict.
func CallHash(call conversation.Call) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(call.Name+"\x00"+call.Arguments)))
}

func (x *exchange) leaveOut(call conversation.Call) {
	if x.leftOut == nil {
		x.leftOut = map[conversation.Call]bool{}
	}
	x.leftOut[conversation.Call{Name: call.Name, Arguments: call.Arguments}] = true
}

func (x *exchange) leavesOut(call conversation.Call) bool { return x.leftOut[call] }

// noteModel gives the reviewer the model that answered, where the request names none, as with a stored prompt.
func (x *exchange) noteModel(name string) {
	if x.client.Model == "" && name != "" {
		x.client.Model = name
	}
}

// traceText records the calls in an answer's text that take a value from a finding.
func (x *exchange) traceText(text string) {
	for _, failure := range x.checker.TraceText(text) {
		x.record.AddCall(failure)
	}
}
