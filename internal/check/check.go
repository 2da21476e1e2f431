// Package check judges the calls and images of one request's answer, as its route says.
package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/check/ground"
	"llmproxy/internal/check/images"
	"llmproxy/internal/clean"
	"llmproxy/internal/glob"
	"llmproxy/internal/policy"
	"llmproxy/internal/record"
	"llmproxy/internal/sanitize"
	"llmproxy/internal/wire"
)

// Checker judges the answers to one request. Use it from one goroutine at a time.
type Checker struct {
	*clean.Result
	// History is built when the first check needs it. It may be set to nil, to free its indexes.
	History *ground.History
}

// Failure is a call, or an image, that failed a check.
type Failure struct {
	record.CallCheck
	Call wire.Call
	// LeaveOut is true for a call that must be taken out of the answer, of which the client gets the rest.
	LeaveOut bool
}

// Needed reports whether anything in an answer could fail a check.
func (c *Checker) Needed() bool { return len(c.Flagged) > 0 || c.Route.Grounds() }

// MayRefuse reports whether a call could be refused, so that the client must not see it before it is judged.
func (c *Checker) MayRefuse() bool {
	return c.MayRefuseImages() || c.Route.Grounds() && c.Route.OnUngrounded == policy.Block
}

// MayRefuseImages is MayRefuse for images.
func (c *Checker) MayRefuseImages() bool {
	return c.ReadsImages() && c.Route.OnTracedCall == policy.Block
}

// ReadsImages reports whether an image in the answer's text could fail a check.
func (c *Checker) ReadsImages() bool { return c.traces() }

func (c *Checker) traces() bool { return len(c.Flagged) > 0 && c.Route.OnTracedCall != policy.Allow }

func (c *Checker) history() *ground.History {
	if c.History == nil {
		c.History = c.Result.History()
	}
	return c.History
}

// Answer judges every call and image of a whole answer.
func (c *Checker) Answer(answer wire.Answer) (failures []Failure) {
	for _, choice := range answer.Choices {
		var addresses []string
		if c.ReadsImages() {
			var finder images.Finder
			addresses, _ = finder.Write(choice.Text)
			addresses = append(addresses, finder.Close()...)
		}
		failures = append(failures, c.Part(choice.Calls, addresses)...)
	}
	return failures
}

// Part judges some calls, and the addresses of some images.
func (c *Checker) Part(calls []wire.Call, imageAddresses []string) (failures []Failure) {
	for _, call := range calls {
		failures = append(failures, c.call(call)...)
	}
	for _, address := range imageAddresses {
		if trace, ok := c.history().TraceImage(address); ok {
			return append(failures, c.traced(wire.Call{}, "an image in the answer", trace))
		}
	}
	return failures
}

func (c *Checker) call(call wire.Call) (failures []Failure) {
	tool := c.Route.Tool(call.Name)
	for _, requirement := range tool.Ground {
		switch cause := c.history().Ground(call, requirement); {
		case cause == nil:
		case call.CutOff:
			// Some SDKs would complete half a call and run it. To block would hide why the answer stopped.
			f := failure(call, "cut_off", policy.Log, "the answer stopped in the middle of %s, which cannot be grounded", c.describe(call))
			f.LeaveOut = c.Route.OnUngrounded != policy.Log
			if failures = append(failures, f); f.LeaveOut {
				return failures
			}
		case c.Request.HiddenHistory && errors.Is(cause, ground.ErrNoSource):
			cause = fmt.Errorf("%w; the earlier history is kept by the upstream and hidden from llmproxy, so send the whole conversation", cause)
			fallthrough
		default:
			failures = append(failures, failure(call, "ungrounded", c.Route.OnUngrounded, "%s breaks its ground rule: %v", c.describe(call), cause))
		}
	}
	if tool.Harmless {
		return failures
	}
	if c.traces() {
		if trace, ok := c.history().TraceCall(call); ok {
			failures = append(failures, c.traced(call, c.describe(call), trace))
		}
	}
	if strings.Contains(call.Arguments, sanitize.Removed) {
		failures = append(failures, failure(call, "writes_marker", policy.Log, "%s writes the marker %s", c.describe(call), sanitize.Removed))
	}
	return failures
}

func (c *Checker) traced(call wire.Call, subject string, trace ground.Trace) Failure {
	source := &c.Flagged[slices.IndexFunc(c.Flagged, func(f clean.Flagged) bool { return f.Index == trace.Source })]
	f := failure(call, "traced", c.Route.OnTracedCall, "%s takes a value (%s) from text that rule %s found in %s",
		subject, trace.Value.Kind, source.Result().Findings[trace.Finding].Rule, source.Place)
	f.Value = record.Clip(trace.Value.Text, record.MaxValue)
	return f
}

func failure(call wire.Call, check string, action policy.Reaction, format string, args ...any) Failure {
	return Failure{Call: call, CallCheck: record.CallCheck{Check: check, Tool: record.Clip(call.Name, record.MaxName), Action: action, Reason: fmt.Sprintf(format, args...)}}
}

// describe gives a call's name only if the application or the policy wrote it: any other may be the attacker's words.
func (c *Checker) describe(call wire.Call) string {
	if slices.ContainsFunc(c.Request.Tools, func(t wire.Tool) bool { return t.Name == call.Name }) ||
		slices.ContainsFunc(c.Route.Tools, func(t policy.ToolEntry) bool { return t.Name == call.Name }) {
		return "a call to " + record.Clip(call.Name, record.MaxName)
	}
	return "a call to a tool"
}

// Warning says that a ground entry has no effect on a request, as after a typing mistake.
type Warning struct{ Message, Tool, Argument string }

// Warnings lists the ground entries that fit none of the tools that a request offers.
func Warnings(route *policy.Route, tools []wire.Tool) (warnings []Warning) {
	for _, entry := range route.Tools {
		if len(entry.Ground) == 0 {
			continue
		}
		matching := slices.DeleteFunc(slices.Clone(tools), func(t wire.Tool) bool { return !glob.Match(entry.Name, t.Name) && !entry.Resembles(t.Name) })
		if len(tools) == 0 {
			return []Warning{{Message: "ground cannot apply to a request that offers no tools: calls that the model writes in its text, as for Cline, are not checked"}}
		} else if len(matching) == 0 {
			warnings = append(warnings, Warning{"a ground entry names a tool that the request does not offer", entry.Name, ""})
			continue
		}
		for _, requirement := range entry.Ground {
			if !slices.ContainsFunc(matching, func(t wire.Tool) bool { return ground.SchemaHas(t.Schema, requirement.Argument) }) {
				warnings = append(warnings, Warning{"a ground entry names an argument that its tool does not have", entry.Name, requirement.Argument})
			}
		}
	}
	return warnings
}
