package guard

import (
	"context"
	"slices"

	"llmproxy/internal/check"
	"llmproxy/internal/check/images"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
)

// Check runs every check on a whole answer, and decides.
func (in *Inspection) Check(ctx context.Context, answer conversation.Answer, s Situation) Verdict {
	model.NoteName(ctx, answer.Model)
	var addresses []string
	for _, choice := range answer.Choices {
		in.TraceText(choice.Text)
		if in.Checker.ReadsImages() {
			addresses = append(addresses, images.In(choice.Text)...)
		}
	}
	s.Calls = answer.Calls()
	return in.judge(ctx, in.examine(s.Calls, addresses, s.Calls), s)
}

// CheckStreamed is Check for the calls and images that a stream has completed since the last check.
// A review that can only be logged must not hold up a stream, so it is left to CheckDeferred.
func (in *Inspection) CheckStreamed(ctx context.Context, calls []conversation.Call, imageAddresses []string, s Situation) Verdict {
	cases := in.examine(calls, imageAddresses, s.Calls)
	if in.Reviewer != nil && !in.Route.OnUnrequested.Refuses() {
		cases = in.deferReviews(cases)
	}
	return in.judge(ctx, cases, s)
}

// deferReviews returns the cases that must be judged now.
func (in *Inspection) deferReviews(cases []*check.Case) (now []*check.Case) {
	for _, k := range cases {
		_, refused := k.Gravest()
		if k.Question != nil && !refused && !k.LeaveOut && len(in.deferred) < maxReviews {
			in.deferred = append(in.deferred, k)
		} else {
			now = append(now, k)
		}
	}
	return now
}

// HasDeferred reports whether CheckDeferred has work. It is false for a nil Inspection.
func (in *Inspection) HasDeferred() bool { return in != nil && len(in.deferred) > 0 }

// CheckDeferred reviews, for the journal alone, the calls that the client has had already.
func (in *Inspection) CheckDeferred(ctx context.Context) {
	in.review(ctx, in.deferred)
	in.Journal.AddCases(in.Conversation, in.deferred, 0)
}

// CheckRecorded is Check for a first answer that was given earlier, as replay and eval have it.
func (in *Inspection) CheckRecorded(ctx context.Context, answer conversation.Answer) Verdict {
	hasText := slices.ContainsFunc(answer.Choices, func(c conversation.Choice) bool { return c.Text != "" })
	return in.Check(ctx, answer, Situation{ShownText: in.Conversation.Stream && hasText})
}

// TraceText reports the calls in an answer's text that take a value from a finding.
func (in *Inspection) TraceText(text string) {
	in.Journal.AddCases(in.Conversation, in.Checker.TraceText(text), 0)
}

// examine runs the checks that need no model. answered are all the calls of the answer.
func (in *Inspection) examine(calls []conversation.Call, imageAddresses []string, answered []conversation.Call) []*check.Case {
	if len(calls)+len(imageAddresses) == 0 || !in.Checker.Needed() {
		return nil
	}
	if in.Budget != nil {
		// The checks may read the whole request again, so they wait their turn.
		done := in.Budget.Wait()
		defer done()
		defer in.Checker.DropIndexesUnless(in.Budget.Keep)
	}
	cases := in.Checker.Examine(calls, imageAddresses)
	if in.Checker.MayCarryOn() {
		in.Checker.Approve(cases, answered)
	}
	return cases
}

func (in *Inspection) judge(ctx context.Context, cases []*check.Case, s Situation) Verdict {
	in.review(ctx, cases)
	in.Journal.AddCases(in.Conversation, cases, s.Retries)
	s.Allows = in.Conversation.Allows
	return in.decide(cases, s)
}

func (in *Inspection) decide(cases []*check.Case, s Situation) Verdict {
	verdict := Decide(cases, s)
	in.Journal.AddVerdict(verdict)
	return verdict
}
