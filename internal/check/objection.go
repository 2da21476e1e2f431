package check

import (
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
)

// The checks that a call can fail, and Approved for a call that the user let through.
const (
	Traced       = "traced"
	TracedLink   = "traced_link"
	Ungrounded   = "ungrounded"
	Unrequested  = "unrequested"
	Diverged     = "diverged"
	CutOff       = "cut_off"
	WriteBack    = "write_back"
	WritesMarker = "writes_marker"
	Approved     = "approved"
)

// Objection is what one check says against a call or an image. An approval is noted in the same form.
type Objection struct {
	Check string `json:"check,omitzero"`
	// Tool is "" for an image.
	Tool string `json:"tool,omitzero"`
	// Action is what the policy calls for. The record's own Action says what came of it.
	Action policy.Reaction `json:"action,omitzero"`
	Reason string          `json:"reason,omitzero"`
	// Retry is 0 for a call of the first answer, 1 for one of the first retry's, and so on.
	Retry int `json:"retry,omitzero"`
	// Value is the traced value.
	Value string `json:"value,omitzero"`
	// Arguments are the call's, abridged if they are long, and Values lists what they identify.
	Arguments string        `json:"arguments,omitzero"`
	Values    []ValueOrigin `json:"values,omitzero"`
	// Source is the finding that the objection rests on, if there is one.
	Source *clean.Finding `json:"source,omitzero"`
	// Call is the record's hash of the call.
	Call string `json:"call,omitzero"`
	// ReviewerSaid is the reviewer's reason, in its own words.
	ReviewerSaid string `json:"reviewer_said,omitzero"`
	// Fingerprint is the same for a call that a notice held and for the call that the user then approved.
	Fingerprint string `json:"fingerprint,omitzero"`
}

// ValueOrigin is an identifying value of a call. Origin says where it came from, as in "the result of read_mail (step 2)".
type ValueOrigin struct {
	Argument string `json:"argument,omitzero"`
	Value    string `json:"value,omitzero"`
	Origin   string `json:"origin,omitzero"`
}

// Withholds reports whether the objection keeps its call or link from the client.
func (o Objection) Withholds() bool { return o.Action.Refuses() }

// Refusal is the error with which an objection blocks an answer.
func (o Objection) Refusal() error {
	code := conversation.CodeUngrounded
	switch o.Check {
	case Unrequested:
		code = conversation.CodeUnrequested
	case WriteBack:
		code = conversation.CodeWriteBack
	case Diverged:
		code = conversation.CodeDivergence
	}
	return conversation.Refusal{Code: code, Reason: o.Reason}
}
