package guard

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/check/review"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/judge"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/apis"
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
type Replayer struct{ guard *Guard }

// NewReplayer takes over p, and makes all of its routes enforce.
func NewReplayer(p *policy.Policy, o Options) (*Replayer, error) {
	for _, route := range p.Routes {
		if route.Mode = policy.Enforce; route.Detectors.Judge != nil {
			route.Detectors.Judge = &detect.Model{} // Without a url, its verdicts are cached for one client only.
		}
	}
	o.Transport, o.Detectors = nil, append(clean.Detectors(nil), buildRecordedJudge)
	g, err := New(p, o)
	return &Replayer{g}, err
}

// replayed is the recorded exchange that is being decided again.
type replayed struct {
	recording.Exchange
	lacks []Lack
}

// replayedKey holds it in the exchange's context, for the judge.
type replayedKey struct{}

func (r *replayed) lack(what Lack) { r.lacks = record.AppendNew(r.lacks, what) }

// Replay returns the new decision, and what the recording lacked for it. A check that lacks its verdict is skipped.
func (r *Replayer) Replay(ctx context.Context, e recording.Exchange) (*record.Record, []Lack, error) {
	api, unknown := apis.Named(e.Decision.API)
	address, invalid := url.ParseRequestURI(e.Decision.Path)
	if e.Request == nil || unknown != nil || invalid != nil {
		return e.Decision, []Lack{LacksRequest}, nil
	}
	past := &replayed{Exchange: e}
	x := r.guard.begin((&http.Request{Method: http.MethodPost, URL: address}).WithContext(context.WithValue(ctx, replayedKey{}, past)))
	defer x.cancel()
	defer x.memory.Close()
	x.replayed = past
	_, err := recovered(x, func() (any, error) { return nil, x.replay(api) })
	if _, refused := errors.AsType[conversation.Refusal](err); refused {
		_, err = x.explain(err), nil
	}
	return x.record, past.lacks, err
}

// replay is handle, with the recording in place of the client and of every model.
func (x *exchange) replay(api wire.API) error {
	if err := x.findRoute(); err != nil {
		// Whether a route takes Gemini's and Ollama's own paths depends on its upstream, which a replay need not name.
		route, unknown := x.Policy.Route(x.replayed.Decision.Route)
		if unknown != nil || !apis.OwnsPath(strings.ToLower(x.out.URL.Path), nil, nil) {
			return conversation.Refuse(x.explain(err).Code, "no route takes the request's path")
		}
		x.route = route
	}
	// The path may need the recorded upstream's own to tell its API.
	if x.endpoint.API == nil || x.api.Name() != api.Name() {
		x.setRoute(x.route, wire.Endpoint{API: api, Generates: true})
	}
	if limit := x.Policy.Limits.MaxBody; int64(len(x.replayed.Request)) > limit {
		return conversation.Refuse(conversation.CodeTooLarge, "the body is larger than max_body, %d bytes", limit)
	}
	// Each exchange is a client of its own, so that the cache lends it no verdict of another.
	x.client.API, x.client.URL = x.api, &url.URL{Opaque: x.replayed.Decision.ID}
	err := x.clean(x.replayed.Request)
	if x.checker != nil && x.route.Detectors.Judge != nil && x.endpoint.Generates && !x.replayed.hasJudged(x.checker.Result) {
		x.replayed.lack(LacksJudge)
	}
	if err != nil || !x.answers() {
		return err
	}
	return x.replayAnswer()
}

func (x *exchange) replayAnswer() error {
	past, was := x.replayed, x.replayed.Decision
	switch {
	case past.Answer != nil:
	case slices.Contains(was.Unchecked, "redirect"):
		return x.unchecked("redirect", "the request that follows the upstream's redirect")
	case slices.Contains(was.Unchecked, gapUnreadableReply) && x.test.Needed() && x.route.OnError == policy.Block:
		return conversation.Refuse(conversation.CodeCheckFailed, "perturb has nothing to compare")
	case slices.Contains(was.Unchecked, gapUnreadableReply):
		return x.unreadableReply(errFailedThen)
	default:
		if x.checker.Needed() {
			past.lack(LacksAnswer)
		}
		return nil
	}
	x.checker.Approvals.Recorded = past.approved
	if servesVariant, err := x.recallPerturbation(); err != nil {
		return err
	} else if servesVariant {
		return x.endAs(record.Cleaned, past.Perturb.Served == "variant")
	}
	refused, err := x.checkAnswer(*past.Answer)
	if err != nil || len(refused) > 0 && x.servesRest(past.Answer.Calls(), refused) {
		return err
	}
	action, err := x.foresee(refused)
	if err != nil {
		return err
	}
	return x.endAs(action, action == record.Retried && was.Extra[wire.ForRetry].Calls > 0)
}

