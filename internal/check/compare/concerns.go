package compare

import (
	"slices"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

// Concerns reports whether the difference lies in this call of the primary's.
func (d Difference) Concerns(call conversation.Call) bool {
	if d.tool != call.Name || d.Kind == differMissingCall {
		return false
	}
	return d.Kind != differValue || slices.ContainsFunc(value.InArguments(call.Arguments), func(v value.Value) bool {
		return slices.ContainsFunc(d.Values, func(differing value.Value) bool { return differing.Key == v.Key })
	})
}

// InText reports whether the difference lies in what the answer says, rather than in its calls.
func (d Difference) InText() bool { return d.tool == "" }
