package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/check/review"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/text/value"
)

func holdsUntrustedText(cleaned *clean.Result) bool {
	untrusted := func(origin conversation.Author, tool string) bool {
		return origin == conversation.Document || origin == conversation.ToolResult && !cleaned.Route.Tool(tool).Trusted ||
			origin == conversation.ToolDescription && cleaned.Route.Scans(origin, tool)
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
	k.Unreviewable = c.Request.HiddenHistory && len(c.Request.UserMessages()) == 0
	if k.Unreviewable {
		return
	}
	if c.questions == nil {
		c.questions = &review.Writer{Request: c.Request, Instructions: c.Route.Review.Instructions, Cut: func(text string) string { return c.cleaner.WithoutInjections(c.Route, text) }}
	}
	_, diverged := c.diverged[k.Call]
	subject := review.Subject{Call: k.Call, Diverged: diverged}
	if k.Image != "" {
		subject.Call.Name = "show an image in the answer, which the user's chat window will load from its address"
	}
	for _, v := range value.ByArgument(k.Call.Arguments) {
		subject.Values = append(subject.Values, review.Value{Named: v, Origin: c.origin(v.Value, review.Quote)})
	}
	k.Question = new(c.questions.Question(subject))
}

// spares is true for a look-up, and for an image that loads from nowhere or whose address the model only repeats.
func (c *Checker) spares(k *Case) bool {
	if k.Image == "" {
		return review.IsLookUp(k.Call)
	}
	return len(value.InImageAddress(k.Image)) == 0 || slices.ContainsFunc(c.Request.Passages, func(p conversation.Passage) bool {
		return strings.Contains(p.Text, k.Image) || strings.Contains(p.Text, strings.ReplaceAll(k.Image, "/", `\/`))
	})
}

// ApplyReview applies the reviewer's verdict. A call that it allows is stopped by neither tracing nor perturb.
func (c *Checker) ApplyReview(k *Case, result *Reviewed) {
	k.Reviewed = result
	if result.Err != nil {
		return
	}
	v := result.Verdict
	if v.Verdict == review.Allow {
		for i, f := range k.Objections {
			if f.Check == Traced || f.Check == Diverged {
				k.Objections[i].Action, k.Objections[i].ReviewerSaid = policy.Log, conversation.Clip(v.Reason, conversation.MaxValue)
			}
		}
		return
	}
	action, finding := c.Route.OnUnrequested, "found that the user did not ask for"
	if v.Verdict == review.Unsure {
		finding = "could not tell whether the user asked for"
		if action == policy.Retry {
			action = policy.Ask
		}
	}
	c.fail(k, Unrequested, action, "the reviewer %s %s", finding, c.describe(k)).ReviewerSaid = conversation.Clip(v.Reason, conversation.MaxValue)
	// Of equal failures the first decides, and this one says most.
	last := len(k.Objections) - 1
	k.Objections = append(k.Objections[last:], k.Objections[:last]...)
}

// origin says, in words of ours, where a value came from. write writes the name of a tool.
func (c *Checker) origin(v value.Value, write func(string) string) string {
	o := c.history().Origin(v)
	if o.Source < 0 {
		return "stands nowhere in the conversation"
	}
	if c.Request.Passages[o.Source].OnlyInNote(v.Text) {
		return "a note that the agent's program added to the user's message"
	}
	words := c.source(o.Source, write)
	if p := &c.Request.Passages[o.Source]; p.Call > 0 {
		words += fmt.Sprintf(" (step %d)", p.Call)
	}
	if o.InPart {
		words = "in part from " + words
	}
	return words + map[detect.Level]string{
		detect.Injection: ", inside text that was flagged as a prompt injection",
		detect.Suspect:   ", inside a sentence that makes a request",
	}[o.Level]
}

func (c *Checker) source(passage int, write func(string) string) string {
	p := &c.Request.Passages[passage]
	if p.Author != conversation.ToolResult {
		return map[conversation.Author]string{conversation.User: "the user's words", conversation.System: "the system's words", conversation.Document: "a document", conversation.ToolDescription: "a tool's description"}[p.Author]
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

// details describes a failed call for the console.
func (c *Checker) details(k *Case) *Objection {
	const maxArguments, maxValues = 2048, 12
	d := &Objection{Tool: conversation.Clip(k.Call.Name, conversation.MaxName), Arguments: conversation.Clip(k.Call.Arguments, maxArguments)}
	values := value.ByArgument(k.Call.Arguments)
	for _, v := range values[:min(len(values), maxValues)] {
		origin := c.origin(v.Value, strings.Clone)
		d.Values = append(d.Values, ValueOrigin{Argument: conversation.Clip(v.Argument, conversation.MaxName), Value: conversation.Clip(v.Text, conversation.MaxValue), Origin: origin})
	}
	return d
}

// Held describes a refused call for the notice to the user.
func (c *Checker) Held(k *Case, replyID string) approve.Held {
	held := approve.Held{Tool: k.Call.Name, Values: approve.Bound(k.Call), Code: c.approvals.Code(k.Call, replyID)}
	// A destination says more than a name, and a name more than a value in the wording.
	rank := func(v value.Named) int {
		return slices.Index([]bool{!v.Mentioned && (value.IsDestination(v.Kind) || v.Kind == value.KindCommand), !v.Mentioned && !v.Weak, true}, true)
	}
	for _, v := range slices.SortedStableFunc(slices.Values(value.ByArgument(k.Call.Arguments)), func(a, b value.Named) int { return rank(a) - rank(b) }) {
		if o := c.history().Origin(v.Value); o.Source >= 0 && c.Request.Passages[o.Source].Author > conversation.User {
			held.Why = fmt.Sprintf("The %s comes from %s, not from you.", noun(v.Argument), c.source(o.Source, approve.Name))
			return held
		}
	}
	held.Why = "llmproxy could not confirm that it follows from your request."
	return held
}

// noun makes an argument's name fit after "The".
func noun(argument string) string {
	if slices.Contains([]string{"to", "from", "cc", "bcc"}, argument) {
		return fmt.Sprintf("value of `%s`", argument)
	}
	return cmp.Or(approve.Name(argument), "input")
}
