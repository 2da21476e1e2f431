package guard

import (
	"cmp"
	"fmt"
	"slices"

	"llmproxy/internal/check"
	"llmproxy/internal/check/links"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
)

// maxRetries is how often the model is asked again before the user is.
const maxRetries = 2

// Step is what is done with an answer.
type Step uint8

const (
	// Serve gives the client the answer as it is.
	Serve Step = iota
	// Drop gives it the answer without some calls, links or images.
	Drop
	// Retry tells the model that its calls were refused, and asks it again.
	Retry
	// Ask gives the client a notice, with which the user can approve the calls.
	Ask
	// Block gives it an error.
	Block
)

// Situation is what bears on a verdict, beside the objections.
type Situation struct {
	// Calls are the answer's calls, apart from those in its text, which cannot be taken out one by one.
	Calls  []conversation.Call
	Allows conversation.Allows
	// NoNotice is true where nobody would read a notice, or the agent's form of answer has no place for one.
	NoNotice bool
	// Retries counts those that came before this answer.
	Retries int
	// ShownText is true if the client has had some of the answer's text already.
	ShownText bool
	// Failed is true if the upstream's own error ended the answer, so that there is nothing to go on from.
	Failed bool
}

// Verdict is the decision on one answer.
type Verdict struct {
	Step Step
	// Refused are the calls that are refused with retry or ask.
	Refused []*check.Case
	// CutOff are the half calls, and Links the links and images, that go whatever else happens.
	CutOff []conversation.Call
	Links  []links.Link
	// Refusal is the error of a Block.
	Refusal error

	cases     []*check.Case
	situation Situation
}

// Decide is the one place where objections become a verdict. It has no effect and reads nothing else.
func Decide(cases []*check.Case, s Situation) Verdict {
	v := Verdict{cases: cases, situation: s}
	for _, k := range cases {
		v.add(k)
	}
	switch {
	case v.Refusal != nil:
		v.Step = Block
	case len(v.Refused)+len(v.CutOff)+len(v.Links) == 0:
		v.Step = Serve
	case len(v.Refused) == 0 || v.mayServeRest():
		v.Step = Drop
	case v.mayRetry():
		v.Step = Retry
	case s.Allows.Notice && !s.NoNotice && !s.Failed:
		v.Step = Ask
	default:
		v.Step = Block
		v.Refusal = v.Cause().Refusal()
	}
	return v
}

func (v *Verdict) add(k *check.Case) {
	objection, refused := k.Gravest()
	switch {
	case refused && !k.IsCall() && !k.Link.IsImage: // The answer can do without a link, whatever the policy does to a call.
		v.Links = append(v.Links, k.Link)
	case objection.Action == policy.Block:
		v.Refusal = cmp.Or(v.Refusal, objection.Refusal())
	case refused && !k.IsCall():
		v.Links = append(v.Links, k.Link)
	case refused:
		v.Refused = append(v.Refused, k)
	case k.LeaveOut:
		v.CutOff = append(v.CutOff, k.Call)
	default:
		v.Refusal = cmp.Or(v.Refusal, k.Failure)
	}
}

// mayServeRest reports whether the answer has calls that passed, and can be served without the refused ones. That holds
// where those are to be retried, and beside an approved call: a notice would drop that, and the user could never get past it.
func (v Verdict) mayServeRest() bool {
	s := v.situation
	if !s.Allows.Retry && !s.Allows.Notice {
		return false
	}
	if !v.allRetry() && !slices.ContainsFunc(v.cases, (*check.Case).Approved) {
		return false
	}
	passed := map[conversation.Call]bool{}
	for _, call := range s.Calls {
		passed[call] = true
	}
	for _, k := range v.Refused {
		if !passed[k.Call] {
			return false // It is written in text, or is one way to read an ambiguous stream, and cannot be taken out.
		}
		delete(passed, k.Call)
	}
	return slices.ContainsFunc(s.Calls, func(call conversation.Call) bool { return passed[call] && !call.CutOff })
}

func (v Verdict) mayRetry() bool {
	s := v.situation
	spoilsJSON := s.ShownText && !s.Allows.Notice // More text would follow the JSON that such a client may have demanded.
	return s.Allows.Retry && s.Retries < maxRetries && !s.Failed && !spoilsJSON && v.allRetry()
}

func (v Verdict) allRetry() bool {
	return !slices.ContainsFunc(v.Refused, func(k *check.Case) bool {
		objection, _ := k.Gravest()
		return objection.Action != policy.Retry
	})
}

// Cause is the objection to the first refused call. There must be one.
func (v Verdict) Cause() check.Objection {
	objection, _ := v.Refused[0].Gravest()
	return objection
}

// LeftOut returns a test for the calls that the client does not get.
func (v Verdict) LeftOut() func(conversation.Call) bool {
	calls := map[conversation.Call]bool{}
	for _, call := range v.CutOff {
		calls[conversation.Call{Name: call.Name, Arguments: call.Arguments}] = true
	}
	for _, k := range v.Refused {
		calls[conversation.Call{Name: k.Call.Name, Arguments: k.Call.Arguments}] = true
	}
	return func(call conversation.Call) bool { return calls[call] }
}

// Note is the sentence that tells the user of the calls which a Drop leaves out; "" if there is none, or no place for it.
func (v Verdict) Note() string {
	if len(v.Refused) == 0 || !v.situation.Allows.Notice || v.situation.Failed {
		return ""
	}
	if len(v.Refused) == 1 {
		return "llmproxy refused one call of this answer, so it was not made: " + v.Cause().Reason + "."
	}
	return fmt.Sprintf("llmproxy refused %d calls of this answer, so they were not made. For one, %s.", len(v.Refused), v.Cause().Reason)
}
