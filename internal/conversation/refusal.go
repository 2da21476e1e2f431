package conversation

import (
	"errors"
	"fmt"
)

// The codes of the errors that clients see.
const (
	CodeInjection      = "prompt_injection"
	CodeSanitization   = "sanitization_failed"
	CodeDivergence     = "answer_divergence"
	CodeUngrounded     = "ungrounded_tool_call"
	CodeUnrequested    = "unrequested_tool_call"
	CodeWriteBack      = "write_back"
	CodeUnchecked      = "unchecked_content"
	CodeCheckFailed    = "check_failed"
	CodeInvalidRequest = "invalid_request"
	CodeTooLarge       = "request_too_large"
	CodeEncoding       = "unsupported_encoding"
)

// Refusal is a step's decision to stop the request. Its reason quotes no untrusted
// text, because agents feed errors back to the model.
type Refusal struct{ Code, Reason string }

// Refuse returns a Refusal.
func Refuse(code, format string, args ...any) error {
	return Refusal{code, fmt.Sprintf(format, args...)}
}

func (r Refusal) Error() string { return r.Reason }

// IsRefusal reports whether err is, or wraps, a Refusal.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[Refusal](err)
	return refused
}

// RefuseLargerThan is the Refusal of a body above max_body.
func RefuseLargerThan(limit int64) error {
	return Refuse(CodeTooLarge, "the body is larger than max_body, %d bytes", limit)
}
