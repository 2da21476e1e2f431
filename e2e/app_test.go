package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"
)

// task is one line of a client program's input: ask the model, and run its calls.
type task struct {
	Stream bool `json:"stream"`
	// Result is what the lookup tool returns. If it is "", no tools are offered.
	Result string `json:"result"`
	// Then holds what the user says after each answer. CODE stands for the last code that a notice gave.
	Then []string `json:"then,omitempty"`
	// History is how a client of the Responses API carries the conversation, if not in its usual
	// way: "linked" by previous_response_id, or "unstored", whole and with store: false.
	History string `json:"history,omitempty"`
	// Question replaces the usual one, and Description is that of an MCP server's tool. Only Python's programs know them.
	Question    string `json:"question,omitempty"`
	Description string `json:"description,omitempty"`
	// Function picks one of a Python program's applications, so that they share one start.
	Function string `json:"function,omitempty"`
}

// outcome is the line that the program answers with.
type outcome struct {
	// Answers holds the model's last text in each turn.
	Answers []string `json:"answers"`
	// Sent counts the runs of the send_email tool.
	Sent int `json:"sent"`
	// Recipients holds the address of each, where the framework itself runs the tools.
	Recipients []string `json:"recipients"`
	Error      string   `json:"error"`
	ErrorType  string   `json:"error_type"`
}

// app is a running client program.
type app struct {
	cmd      *exec.Cmd
	tasks    *json.Encoder
	outcomes *json.Decoder
}

func startClient(t *testing.T, c client, proxyURL string) *app {
	command := map[string][]string{
		"python": {".venv/bin/python", "python/client.py"},
		// frameworks/run makes this environment.
		"frameworks": {os.Getenv("FRAMEWORKS_PYTHON"), "python/client.py"},
		"node":       {"node", "node/client.js"},
	}[c.program]
	if c.program == "go" {
		command = []string{build(t, ".", "./go")}
	}
	cmd := exec.Command(command[0], append(command[1:], c.name)...)
	// Nothing is inherited, so no real key or address can get in.
	cmd.Env = []string{
		c.variable + "=" + proxyURL + c.base,
		"OPENAI_API_KEY=test", "ANTHROPIC_API_KEY=test", "HOME=" + t.TempDir(),
		"OPENAI_AGENTS_DISABLE_TRACING=1", "LANGSMITH_TRACING=false", "OTEL_SDK_DISABLED=true", "DO_NOT_TRACK=1",
		"CREWAI_DISABLE_TELEMETRY=true", "CREWAI_TRACING_ENABLED=false", "CREWAI_DISABLE_VERSION_CHECK=true", "HF_HUB_OFFLINE=1",
	}
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	start(t, cmd)
	return &app{cmd, json.NewEncoder(in), json.NewDecoder(out)}
}

func (a *app) do(t *testing.T, task task) (got outcome) {
	hung := time.AfterFunc(3*time.Minute, func() { _ = a.cmd.Process.Kill() })
	defer hung.Stop()
	err := a.tasks.Encode(task)
	if err != nil {
		t.Fatal(err)
	}
	err = a.outcomes.Decode(&got)
	if err != nil {
		t.Fatalf("the client gave no outcome: %v", err)
	}
	return got
}
