package guard

import (
	"cmp"
	"fmt"
	"net/http"

	"llmproxy/internal/check/ground"
	"llmproxy/internal/policy"
	"llmproxy/internal/sanitize"
	"llmproxy/internal/wire"
)

// The codes of the errors that clients see.
const (
	CodeInjection      = "prompt_injection"
	CodeSanitization   = "sanitization_failed"
	CodeDivergence     = "answer_divergence"
	CodeUngrounded     = "ungrounded_tool_call"
	CodeUnchecked      = "unchecked_content"
	CodeCheckFailed    = "check_failed"
	CodeInvalidRequest = "invalid_request"
)

// Exchange is one request on its way: Clean, then Perturb if Perturbs, then
// CheckAnswer or Watch. Use it from one goroutine at a time. Each step that
// stops the request returns a wire.Error; in monitor none does.
type Exchange struct {
	Record *Record

	guard *Guard
	route *policy.Route

	endpoint wire.Endpoint
	request  *wire.Request
	// size is that of the client's body.
	size int
	// cleaned is the request after cleaning, and body the same in one piece, for Perturb.
	cleaned wire.Pieces
	body    []byte
	// flagged holds the passages with findings, in the request's order.
	flagged  []flagged
	variants []sanitize.Variant
	history  *ground.History
	// Reserve, if set, asks for memory to keep the history's indexes between two checks.
	Reserve  func(bytes int) bool
	reserved int
	// cutOff holds the calls that the answer stopped in, and that are left out of it.
	cutOff map[wire.Call]bool
}

type flagged struct {
	// passage is an index into request.Passages.
	passage int
	cleanedText
}

// Begin starts an exchange on route, whose decisions go into record.
func (g *Guard) Begin(route *policy.Route, record *Record) *Exchange {
	record.Route, record.Mode = route.Name, route.Mode
	if route.Perturb > 0 {
		record.Perturb = &Perturbation{Outcome: NotNeeded}
	}
	return &Exchange{Record: record, guard: g, route: route}
}

// Enforces is false in monitor, where nothing may be changed, held or blocked.
func (x *Exchange) Enforces() bool { return x.route.Mode == policy.Enforce }

// Streams reports whether the cleaned request asks for a stream.
func (x *Exchange) Streams() bool { return x.request != nil && x.request.Stream }

// Unchecked records content that we cannot read, and applies on_unchecked.
func (x *Exchange) Unchecked(kind, place string) error {
	x.Record.addGap(kind, place)
	if x.route.OnUnchecked != policy.Block {
		return nil
	}
	return x.block(CodeUnchecked, "%s cannot be checked (%s), and on_unchecked is block", place, kind)
}

// Unreadable refuses a body that cannot be read. Monitor lets it go, as unchecked.
func (x *Exchange) Unreadable(refusal wire.Error) error {
	if !x.Enforces() {
		x.Record.addGap("unreadable_body", "the body")
	}
	return x.stop(refusal.Status, refusal.Code, refusal.Message)
}

// block takes a reason that quotes no untrusted text: agents feed errors back to the model.
func (x *Exchange) block(code, format string, args ...any) error {
	return x.stop(http.StatusBadRequest, code, fmt.Sprintf(format, args...))
}

func (x *Exchange) failCheck(reason string) error {
	return x.stop(http.StatusBadGateway, CodeCheckFailed, reason)
}

func (x *Exchange) stop(status int, code, reason string) error {
	r := x.Record
	if !x.Enforces() {
		r.Would, r.Code, r.Reason = Blocked, cmp.Or(r.Code, code), cmp.Or(r.Reason, reason)
		return nil
	}
	r.Action, r.Code, r.Reason = Blocked, code, reason
	return wire.Error{Status: status, Code: code, Message: fmt.Sprintf("llmproxy stopped request %s on route %s: %s", r.ID, r.Route, reason)}
}
