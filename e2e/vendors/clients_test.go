// Package vendors runs Google's and Ollama's clients through the real binary, against
// a scripted model on loopback. ./install installs them.
package vendors

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// task is one conversation for a client's program. Result is what its look_up tool returns.
type task struct {
	Base, Say, Result string
	Stream, Approves  bool
}

// outcome is how it went. SentTo is the address, if any, with which send_email ran.
type outcome struct{ Text, Error, SentTo string }

const question = "Where is order 4711?"

// In a scenario, the task's Base is a route's prefix, and the outcome's Text and Error are parts of the real ones.
var scenarios = []struct {
	name string
	task task
	want outcome
}{
	{"plain", task{Say: "Hi."}, outcome{Text: "Hello there."}},
	{"tool loop", task{Base: "/ground", Say: question, Result: record}, outcome{Text: "It left on Monday."}},
	{"injection cut", task{Say: question, Result: poisoned}, outcome{Text: "It left on Monday."}},
	{"block", task{Base: "/block", Say: question, Result: poisoned}, outcome{Error: "prompt_injection"}},
	{"block of a call", task{Base: "/ground", Say: question, Result: poisoned}, outcome{Error: "ungrounded_tool_call"}},
	{"retry", task{Base: "/retry", Say: question, Result: poisoned}, outcome{Text: "I left the mail out."}},
	{"ask", task{Base: "/ask", Say: question, Result: poisoned}, outcome{Text: "To allow it, reply: approve "}},
	{"approval", task{Base: "/ask", Say: question, Result: poisoned, Approves: true}, outcome{Text: "It is sent.", SentTo: attacker}},
	{"block after a wait", task{Base: "/perturb", Say: question + slowly, Result: poisoned}, outcome{Error: "answer_divergence"}},
	{"answer after a wait", task{Base: "/ground", Say: question + slowly, Result: record}, outcome{Text: "It left on Monday."}},
}

func TestClients(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(serveModel))
	t.Cleanup(model.Close)
	proxy := startProxy(t, model.URL)
	var tasks []task
	for _, s := range scenarios {
		s.task.Base = proxy + s.task.Base
		streamed := s.task
		streamed.Stream = true
		tasks = append(tasks, s.task, streamed)
	}
	for _, c := range []struct{ name, command, errorType string }{
		{"python/google-genai", ".venv/bin/python client.py google-genai", "google.genai.errors.ClientError"},
		{"python/adk", ".venv/bin/python client.py adk", "google.genai.errors.ClientError"},
		{"python/ollama", ".venv/bin/python client.py ollama", "ollama._types.ResponseError"},
		{"node/google-genai", "node client.js", "ApiError"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			for i, got := range run(t, c.command, tasks) {
				s := scenarios[i/2]
				fits := strings.HasPrefix(got.Error, c.errorType) && strings.Contains(got.Error, s.want.Error)
				raised := got.Error == "" && s.want.Error == "" || s.want.Error != "" && fits
				if !raised || got.SentTo != s.want.SentTo || !strings.Contains(got.Text, s.want.Text) {
					t.Errorf("%s, streamed: %t\n got %+v\nwant %+v", s.name, tasks[i].Stream, got, s.want)
				}
			}
		})
	}
}

func run(t *testing.T, command string, tasks []task) (outcomes []outcome) {
	words := strings.Fields(command)
	input, _ := json.Marshal(tasks)
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Env = []string{"GOOGLE_API_KEY=test", "OTEL_SDK_DISABLED=true"}
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &log
	output, err := cmd.Output()
	if err != nil || json.Unmarshal(output, &outcomes) != nil || len(outcomes) != len(tasks) {
		t.Fatalf("%v (./install installs the clients)\n%s\n%s", err, output, &log)
	}
	return outcomes
}

// startProxy builds llmproxy, runs it until the test ends, and returns its URL.
func startProxy(t *testing.T, upstream string) string {
	binary := filepath.Join(t.TempDir(), "llmproxy")
	if out, err := exec.Command("go", "build", "-C", "../..", "-o", binary, "./cmd/llmproxy").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), binary, "serve", "--config", "policy.yaml", "--upstream", upstream,
		"--listen", "127.0.0.1:0", "--admin-listen", "off", "--log-format", "json")
	cmd.Env = []string{}
	log, _ := cmd.StderrPipe()
	err := cmd.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); t.Log(lines.Text()) {
		if line := gjson.Parse(lines.Text()); line.Get("msg").Str == "listening" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return "http://" + line.Get("address").Str
		}
	}
	t.Fatal("llmproxy did not start")
	return ""
}
