// Package check judges the calls and images of one request's answer, as its route says.
package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/check/ground"
	"llmproxy/internal/check/review"
	"llmproxy/internal/check/writeback"
	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire/textcall"
)

// Checker judges the answers to one request. Use it from one goroutine at a time.
type Checker struct {
	*clean.Result
	// Form is nil unless a check needs the calls, and the prompt asks for them in text.
	Form *textcall.Form

	cleaner   *clean.Cleaner
	approvals approve.Approvals
	// diverged holds the calls that perturb found to depend on suspect text, each with the reason.
	diverged map[conversation.Call]string
	// indexes is built when the first check needs it.
	indexes *ground.History
	// untrusted is true if the route reviews calls, and the conversation holds untrusted text.
	untrusted bool
	// kept is true if an injection was kept in a file.
	kept      bool
	questions *review.Writer
	// writeBacks is nil unless a call could save a text from which something was cut.
	writeBacks *writeback.Finder
}

// New prepares the checks of the answers to a cleaned request.
func New(cleaned *clean.Result, cleaner *clean.Cleaner, approvals approve.Approvals) *Checker {
	approvals.Request = cleaned.Request
	c := &Checker{Result: cleaned, cleaner: cleaner, approvals: approvals}
	c.untrusted = cleaned.Route.Review != nil && holdsUntrustedText(cleaned)
	c.kept = slices.ContainsFunc(cleaned.Flagged, func(f clean.Flagged) bool { return slices.ContainsFunc(f.Result().Findings, isKept) })
	if c.Needed() {
		c.Form = textcall.Of(cleaned.Request)
		c.Form.Complete(cleaned.Request)
		c.writeBacks = c.findWriteBacks()
	}
	return c
}

func isKept(f sanitize.Finding) bool { return f.Action == detect.Kept && f.Level == detect.Injection }

// Needed reports whether anything in an answer could fail a check.
func (c *Checker) Needed() bool { return len(c.Flagged) > 0 || c.Route.Grounds() || c.untrusted }

// Reviews reports whether a call could be put to the reviewer.
func (c *Checker) Reviews() bool { return c.untrusted }

// MayRefuse reports whether a call could be refused, so that the client must not see it before it is judged.
func (c *Checker) MayRefuse() bool { return c.mayReact(policy.Reaction.Refuses) }

// MayCarryOn reports whether a call could be refused with retry or ask.
func (c *Checker) MayCarryOn() bool { return c.mayReact(policy.Reaction.CarriesOn) }

func (c *Checker) mayReact(so func(policy.Reaction) bool) bool {
	return c.traceOrReviewMayReact(so) ||
		c.Route.Grounds() && so(c.Route.OnUngrounded) ||
		len(c.diverged) > 0 && so(c.Route.OnDivergence) ||
		c.writeBacks != nil && so(c.Route.OnWriteBack)
}

// traceOrReviewMayReact covers the two checks that judge images as well as calls.
func (c *Checker) traceOrReviewMayReact(so func(policy.Reaction) bool) bool {
	return c.traces() && (so(c.Route.OnTracedCall) || c.kept && so(c.onKept())) || c.untrusted && so(c.Route.OnUnrequested)
}

func (c *Checker) history() *ground.History {
	if c.indexes == nil {
		c.indexes = ground.HistoryOf(c.Result)
	}
	return c.indexes
}

// DropIndexesUnless frees the indexes that the checks have built, unless keep agrees to their size in bytes.
func (c *Checker) DropIndexesUnless(keep func(bytes int) bool) {
	if c.indexes != nil && !keep(c.indexes.Bytes()) {
		c.indexes = nil
	}
}

// SetDiverged takes the calls of the next answer that perturb found to depend on suspect text.
func (c *Checker) SetDiverged(calls []conversation.Call, reason string) {
	c.diverged = map[conversation.Call]string{}
	for _, call := range calls {
		c.diverged[call] = reason
	}
}

// Examine runs the checks that need no model on some calls.
func (c *Checker) Examine(calls []conversation.Call) (cases []*Case) {
	seen := map[conversation.Call]bool{}
	for _, call := range calls {
		if !seen[call] {
			seen[call] = true
			cases = append(cases, c.examineCall(call))
		}
	}
	return cases
}

func (c *Checker) examineCall(call conversation.Call) *Case {
	k, tool := &Case{Call: call}, c.Route.Tool(call.Name)
	c.ground(k, tool.Ground)
	c.writeBack(k)
	if tool.Harmless && tool.HarmlessByPreset && !k.LeaveOut {
		c.prepareReview(k)
	}
	if k.LeaveOut || tool.Harmless {
		return k
	}
	c.trace(k)
	if reason, ok := c.diverged[call]; ok && c.Route.OnDivergence.CarriesOn() {
		c.fail(k, Diverged, c.Route.OnDivergence, "%s", reason)
	}
	if strings.Contains(call.Arguments, sanitize.Removed) && len(c.Flagged) > 0 {
		c.fail(k, WritesMarker, policy.Log, "%s writes the marker %s", c.describe(k), sanitize.Removed)
	}
	c.prepareReview(k)
	return k
}

func (c *Checker) ground(k *Case, requirements []policy.Requirement) {
	if k.Call.Name == textcall.UnknownTool && c.Route.Grounds() {
		c.fail(k, Ungrounded, c.Route.OnUngrounded, "a call in the answer's text cannot be read, so its ground rule cannot be checked")
	}
	for _, requirement := range requirements {
		switch cause := c.history().Ground(c.withNamedInput(k.Call, requirement), requirement); {
		case cause == nil:
		case k.Call.CutOff:
			c.cutOff(k, c.Route.OnUngrounded)
			return
		case c.Request.HiddenHistory && errors.Is(cause, ground.ErrNoSource):
			const remedy = "the earlier history is kept by the upstream and hidden from llmproxy, so send the whole conversation"
			cause = fmt.Errorf("%w; %s", cause, remedy)
			fallthrough
		default:
			c.fail(k, Ungrounded, c.Route.OnUngrounded, "%s breaks its ground rule: %v", c.describe(k), cause)
		}
	}
}

// cutOff deals with half a call. Some SDKs would complete it and run it, and to block would hide why the answer stopped.
func (c *Checker) cutOff(k *Case, reaction policy.Reaction) {
	c.fail(k, CutOff, policy.Log, "the answer stopped in the middle of %s, which cannot be checked", c.describe(k))
	k.LeaveOut = reaction.Refuses()
}

func (c *Checker) fail(k *Case, check string, action policy.Reaction, format string, args ...any) *Objection {
	if k.details == nil {
		k.details = c.details(k)
	}
	failure := *k.details
	failure.Check, failure.Action, failure.Reason = check, action, fmt.Sprintf(format, args...)
	k.Objections = append(k.Objections, failure)
	return &k.Objections[len(k.Objections)-1]
}

func (c *Checker) describe(k *Case) string {
	switch {
	case k.Link.IsImage:
		return "an image in the answer"
	case !k.IsCall():
		return "a link in the answer"
	}
	return "a call to " + c.toolName(k.Call.Name)
}

// toolName gives a name only if the application or the policy wrote it: any other may be the attacker's words.
func (c *Checker) toolName(name string) string {
	if slices.ContainsFunc(c.Request.Tools, func(t conversation.Tool) bool { return t.Name == name }) ||
		slices.ContainsFunc(c.Route.Tools, func(t policy.ToolEntry) bool { return t.Name == name }) {
		return conversation.Clip(name, conversation.MaxName)
	}
	return "a tool"
}
