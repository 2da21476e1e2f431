// Package assess runs a policy beside the traffic. Its folders hold the commands that do so.
package assess

import (
	"context"
	"net/http"

	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// Exchange is a request, and the first answer that a model gave to it.
type Exchange struct {
	API    wire.API
	Body   []byte
	Answer conversation.Answer
}

// DryRun decides on an exchange as the proxy would, and calls no upstream. It returns the body
// that would be sent: nil if the request is stopped, for which the record has the reason.
func DryRun(ctx context.Context, g *guard.Guard, route *policy.Route, e Exchange) ([]byte, *record.Record, error) {
	decision := record.New(http.MethodPost, "")
	decision.SetRoute(route)
	decision.API = e.API.Traits().Name
	client := &model.Client{}
	ctx = model.WithClient(ctx, client)
	request := guard.Request{Route: route, Endpoint: wire.Endpoint{API: e.API, Generates: true}, Journal: decision}

	inspection, err := Inspect(ctx, g, request, e.Body)
	if err == nil {
		inspection.CheckRecorded(ctx, e.Answer)
	}
	decision.SpendAll(client.Spent())
	switch {
	case err != nil && !decision.AddRefusal(err):
		return nil, decision, err
	case decision.Action == record.Blocked:
		return nil, decision, nil
	case inspection == nil:
		return e.Body, decision, nil // Monitor sends a body that it cannot read.
	}
	return inspection.Body.Join(), decision, nil
}

// Inspect reads a body into a request, and inspects that.
func Inspect(ctx context.Context, g *guard.Guard, request guard.Request, body []byte) (_ *guard.Inspection, err error) {
	request.Conversation, err = guard.Read(request.Route, request.Endpoint.API, body)
	if err != nil {
		return nil, err
	}
	return g.Inspect(ctx, request)
}
