package proxy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

type outcome struct {
	response *http.Response
	err      error
}

// withKeepAlives waits for the verdict on a streamed request. If that takes long,
// it begins the stream, so that no idle timer on the way cuts the connection.
func (c *call) withKeepAlives(out *http.Request) (*http.Response, error) {
	// Taken now, because the record belongs to the other goroutine until the verdict.
	early := http.Header{"Content-Type": {"text/event-stream"}, "Cache-Control": {"no-cache"}, "X-Accel-Buffering": {"no"}}
	stamp(early, c.record)
	early.Del(headerPerturb)

	ctx, cancel := context.WithCancel(out.Context())
	c.cancel = cancel
	verdict := make(chan outcome, 1)
	c.waiting.Go(func() { verdict <- c.decide(out.WithContext(ctx)) })

	select {
	case v := <-verdict:
		if v.err == nil {
			stamp(v.response.Header, c.record)
		}
		return v.response, v.err
	case <-time.After(c.proxy.options.KeepAlive):
		body := &awaited{call: c, verdict: verdict, ready: c.api.KeepAlive()}
		return &http.Response{StatusCode: http.StatusOK, Header: early, ContentLength: -1, Body: body, Request: out}, nil
	}
}

// decide runs where no server stands behind it to catch a panic.
func (c *call) decide(out *http.Request) (v outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			v = outcome{err: c.panicked(cause)}
		}
	}()
	v.response, v.err = c.perturb(out)
	return v
}

// awaited is a stream that has begun before its verdict: keep-alives, then the
// answer or an error event.
type awaited struct {
	call *call
	// verdict is nil once it has come.
	verdict <-chan outcome
	ready   []byte
	answer  io.ReadCloser
}

func (a *awaited) Read(p []byte) (int, error) {
	if len(a.ready) == 0 && a.verdict != nil {
		select {
		case v := <-a.verdict:
			a.settle(v)
		case <-time.After(a.call.proxy.options.KeepAlive):
			a.ready = a.call.api.KeepAlive()
		}
	}
	switch {
	case len(a.ready) > 0:
		n := copy(p, a.ready)
		a.ready = a.ready[n:]
		return n, nil
	case a.answer != nil:
		return a.answer.Read(p)
	default:
		return 0, io.EOF
	}
}

func (a *awaited) settle(v outcome) {
	a.verdict = nil
	if v.err == nil {
		if succeeded(v.response) && a.call.isStream(v.response) {
			a.answer = v.response.Body
			return
		}
		v.err = a.call.lateFailure(v.response)
	}
	a.ready = a.call.api.ErrorEvents(a.call.explain(v.err))
}

func (a *awaited) Close() error {
	if a.answer == nil {
		return nil
	}
	return a.answer.Close()
}

// lateFailure carries the upstream's own error into a stream whose status is sent.
func (c *call) lateFailure(response *http.Response) wire.Error {
	defer response.Body.Close()
	raw, _ := io.ReadAll(response.Body) // It is held in memory.
	plain, _ := c.memory.decode(raw, response.Header, maxReply)
	summary := fmt.Sprintf("the upstream answered with status %d and no stream", response.StatusCode)
	// The upstream's message stays out of the log: it may repeat the client's key.
	c.record.Code, c.record.Reason = "upstream_error", summary
	status := response.StatusCode
	if status < http.StatusBadRequest {
		status = http.StatusBadGateway
	}
	return wire.Error{
		Status:  status,
		Code:    cmp.Or(gjson.GetBytes(plain, "error.code").Str, "upstream_error"),
		Message: cmp.Or(gjson.GetBytes(plain, "error.message").Str, "llmproxy: "+summary),
	}
}
