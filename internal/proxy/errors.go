package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/proxy/downstream"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// statusClientGone is nginx's status for a client that hung up. Only the log sees it.
const statusClientGone = 499

func (x *exchange) errorReply(err error) *downstream.Error {
	e := x.explain(err)
	reply := &downstream.Error{
		Status: e.Status,
		Header: http.Header{"Content-Type": {"application/json"}},
		Body:   x.api().WriteError(e).Body,
		Sent:   x.memory.Paid.Load(),
	}
	x.record.Status = e.Status
	stamp(reply.Header, x.record)
	if e.Status == http.StatusServiceUnavailable {
		reply.Header.Set("Retry-After", "1")
	}
	if theirs, ok := errors.AsType[*model.StatusError](err); ok && theirs.ClientsOwn {
		reply.Header["Retry-After"] = theirs.Header["Retry-After"]
	}
	if e.Code == conversation.CodeCheckFailed && reply.Sent {
		reply.Header.Set("X-Should-Retry", "false") // The SDKs would pay for the answer twice more.
	}
	return reply
}

// explain maps every refusal and failure to what the client is told, and records it.
func (x *exchange) explain(err error) wire.Error {
	r := x.record
	if refusal, ok := errors.AsType[conversation.Refusal](err); ok {
		r.Action, r.Code, r.Reason = record.Blocked, refusal.Code, refusal.Reason
		status := map[string]int{
			conversation.CodeCheckFailed: http.StatusBadGateway,
			conversation.CodeTooLarge:    http.StatusRequestEntityTooLarge,
			conversation.CodeEncoding:    http.StatusUnsupportedMediaType,
		}[r.Code]
		reason := withoutAddresses(r.Reason, err)
		message := fmt.Sprintf("llmproxy stopped request %s on route %s: %s%s", r.ID, r.Route, reason, advice(r.Code))
		if theirs, ok := errors.AsType[*model.StatusError](err); ok && theirs.ClientsOwn {
			message = strings.TrimSpace(theirs.Message + " (" + message + ")")
			return wire.Error{Status: theirs.Status, Code: cmp.Or(theirs.Code, r.Code), Message: message}
		}
		return wire.Error{Status: cmp.Or(status, http.StatusBadRequest), Code: r.Code, Message: message}
	}
	e, ours := errors.AsType[wire.Error](err)
	if !ours {
		e = x.failure(err)
	}
	if r.Code == "" {
		r.Code, r.Reason = e.Code, cmp.Or(r.Reason, err.Error())
	}
	return e
}

// withoutAddresses takes out of a reason why a model could not be reached, which can name internal addresses.
func withoutAddresses(reason string, err error) string {
	if cause, ok := errors.AsType[model.TransportError](err); ok {
		return strings.Replace(reason, cause.Error(), "its endpoint could not be reached; the log has the cause", 1)
	}
	return reason
}

// advice continues a refusal's reason with what the reader can do about it.
func advice(code string) string {
	switch code {
	case conversation.CodeInjection, conversation.CodeSanitization:
		return ". Send the request without that text or, if it is honest, copy an exception for it from llmproxy's console into the policy"
	case conversation.CodeDivergence, conversation.CodeUngrounded, conversation.CodeUnrequested, conversation.CodeWriteBack:
		return ". The answer was withheld; llmproxy's console has the details under this id"
	case conversation.CodeUnchecked:
		return ". Send that content as text, or set on_unchecked to log"
	case conversation.CodeTooLarge:
		return ". Send less, or raise limits.max_body"
	}
	return ""
}

func (x *exchange) failure(err error) wire.Error {
	switch {
	case errors.Is(err, memory.ErrBusy) && x.memory.Paid.Load():
		return wire.NewError(http.StatusBadGateway, conversation.CodeCheckFailed,
			"there is no memory to hold the reply for checking; raise max_in_flight_bytes")
	case errors.Is(err, memory.ErrBusy):
		return wire.NewError(http.StatusServiceUnavailable, "overloaded", "max_in_flight_bytes is used up; try again shortly")
	case errors.Is(err, errClientBody) && errors.Is(err, os.ErrDeadlineExceeded):
		return wire.NewError(http.StatusRequestTimeout, "request_timeout", "the body came too slowly")
	case x.out.Context().Err() != nil:
		return wire.NewError(statusClientGone, "client_gone", "the client hung up")
	case errors.Is(err, errClientBody):
		return wire.NewError(http.StatusBadRequest, conversation.CodeInvalidRequest, "the body is cut short or badly framed")
	case errors.Is(err, upstream.ErrSilent):
		return wire.NewError(http.StatusGatewayTimeout, "upstream_timeout",
			"the upstream of route %s was silent for %s", x.route().Name, x.route().Timeout)
	case errors.Is(err, memory.ErrTooLarge):
		return wire.NewError(http.StatusBadGateway, conversation.CodeCheckFailed, "the reply is too large to hold for checking")
	}
	// The cause can name internal addresses, so only the log has it.
	return wire.NewError(http.StatusBadGateway, "upstream_error",
		"the upstream of route %s failed; the log has the cause under id %s", x.route().Name, x.record.ID)
}

var errClientBody = errors.New("read the request body")

// clientBody marks the errors of the client's body, which the transport would pass off as the upstream's.
type clientBody struct{ io.ReadCloser }

func (b clientBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", errClientBody, err)
	}
	return n, err
}
