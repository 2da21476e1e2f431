package guard

import (
	"context"
	"slices"

	"llmproxy/internal/check"
	"llmproxy/internal/check/links"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
)

// Content is what the checks read of an answer, or of the part that a stream has completed since the last check.
type Content struct {
	// Calls are in the API's fields for them, and Written in the answer's text.
	Calls, Written []conversation.Call
	Links          []links.Link
}

// Check runs every check on a whole answer, and decides.
func (in *Inspection) Check(ctx context.Context, answer conversation.Answer, s Situation) Verdict {
	model.NoteName(ctx, answer.Model)
	content := Content{Calls: answer.Calls()}
	for _, choice := range answer.Choices {
		content.Written = append(content.Written, in.Checker.Form.Calls(choice.Text)...)
		if in.Checker.ReadsLinks() {
			content.Links = append(content.Links, links.In(choice.Text)...)
		}
	}
	s.Calls = content.Calls
	return in.reachVerdict(ctx, in.examine(content, s.Calls), s)
}

// CheckStreamed is Check for a part of a stream. A review that can only be logged must not hold that up, so it is left to CheckDeferred.
func (in *Inspection) CheckStreamed(ctx context.Context, content Content, s Situation) Verdict {
	cases := in.examine(content, s.Calls)
	if in.Reviewer != nil && !in.Route.OnUnrequested.Refuses() {
		cases = in.deferReviews(cases)
	}
	return in.reachVerdict(ctx, cases, s)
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

// examine runs the checks that need no model. answered are all the calls in the answer's fields.
func (in *Inspection) examine(content Content, answered []conversation.Call) []*check.Case {
	calls := slices.Concat(content.Calls, content.Written)
	if len(calls)+len(content.Links) == 0 || !in.Checker.Needed() {
		return nil
	}
	if in.Budget != nil {
		// The checks may read the whole request again, so they wait their turn.
		done := in.Budget.Wait()
		defer done()
		defer in.Checker.DropIndexesUnless(in.Budget.Keep)
	}
	cases := in.Checker.Examine(calls)
	if in.Checker.MayCarryOn() {
		in.Checker.Approve(cases, slices.Concat(answered, content.Written))
	}
	return append(cases, in.Checker.ExamineLinks(content.Links)...)
}

// reachVerdict asks the reviewer where a case needs it, and then decides.
func (in *Inspection) reachVerdict(ctx context.Context, cases []*check.Case, s Situation) Verdict {
	in.review(ctx, cases)
	in.Journal.AddCases(in.Conversation, cases, s.Retries)
	s.Allows = in.Conversation.Allows
	s.NoNotice = in.Route.Unattended || !in.Checker.Form.HasAnswer()
	return in.decide(cases, s)
}

func (in *Inspection) decide(cases []*check.Case, s Situation) Verdict {
	verdict := Decide(cases, s)
	in.Journal.AddVerdict(verdict)
	return verdict
}
