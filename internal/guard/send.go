package guard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"llmproxy/internal/check/perturb"
	"llmproxy/internal/memory"
	"llmproxy/internal/record"
	"llmproxy/internal/upstream"
	"llmproxy/internal/wire"
)

// maxReply bounds one held reply, and one event. The longest streams that
// models give, at some 250 bytes a token, are half of it.
const maxReply = 64 << 20

var errNoReply = errors.New("the upstream gave no whole reply")

// send returns the response that the client may get: the only one, or the one that perturb chose.
func (x *exchange) send() (*http.Response, error) {
	if !x.test.Needed() {
		return x.call(x.out.Context(), nil)
	}
	reply, err := x.test.Run(x.out.Context(), x.body.Join(), x.ask)
	x.record.Perturb, x.record.Added = new(x.test.Report), x.record.Added+time.Since(x.test.PrimaryDone)
	if x.test.Report.Served == "variant" {
		x.record.Action = record.Cleaned
	}
	if errors.Is(reply.Err, perturb.ErrUnreadable) {
		x.record.AddGap(gapUnreadableReply, "the reply")
	}
	if err != nil || reply.Response == nil {
		return nil, cmp.Or(err, reply.Err)
	}
	return reply.Response, nil
}

// call makes one upstream call. With a nil body it is the client's own, cleaned if need
// be. Any other body makes it an extra call.
func (x *exchange) call(ctx context.Context, extra []byte) (*http.Response, error) {
	x.memory.Paid.Store(true)
	request := x.out.WithContext(ctx)
	request.Header = request.Header.Clone()
	switch {
	case extra != nil:
		request.Header.Del("Idempotency-Key")
		request.Header.Del("X-Idempotency-Key")
		upstream.DropBodyHeaders(request.Header)
		upstream.SetBody(request, wire.Pieces{extra})
	case x.record.Action == record.Cleaned:
		upstream.DropBodyHeaders(request.Header)
		upstream.SetBody(request, x.body)
	case x.original != nil:
		upstream.SetBody(request, x.original)
	}
	response, err := upstream.Call(x.options.Transport, request, x.route.Timeout)
	if err == nil {
		x.target.HideQuery(response)
		response.Request = x.out // The request that was sent would keep its body in memory.
	}
	return response, err
}

// ask implements perturb.Send.
func (x *exchange) ask(ctx context.Context, body []byte, extra bool) perturb.Reply {
	if !extra {
		body = nil
	}
	if err := x.memory.Take(len(body)); err != nil {
		return perturb.Reply{Err: err}
	}
	defer x.memory.Give(len(body))
	// A panic in one call would end the request while the others go on.
	reply, err := recovered(x, func() (perturb.Reply, error) { return x.callAndHold(ctx, body) })
	// The client reads this error, and a transport's can name internal addresses.
	if reply.Err = err; extra && reply.Response == nil && !errors.Is(err, upstream.ErrSilent) && !errors.Is(err, memory.ErrBusy) && !errors.Is(err, memory.ErrTooLarge) {
		reply.Err = errNoReply
	}
	return reply
}

// callAndHold is call for a reply that is read whole. Beside an error, it has a Response if that can be relayed.
func (x *exchange) callAndHold(ctx context.Context, extra []byte) (reply perturb.Reply, err error) {
	response, err := x.call(ctx, extra)
	if err != nil {
		return reply, err
	}
	raw, err := x.hold(response)
	if err != nil {
		return reply, err
	}
	if reply.Response = response; !succeeded(response) {
		return reply, fmt.Errorf("the upstream answered with status %d", response.StatusCode)
	}
	if reply.Answer, err = x.readAnswer(raw, response); errors.Is(err, memory.ErrBusy) {
		reply.Response = nil
	}
	return reply, err
}

func succeeded(response *http.Response) bool { return response.StatusCode/100 == 2 }

// hold reads a whole reply, and leaves it ready to be relayed.
func (x *exchange) hold(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	raw, err := x.memory.ReadAll(response.Body, response.ContentLength, maxReply)
	response.Body = io.NopCloser(bytes.NewReader(raw))
	return raw, err
}

// readAnswer reads a held reply. Its errors quote nothing of it.
func (x *exchange) readAnswer(raw []byte, response *http.Response) (answer wire.Answer, err error) {
	plain, err := x.memory.Decode(raw, response.Header, maxReply)
	if err == nil && x.isStream(response) {
		answer, err = wire.ReadStream(x.api, plain)
	} else if err == nil {
		answer, err = x.api.ReadAnswer(plain)
	}
	if err != nil && !errors.Is(err, memory.ErrBusy) && !errors.Is(err, wire.ErrUpstream) {
		err = perturb.ErrUnreadable
	}
	return answer, err
}

// isStream follows the SDKs, which read a stream that they asked for whatever its type, unless that says JSON.
func (x *exchange) isStream(response *http.Response) bool {
	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	return strings.HasPrefix(contentType, x.api.Framing().ContentType()) || x.checker.Request.Stream && !strings.Contains(contentType, "json")
}
