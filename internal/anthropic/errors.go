package anthropic

import (
	"encoding/json"
	"net/http"

	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

const (
	invalidRequest = "invalid_request_error"
	// statusOverloaded is Anthropic's own.
	statusOverloaded = 529
)

// WriteError implements wire.API. A stream has no status left to give, so
// clients go by the error's type.
func (Messages) WriteError(e wire.Error) wire.WrittenError {
	kind := errorType(e.Status)
	if e.Final() {
		kind = invalidRequest
	} else if kind == invalidRequest {
		kind = "api_error"
	}
	return wire.WrittenError{Body: errorBody(errorType(e.Status), e), Events: frame.Write("error", errorBody(kind, e))}
}

// errorBody starts the message with the code, for which the API has no field.
func errorBody(kind string, e wire.Error) []byte {
	type details struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	body, _ := json.Marshal(struct { // strings cannot fail
		Type  string  `json:"type"`
		Error details `json:"error"`
	}{"error", details{kind, e.Error()}})
	return body
}

func errorType(status int) string {
	switch {
	case status == http.StatusNotFound:
		return "not_found_error"
	case status == http.StatusRequestEntityTooLarge:
		return "request_too_large"
	case status == http.StatusTooManyRequests:
		return "rate_limit_error"
	case status == http.StatusServiceUnavailable, status == statusOverloaded:
		return "overloaded_error"
	case status == http.StatusGatewayTimeout:
		return "timeout_error"
	case status >= http.StatusInternalServerError:
		return "api_error"
	}
	return invalidRequest
}
