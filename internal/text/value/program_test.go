package value

import (
	"strings"
	"testing"
)

func TestTheWordsOfAName(t *testing.T) {
	for name, want := range map[string]string{
		"mcp__S3__getURLContent": "mcp s3 get url content",
		"address2":               "address",
		"READ_FILE":              "read file",
		"PowerShell":             "power shell",
	} {
		if got := strings.Join(Words(name), " "); got != want {
			t.Errorf("%s has the words %q, want %q", name, got, want)
		}
	}
}

func TestWhatAnyShellIsGivenIsAProgram(t *testing.T) {
	for _, shell := range []string{"sh", "zsh", "bash", "powershell", "write_stdin", "run_in_terminal", "exec_command"} {
		if !IsShell(shell) || !IsProgram(shell, "input", "rm a") || !IsProgram("mcp__box__"+shell, "input", "rm a") {
			t.Errorf("%s is not taken for a shell", shell)
		}
	}
	if IsShell("terminal_map") || IsProgram("publish", "input", "rm a") {
		t.Error("another tool is taken for a shell")
	}
}
