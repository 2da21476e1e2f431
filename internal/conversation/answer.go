package conversation

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// Answer is what the checks read of a reply, whatever its API, streamed or not. Recordings store its JSON.
type Answer struct {
	// Choices has one entry, or n where the request asked for several.
	Choices []Choice `json:"choices,omitzero"`
	// Tokens is the input and output that the upstream reported; 0 if it did not.
	Tokens int `json:"tokens,omitzero"`
	// Signed is true where the answer holds a signature over its own request,
	// so that it cannot stand in a conversation that began otherwise.
	Signed bool `json:"signed,omitzero"`
	// Model is the model that answered, in an API whose requests need not name one.
	Model string `json:"model,omitzero"`
}

// Choice is one alternative of an answer.
type Choice struct {
	Text string `json:"text,omitzero"`
	// Refused is true where the API's own field says so. A refusal's wording is not in Text.
	Refused bool `json:"refused,omitzero"`
	// Stopped is true where an unstreamed reply that may have thoughts in its text ended at the token limit or a filter.
	Stopped bool `json:"stopped,omitzero"`
	// Calls are the calls that the client is asked to run.
	Calls []Call `json:"calls,omitzero"`
}

// Call is a tool call.
type Call struct {
	Name string `json:"name,omitzero"`
	// Arguments are usually a JSON object, but may be any text.
	Arguments string `json:"arguments,omitzero"`
	// CutOff is true where the answer stopped in the middle of this call: at the
	// token limit, a content filter or an error.
	CutOff bool `json:"cut_off,omitzero"`
}

// Stopped returns the call as it stands in an answer that stopped early.
func (c Call) Stopped() Call {
	c.CutOff = c.Arguments != "" && !json.Valid([]byte(c.Arguments))
	return c
}

// Calls lists the calls of all choices.
func (a Answer) Calls() (calls []Call) {
	for _, choice := range a.Choices {
		calls = append(calls, choice.Calls...)
	}
	return calls
}

// Empty is true for an answer without a call or any text.
func (a Answer) Empty() bool {
	return !slices.ContainsFunc(a.Choices, func(c Choice) bool { return c.Text != "" || len(c.Calls) > 0 })
}

// Arguments returns a call's arguments, which some upstreams send as JSON
// rather than as a string.
func Arguments(v gjson.Result) string {
	if v.Type == gjson.JSON {
		return v.Raw
	}
	return v.String()
}
