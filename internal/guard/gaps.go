package guard

import (
	"cmp"
	"errors"

	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
)

// The kinds of gap that do not stand in a request's body.
const (
	GapJudgeFailed     = "judge_failed"
	GapReviewFailed    = "review_failed"
	GapUnreviewedCall  = "unreviewed_call"
	GapUnreadableReply = "unreadable_reply"
	GapDeferredAnswer  = "deferred_answer"
	GapScript          = "ungrounded_script"
	GapRedirect        = "redirect"
)

// Coverage reports what could not be checked, and applies the route's on_unchecked and on_error to it.
type Coverage struct {
	Route   *policy.Route
	Journal Journal
}

func (in *Inspection) coverage() Coverage { return Coverage{in.Route, in.Journal} }

// Unchecked reports content that we cannot read. It returns a refusal if on_unchecked is block.
func (c Coverage) Unchecked(kind, place string) error {
	c.Journal.AddGap(kind, place)
	if c.Route.OnUnchecked != policy.Block {
		return nil
	}
	return conversation.Refuse(conversation.CodeUnchecked, "%s cannot be checked (%s), and on_unchecked is block", place, kind)
}

// UncheckedRedirect is Unchecked for a redirect that leads the client off its route.
func (c Coverage) UncheckedRedirect() error {
	return c.Unchecked(GapRedirect, "the request that follows the upstream's redirect")
}

// DetectorFailed takes the error of cleaning, which may be nil. It returns a refusal unless on_error lets the request go on.
func (c Coverage) DetectorFailed(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, clean.ErrJudge) && c.Route.OnError == policy.Log {
		c.Journal.AddGap(GapJudgeFailed, "a passage")
		c.Journal.AddFailure(err)
		return nil
	}
	c.Journal.AddGap(conversation.CodeCheckFailed, "a passage")
	return checkFailed(err)
}

// checkFailed is the refusal for a check that could not be made. It keeps the cause, for the error that the client gets.
func checkFailed(cause error) error {
	return errors.Join(conversation.Refuse(conversation.CodeCheckFailed, "%v", cause), cause)
}

// reportGaps reports every gap of the request, and returns the first refusal.
func (in *Inspection) reportGaps() (refusal error) {
	request := in.Conversation
	report := func(kind, place string) { refusal = cmp.Or(refusal, in.coverage().Unchecked(kind, place)) }
	gaps := request.Gaps
	if in.OwnHistory && request.MissingHistory {
		gaps = gaps[1:]
	}
	for _, gap := range gaps {
		if gap.Author != conversation.ToolResult || !in.Route.Tool(gap.Tool).Trusted {
			report(gap.Kind, gap.Place)
		}
	}
	for _, f := range in.Checker.Flagged {
		if f.Spared() {
			report("signed_history", f.Place)
		}
	}
	if in.Route.JudgeNeedsClient() && !in.Endpoint.Generates && request.Stateful != "" && in.Checker.Scanned > 0 {
		in.Journal.AddGap(GapJudgeFailed, "a passage") // This path leads to no model that could be asked.
	}
	if in.Endpoint.Generates && in.Checker.MissesCalls() {
		report(GapUnreviewedCall, "a call in the answer's text")
	}
	if form := in.Checker.Form; form != nil && form.IsScript && in.Route.Grounds() {
		report(GapScript, "the tools that a script in the answer calls")
	}
	if request.Deferred && in.Checker.MayRefuse() {
		report(GapDeferredAnswer, "the answer")
	}
	return refusal
}

// Unreadable reports a reply that we cannot read. Where a call in it might have been refused, it returns a refusal.
func (in *Inspection) Unreadable(cause error) error {
	in.Journal.AddGap(GapUnreadableReply, "the reply")
	if !in.Route.Enforces() || !in.Checker.MayRefuse() {
		return nil
	}
	return conversation.Refuse(conversation.CodeCheckFailed, "its tool calls cannot be checked: %v", cause)
}
