package guard

import (
	"cmp"
	"context"
	"errors"

	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

func (in *Inspection) planVariants() (refusal error) {
	if in.Route.Perturb == 0 {
		return nil
	}
	in.test = perturb.Plan(in.Checker.Result, in.Endpoint)
	for _, gap := range in.test.Gaps {
		refusal = cmp.Or(refusal, in.coverage().Unchecked(gap.Kind, gap.Place))
	}
	in.Journal.AddPerturbation(in.test.Report, 0)
	if in.Perturbs() {
		in.Body = conversation.Pieces{in.Body.Join()}
	}
	return refusal
}

// Perturbs reports whether the request is to be sent with variants. It is false for a nil Inspection.
func (in *Inspection) Perturbs() bool { return in != nil && in.test.Needed() && in.Route.Enforces() }

// Test is the perturbing of the first answer. It is set where Perturbs is true.
func (in *Inspection) Test() *perturb.Test { return in.test }

// SendWithVariants sends the request and its variants, and returns the reply that is to be checked.
func (in *Inspection) SendWithVariants(ctx context.Context, upstream Upstream) (perturb.Held, error) {
	stopTimer := func() {}
	send := func(ctx context.Context, body []byte, extra bool) perturb.Reply {
		if extra {
			return upstream.Ask(ctx, body, wire.ForPerturb)
		}
		reply := upstream.Ask(ctx, nil, "")
		stopTimer = in.Journal.TimeAdded() // From here on the client waits for us.
		return reply
	}
	reply, err := in.runTest(ctx, in.test, nil, send)
	stopTimer()
	if in.test.Report.Served == perturb.ServedVariant {
		in.Journal.AddEdit()
	}
	if errors.Is(reply.Err, perturb.ErrUnreadable) {
		in.Journal.AddGap(GapUnreadableReply, "the reply")
	}
	if err != nil || reply.Held == nil {
		return nil, cmp.Or(err, reply.Err)
	}
	return reply.Held, nil
}

// runTest perturbs the request with these turns added.
func (in *Inspection) runTest(ctx context.Context, t *perturb.Test, turns []refusedTurn, send perturb.Send) (perturb.Reply, error) {
	extend := func(body []byte) []byte { return in.withTurns(body, turns) }
	withWrittenCalls := func(ctx context.Context, body []byte, extra bool) perturb.Reply {
		reply := send(ctx, body, extra)
		reply.Answer = in.Checker.Form.WithCalls(reply.Answer)
		return reply
	}
	reply, err := t.Run(ctx, in.Body.Join(), extend, withWrittenCalls)
	primary, calls := t.DivergedCalls()
	reason := ""
	if len(calls) > 0 {
		reason = t.Reason()
	}
	in.Checker.SetDiverged(calls, reason)
	if in.LeavesDivergedToChecks(ctx, calls, len(turns)) {
		reply, err = primary, nil
		t.Report.Served = perturb.ServedPrimary
	}
	in.Journal.AddPerturbation(t.Report, len(turns))
	return reply, err
}

// LeavesDivergedToChecks reports whether an answer in which only these calls diverged goes on to the checks.
// It does if they will refuse just those calls, or if the reviewer allows them.
func (in *Inspection) LeavesDivergedToChecks(ctx context.Context, calls []conversation.Call, retries int) bool {
	reaction := in.Route.OnDivergence
	if len(calls) == 0 || reaction == policy.Log {
		return false
	}
	return reaction.CarriesOn() || in.reviewerAllows(ctx, calls, retries)
}
