package gemini

import (
	"cmp"
	"net/http"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// statusNames are Google's names for the HTTP statuses that are neither INVALID_ARGUMENT nor INTERNAL.
var statusNames = map[int]string{
	http.StatusUnauthorized: "UNAUTHENTICATED", http.StatusForbidden: "PERMISSION_DENIED", http.StatusNotFound: "NOT_FOUND",
	http.StatusRequestTimeout: "DEADLINE_EXCEEDED", http.StatusTooManyRequests: "RESOURCE_EXHAUSTED",
	http.StatusServiceUnavailable: "UNAVAILABLE", http.StatusGatewayTimeout: "DEADLINE_EXCEEDED",
}

// WriteError implements wire.API.
func (api API) WriteError(e wire.Error) wire.WrittenError {
	return wire.WrittenError{Body: errorBody(e), Events: api.errorEvent(e)}
}

// errorBody starts the message with our code, since the API's own is a number.
func errorBody(e wire.Error) []byte {
	name := "INVALID_ARGUMENT"
	if e.Status >= http.StatusInternalServerError {
		name = "INTERNAL"
	}
	details := wire.Object{"code": e.Status, "message": e.Error(), "status": cmp.Or(statusNames[e.Status], name)}
	return []byte(wire.JSON(wire.Object{"error": details}))
}

// errorEvent sets the code by which clients decide whether to send the request again.
func (api API) errorEvent(e wire.Error) []byte {
	if e.Final() && e.Status >= http.StatusInternalServerError {
		e.Status = http.StatusBadRequest
	}
	body := errorBody(e)
	if e.Final() && !api.array {
		body = withLastCandidate(body)
	}
	return api.lastEvent(body)
}

// withLastCandidate repeats an error as the answer's last words. Older SDKs for Node, such as Gemini
// CLI's, pass over an error in an event, and the CLI asks again when a stream has no finish reason.
// The error stays the first key, or Python's SDK would not raise it.
func withLastCandidate(body []byte) []byte {
	text := wire.NewParagraph(gjson.GetBytes(body, "error.message").Str)
	candidate := wire.Object{"index": 0, "content": textContent("model", text), "finishReason": "OTHER"}
	return []byte(wire.Set(string(body), "candidates", []any{candidate}))
}

func (api API) lastEvent(data []byte) []byte {
	if api.array {
		return frame.LastItem(data)
	}
	return frame.Write("", data)
}
