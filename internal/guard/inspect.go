package guard

import (
	"cmp"
	"context"
	"log/slog"

	"llmproxy/internal/check"
	"llmproxy/internal/check/approve"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// Request is a request to inspect, and what its caller lends for that.
type Request struct {
	// ID names the request in the log.
	ID           string
	Route        *policy.Route
	Endpoint     wire.Endpoint
	Conversation *conversation.Conversation
	Journal      Journal
	Approvals    approve.Approvals
	// OwnHistory is true where the conversation has MissingHistory, and the caller decides whether that is a gap.
	OwnHistory bool
	// Reviewer, if set, answers in place of the route's own.
	Reviewer Reviewer
	// Budget, if set, bounds the memory of the checks.
	Budget Budget
}

// Budget is a request's share of the memory of the process.
type Budget interface {
	// Wait returns when it is the request's turn to be checked. Call done afterwards.
	Wait() (done func())
	// Keep reports whether indexes of this size may stay in memory until the next check.
	Keep(bytes int) bool
}

// Inspection is a cleaned request, ready for the checks of its answers. Use it from one goroutine at a time.
type Inspection struct {
	Request
	Checker *check.Checker
	// Body is the request after cleaning, and Edited is true if that differs from the client's.
	Body   conversation.Pieces
	Edited bool

	log *slog.Logger
	// test is nil unless the route perturbs.
	test *perturb.Test
	// reviewed holds the reviewer's answers, since a stream or a retry may repeat a call.
	reviewed map[conversation.Call]*check.Reviewed
	// deferred are the calls of a stream that wait for CheckDeferred.
	deferred []*check.Case
}

// Inspect cleans a request and plans its variants. The journal gets all that was found, also where the
// error is a conversation.Refusal. The Inspection is nil only if ctx has ended.
func (g *Guard) Inspect(ctx context.Context, r Request) (*Inspection, error) {
	cleaned, failure := g.Cleaner.Request(ctx, r.Route, r.Conversation, r.Route.Enforces())
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	r.Journal.AddCleaning(cleaned)
	if r.Reviewer == nil {
		r.Reviewer = g.reviewerOf(ctx, r.Route)
	}
	in := &Inspection{
		Request: r,
		Checker: check.New(cleaned, g.Cleaner, r.Approvals),
		Body:    conversation.Pieces{r.Conversation.Body},
		log:     g.log,
	}
	g.warnOnce(r)
	refusal := cmp.Or(cleaned.Halt(), in.coverage().DetectorFailed(failure), in.reportGaps())
	if refusal != nil {
		return in, refusal
	}
	in.edit()
	return in, in.planVariants()
}

func (in *Inspection) edit() {
	edits := in.Checker.Edits(nil)
	if len(edits) == 0 {
		return
	}
	in.Journal.AddEdit()
	if in.Route.Enforces() {
		in.Body = in.Conversation.Pieces(edits)
		in.Edited = true
	}
}

// Answers reports whether the reply to the request is a model's answer. It is false for a nil Inspection.
func (in *Inspection) Answers() bool {
	return in != nil && in.Endpoint.Generates && (in.Conversation.Stream || !in.Conversation.Deferred)
}

// Bytes is about the memory that the inspection keeps, beside the body as it came.
func (in *Inspection) Bytes() int {
	n := in.Checker.Bytes() + in.Checker.DescribedBytes()
	if !in.Perturbs() {
		return n
	}
	if in.Edited {
		n += len(in.Conversation.Body)
	}
	return n + in.test.Bytes()
}

func (g *Guard) warnOnce(r Request) {
	tools := r.Conversation.Tools
	if len(tools) == 0 && (!r.Endpoint.Generates || r.Conversation.HiddenTools) {
		return
	}
	for _, w := range check.Warnings(r.Route, tools) {
		_, warned := g.warned.LoadOrStore([2]any{r.Route.Name, w}, true)
		if !warned {
			g.log.Warn(w.Message, "route", r.Route.Name, "tool", w.Tool, "argument", w.Argument)
		}
	}
}
