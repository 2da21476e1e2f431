package wire

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
)

// Error is a refusal or failure of ours, to be put into an API's own form.
type Error struct {
	Status  int
	Code    string
	Message string
}

// Error gives the code once, also where the message starts with it.
func (e Error) Error() string { return e.Code + ": " + strings.TrimPrefix(e.Message, e.Code+": ") }

// Final is true where sending the request again would be of no use, or would
// pay once more for a check that failed. Otherwise it follows the SDKs' own rule.
func (e Error) Final() bool {
	switch e.Status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return false
	}
	return e.Status < http.StatusInternalServerError || e.Code == "check_failed"
}

// NewError returns an Error whose message says that it is ours.
func NewError(status int, code, format string, args ...any) Error {
	return Error{status, code, "llmproxy: " + fmt.Sprintf(format, args...)}
}

// InternalError is the Error for a request during which we panicked.
func InternalError(id string) Error {
	return NewError(http.StatusBadGateway, conversation.CodeCheckFailed, "an internal error; the log has the cause under id %s", id)
}

// WrittenError is an Error in an API's own form.
type WrittenError struct {
	// Body is that of an error response.
	Body []byte
	// Events end a stream that has begun, such that SDKs raise the error and do not retry.
	Events []byte
}

// ReadError returns the code and message of an upstream's own error response, in any API; "" where it has none.
func ReadError(body []byte) (code, message string) {
	reply, _ := ParseReply(bytes.Trim(body, "[] \r\n")) // Gemini's may stand in an array.
	details := reply.Get("error")
	if details.Type == gjson.String {
		return "", details.Str
	}
	return cmp.Or(details.Get("code").Str, details.Get("status").Str), details.Get("message").Str
}
