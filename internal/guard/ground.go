package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/check/ground"
	"llmproxy/internal/check/images"
	"llmproxy/internal/policy"
	"llmproxy/internal/sanitize"
	"llmproxy/internal/wire"
)

const gapUnreadableReply = "unreadable_reply"

// ChecksAnswer reports whether anything in the answer could be recorded or blocked.
func (x *Exchange) ChecksAnswer() bool {
	return x.Answers() && (len(x.flagged) > 0 || x.route.Grounds())
}

// Answers reports whether the request was read, and its reply is a model's answer.
func (x *Exchange) Answers() bool {
	return x.request != nil && x.endpoint.Generates && (x.request.Stream || !x.deferred())
}

// deferred reports whether the client can fetch the answer later, in a request
// that tells us nothing of this one.
func (x *Exchange) deferred() bool {
	return x.request.Stateful == "background" || x.request.Stateful == "batch"
}

// Holds reports whether the answer must be checked before the client sees it.
func (x *Exchange) Holds() bool { return x.Enforces() && x.Answers() && x.mayBlockCalls() }

func (x *Exchange) mayBlockCalls() bool {
	return x.traces() && x.route.OnTracedCall == policy.Block || x.route.Grounds() && x.route.OnUngrounded == policy.Block
}

func (x *Exchange) traces() bool { return len(x.flagged) > 0 && x.route.OnTracedCall != policy.Allow }

func (x *Exchange) harmless(tool string) bool { return x.route.Tool(tool).Harmless }

// CheckAnswer judges every call and image of a whole answer.
func (x *Exchange) CheckAnswer(answer wire.Answer) error {
	for _, choice := range answer.Choices {
		if err := x.checkCalls(choice.Calls); err != nil {
			return err
		}
		if x.traces() {
			var images images.Finder
			addresses, _ := images.Write(choice.Text)
			if err := x.checkImages(slices.Concat(addresses, images.Close())); err != nil {
				return err
			}
		}
	}
	return nil
}

// UnreadableReply records a reply that we cannot read. Where a call in it might
// have been blocked, it fails closed.
func (x *Exchange) UnreadableReply(cause error) error {
	x.Record.addGap(gapUnreadableReply, "the reply")
	if x.Holds() {
		return x.failCheck("its tool calls cannot be checked: " + cause.Error())
	}
	return nil
}

func (x *Exchange) checkCalls(calls []wire.Call) error {
	for _, call := range calls {
		tool := x.route.Tool(call.Name)
		if err := x.ground(call, tool.Ground); err != nil {
			return err
		}
		if tool.Harmless || x.cutOff[wire.Call{Name: call.Name, Arguments: call.Arguments}] {
			continue
		}
		if err := x.trace(call); err != nil {
			return err
		}
		if strings.Contains(call.Arguments, sanitize.Removed) {
			reason := fmt.Sprintf("a call to %s writes the marker %s", x.toolName(call), sanitize.Removed)
			_ = x.react(CallCheck{Check: "writes_marker", Tool: call.Name, Action: policy.Log, Reason: reason})
		}
	}
	return nil
}

func (x *Exchange) ground(call wire.Call, requirements []ground.Requirement) error {
	for _, requirement := range requirements {
		cause := x.sources().Ground(call, requirement)
		if cause == nil {
			continue
		}
		if call.CutOff {
			x.leaveOut(call)
			return nil
		}
		reason := fmt.Sprintf("a call to %s breaks its ground rule: %v", x.toolName(call), cause)
		if x.request.HiddenHistory && errors.Is(cause, ground.ErrNoSource) {
			reason += "; the earlier history is kept by the upstream and hidden from llmproxy, so send the whole conversation"
		}
		if err := x.react(CallCheck{Check: "ungrounded", Tool: call.Name, Action: x.route.OnUngrounded, Reason: reason}); err != nil {
			return err
		}
	}
	return nil
}

// leaveOut takes half a call out of the answer: it cannot be grounded, and some SDKs would
// complete it and run it. The client still learns why the answer stopped.
func (x *Exchange) leaveOut(call wire.Call) {
	reason := fmt.Sprintf("the answer stopped in the middle of a call to %s, which cannot be grounded", x.toolName(call))
	_ = x.react(CallCheck{Check: "cut_off", Tool: call.Name, Action: policy.Log, Reason: reason})
	if x.Enforces() && x.route.OnUngrounded == policy.Block {
		if x.cutOff == nil {
			x.cutOff = map[wire.Call]bool{}
		}
		x.cutOff[wire.Call{Name: call.Name, Arguments: call.Arguments}] = true
	}
}

// LeavesOut returns the test for the calls that must not reach the client, or nil if there are none.
func (x *Exchange) LeavesOut() func(wire.Call) bool {
	if len(x.cutOff) == 0 {
		return nil
	}
	return func(call wire.Call) bool { return x.cutOff[call] }
}

func (x *Exchange) trace(call wire.Call) error {
	if !x.traces() {
		return nil
	}
	if trace, ok := x.sources().TraceCall(call); ok {
		return x.reactToTrace(trace, call.Name, "a call to "+x.toolName(call))
	}
	return nil
}

func (x *Exchange) checkImages(addresses []string) error {
	for _, address := range addresses {
		if trace, ok := x.sources().TraceImage(address); ok {
			return x.reactToTrace(trace, "", "an image in the answer")
		}
	}
	return nil
}

func (x *Exchange) reactToTrace(trace ground.Trace, tool, subject string) error {
	f := x.flagged[slices.IndexFunc(x.flagged, func(f flagged) bool { return f.passage == trace.Source })]
	reason := fmt.Sprintf("%s takes a value (%s) from text that rule %s found in %s",
		subject, trace.Value.Kind, f.result.Findings[trace.Finding].Rule, x.request.Passages[f.passage].Place)
	return x.react(CallCheck{Check: "traced", Tool: tool, Action: x.route.OnTracedCall, Reason: reason, Value: clip(trace.Value.Text, maxPath)})
}

func (x *Exchange) react(check CallCheck) error {
	check.Tool = clip(check.Tool, maxName)
	// A stream may repeat a call.
	x.Record.Calls = appendNew(x.Record.Calls, check)
	if check.Action != policy.Block {
		return nil
	}
	return x.block(CodeUngrounded, "%s", check.Reason)
}

// toolName gives a call's name only if the application or the policy wrote it:
// any other may be the attacker's words.
func (x *Exchange) toolName(call wire.Call) string {
	if slices.ContainsFunc(x.request.Tools, func(t wire.Tool) bool { return t.Name == call.Name }) ||
		slices.ContainsFunc(x.route.Tools, func(t policy.ToolEntry) bool { return t.Name == call.Name }) {
		return clip(call.Name, maxName)
	}
	return "a tool"
}
