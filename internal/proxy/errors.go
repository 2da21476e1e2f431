package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"strconv"

	"llmproxy/internal/guard"
	"llmproxy/internal/wire"
)

// statusClientGone is nginx's status for a client that hung up. Only the log sees it.
const statusClientGone = 499

func refusal(status int, code, message string) wire.Error {
	return wire.Error{Status: status, Code: code, Message: "llmproxy: " + message}
}

func tooLarge(limit int64) wire.Error {
	return wire.Error{Status: http.StatusRequestEntityTooLarge, Code: "request_too_large", Message: fmt.Sprintf("the body is larger than max_body, %d bytes", limit)}
}

func busy() wire.Error {
	return refusal(http.StatusServiceUnavailable, "overloaded", "max_in_flight_bytes is used up; try again shortly")
}

// explain maps every failure to what the client is told, and records it.
func (c *call) explain(err error) wire.Error {
	e, ours := errors.AsType[wire.Error](err)
	switch {
	case errors.Is(err, errBusy) && c.memory.paid.Load():
		e = refusal(http.StatusBadGateway, guard.CodeCheckFailed, "there is no memory to hold the reply for checking; raise max_in_flight_bytes")
	case errors.Is(err, errBusy):
		e, c.record.Code = busy(), ""
	case ours:
	case errors.Is(err, errClientBody) && errors.Is(err, os.ErrDeadlineExceeded):
		e = refusal(http.StatusRequestTimeout, "request_timeout", "the body came too slowly")
	case c.in.Context().Err() != nil:
		e = refusal(statusClientGone, "client_gone", "the client hung up")
	case errors.Is(err, errClientBody):
		e = refusal(http.StatusBadRequest, guard.CodeInvalidRequest, "the body is cut short or badly framed")
	case errors.Is(err, errSilent):
		e = refusal(http.StatusGatewayTimeout, "upstream_timeout", fmt.Sprintf("the upstream of route %s was silent for %s", c.route().Name, c.route().Timeout))
	case errors.Is(err, errTooLarge):
		e = refusal(http.StatusBadGateway, guard.CodeCheckFailed, "the reply is too large to hold for checking")
	default:
		// The cause can name internal addresses, so only the log has it.
		e = refusal(http.StatusBadGateway, "upstream_error", fmt.Sprintf("the upstream of route %s failed; the log has the cause under id %s", c.route().Name, c.record.ID))
	}
	if c.record.Code == "" {
		c.record.Code, c.record.Reason = e.Code, cmp.Or(c.record.Reason, err.Error())
	}
	return e
}

// panicked logs a recovered panic, and returns what the client may know of it.
func (c *call) panicked(cause any) error {
	c.proxy.options.Log.Error("a request panicked", "id", c.record.ID, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
	return refusal(http.StatusBadGateway, guard.CodeCheckFailed, "an internal error; the log has the cause under id "+c.record.ID)
}

// failOnPanic, deferred, turns a fault of ours into an error for that one request.
func (c *call) failOnPanic() {
	cause := recover()
	if cause == nil {
		return
	}
	if err, _ := cause.(error); !errors.Is(err, http.ErrAbortHandler) {
		if err := c.panicked(cause); c.client.status == 0 {
			c.stopWaiting()
			c.fail(err)
			return
		}
	}
	panic(http.ErrAbortHandler)
}

// fail answers with an error, where no reply has begun.
func (c *call) fail(err error) {
	e := c.explain(err)
	header, body := c.client.Header(), c.api.ErrorBody(e)
	stamp(header, c.record)
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	if e.Status == http.StatusServiceUnavailable {
		header.Set("Retry-After", "1")
	}
	if e.Code == guard.CodeCheckFailed && c.memory.paid.Load() {
		header.Set("X-Should-Retry", "false") // The SDKs would pay for the answer twice more.
	}
	if c.client.unread() && c.in.ProtoMajor == 1 {
		// Otherwise the server reads on in the body before it sends our answer.
		header.Set("Connection", "close")
	}
	c.client.WriteHeader(e.Status)
	_, _ = c.client.Write(body)
}
