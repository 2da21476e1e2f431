package wire

import (
	"github.com/tidwall/gjson"
)

// Question is a question of ours to a model, which is to answer in JSON.
type Question struct {
	// Model is "" for the one that the client's URL names.
	Model, System string
	// Turns are the user's and the assistant's by turns, the user's first and last.
	Turns []string
	// Schema is the JSON Schema of the answer, and SchemaName its name.
	Schema, SchemaName string
	// Plain leaves out the temperature and the schema, which some models and servers refuse.
	Plain bool
	// Settings has the short members of the client's request, where the question goes to the same upstream.
	Settings gjson.Result
}

// Messages lists the turns in the form that most APIs have.
func (q Question) Messages() (messages []Object) {
	for i, turn := range q.Turns {
		messages = append(messages, Object{"role": [...]string{"user", "assistant"}[i%2], "content": turn})
	}
	return messages
}
