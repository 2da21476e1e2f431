package openai

import (
	"encoding/json"
	"net/http"

	"llmproxy/internal/wire"
)

// keepAlive has no blank line after it: openai-go 1.x takes that for an empty event, and fails.
const keepAlive = ": keep-alive\n"

type object = map[string]any

func errorObject(e wire.Error) object {
	kind := "invalid_request_error"
	if e.Status >= http.StatusInternalServerError {
		kind = "server_error"
	} else if e.Status == http.StatusTooManyRequests {
		kind = "rate_limit_error"
	}
	return object{"message": e.Message, "type": kind, "param": nil, "code": e.Code}
}

func encode(v object) []byte {
	out, _ := json.Marshal(v) // strings and numbers cannot fail
	return out
}

// ErrorBody implements wire.API.
func (Chat) ErrorBody(e wire.Error) []byte { return encode(object{"error": errorObject(e)}) }

// ErrorEvents implements wire.API. No [DONE] follows, so the reply cannot look complete.
func (c Chat) ErrorEvents(e wire.Error) []byte { return wire.FormatEvent("", c.ErrorBody(e)) }

// KeepAlive implements wire.API.
func (Chat) KeepAlive() []byte { return []byte(keepAlive) }

// ErrorBody implements wire.API.
func (Responses) ErrorBody(e wire.Error) []byte { return Chat{}.ErrorBody(e) }

// ErrorEvents implements wire.API with two events. The SDKs raise only on an
// event with a nested error. Codex passes over that one, and retries unless a
// response.failed has one of the few codes that it knows to be final.
func (Responses) ErrorEvents(e wire.Error) []byte {
	code := "server_error"
	if e.Final() {
		code = "invalid_prompt"
	} else if e.Status == http.StatusTooManyRequests {
		code = "rate_limit_exceeded"
	}
	raised := object{
		"type": "error", "sequence_number": 0,
		"code": e.Code, "message": e.Message, "param": nil, "error": errorObject(e),
	}
	failed := object{"type": "response.failed", "sequence_number": 1, "response": object{
		"id": "resp_llmproxy", "object": "response", "status": "failed", "output": []any{},
		"error": object{"code": code, "message": e.Error()},
	}}
	return append(wire.FormatEvent("error", encode(raised)), wire.FormatEvent("response.failed", encode(failed))...)
}

// KeepAlive implements wire.API.
func (Responses) KeepAlive() []byte { return []byte(keepAlive) }
