package guard

import (
	"context"

	"llmproxy/internal/check"
	"llmproxy/internal/clean"
)

// AddHistory lets the checks read the turns that the upstream keeps. whole is the request with those turns before its own,
// and earlier is what was found in them. What is sent upstream stays as it is. After an error, so do the checks.
func (g *Guard) AddHistory(ctx context.Context, in *Inspection, whole []byte, earlier clean.Earlier) error {
	if in.Budget != nil {
		done := in.Budget.Wait()
		defer done()
	}
	request, err := Read(in.Route, in.Endpoint.API, whole)
	if err != nil {
		return err
	}
	in.Approvals.MarkRefused(request)
	cleaned, err := g.Cleaner.Whole(ctx, in.Route, request, append(earlier, in.Checker.Earlier()...))
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	in.Checker = check.New(cleaned, g.Cleaner, in.Approvals)
	return nil
}

// ReportHiddenHistory is for a Request with OwnHistory, where not all earlier turns have passed through this process.
// It returns a refusal if on_unchecked is block.
func (in *Inspection) ReportHiddenHistory() error {
	gap := in.Conversation.Gaps[0]
	return in.coverage().Unchecked(gap.Kind, gap.Place)
}
