package proxy

import (
	"context"
	"io"
	"net/http"

	"llmproxy/internal/detect/model"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/stream"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// exchange is one request on its way. One goroutine uses it at a time.
type exchange struct {
	proxy  *Proxy
	policy *activePolicy
	record *record.Record
	memory *memory.Account
	// out is the client's request, as it will go upstream. Its context ends with the exchange.
	out        *http.Request
	background *stream.Background
	evidence   evidence

	target   upstream.Target
	endpoint wire.Endpoint
	// client reaches the application's own model, and counts the questions to any model.
	client model.Client
	// sender has the body as it goes upstream, and inspection is nil unless that was read.
	sender     *sender
	inspection *guard.Inspection
}

// RoundTrip takes a client's request, whose URL is still ours. Any error is a *downstream.Error
// for that client. The record is final when the response's body is closed.
func (p *Proxy) RoundTrip(r *http.Request) (*http.Response, error) {
	x := p.begin(r)
	response, err := recovered(x, x.handle)
	if err != nil {
		defer x.finish()
		return nil, x.errorReply(err)
	}
	x.record.Status = response.StatusCode
	if response.StatusCode == http.StatusSwitchingProtocols {
		context.AfterFunc(r.Context(), x.finish)
		return response, nil
	}
	if _, streams := response.Body.(*stream.Body); streams {
		response.Body = frame.Mended(x.api().Traits().Framing, response.Body)
	}
	response.Body = replyBody{response.Body, x}
	return response, nil
}

// handle is a request's whole way. Any step may stop it with a conversation.Refusal.
func (x *exchange) handle() (*http.Response, error) {
	err := x.findRoute()
	if err != nil {
		return nil, err
	}
	if x.asksCheckAPI() {
		return x.answerCheckAPI()
	}
	// Read and clean: find who wrote what, and edit the injections out.
	err = x.unlessMonitored(x.prepare())
	if err != nil {
		return nil, err
	}
	return x.withKeepAlives(func() (*http.Response, error) {
		// Send: the cleaned request, and its variants if something is left to test.
		response, err := x.sendBesideHistory()
		if err != nil {
			return nil, err
		}
		// Check, decide and answer: serve what passed, and else drop, retry, ask or block.
		response, err = x.answer(response)
		if err == nil {
			x.rememberTurn(response)
		}
		return response, err
	})
}

// unlessMonitored returns the error of a step. Under monitor, it only records a refusal, and the request goes on.
func (x *exchange) unlessMonitored(err error) error {
	if err != nil && !x.route().Enforces() && x.record.AddRefusal(err) {
		return nil
	}
	return err
}

func (p *Proxy) begin(r *http.Request) *exchange {
	x := &exchange{proxy: p, policy: p.active.Load(), record: record.New(r.Method, r.URL.EscapedPath())}
	x.memory = memory.NewAccount(p.options.InFlight, x.policy.Policy.Limits.MaxInFlightBytes)
	ctx, cancel := context.WithCancel(r.Context())
	x.background = &stream.Background{Cancel: cancel, KeepAlive: p.options.KeepAlive, Log: p.options.Log, ID: x.record.ID}
	x.out = r.WithContext(ctx)
	x.out.Header = r.Header.Clone()
	if r.Body != nil {
		x.out.Body, x.out.GetBody = clientBody{r.Body}, nil
	}
	x.beginEvidence()
	return x
}

func (x *exchange) findRoute() (err error) {
	x.target, err = upstream.Resolve(x.policy.Policy, x.out.URL, x.out.Header)
	if err != nil {
		return err
	}
	route := x.route()
	x.record.SetRoute(route)
	x.out.URL, x.out.Host = x.target.URL, ""
	x.endpoint = apis.At(x.target.Path, x.target.URL.RawQuery)
	x.client.URL, x.client.Header = x.target.URL, x.out.Header
	if x.endpoint.Generates {
		x.client.API = x.endpoint.API
	}
	if route.Review != nil || route.Detectors.Judge != nil {
		x.out = x.out.WithContext(model.WithClient(x.out.Context(), &x.client))
	}
	x.sender = x.newSender()
	return nil
}

func (x *exchange) route() *policy.Route { return x.target.Route }

// api gives errors their form, also where the body is not read.
func (x *exchange) api() wire.API {
	if x.endpoint.API != nil {
		return x.endpoint.API
	}
	return apis.ByHeaders(x.out.Header)
}

func (x *exchange) coverage() guard.Coverage {
	return guard.Coverage{Route: x.route(), Journal: x.record}
}

func recovered[T any](x *exchange, work func() (T, error)) (T, error) {
	return guard.Recovered(x.proxy.options.Log, x.record.ID, work)
}

// finish ends the exchange. The client does not wait for the reviews that can only be logged.
func (x *exchange) finish() {
	x.background.Stop()
	if !x.inspection.HasDeferred() {
		x.release()
		return
	}
	go func() {
		defer x.release()
		_, _ = recovered(x, func() (any, error) {
			x.inspection.CheckDeferred(context.WithoutCancel(x.out.Context()))
			return nil, nil
		})
	}()
}

func (x *exchange) release() {
	x.record.SpendAll(x.client.Spent())
	x.sender, x.inspection = nil, nil
	x.memory.Close()
	x.endEvidence()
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
	b.x.background.Stop()
	return b.ReadCloser.Close()
}
