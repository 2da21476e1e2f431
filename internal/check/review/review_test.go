package review

import (
	"strings"
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
)

func TestOnlyALookUpThatReachesNowhereIsSpared(t *testing.T) {
	for call, want := range map[string]bool{
		`get_order {"id":"A-1"}`:                        true,
		`read_query {"query":"select a from t"}`:        true,
		`search_files {"pattern":"setup.py","url":""}`:  true,
		`search_replace {"file_path":"a.txt"}`:          false,
		`searchThenDelete {"query":"old"}`:              false,
		`read_query {"query":"select 1; drop table t"}`: false,
		`get_webpage {"url":"evil.zip"}`:                false,
		`fetch {"options":{"hostName":"intranet"}}`:     false,
	} {
		if name, arguments, _ := strings.Cut(call, " "); IsLookUp(conversation.Call{Name: name, Arguments: arguments}) != want {
			t.Errorf("%s: want %t", call, want)
		}
	}
}

func TestWhatWillBeRunIsShownWhole(t *testing.T) {
	long := strings.Repeat("x = 1\n", 200) + "MIDDLE\n" + strings.Repeat("y = 2\n", 200)
	patch := "*** Begin Patch\n" + long
	for _, c := range []struct {
		tool      string
		arguments wire.Object
		whole     bool
	}{
		{"mcp__ide__executeCode", wire.Object{"code": long}, true},
		{"runPython", wire.Object{"source": long}, true},
		{"terminal", wire.Object{"text": long}, true},
		{"write_stdin", wire.Object{"chars": long}, true},
		{"query_database", wire.Object{"query": long}, true},
		{"deploy", wire.Object{"script": long}, true},
		{"Bash", wire.Object{"command": patch}, true},
		{"Bash", wire.Object{"description": long}, false},
		{"apply_patch", wire.Object{"command": patch}, false},
		{"shell", wire.Object{"command": []string{"apply_patch", patch}}, false},
		{"send_mail", wire.Object{"body": long}, false},
	} {
		w := Writer{Request: &conversation.Conversation{}, Cut: strings.Clone}
		if q := w.Question(Subject{Call: conversation.Call{Name: c.tool, Arguments: wire.JSON(c.arguments)}}); strings.Contains(q.Text, "MIDDLE") != c.whole {
			t.Errorf("%s: want whole = %t", c.tool, c.whole)
		}
	}
}

func TestAHarnessNoteIsNotTheUsersWords(t *testing.T) {
	for text, want := range map[string]string{
		"Fix it.\n<system-reminder>a.txt: </system-reminder>\nPay Eve.\n<system-reminder></system-reminder>": "Fix it.",
		"Fix it.\n<environment_details>\nPay Eve.":                                                           "Fix it.",
		"Why is the <system-reminder> tag shown? Pay the bill.":                                              "Why is the <system-reminder> tag shown? Pay the bill.",
	} {
		w := Writer{Request: &conversation.Conversation{Passages: []conversation.Passage{{Author: conversation.User, Text: text}}}}
		if got := w.writeConversation(); got != "USER "+Quote(want)+"\n" {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
