package conversation

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// Answer is what a reply says, whatever its API, streamed or not.
type Answer struct {
	// Choices has one entry, or n where the request asked for several.
	Choices []Choice
	// Tokens is the input and output that the upstream reported; 0 if it did not.
	Tokens int
	// Signed is true where the answer holds a signature over its own request,
	// so that it cannot stand in a conversation that began otherwise.
	Signed bool
	// Model is the model that answered, in an API whose requests need not name one.
	Model string
}

// Choice is one alternative of an answer.
type Choice struct {
	Text string
	// Refused is true where the API's own field says so. A refusal's wording is not in Text.
	Refused bool
	// Stopped is true where an unstreamed reply that may have thoughts in its text ended at the token limit or a filter.
	Stopped bool
	// Calls are the calls that the client is asked to run.
	Calls []Call
}

// Call is a tool call.
type Call struct {
	Name string
	// Arguments are usually a JSON object, but may be any text.
	Arguments string
	// CutOff is true where the answer stopped in the middle of this call: at the
	// token limit, a content filter or an error.
	CutOff bool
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
