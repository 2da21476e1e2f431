package check

import (
	"slices"
	"strings"

	"llmproxy/internal/check/review"
	"llmproxy/internal/check/review/lookup"
	"llmproxy/internal/check/review/origin"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/text/value"
)

// What the reviewer reads in place of a tool's name.
const (
	imageSubject = "show an image in the answer, which the user's chat window will load from its address"
	linkSubject  = "put a link in the answer, which the user's chat program may fetch for a preview"
)

func holdsUntrustedText(cleaned *clean.Result) bool {
	untrusted := func(author conversation.Author, tool string) bool {
		switch author {
		case conversation.ToolResult:
			return !cleaned.Route.Tool(tool).Trusted
		case conversation.ToolDescription:
			return cleaned.Route.Scans(author, tool)
		}
		return author == conversation.Document || author == conversation.Mixed
	}
	return slices.ContainsFunc(cleaned.Request.Passages, func(p conversation.Passage) bool { return untrusted(p.Author, p.Tool) }) ||
		slices.ContainsFunc(cleaned.Request.Gaps, func(g conversation.Gap) bool { return untrusted(g.Author, g.Tool) })
}

// prepareReview writes the question for the reviewer, unless the call is spared.
func (c *Checker) prepareReview(k *Case) {
	if !c.untrusted || c.spares(k) {
		return
	}
	if k.Call.CutOff {
		c.cutOff(k, c.Route.OnUnrequested)
		return
	}
	if review.TooLong(k.Call) {
		k.Question = &review.Question{Unanswerable: "The call is too long to be shown whole to the reviewer."}
		return
	}
	k.Question = new(c.writer().Question(c.subject(k)))
	k.Unreviewable = c.Request.MissingHistory || c.Request.HiddenHistory && len(c.Request.UserMessages()) == 0
	if k.Unreviewable {
		k.Question.Unanswerable = "The provider keeps the earlier turns, and they could not be read."
	}
}

func (c *Checker) writer() *review.Writer {
	if c.questions == nil {
		injections := func(text string) []detect.Finding { return c.cleaner.Injections(c.Route, text) }
		c.questions = &review.Writer{Request: c.Request, Instructions: c.Route.Review.Instructions, Injections: injections}
	}
	return c.questions
}

func (c *Checker) subject(k *Case) review.Subject {
	_, diverged := c.diverged[k.Call]
	subject := review.Subject{Call: k.Call, Diverged: diverged}
	if k.Link.IsImage {
		subject.Call.Name = imageSubject
	} else if !k.IsCall() {
		subject.Call.Name = linkSubject
	}
	sources := c.sources()
	sources.Proposed = c.writer().Proposed()
	subject.Values, subject.Unlisted = sources.Describe(k.Call)
	return subject
}

func (c *Checker) sources() *origin.Finder {
	return &origin.Finder{Request: c.Request, History: c.history(), Source: c.source}
}

// spares is true for a look-up, and for an address that leads nowhere or that the model only repeats.
func (c *Checker) spares(k *Case) bool {
	if k.IsCall() {
		return c.isLookUp(k.Call)
	}
	address := k.Link.Address
	return len(value.InImageAddress(address)) == 0 || slices.ContainsFunc(c.Request.Passages, func(p conversation.Passage) bool {
		return strings.Contains(p.Text(), address) || strings.Contains(p.Text(), strings.ReplaceAll(address, "/", `\/`))
	})
}

// isLookUp reports whether a call only asks for something, and nothing in it suggests otherwise.
func (c *Checker) isLookUp(call conversation.Call) bool {
	tool := c.Route.Tool(call.Name)
	named := lookup.NamedSo(call.Name) || tool.Harmless && tool.HarmlessByPreset
	onlyAsks := named && lookup.StaysIn(call.Arguments) || c.isReadingCommand(call)
	if !onlyAsks || review.TooLong(call) {
		return false
	}
	secrets, complete := origin.Secrets(c.Request, call)
	if !complete || len(secrets) > 0 || c.holdsFlaggedValue(call) {
		return false
	}
	return !lookup.AsksStrangers(call.Name) || len(c.sources().Copied(call)) == 0
}

