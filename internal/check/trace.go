package check

import (
	"slices"

	"llmproxy/internal/check/ground"
	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
)

func (c *Checker) traces() bool { return len(c.Flagged) > 0 && c.Route.OnTracedCall != policy.Allow }

// onKept is the reaction to a call that obeys a kept injection. Cleaning would have stopped it, so to log is not enough.
func (c *Checker) onKept() policy.Reaction {
	if c.Route.OnTracedCall == policy.Log {
		return policy.Ask
	}
	return c.Route.OnTracedCall
}

// trace fails a call that takes a value from a finding.
func (c *Checker) trace(k *Case) {
	if !c.traces() {
		return
	}
	call, action := c.withoutCopies(k.Call), c.Route.OnTracedCall
	in := func(h *ground.History) (ground.Trace, bool) {
		if k.Link.IsImage {
			return h.TraceImage(k.Link.Address)
		}
		return h.TraceCall(call)
	}
	trace, ok := in(c.history())
	if !ok {
		return
	}
	findings := c.flaggedAt(trace.Source).Result().Findings
	if c.kept {
		if kept, ok := in(c.keptHistory()); ok {
			trace, action, findings = kept, c.onKept(), c.keptFindings(c.flaggedAt(kept.Source))
		}
	}
	objection := c.fail(k, Traced, action, "%s takes a value (%s) from text in %s that the rule %q flagged",
		c.describe(k), trace.Value.Kind, c.Request.Passages[trace.Source].Place, findings[trace.Finding].Rule)
	objection.Value = conversation.Clip(trace.Value.Text, conversation.MaxValue)
	objection.Source = c.sourceAt(trace.Source, findings[trace.Finding])
}

// sourceAt describes a finding of a passage, for an objection that rests on it.
func (c *Checker) sourceAt(passage int, finding sanitize.Finding) *clean.Finding {
	p := &c.Request.Passages[passage]
	return new(clean.FindingIn(p, p.Text(), finding))
}

func (c *Checker) flaggedAt(passage int) *clean.Flagged {
	return &c.Flagged[slices.IndexFunc(c.Flagged, func(f clean.Flagged) bool { return f.Index == passage })]
}

func (c *Checker) keptFindings(f *clean.Flagged) []sanitize.Finding {
	return slices.DeleteFunc(slices.Clone(f.Result().Findings), func(f sanitize.Finding) bool { return !isKept(f) })
}

// keptHistory is the request as if the kept injections were its only findings.
func (c *Checker) keptHistory() *ground.History {
	sources := slices.Clone(c.history().Sources())
	for i := range c.Flagged {
		source := &sources[c.Flagged[i].Index]
		source.Findings, source.Memo = c.keptFindings(&c.Flagged[i]), nil
	}
	return ground.NewHistory(sources, c.Request.Tools...)
}

// withoutCopies takes out of a call what it only copies back into a file with a kept injection.
func (c *Checker) withoutCopies(call conversation.Call) conversation.Call {
	for i := len(c.Flagged) - 1; i >= 0 && c.kept; i-- {
		f := &c.Flagged[i]
		var quoted []string
		for _, kept := range c.keptFindings(f) {
			quoted = append(quoted, f.Text()[kept.Start:kept.End])
		}
		if len(quoted) == 0 {
			continue
		}
		call, _ = c.cleaner.LocalTools.WithoutCopy(call, c.Request, f.Index, quoted)
	}
	return call
}
