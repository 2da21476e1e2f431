package guard

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// exchange is one request on its way. It alone writes the record. One goroutine uses it at
// a time, except that perturb's calls run side by side.
type exchange struct {
	*Guard
	record *record.Record
	memory *memory.Account
	// out is the client's request, as it will go upstream. Its context ends with the exchange.
	out    *http.Request
	cancel context.CancelFunc
	// background waits for the work that runs beside the keep-alives.
	background sync.WaitGroup

	target   upstream.Target
	route    *policy.Route
	enforces bool
	endpoint wire.Endpoint
	// api gives errors their form, also where the body is not read.
	api wire.API

	// original is the body as it came, and body the same after cleaning; nil where it streams through.
	original, body conversation.Pieces
	// size is that of the body without its compression.
	size int
	// checker is nil unless the request was read, and test unless the route perturbs.
	checker *check.Checker
	test    *perturb.Test
	// historyBytes is what has been charged for the checker's indexes.
	historyBytes int
	// client reaches the application's own model, and counts the questions to any model.
	client   model.Client
	verdicts map[conversation.Call]*reviewed
	// flows is true for a stream that does not wait for the reviewer, whose calls are then in reviewLater.
	flows       bool
	reviewLater []*check.Case
	// leftOut and leftOutImages hold what is taken out of the answer.
	leftOut       map[conversation.Call]bool
	leftOutImages []string
	// mayRetry and mayAsk are what the request allows after a refusal.
	mayRetry, mayAsk bool
	retries          int
	// These say how the request has to be mended for an upstream that stores replies; see findStored.
	earlier                 stored
	resumes, mayLackResults bool
	// reviewPending is true where our headers go out before the answer's calls are known.
	reviewPending bool
	// stamped is true if our headers went out before the verdict.
	stamped bool

	// capture is nil unless the exchange is recorded, endTrace unless it is traced, and replayed unless it comes from a recording.
	capture  *recording.Capture
	endTrace func()
	replayed *replayed
}

func (g *Guard) begin(r *http.Request) *exchange {
	x := &exchange{Guard: g, record: record.New(r.Method, r.URL.EscapedPath()), api: apis.ByHeaders(r.Header)}
	x.memory = memory.NewAccount(g.options.InFlight, g.Policy.Limits.MaxInFlightBytes)
	ctx, cancel := context.WithCancel(r.Context())
	x.out, x.cancel = r.WithContext(ctx), cancel
	if x.out.Header = r.Header.Clone(); r.Body != nil {
		x.out.Body, x.out.GetBody = clientBody{r.Body}, nil
	}
	return x
}

func (x *exchange) findRoute() (err error) {
	if x.target, err = upstream.Resolve(x.Policy, x.out.URL, x.out.Header); err == nil {
		x.out.URL, x.out.Host = x.target.URL, ""
		x.setRoute(x.target.Route, apis.At(x.target.Path, x.target.URL.RawQuery))
	}
	return err
}

// setRoute is the one place that reads the route's mode.
func (x *exchange) setRoute(route *policy.Route, endpoint wire.Endpoint) {
	x.route, x.endpoint, x.enforces = route, endpoint, route.Mode == policy.Enforce
	x.record.Route, x.record.Mode = route.Name, route.Mode
	if x.api = cmp.Or(endpoint.API, x.api); route.Perturb > 0 {
		x.record.Perturb = &perturb.Report{Outcome: perturb.NotNeeded}
	}
	if route.Review != nil {
		x.record.Review = record.ReviewNotNeeded
	}
	if x.client.URL, x.client.Header = x.target.URL, x.out.Header; endpoint.Generates && x.target.URL != nil {
		x.client.API = x.api
	}
	if route.Review != nil || route.Detectors.Judge != nil {
		x.out = x.out.WithContext(model.WithClient(x.out.Context(), &x.client))
	}
}

// timeAdded starts to count time as added to the request, until the returned function is called.
func (x *exchange) timeAdded() (stop func()) {
	start, before := time.Now(), x.record.Added
	return func() { x.record.Added = before + time.Since(start) }
}

func (x *exchange) finish() {
	x.cancel()
	x.background.Wait()
	if cases := x.reviewLater; len(cases) > 0 {
		x.reviewLater = nil
		go func() { // The client must not wait for the end of its stream.
			defer x.finish()
			_, _ = recovered(x, func() ([]*check.Case, error) { return x.decide(context.WithoutCancel(x.out.Context()), cases) })
		}()
		return
	}
	for purpose, spent := range x.client.Spent() {
		x.record.Spend(purpose, spent.Calls, spent.Tokens)
	}
	x.original, x.body, x.checker, x.test = nil, nil, nil, nil
	x.memory.Close()
	x.record.Duration = time.Since(x.record.Time)
	if x.capture.Finish(x.record); x.endTrace != nil {
		x.endTrace()
	}
	if x.record.Log(x.options.Log); x.options.Observe != nil {
		x.options.Observe(x.record)
	}
}

// replyBody ends the exchange when it is closed.
type replyBody struct {
	io.ReadCloser
	x *exchange
}

func (b replyBody) Read(p []byte) (int, error) {
	return recovered(b.x, func() (int, error) { return b.ReadCloser.Read(p) })
}

func (b replyBody) Close() error {
	defer b.x.finish()
	b.x.cancel()
	b.x.background.Wait()
	return b.ReadCloser.Close()
}

// stamp says what we did, in place of anything that the upstream says under our names.
func (x *exchange) stamp(header http.Header) {
	r := x.record
	header["X-Llmproxy-Id"] = []string{r.ID}
	header["X-Llmproxy-Action"] = []string{string(r.Action)}
	header["X-Llmproxy-Findings"] = []string{fmt.Sprintf("passages=%d, injection=%d, suspect=%d", r.Passages, r.Injections, r.Suspects)}
	if delete(header, headerPerturb); r.Perturb != nil {
		header[headerPerturb] = []string{string(r.Perturb.Outcome)}
	}
	if delete(header, headerReview); r.Review != "" && !x.reviewPending {
		header[headerReview] = []string{string(r.Review)}
	}
	if delete(header, headerUnchecked); len(r.Unchecked) > 0 {
		header[headerUnchecked] = []string{strings.Join(r.Unchecked, ", ")}
	}
}

const (
	headerPerturb   = "X-Llmproxy-Perturb"
	headerReview    = "X-Llmproxy-Review"
	headerUnchecked = "X-Llmproxy-Unchecked"
)