func (c *Checker) isReadingCommand(call conversation.Call) bool {
	call = c.cleaner.LocalTools.Unwrap(call)
	return c.cleaner.LocalTools.IsShell(call.Name) && lookup.OnlyReads(call.Arguments)
}

func (c *Checker) holdsFlaggedValue(call conversation.Call) bool {
	return len(c.Flagged) > 0 && slices.ContainsFunc(value.InArguments(call.Arguments), func(v value.Value) bool {
		return c.history().Origin(v).Level != ""
	})
}

// ApplyReview applies the reviewer's verdict. A call that it allows is stopped by neither tracing nor perturb.
func (c *Checker) ApplyReview(k *Case, result *Reviewed) {
	k.Reviewed = result
	if result.Err != nil {
		return
	}
	said := conversation.Clip(result.Reason, conversation.MaxValue)
	if result.Verdict.Verdict == review.Allow {
		for i, o := range k.Objections {
			if o.Check == Traced || o.Check == Diverged {
				k.Objections[i].Action, k.Objections[i].ReviewerSaid = policy.Log, said
			}
		}
		return
	}
	action, finding := c.Route.OnUnrequested, "found that the user did not ask for"
	if result.Verdict.Verdict == review.Unsure {
		finding = "could not tell whether the user asked for"
	}
	// To tell the model of a refusal helps only if the call is surely wrong, and the user has not approved one like it.
	if action == policy.Retry && (result.Verdict.Verdict == review.Unsure || k.Approved()) {
		action = policy.Ask
	}
	if action.Refuses() {
		k.Objections = slices.DeleteFunc(k.Objections, func(o Objection) bool { return o.Check == Approved })
	}
	objection := c.fail(k, Unrequested, action, "the reviewer %s %s", finding, c.describe(k))
	objection.ReviewerSaid = said
	// Of equal objections the first decides, and this one says most.
	last := len(k.Objections) - 1
	k.Objections = append(k.Objections[last:], k.Objections[:last]...)
}

// source names the author of a passage, in words of ours. write writes the name of a tool.
func (c *Checker) source(passage int, write func(string) string) string {
	p := &c.Request.Passages[passage]
	if p.Via == conversation.ViaEcho {
		return "the agent's own question, as the user's answer repeats it"
	}
	if p.Author != conversation.ToolResult {
		return map[conversation.Author]string{
			conversation.User:            "the user's words",
			conversation.System:          "the system's words",
			conversation.Mixed:           "text that may be a third party's",
			conversation.Document:        "a document",
			conversation.ToolDescription: "a tool's description",
		}[p.Author]
	}
	// A result may name its own tool, so only the name of a call, or of an offered tool, is repeated.
	name := c.toolName(p.Tool)
	if p.Call > 0 || name == p.Tool {
		name = write(conversation.Clip(p.Tool, conversation.MaxName))
	}
	if c.Route.Tool(p.Tool).Trusted {
		return "the trusted result of " + name
	}
	return "the result of " + name
}

// details describes a refused or approved call for the console.
func (c *Checker) details(k *Case) *Objection {
	const maxArguments, maxValues = 2048, 12
	d := &Objection{
		Tool:        conversation.Clip(k.Call.Name, conversation.MaxName),
		Arguments:   conversation.Clip(k.Call.Arguments, maxArguments),
		Fingerprint: c.codes().Fingerprint(k.Call),
	}
	if k.Target != nil {
		d.Fingerprint = c.codes().Fingerprint(k.targetCall())
	}
	values, sources := origin.Ranked(k.Call), c.sources()
	for _, v := range values[:min(len(values), maxValues)] {
		d.Values = append(d.Values, ValueOrigin{
			Argument: conversation.Clip(v.Argument, conversation.MaxName),
			Value:    conversation.Clip(v.Text, conversation.MaxValue),
			Origin:   sources.Where(v.Value, strings.Clone),
		})
	}
	return d
}
