// Package guard cleans a request, checks the answers to it, and decides what the client gets.
// It knows nothing of HTTP, so the proxy, replay and eval all take the same way through it:
//
//	Read -> Inspect -> Check, which ends in Decide -> CarryOut
package guard

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"

	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/document"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// Options are what a Guard needs beside its policy. With none, it asks no model.
type Options struct {
	// Transport reaches the reviewer and the judge.
	Transport model.Transport
	Log       *slog.Logger
	// Documents reads PDF and Office files. The guards of one process share it, so that a reload reads none again.
	Documents *document.Reader
	// Detectors, if set, replace clean.Detectors.
	Detectors []detect.Builder
}

// Guard applies one policy. It is safe for concurrent use.
type Guard struct {
	Policy  *policy.Policy
	Cleaner *clean.Cleaner

	log       *slog.Logger
	reviewers map[*policy.Review]*model.Model
	// warned holds the warnings that have been logged, by route.
	warned sync.Map
}

// New prepares a policy for use.
func New(p *policy.Policy, o Options) (*Guard, error) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if o.Detectors == nil {
		o.Detectors = clean.Detectors(o.Transport)
	}
	if o.Documents == nil {
		o.Documents = document.NewReader()
	}
	cleaner, err := clean.New(p, o.Detectors, o.Documents, o.Log)
	if err != nil {
		return nil, policy.LoadError{Err: err, Files: p.Files}
	}
	g := &Guard{Policy: p, Cleaner: cleaner, log: o.Log, reviewers: map[*policy.Review]*model.Model{}}
	for _, route := range p.Routes {
		if route.Review == nil || o.Transport == nil {
			continue
		}
		g.reviewers[route.Review], err = model.New(route.Review.Model, wire.ForReview, o.Transport)
		if err != nil {
			return nil, policy.LoadError{Err: route.ErrorAt("review", err), Files: p.Files}
		}
	}
	return g, nil
}

// Journal is told what happens to a request. It can only be written to, so no verdict depends on it.
type Journal interface {
	AddCleaning(*clean.Result)
	// AddEdit says that the model reads another request than the client sent.
	AddEdit()
	AddGap(kind, place string)
	// AddFailure takes the failure of a check, where the policy lets the request go on.
	AddFailure(error)
	// AddPerturbation and AddCases take the number of retries before the answer that they speak of.
	AddPerturbation(report perturb.Report, retries int)
	AddCases(request *conversation.Conversation, cases []*check.Case, retries int)
	AddVerdict(Verdict)
	Spend(purpose wire.Purpose, calls, tokens int)
	// TimeAdded starts to count time as added to the request, until the returned function is called.
	TimeAdded() (stop func())
}

// Recovered runs work, and turns a panic in it into an error for this one request.
func Recovered[T any](log *slog.Logger, id string, work func() (T, error)) (_ T, err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			log.Error("a request panicked", "id", id, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = wire.InternalError(id)
		}
	}()
	return work()
}
