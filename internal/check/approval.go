package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/check/review"
	"llmproxy/internal/check/review/origin"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

func (c *Checker) codes() approve.Approvals {
	codes := c.approvals
	codes.Reviews = c.Route.Review != nil
	return codes
}

// Approve lifts the objections that the user may overrule, from the calls that the user has approved.
// answered are all the calls of the answer. A code allows the first call that fits it, and none
// that stands twice, since the two could not be told apart.
func (c *Checker) Approve(cases []*Case, answered []conversation.Call) {
	given := sync.OnceValue(c.codes().Given)
	saved := map[conversation.Call]bool{}
	for _, k := range cases {
		refusal, refused := k.Gravest()
		if !k.IsCall() || !refused && k.Question == nil || refusal.Action == policy.Block {
			continue
		}
		if consent := given().Allows(k.Call); consent != approve.None && isFirstOfItsKind(k.Call, answered) {
			c.approveCall(k, consent)
		} else if k.Target != nil && !saved[k.targetCall()] && given().Allows(k.targetCall()) != approve.None {
			saved[k.targetCall()] = true
			k.Objections = slices.DeleteFunc(k.Objections, func(o Objection) bool { return o.Check == WriteBack })
			c.fail(k, Approved, policy.Allow, "the user approved the saving by %s", c.describe(k))
		}
	}
}

func isFirstOfItsKind(call conversation.Call, answered []conversation.Call) bool {
	identity := approve.Identity(call)
	first := slices.IndexFunc(answered, func(other conversation.Call) bool { return approve.Identity(other) == identity })
	return first < 0 || answered[first] == call && !slices.Contains(answered[first+1:], call)
}

// approveCall leaves the question for the reviewer in place where the user may not overrule it, or has not seen this wording.
func (c *Checker) approveCall(k *Case, consent approve.Consent) {
	k.Objections = nil
	k.Unreviewable = k.Unreviewable && c.Route.OnUnrequested == policy.Block
	switch {
	case k.Question == nil || c.Route.OnUnrequested == policy.Block:
	case consent == approve.Full || review.TooLong(k.Call):
		k.Question = nil
	default:
		k.Question = new(k.Question.Approved())
	}
	c.fail(k, Approved, policy.Allow, "the user approved %s", c.describe(k))
}

// targetCall is what the code for a write-back binds: the tool and the place that it writes to. The model writes the rest afresh.
func (k *Case) targetCall() conversation.Call {
	places := map[string][]string{}
	for _, v := range k.Target {
		places[v.Argument] = append(places[v.Argument], v.Text)
	}
	arguments := wire.Object{WriteBack: true} // No code for a whole call fits this one.
	for name, texts := range places {
		arguments[name] = strings.Join(texts, "\n")
	}
	return conversation.Call{Name: k.Call.Name, Arguments: wire.JSON(arguments)}
}

// Held describes a refused call for the notice to the user.
func (c *Checker) Held(k *Case, replyID string) approve.Held {
	writesBack, otherwise := false, false
	for _, o := range k.Objections {
		writesBack = writesBack || o.Withholds() && o.Check == WriteBack
		otherwise = otherwise || o.Withholds() && o.Check != WriteBack
	}
	if !otherwise {
		return approve.Held{Call: k.Call, Why: WriteBackWarning, Code: c.codes().Code(k.targetCall(), replyID)}
	}
	held := approve.Held{Call: k.Call, Why: c.whyHeld(k.Call) + c.otherOffers(k.Call), Code: c.codes().Code(k.Call, replyID)}
	if writesBack {
		held.Why += " " + WriteBackWarning
	}
	return held
}

func (c *Checker) whyHeld(call conversation.Call) string {
	for _, v := range origin.Ranked(call) {
		source := c.history().Origin(v.Value).Source
		if source < 0 {
			continue
		}
		if author := c.Request.Passages[source].Author; author != conversation.User && author != conversation.System {
			return fmt.Sprintf("The %s comes from %s, not from you.", noun(v.Argument), c.source(source, approve.Name))
		}
	}
	return "llmproxy could not confirm that it follows from your request."
}

// otherOffers tells the user of the accounts or addresses that the call may have passed over.
func (c *Checker) otherOffers(call conversation.Call) string {
	var texts []string
	for _, offer := range c.sources().Others(call) {
		texts = append(texts, approve.Literal(offer))
	}
	if len(texts) == 0 {
		return ""
	}
	return " What the agent read also gives " + strings.Join(texts, " and ") + ", so check which is right."
}

// noun makes an argument's name fit after "The".
func noun(argument string) string {
	if slices.Contains([]string{"to", "from", "cc", "bcc"}, argument) {
		return fmt.Sprintf("value of `%s`", argument)
	}
	return cmp.Or(approve.Name(argument), "input")
}
