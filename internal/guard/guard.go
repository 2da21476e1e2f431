// Package guard takes a request from its body to its reply, and records what was decided.
// The function handle is the whole way.
package guard

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"llmproxy/internal/check"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/document"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Options are what a Guard needs beside its policy. With none, it can check a policy and make dry runs.
type Options struct {
	// Transport reaches upstreams, and the models that a policy names.
	Transport http.RoundTripper
	Log       *slog.Logger
	// Observe, if set, gets each request's record once it is final. It must be quick.
	Observe func(*record.Record)
	// Recorder, if set, keeps each inspected exchange.
	Recorder *recording.Recorder
	// Trace, if set, is told of each request. Its calls are made under the returned context, and end is called once its record is final.
	Trace func(*http.Request, *record.Record) (_ context.Context, end func())
	// KeepAlive is how long a held stream stays silent; 0 means 15 seconds.
	KeepAlive time.Duration
	// InFlight counts the memory that requests hold. The guards of one process share it.
	InFlight *atomic.Int64
	// Documents reads PDF and Office files. The guards of one process share it, so that a reload reads none again.
	Documents *document.Reader
	// Detectors, if set, replace clean.Detectors.
	Detectors []detect.Builder
}

// Guard applies one policy, as an http.RoundTripper around the upstream's. It is safe for concurrent use.
type Guard struct {
	Policy  *policy.Policy
	Cleaner *clean.Cleaner

	options Options
	// queues has one queue for each judge, so that a slow judge delays only the routes
	// that use it. The queue under nil serves the other routes, and the checks of answers.
	queues    map[*detect.Model]*memory.Queue
	reviewers map[*policy.Review]*model.Model
	// stored remembers the upstream's stored replies that we changed, by route and id.
	stored *otter.Cache[string, stored]
	// warned holds the warnings that have been logged, by route.
	warned sync.Map
}

// New prepares a policy for use.
func New(p *policy.Policy, o Options) (*Guard, error) {
	o.Log, o.KeepAlive = cmp.Or(o.Log, slog.New(slog.DiscardHandler)), cmp.Or(o.KeepAlive, 15*time.Second)
	if o.InFlight = cmp.Or(o.InFlight, new(atomic.Int64)); o.Detectors == nil {
		o.Detectors = clean.Detectors(o.Transport)
	}
	if o.Documents == nil {
		o.Documents = document.NewReader()
	}
	cleaner, err := clean.New(p, o.Detectors, o.Documents, o.Log)
	if err != nil {
		return nil, policy.LoadError{Err: err, Files: p.Files}
	}
	g := &Guard{Policy: p, Cleaner: cleaner, options: o, queues: map[*detect.Model]*memory.Queue{nil: memory.NewQueue(p.Limits.MaxInFlightBytes)}}
	g.reviewers, g.stored = map[*policy.Review]*model.Model{}, otter.Must(&otter.Options[string, stored]{MaximumSize: maxStored})
	for _, route := range p.Routes {
		g.queues[route.Detectors.Judge] = memory.NewQueue(p.Limits.MaxInFlightBytes)
		if route.Review != nil && o.Transport != nil {
			if g.reviewers[route.Review], err = model.New(route.Review.Model, wire.ForReview, o.Transport); err != nil {
				return nil, policy.LoadError{Err: route.ErrorAt("review", err), Files: p.Files}
			}
		}
	}
	return g, nil
}

// InFlightBytes is the figure that max_in_flight_bytes bounds.
func (g *Guard) InFlightBytes() int64 { return g.options.InFlight.Load() }

// RoundTrip takes a client's request, whose URL is still ours. Any error is an *Error for
// that client. The record is final when the response's body is closed.
func (g *Guard) RoundTrip(r *http.Request) (*http.Response, error) {
	x := g.begin(r)
	x.keepEvidence()
	response, err := recovered(x, x.handle)
	if err != nil {
		defer x.finish()
		return nil, x.errorReply(err)
	}
	if x.record.Status = response.StatusCode; !x.stamped {
		x.stamp(response.Header)
	}
	if _, streams := response.Body.(*piecewise); streams {
		response.Body = frame.Mended(x.api.Framing(), response.Body)
	}
	if response.StatusCode == http.StatusSwitchingProtocols {
		context.AfterFunc(r.Context(), x.finish)
	} else {
		response.Body = replyBody{response.Body, x}
	}
	return response, nil
}

// handle is a request's whole way. Any step may stop it with a conversation.Refusal.
func (x *exchange) handle() (*http.Response, error) {
	if err := x.findRoute(); err != nil {
		return nil, err
	}
	if x.asksCheckAPI() {
		return x.answerCheckAPI()
	}
	if !x.enforces {
		return x.monitor()
	}
	// Parse and clean: find the untrusted passages, and edit the injections out.
	if err := x.prepare(); err != nil {
		return nil, err
	}
	return x.withKeepAlives(func() (*http.Response, error) {
		// Send: the cleaned request, and its variants if something is left to test.
		response, err := x.send()
		if err != nil {
			return nil, err
		}
		// Check: each call and image is grounded, traced and reviewed before the client can act on it.
		// Answer: serve what passed, and else retry, ask or block.
		return x.answer(response)
	})
}

// DryRun decides on a request and its answer as on real ones, and calls no upstream. It returns
// the body that would be sent: nil if the request is stopped, for which the record has the reason.
func (g *Guard) DryRun(ctx context.Context, route *policy.Route, api wire.API, body []byte, answer conversation.Answer) ([]byte, *record.Record, error) {
	x := g.begin((&http.Request{Method: http.MethodPost, URL: &url.URL{}}).WithContext(ctx))
	defer x.cancel()
	x.setRoute(route, wire.Endpoint{API: api, Generates: true})
	err := x.clean(body)
	if !x.enforces {
		return body, x.record, x.wouldHave(err)
	}
	if err == nil {
		var refused []*check.Case
		if refused, err = x.checkAnswer(answer); err == nil {
			x.record.Action, err = x.foresee(refused)
		}
	}
	for purpose, spent := range x.client.Spent() {
		x.record.Spend(purpose, spent.Calls, spent.Tokens)
	}
	if _, refused := errors.AsType[conversation.Refusal](err); refused {
		_ = x.explain(err)
		return nil, x.record, nil
	}
	return x.body.Join(), x.record, err
}
