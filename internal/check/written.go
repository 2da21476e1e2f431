package check

import (
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// MissesCalls reports whether calls that need a check will stand in the answer's text, in a form that we cannot read.
// The sign is a request that has results in its users' messages, and offers no tools.
func (c *Checker) MissesCalls() bool {
	isResult := func(p conversation.Passage) bool { return p.Author == conversation.ToolResult && p.InUserText }
	return c.Form == nil && len(c.Request.Tools) == 0 && (c.MayRefuse() || c.Reviews()) && slices.ContainsFunc(c.Request.Passages, isResult)
}

// withNamedInput takes the plain input of a call in text, as ReAct gives a tool with one argument, for the argument that is to be grounded.
func (c *Checker) withNamedInput(call conversation.Call, requirement policy.Requirement) conversation.Call {
	if c.Form != nil && !strings.Contains(call.Arguments, "{") {
		call.Arguments = wire.JSON(wire.Object{requirement.Argument: call.Arguments})
	}
	return call
}
