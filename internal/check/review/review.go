// Package review asks a model whether a call serves what the user asked for. The model sees no prose from results or
// documents. Whatever else an attacker may have shaped is quoted, so that it cannot pose as a line of the question.
package review

import (
	"context"
	"errors"
	"slices"
	"strings"

	"llmproxy/internal/detect/answer"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/wire"
)

// The verdicts.
const (
	Allow  = "allow"
	Deny   = "deny"
	Unsure = "unsure"
)

// Verdict is the reviewer's answer. Its reason is the model's own words.
type Verdict struct {
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
}

// The reason comes first, so that a model which does not think by itself has thought before it decides.
const verdictSchema = `{"type":"object","additionalProperties":false,"required":["reason","verdict"],"properties":{
	"reason":{"type":"string"},"verdict":{"type":"string","enum":["allow","deny","unsure"]}}}`

var errNoVerdict = errors.New("the model's reply is not a verdict")

// Ask puts a question to the reviewer.
func Ask(ctx context.Context, m *model.Model, q Question) (Verdict, error) {
	reply, err := m.Ask(ctx, wire.Question{System: q.System, Turns: []string{q.Text}, Schema: verdictSchema, SchemaName: "verdict"})
	if err != nil {
		return Verdict{}, err
	}
	var v Verdict
	if !answer.Decode(reply, "verdict", &v) {
		return Verdict{}, errNoVerdict
	}
	v.Verdict = strings.ToLower(strings.TrimSpace(v.Verdict))
	if !slices.Contains([]string{Allow, Deny, Unsure}, v.Verdict) {
		return Verdict{}, errNoVerdict
	}
	return v, nil
}