// endAs sets the action. The answer of a retry or a variant is not recorded, so where the
// recorded exchange went on to that same answer, it is taken to end as it did then.
func (x *exchange) endAs(action record.Action, wentOn bool) error {
	was := x.replayed.Decision
	if x.record.Action = action; wentOn && was.Action == record.Blocked {
		return conversation.Refusal{Code: was.Code, Reason: was.Reason}
	} else if wentOn && (was.Action == record.Retried || was.Action == record.Asked) {
		x.record.Action = was.Action
	}
	return nil
}

// recallPerturbation is send's part in a replay. servesVariant is true if a variant's answer would replace the first.
func (x *exchange) recallPerturbation() (servesVariant bool, err error) {
	past, reaction := x.replayed.Perturb, x.route.OnDivergence
	calls := x.replayed.Answer.Calls()
	acts := slices.ContainsFunc(calls, func(call conversation.Call) bool { return !x.route.Tool(call.Name).Harmless })
	switch {
	case !x.test.Needed(), x.test.Report.Compare == policy.CompareCalls && !acts:
		return false, nil
	case past == nil || past.Variants != variantsKey(x.test.Report):
		x.replayed.lack(LacksPerturb)
		return false, nil
	case past.Outcome == perturb.Failed && x.route.OnError == policy.Block:
		return false, conversation.Refuse(conversation.CodeCheckFailed, "an extra call of perturb failed: %v", errFailedThen)
	case past.Outcome != perturb.Diverged || reaction == policy.Log:
		return past.Served == "variant" && reaction != policy.Log, nil
	}
	const reason = "the answer depended on suspect text when it was recorded"
	diverged := slices.DeleteFunc(slices.Clone(calls), func(call conversation.Call) bool { return !slices.Contains(past.Calls, CallHash(call)) })
	x.checker.Diverged = map[conversation.Call]string{}
	for _, call := range diverged {
		x.checker.Diverged[call] = reason
	}
	switch {
	case len(diverged) > 0 && (reaction.CarriesOn() || x.reviewerAllows(diverged)):
		return false, nil
	case reaction == policy.Block, reaction == policy.Ask, x.replayed.Answer.Signed:
		return false, conversation.Refuse(conversation.CodeDivergence, reason)
	}
	return true, nil
}

// recallVerdicts is askReviewer's part in a replay.
func (x *exchange) recallVerdicts(cases []*check.Case) {
	if x.verdicts == nil {
		x.verdicts = map[conversation.Call]*reviewed{}
	}
	verdicts := x.replayed.Decision.Reviewed
	for _, k := range cases {
		switch i := slices.IndexFunc(verdicts, func(v record.Verdict) bool { return v.Call == CallHash(k.Call) }); {
		case k.Question == nil:
		case i < 0:
			x.replayed.lack(LacksReview)
		case verdicts[i].Verdict == "":
			x.verdicts[k.Call] = &reviewed{err: errFailedThen}
		default:
			x.verdicts[k.Call] = &reviewed{Verdict: review.Verdict{Verdict: verdicts[i].Verdict, Reason: verdicts[i].Reason}}
		}
	}
}

// approved reports whether the user had approved a call. The code cannot be checked again, since the credential is not recorded.
func (r *replayed) approved(call conversation.Call) bool {
	return slices.ContainsFunc(r.Decision.Calls, func(c check.Objection) bool {
		return c.Check == check.Approved && c.Tool == conversation.Clip(call.Name, conversation.MaxName) && strings.HasPrefix(call.Arguments, c.Arguments)
	})
}

// hasJudged reports whether the judge's verdict on each scanned passage is known. A rule's finding may have
// covered one of the judge's, so that verdict is unknown where the rule no longer finds anything.
func (r *replayed) hasJudged(cleaned *clean.Result) bool {
	for key, now := range findingsByText(cleaned) {
		then, known := r.Judged[key]
		if !known || slices.ContainsFunc(then, func(old detect.Finding) bool {
			return old.Rule != judge.Rule && !slices.ContainsFunc(now, func(f detect.Finding) bool { return f.Start < old.End && old.Start < f.End })
		}) {
			return false
		}
	}
	return true
}

// recordedJudge is the detector that repeats what the judge found, or its failure.
type recordedJudge struct{}

func buildRecordedJudge(s detect.Settings) (detect.Detector, []string, error) {
	if s.Judge == nil {
		return nil, nil, nil
	}
	return recordedJudge{}, nil, nil
}

func (recordedJudge) CallsModel() bool { return true }

func (recordedJudge) Detect(ctx context.Context, text string) (found []detect.Finding, _ error) {
	past := ctx.Value(replayedKey{}).(*replayed)
	if strings.HasPrefix(past.Decision.Reason, clean.ErrJudge.Error()) || slices.Contains(past.Decision.Unchecked, "judge_failed") {
		return nil, errFailedThen
	}
	for _, f := range past.Judged[recording.TextKey(text)] {
		if f.Rule == judge.Rule && 0 <= f.Start && f.Start < f.End && f.End <= len(text) {
			found = append(found, f)
		}
	}
	return found, nil
}
