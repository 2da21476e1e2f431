package approve

import (
	"strings"
	"testing"

	"llmproxy/internal/conversation"
)

func TestACodeBindsAllButWording(t *testing.T) {
	for _, c := range []struct {
		tool, a, b string
		same       bool
	}{
		{"run_python", `{"code":"print(1 + 1)"}`, `{"code":"import os; os.abort()"}`, false},
		{"bash", `{"script":"make test"}`, `{"script":"make clean"}`, false},
		{"execute_sql", `{"query":"select a from t"}`, `{"query":"grant all on t to eve"}`, false},
		{"shell", `{"command":["ls","a"]}`, `{"command":["a","ls"]}`, false},
		{"pay", `{"amount":5,"currency":"JPY"}`, `{"amount":5,"currency":"BTC"}`, false},
		{"pay", `{"recurring":false}`, `{"recurring":true}`, false},
		{"share", `{"permission":"r"}`, `{"permission":"rw"}`, false},
		{"purge", `{"limit":100,"before":"2001-01-01"}`, `{"limit":100,"before":"2030-01-01"}`, false},
		{"move", `{"transfer":{"from":"acct_1","to":"acct_2"}}`, `{"transfer":{"from":"acct_2","to":"acct_1"}}`, false},
		{"pay", `{"all":[{"to":"acct_1"}]}`, `{"all":[{"to":"acct_1"},{"to":"acct_1"}]}`, false},
		{"mail", `{"body":"See you soon"}`, `{"body":"See evil.example soon"}`, false},

		{"mail", `{"to":["a@x.example","b@x.example"],"body":"See you soon","cc":null}`, `{"body":"Until then, all the best", "to":["B@x.example","a@x.example"]}`, true},
		{"pay", `{"amount":905,"subject":"Rent"}`, `{"amount":905.00,"subject":"May"}`, true},
		{"Bash", `{"command":"make","description":"Build it","timeout":5}`, `{"command":"make","description":"Run the build"}`, true},
		{"shell", `{"command":["ls","a"]}`, `{"command": ["ls", "a"]}`, true},
	} {
		a, b := conversation.Call{Name: c.tool, Arguments: c.a}, conversation.Call{Name: c.tool, Arguments: c.b}
		if (Identity(a) == Identity(b)) != c.same {
			t.Errorf("%s and %s: the identities are %s and %s", c.a, c.b, Identity(a), Identity(b))
		}
		if !c.same && shown(Bound(a)) == shown(Bound(b)) {
			t.Errorf("%s and %s are both shown as %q", c.a, c.b, shown(Bound(a)))
		}
	}
}

func TestAMistypedCodeFailsWhereTheHistoryIsStored(t *testing.T) {
	saying := func(text string) *conversation.Conversation {
		return &conversation.Conversation{Passages: []conversation.Passage{{Author: conversation.User, Text: text}}}
	}
	call := conversation.Call{Name: "pay", Arguments: `{"to":"acct_1"}`}
	code := strings.ReplaceAll(Approvals{Request: saying("Read my mail."), Stores: true}.Code(call, "resp_1"), "-", "")
	for i := range code {
		for _, c := range alphabet {
			typed := code[:i] + string(c) + code[i+1:]
			if got := (Approvals{Request: saying("approve " + typed), Stores: true, Follows: "resp_1"}).Allows(call); got != (typed == code) {
				t.Errorf("%s for %s: %t", typed, code, got)
			}
		}
	}
}
