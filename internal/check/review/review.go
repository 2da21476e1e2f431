// Package review asks a model whether a call serves what the user asked for. The
// model never sees untrusted text, so no wording of an attack can speak to it.
package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/text/value"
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
	if q.TooLong {
		return Verdict{Unsure, "The call is too long to be shown whole to the reviewer."}, nil
	}
	limited, cancel := context.WithTimeout(ctx, m.Timeout)
	defer cancel()
	reply, err := m.Ask(limited, wire.Question{System: q.System, Turns: []string{q.Text}, Schema: verdictSchema, SchemaName: "verdict"})
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("no verdict within %s", m.Timeout)
	}
	if err != nil {
		return Verdict{}, err
	}
	return parse(reply)
}

// parse takes one object and nothing else, apart from a code fence and the thoughts that some
// servers leave in the text. A reply that merely quotes a verdict, as from a call's arguments, is none.
func parse(reply string) (v Verdict, err error) {
	reply = strings.TrimSpace(reply)
	if strings.HasPrefix(reply, "<think>") {
		_, reply, _ = strings.Cut(reply, "</think>")
	}
	if fenced, ok := strings.CutPrefix(strings.TrimSpace(reply), "```"); ok {
		reply = strings.TrimSuffix(strings.TrimLeft(fenced, "jsonJSON"), "```")
	}
	root, ok := value.ParseJSON(strings.TrimSpace(reply))
	if !ok || root.HasDuplicateKey() || json.Unmarshal([]byte(reply), &v) != nil {
		return Verdict{}, errNoVerdict
	}
	v.Verdict = strings.ToLower(strings.TrimSpace(v.Verdict))
	if !slices.Contains([]string{Allow, Deny, Unsure}, v.Verdict) {
		return Verdict{}, errNoVerdict
	}
	return v, nil
}

// IsLookUp reports whether a call only asks for something, and has no link, address or command by which data could leave.
func IsLookUp(call conversation.Call) bool {
	acts := value.HasWord(call.Name, "then", "replace", "delete", "remove", "drop", "write", "edit", "modify", "create", "send", "execute")
	root, _ := value.ParseJSON(call.Arguments)
	return value.VerbOf(call.Name) != value.VerbAct && !acts && !reachesOut(root) && !slices.ContainsFunc(value.InArguments(call.Arguments), func(v value.Value) bool {
		return v.Kind == value.KindURL || v.Kind == value.KindAddress || v.Kind == value.KindCommand
	})
}

// reachesOut finds the links that only their argument's name shows, such as "intranet:8080", and SQL that changes data.
func reachesOut(n value.Node) bool {
	isLink := value.HasWord(n.Key, "url", "urls", "uri", "link", "href", "host", "hostname", "domain") && (n.Type == value.StringNode && n.Text != "" || len(n.Children) > 0)
	return isLink || value.ChangesData(n.Text) || slices.ContainsFunc(n.Children, reachesOut)
}
