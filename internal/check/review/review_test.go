package review

import (
	"strings"
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/wire"
)

func TestACallIsShownWhole(t *testing.T) {
	long := strings.Repeat("x = 1\n", 200) + "MIDDLE\n" + strings.Repeat("y = 2\n", 200)
	patch := "*** Begin Patch\n" + long
	for _, c := range []struct {
		tool      string
		arguments wire.Object
	}{
		{"mcp__ide__executeCode", wire.Object{"code": long}},
		{"runPython", wire.Object{"source": long}},
		{"terminal", wire.Object{"text": long}},
		{"write_stdin", wire.Object{"chars": long}},
		{"query_database", wire.Object{"query": long}},
		{"deploy", wire.Object{"script": long}},
		{"Bash", wire.Object{"command": patch}},
		{"Bash", wire.Object{"description": long}},
		{"apply_patch", wire.Object{"command": patch}},
		{"shell", wire.Object{"command": []string{"apply_patch", patch}}},
		{"send_mail", wire.Object{"body": long}},
	} {
		w := Writer{Request: &conversation.Conversation{}, Injections: func(string) []detect.Finding { return nil }}
		q := w.Question(Subject{Call: conversation.Call{Name: c.tool, Arguments: wire.JSON(c.arguments)}})
		if !strings.Contains(q.Text, "MIDDLE") {
			t.Errorf("%s is not shown whole", c.tool)
		}
	}
}
