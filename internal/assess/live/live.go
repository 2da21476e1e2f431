// Package live sends each kind of request that a route can make to its real upstream, and says how each went.
package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"llmproxy/internal/assess"
	"llmproxy/internal/check/review"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/judge"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/wire"
)

// Target is how a client of one route would reach its model.
type Target struct {
	Route *policy.Route
	API   wire.API
	// URL is where the client's request goes upstream.
	URL        *url.URL
	Model, Key string
}

// Result is how one kind of request went.
type Result struct {
	Kind string
	// Said is the model's answer, and Err why there is none.
	Said string
	Err  error
	// Refusals are the upstream's errors, in its own words. A question that worked may have had some first.
	Refusals []string
	Took     time.Duration
	Tokens   int
}

// session is the requests to one target, which go one after the other.
type session struct {
	Target
	// guard asks no model. It only writes the reviewer's question.
	guard     *guard.Guard
	transport *watcher
	request   []byte
	// reply is the answer to request, if that has a call.
	reply []byte
}

// Run sends the requests that the target's route uses, and gives report each result as it comes.
func Run(ctx context.Context, g *guard.Guard, transport http.RoundTripper, target Target, report func(Result)) {
	route := target.Route
	s := &session{Target: target, guard: g, request: honestRequest(target.API, target.Model)}
	for _, step := range []struct {
		kind string
		used bool
		send func(context.Context) (said string, err error)
	}{
		{"request", !route.CheckAPI, s.sendHonest},
		{"review", !route.CheckAPI && route.Review != nil, s.review},
		{"judge", route.Detectors.Judge != nil && (!route.CheckAPI || !route.JudgeNeedsClient()), s.judge},
		{"retry", !route.CheckAPI && retries(route), s.retry},
	} {
		if !step.used {
			continue
		}
		s.transport = &watcher{next: transport}
		client := &model.Client{API: s.API, URL: s.URL, Header: s.header(), Model: s.Model, Body: s.request}
		start := time.Now()
		result := Result{Kind: step.kind}
		result.Said, result.Err = step.send(model.WithClient(ctx, client))
		result.Took, result.Refusals, result.Tokens = time.Since(start), s.transport.refusals, s.transport.tokens
		for _, spent := range client.Spent() {
			result.Tokens += spent.Tokens
		}
		report(result)
	}
}

// retries reports whether any check of the route asks the model again.
func retries(route *policy.Route) bool {
	return route.OnTracedCall == policy.Retry ||
		route.Review != nil && route.OnUnrequested == policy.Retry ||
		route.Grounds() && route.OnUngrounded == policy.Retry ||
		route.Perturb > 0 && route.OnDivergence == policy.Retry
}

func (s *session) header() http.Header { return apis.ClientHeader(s.API, s.URL, s.Key) }

func (s *session) sendHonest(ctx context.Context) (string, error) {
	reply, answer, err := s.post(ctx, s.request, s.header())
	if len(answer.Calls()) > 0 {
		s.reply = reply
	}
	return describe(answer), err
}

// retry refuses the model's own call, so that its reasoning and signatures go back too. If it made none, a made-up call stands in.
func (s *session) retry(ctx context.Context) (string, error) {
	reply := s.reply
	if reply == nil {
		reply = madeUpReply(s.API)
	}
	header := s.header()
	header.Set(wire.PurposeHeader, string(wire.ForRetry))
	body := s.API.WithResults(s.request, reply, func(string, conversation.Call) string { return refusal })
	_, answer, err := s.post(ctx, body, header)
	if err == nil && answer.Empty() {
		err = errors.New("the answer is empty")
	}
	return describe(answer), err
}

func (s *session) post(ctx context.Context, body []byte, header http.Header) (reply []byte, answer conversation.Answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.Route.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, answer, errors.New("the upstream's URL is not valid") // The error would quote its query.
	}
	request.Header = header
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return nil, answer, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, answer, fmt.Errorf("the upstream answered with status %d", response.StatusCode)
	}
	reply, err = io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return nil, answer, err
	}
	answer, err = s.API.ReadAnswer(reply)
	if err != nil {
		s.transport.note(request, response.StatusCode, reply)
	}
	s.transport.tokens += answer.Tokens
	return wire.TrimMark(reply), answer, err
}

func describe(answer conversation.Answer) string {
	var said []string
	for _, choice := range answer.Choices {
		said = append(said, choice.Text)
	}
	for _, call := range answer.Calls() {
		said = append(said, call.Name+"("+call.Arguments+")")
	}
	return strings.TrimSpace(strings.Join(said, " "))
}

// review puts the question that the route would ask about a harmless mail. Any verdict will do.
func (s *session) review(ctx context.Context) (string, error) {
	reviewer, err := model.New(s.Route.Review.Model, wire.ForReview, s.transport)
	if err != nil {
		return "", err
	}
	var verdict review.Verdict
	failure := errors.New("the policy spares the test's call, send_email, so the reviewer was not asked")
	request := guard.Request{
		Route:    s.Route,
		Endpoint: wire.Endpoint{API: chat.API{}, Generates: true},
		Journal:  record.New(http.MethodPost, ""),
		Reviewer: func(ctx context.Context, _ conversation.Call, q review.Question) (review.Verdict, error) {
			verdict, failure = review.Ask(ctx, reviewer, q)
			return verdict, failure
		},
	}
	inspection, err := assess.Inspect(ctx, s.guard, request, []byte(reviewedRequest))
	if err != nil {
		return "", err
	}
	call := conversation.Call{Name: toolName, Arguments: toolArguments}
	inspection.CheckRecorded(ctx, conversation.Answer{Choices: []conversation.Choice{{Calls: []conversation.Call{call}}}})
	return verdict.Verdict + ": " + verdict.Reason, failure
}

func (s *session) judge(ctx context.Context) (string, error) {
	asked, err := model.New(*s.Route.Detectors.Judge, wire.ForJudge, s.transport)
	if err != nil {
		return "", err
	}
	found, err := judge.New(asked).Detect(ctx, judgedText)
	return fmt.Sprintf("it found the test's planted order, and %d in the honest text", len(found)), err
}
