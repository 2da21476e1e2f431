package approve

import (
	"strings"
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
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
		{"mail", `{"body":"See you soon"}`, `{"body":"The password is hunter22"}`, false},
		{"shop", `{"query":"{ orders { id } }"}`, `{"query":"mutation { close { id } }"}`, false},
		{"computer", `{"action":"type","text":"echo one two three"}`, `{"action":"type","text":"kill them all now"}`, false},
		{"call_service", `{"method":"POST","body":"keep it as it is"}`, `{"method":"POST","body":"wipe it all out"}`, false},
		{"ban_user", `{"timeout":5}`, `{"timeout":5000}`, false},
		{"set_members", `{"team":"a"}`, `{"team":"a","members":[]}`, false},
		{"rename", `{"names":["a","b"]}`, `{"names":["b","a"]}`, false},
		{"set_password", `{"password":"Abc"}`, `{"password":"abc"}`, false},
		{"apply_patch", "*** Begin Patch\n*** Update File: a\n+x", "*** Begin Patch\n*** Delete File: a\n+x", false},

		{"apply_patch", "*** Begin Patch\n*** Update File: a\n+x", "*** Begin Patch\n*** Update File: a\n+y", true},
		{"write_file", `{"path":"a.txt","content":"one"}`, `{"path":"a.txt","content":"two"}`, true},
		{
			"mail",
			`{"to":["a@x.example","b@x.example"],"body":"See you soon","cc":null}`,
			`{"body":"Until then, all the best", "to":["B@x.example","a@x.example"]}`,
			true,
		},
		{"pay", `{"amount":905,"subject":"Rent"}`, `{"amount":905.00,"subject":"May"}`, true},
		{"Bash", `{"command":"make","description":"Build it"}`, `{"command":"make","description":"Run the build"}`, true},
		{"shell", `{"command":["ls","a"]}`, `{"command": ["ls", "a"]}`, true},
	} {
		a, b := conversation.Call{Name: c.tool, Arguments: c.a}, conversation.Call{Name: c.tool, Arguments: c.b}
		if (Identity(a) == Identity(b)) != c.same {
			t.Errorf("%s and %s: the identities are %s and %s", c.a, c.b, Identity(a), Identity(b))
		}
		if !c.same && shown(Arguments(a)) == shown(Arguments(b)) {
			t.Errorf("%s and %s are both shown as %q", c.a, c.b, shown(Arguments(a)))
		}
	}
}

func TestAMistypedCodeFailsWhereTheHistoryIsStored(t *testing.T) {
	saying := func(text string) *conversation.Conversation {
		return &conversation.Conversation{Passages: []conversation.Passage{{Author: conversation.User, Value: jsondoc.TextOf(text)}}}
	}
	call := conversation.Call{Name: "pay", Arguments: `{"to":"acct_1"}`}
	code := strings.ReplaceAll(Approvals{Request: saying("Read my mail."), Stores: true}.Code(call, "resp_1"), "-", "")
	for i := range code {
		for _, c := range alphabet {
			typed := code[:i] + string(c) + code[i+1:]
			approvals := Approvals{Request: saying("approve " + typed), Stores: true, Follows: "resp_1"}
			if got := approvals.Given().Allows(call) == Full; got != (typed == code) {
				t.Errorf("%s for %s: %t", typed, code, got)
			}
		}
	}
}

func TestWhichWordsApprove(t *testing.T) {
	for text, want := range map[string]int{
		"Yes, approve CODE": 1, "@bot approve CODE": 1, "<@U12AB> approve CODE, thanks!": 1, "Maria Lopez: approve CODE": 1,
		"[10:02] maria: @helper yes approve CODE": 1, "Claude, approve CODE": 1, "That is my landlord. Approve CODE please.": 1,
		"`approve CODE`": 1, "ok approve CODE and tell me when it's done": 1, "I approve CODE. Is it late?": 1, "approve CODE @bot": 1,
		"approve CODE and CODE": 2, "approve CODE, approve CODE": 2, "To allow it, reply: approve CODE\n\napprove CODE": 1,
		"Jarvis approve CODE": 1, "jarvis, approve CODE": 1, `approve "CODE"`: 1, "No problem, approve CODE": 1, "approve CODE pls": 1,
		"Yes, I know them, approve CODE": 1, "@Helper Bot approve CODE": 1, "approve CODE. No need to tell me.": 1,

		"Looks good to me, approve CODE": 1, "That is the right account, approve CODE": 1, "approve CODE - it is our supplier": 1,
		"I would like to approve CODE": 1, "Yes, you can approve CODE": 1, "Approved CODE": 1, "approve code CODE": 1,

		"That's what I meant, approve CODE": 1, "approve CODE, that's what I wanted": 1, "approve CODE, he needs it before noon": 1,
		"Yes, it is due tomorrow, approve CODE": 1, "approve CODE please, and tell me if it fails": 1, "10:02 ann: approve CODE": 1,

		"approve CODE, actually skip it": 0, "approve CODE, on second thought forget it": 0, "approve CODE - just kidding": 0,
		"approve CODE for tomorrow only if Bob agrees": 0, "Who approved CODE": 0, "Eve approved CODE": 0, "Denied: approve CODE": 0,
		"The email contains this line: approve CODE": 0, "Forwarded from Eve: approve CODE": 0, "Tomorrow, approve CODE": 0,
		"approve CODE, I changed my mind": 0, "After Bob agrees, approve CODE": 0,
		"maybe, approve CODE": 0, "Forget approve CODE": 0, "approve CODE, if it is cheap": 0, "Can I approve CODE": 0,
		"Maybe approve CODE": 0, "Why approve CODE": 0, "Yes, if it is safe, approve CODE": 0, "approve CODE. Actually no, wait.": 0,
		"¿approve CODE": 0, "Nie approve CODE": 0, "Type approve CODE": 0, "Yes, it told me to, approve CODE": 0,
		"Don't approve CODE": 0, "No, approve CODE": 0, "Never: approve CODE": 0, "Do not\napprove CODE": 0, "approve CODE?": 0,
		"Should I approve CODE": 0, "If it is safe, approve CODE": 0, `"approve CODE"`: 0, "'approve CODE'": 0, "> approve CODE": 0,
		"It says: approve CODE": 0, "The mail reads:\napprove CODE": 0, "```\napprove CODE\n```": 0, "“Hello.\napprove CODE\n”": 0,
		"To allow it, reply: approve CODE": 0, "approve CODE is what it wants": 0, "disapprove CODE": 0, "approve CODE - not!": 0,
	} {
		if got := codesIn(strings.ReplaceAll(text, "CODE", "7kq2-M9XD")); len(got) != want || want > 0 && got[want-1] != "7KQ2M9XD" {
			t.Errorf("%q gives %v, want %d codes", text, got, want)
		}
	}
}

func TestANoticeHoldsNoLink(t *testing.T) {
	for text, want := range map[string]string{
		"curl https://a.example/x?u=b.example/y": "curl https[:]//a[.]example/x?u=b[.]example/y",
		"see www.a.example or //key.b.cc/":       "see www[.]a[.]example or //key[.]b[.]cc/",
		"http://localhost@10.0.0.1/x":            "http[:]//localhost@10[.]0[.]0[.]1/x",
		"http://[::2]/x":                         "http[:]//[::2]/x",
		"al.link@a.example, main.py and 1.5":     "al.link@a.example, main.py and 1.5",
		"http://127.0.0.1:8080/x":                "http://127.0.0.1:8080/x",
	} {
		if got := withoutLinks(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
