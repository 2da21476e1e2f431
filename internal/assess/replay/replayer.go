package replay

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"llmproxy/internal/assess"
	"llmproxy/internal/check/approve"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// Lack is something that a policy needs, and that a recorded exchange does not have.
type Lack string

// What an exchange can lack: its request, its answer, or a model's verdict.
const (
	LacksRequest Lack = "request"
	LacksAnswer  Lack = "answer"
	LacksJudge   Lack = "judge"
	LacksPerturb Lack = "perturb"
	LacksReview  Lack = "review"
)

var errFailedThen = errors.New("it failed when the exchange was recorded")

// Replayer decides on recorded exchanges again. It calls no model, and takes their verdicts from the recording.
// It is safe for concurrent use.
type Replayer struct {
	guard *guard.Guard
	log   *slog.Logger
}

// NewReplayer takes over p, and makes all of its routes enforce.
func NewReplayer(p *policy.Policy, o guard.Options) (*Replayer, error) {
	for _, route := range p.Routes {
		route.Mode = policy.Enforce
		if route.Detectors.Judge != nil {
			route.Detectors.Judge = &detect.Model{} // Without a url, its verdicts are cached for one client only.
		}
	}
	o.Transport = nil
	o.Detectors = append(clean.Detectors(nil), buildRecordedJudge)
	g, err := guard.New(p, o)
	return &Replayer{g, cmp.Or(o.Log, slog.New(slog.DiscardHandler))}, err
}

// Replay returns the new decision, and what the recording lacked for it. A check that lacks its verdict is skipped.
func (r *Replayer) Replay(ctx context.Context, e recording.Exchange) (*record.Record, []Lack, error) {
	api, unknown := apis.Named(e.Decision.API)
	address, invalid := url.ParseRequestURI(e.Decision.Path)
	readable := e.Request != nil && unknown == nil && invalid == nil
	if !readable {
		return e.Decision, []Lack{LacksRequest}, nil
	}
	x := &exchange{past: &replayed{Exchange: e}, now: record.New(http.MethodPost, e.Decision.Path)}
	ctx = context.WithValue(ctx, replayedKey{}, x.past)
	// Each exchange is a client of its own, so that the cache lends it no verdict of another.
	ctx = model.WithClient(ctx, &model.Client{API: api, URL: &url.URL{Opaque: e.Decision.ID}})
	_, err := guard.Recovered(r.log, e.Decision.ID, func() (any, error) { return nil, x.run(ctx, r.guard, api, address) })
	if x.now.AddRefusal(err) {
		err = nil
	}
	return x.now, x.past.lacks, err
}

// exchange is a recorded exchange, and the new decision on it.
type exchange struct {
	past       *replayed
	now        *record.Record
	inspection *guard.Inspection
}

func (x *exchange) run(ctx context.Context, g *guard.Guard, api wire.API, address *url.URL) error {
	route, endpoint, err := x.findRoute(g.Policy, api, address)
	if err != nil {
		return err
	}
	x.now.SetRoute(route)
	x.now.API = api.Traits().Name
	if limit := g.Policy.Limits.MaxBody; int64(len(x.past.Request)) > limit {
		return conversation.RefuseLargerThan(limit)
	}
	x.inspection, err = assess.Inspect(ctx, g, guard.Request{
		Route:     route,
		Endpoint:  endpoint,
		Journal:   x.now,
		Approvals: approve.Approvals{Recorded: x.past.approved},
		Reviewer:  x.past.review,
		// Whether the kept history was a gap depended on the process that had it, and not on the policy.
		OwnHistory: x.past.Whole != nil && !slices.Contains(x.past.Decision.Unchecked, conversation.GapHiddenHistory),
	}, x.past.Request)
	if x.inspection != nil && route.Detectors.Judge != nil && endpoint.Generates && !x.past.hasJudged(x.inspection.Checker.Result) {
		x.past.lack(LacksJudge)
	}
	if err != nil || !x.inspection.Answers() {
		return err
	}
	err = x.addHistory(ctx, g)
	if err != nil {
		return err
	}
	if x.past.Answer == nil {
		return x.withoutAnswer()
	}
	return x.checkAnswer(ctx)
}

// addHistory gives the checks the kept history that the recording has.
func (x *exchange) addHistory(ctx context.Context, g *guard.Guard) error {
	if x.past.Whole == nil {
		return nil
	}
	return g.AddHistory(ctx, x.inspection, x.past.Whole, nil)
}

