package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"llmproxy/internal/check"
	"llmproxy/internal/check/review"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/policy"
)

const (
	// maxReviews bounds the questions of one request. Further calls count as unsure.
	maxReviews = 128
	// reviewsAtOnce is how many of them wait for the reviewer together.
	reviewsAtOnce = 32
)

// Reviewer gives the verdict on one call. It is called concurrently.
type Reviewer func(context.Context, conversation.Call, review.Question) (review.Verdict, error)

// ErrNotAsked is the error of a Reviewer that has no verdict and has not failed, as in a replay.
var ErrNotAsked = errors.New("the reviewer was not asked")

var errReviewTimeout = errors.New("no verdict within the timeout")

// reviewerOf returns nil where no reviewer may be asked, or none can be reached.
func (g *Guard) reviewerOf(ctx context.Context, route *policy.Route) Reviewer {
	reviewer := g.reviewers[route.Review]
	if reviewer == nil || !route.Enforces() || !model.Reachable(ctx, &route.Review.Model) {
		return nil
	}
	return func(ctx context.Context, _ conversation.Call, q review.Question) (review.Verdict, error) {
		if q.Unanswerable != "" {
			return review.Verdict{Verdict: review.Unsure, Reason: q.Unanswerable}, nil
		}
		return review.Ask(ctx, reviewer, q)
	}
}

// review completes the cases that need a verdict of the reviewer.
func (in *Inspection) review(ctx context.Context, cases []*check.Case) {
	if in.Reviewer != nil && slices.ContainsFunc(cases, (*check.Case).NeedsReview) {
		in.askReviewer(ctx, cases)
	}
	for _, k := range cases {
		k.Failure = in.applyReview(ctx, k)
	}
}

// askReviewer gets a verdict on each call that needs one and has none yet, side by side and within one timeout.
func (in *Inspection) askReviewer(ctx context.Context, cases []*check.Case) {
	defer in.Journal.TimeAdded()()
	if in.reviewed == nil {
		in.reviewed = map[conversation.Call]*check.Reviewed{}
	}
	limited, cancel := context.WithTimeout(ctx, in.reviewTime())
	defer cancel()
	var group errgroup.Group
	group.SetLimit(reviewsAtOnce)
	for _, k := range cases {
		if k.Question == nil || in.reviewed[k.Call] != nil {
			continue
		}
		result := &check.Reviewed{}
		in.reviewed[k.Call] = result
		if len(in.reviewed) > maxReviews {
			result.Verdict = review.Verdict{Verdict: review.Unsure, Reason: "The answer has too many calls to review."}
			continue
		}
		group.Go(func() error {
			result.Verdict, result.Err = Recovered(in.log, in.ID, func() (review.Verdict, error) {
				return in.Reviewer(limited, k.Call, *k.Question)
			})
			if result.Err != nil && limited.Err() != nil && ctx.Err() == nil {
				result.Err = fmt.Errorf("%w of %s", errReviewTimeout, in.Route.Review.Timeout)
			}
			return nil
		})
	}
	_ = group.Wait()
}

// reviewTime is how long the reviewer may take. Once it has run out, the later calls of a stream do not wait again.
func (in *Inspection) reviewTime() time.Duration {
	for _, result := range in.reviewed {
		if errors.Is(result.Err, errReviewTimeout) {
			return 0
		}
	}
	return in.Route.Review.Timeout
}

// applyReview returns the refusal, if any, that on_error or on_unchecked makes of a call without a verdict.
func (in *Inspection) applyReview(ctx context.Context, k *check.Case) error {
	const place = "a call in the answer"
	result := in.reviewed[k.Call]
	refuses := in.Route.OnUnrequested.Refuses()
	switch {
	case !k.NeedsReview():
		return nil
	case result == nil || errors.Is(result.Err, ErrNotAsked):
		if k.Unreviewable && refuses {
			return in.coverage().Unchecked(GapUnreviewedCall, place)
		}
		in.Journal.AddGap(GapUnreviewedCall, place)
		return nil
	case k.Unreviewable:
		in.Journal.AddGap(GapUnreviewedCall, place)
	}
	in.Checker.ApplyReview(k, result)
	if result.Err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err() // The client has hung up, which is no failure of the reviewer.
	}
	in.Journal.AddGap(GapReviewFailed, place)
	failure := fmt.Errorf("the reviewer failed: %w", result.Err)
	if in.Route.OnError == policy.Log || !refuses {
		in.Journal.AddFailure(failure)
		return nil
	}
	return checkFailed(failure)
}

// reviewerAllows reviews some calls ahead of the rest of their answer.
func (in *Inspection) reviewerAllows(ctx context.Context, calls []conversation.Call, retries int) bool {
	if !in.Checker.Reviews() {
		return false
	}
	cases := in.examine(Content{Calls: calls}, calls)
	in.review(ctx, cases)
	in.Journal.AddCases(in.Conversation, cases, retries)
	return !slices.ContainsFunc(cases, func(k *check.Case) bool {
		return k.Reviewed == nil || k.Reviewed.Verdict.Verdict != review.Allow
	})
}