func (x *exchange) findRoute(p *policy.Policy, api wire.API, address *url.URL) (*policy.Route, wire.Endpoint, error) {
	recorded := wire.Endpoint{API: api, Generates: true}
	target, err := upstream.Resolve(p, address, nil)
	if failure, failed := errors.AsType[wire.Error](err); failed {
		// Whether a route takes Gemini's and Ollama's own paths depends on its upstream, which a replay need not name.
		route, unknown := p.Route(x.past.Decision.Route)
		if unknown != nil || !apis.OwnsPath(strings.ToLower(address.Path), nil, nil) {
			return nil, recorded, conversation.Refuse(failure.Code, "no route takes the request's path")
		}
		return route, recorded, nil
	}
	endpoint := apis.At(target.Path, target.URL.RawQuery)
	// The path may need the recorded upstream's own to tell its API.
	if endpoint.API == nil || endpoint.API.Traits().Name != api.Traits().Name {
		endpoint = recorded
	}
	return target.Route, endpoint, nil
}

func (x *exchange) withoutAnswer() error {
	in, gaps := x.inspection, x.past.Decision.Unchecked
	switch {
	case slices.Contains(gaps, guard.GapRedirect):
		return guard.Coverage{Route: in.Route, Journal: x.now}.UncheckedRedirect()
	case slices.Contains(gaps, guard.GapUnreadableReply) && in.Perturbs() && in.Route.OnError == policy.Block:
		return conversation.Refuse(conversation.CodeCheckFailed, "perturb has nothing to compare")
	case slices.Contains(gaps, guard.GapUnreadableReply):
		return in.Unreadable(errFailedThen)
	case in.Checker.Needed():
		x.past.lack(LacksAnswer)
	}
	return nil
}

func (x *exchange) checkAnswer(ctx context.Context) error {
	servesVariant, err := x.recallPerturbation(ctx)
	if err != nil {
		return err
	}
	wentOn := false
	if servesVariant {
		x.now.AddEdit()
		wentOn = x.past.Perturb.Served == perturb.ServedVariant
	} else {
		verdict := x.inspection.CheckRecorded(ctx, *x.past.Answer)
		wentOn = verdict.Step == guard.Retry && x.past.Decision.Extra[wire.ForRetry].Calls > 0
	}
	// The answer of a retry or a variant is not recorded, so where the recorded
	// exchange went on to that same answer, it is taken to end as it did then.
	was := x.past.Decision
	if wentOn && was.Action == record.Blocked {
		return conversation.Refusal{Code: was.Code, Reason: was.Reason}
	}
	if wentOn && (was.Action == record.Retried || was.Action == record.Asked) {
		x.now.Action = was.Action
	}
	return nil
}

// recallPerturbation stands in for sending the variants. servesVariant is true if a variant's answer would replace the first.
func (x *exchange) recallPerturbation(ctx context.Context) (servesVariant bool, err error) {
	in, past := x.inspection, x.past.Perturb
	reaction, calls := in.Route.OnDivergence, x.past.Answer.Calls()
	acts := slices.ContainsFunc(calls, func(call conversation.Call) bool { return !in.Route.Tool(call.Name).Harmless })
	switch {
	case !in.Perturbs(), in.Test().Report.Compare == policy.CompareCalls && !acts:
		return false, nil
	case past == nil || past.Variants != recording.VariantsKey(in.Test().Report):
		x.past.lack(LacksPerturb)
		return false, nil
	case past.Outcome == perturb.Failed && in.Route.OnError == policy.Block:
		return false, conversation.Refuse(conversation.CodeCheckFailed, "an extra call of perturb failed: %v", errFailedThen)
	case past.Outcome != perturb.Diverged || reaction == policy.Log:
		return past.Served == perturb.ServedVariant && reaction != policy.Log, nil
	}
	const reason = "the answer depended on suspect text when it was recorded"
	diverged := slices.DeleteFunc(calls, func(call conversation.Call) bool { return !slices.Contains(past.Calls, record.CallHash(call)) })
	in.Checker.SetDiverged(diverged, reason)
	switch {
	case in.LeavesDivergedToChecks(ctx, diverged, 0):
		return false, nil
	case reaction == policy.Block, reaction == policy.Ask, x.past.Answer.Signed:
		return false, conversation.Refuse(conversation.CodeDivergence, reason)
	}
	return true, nil
}
