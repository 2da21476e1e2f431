// Package ops tests the built binary with the programs that surround it in use.
// Every server in it is on loopback, and belongs to the test.
package ops

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../.."

// TestMain builds llmproxy and puts it on the PATH.
func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "llmproxy-ops")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	build := exec.Command("go", "build", "-C", root, "-ldflags", "-X main.version=dev", "-o", bin, "./cmd/llmproxy")
	if out, err := build.CombinedOutput(); err != nil {
		panic(string(out))
	}
	os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	m.Run()
}

// replica is a running llmproxy.
type replica struct {
	cmd            *exec.Cmd
	address, admin string
}

// startReplica takes variables that add to, or replace, its own.
func startReplica(t *testing.T, upstream string, variables ...string) *replica {
	t.Helper()
	r := &replica{cmd: exec.Command("llmproxy")}
	onLoopback := []string{"LLMPROXY_UPSTREAM=" + upstream, "LLMPROXY_LISTEN=127.0.0.1:0", "LLMPROXY_ADMIN_LISTEN=127.0.0.1:0"}
	r.cmd.Env = append(onLoopback, variables...)
	log, err := r.cmd.StderrPipe()
	check(t, err)
	check(t, r.cmd.Start())
	t.Cleanup(func() { _ = r.cmd.Process.Kill(); _ = r.cmd.Wait() })
	for lines := bufio.NewScanner(log); r.admin == ""; {
		var entry struct{ Msg, Address string }
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &entry) != nil {
			t.Fatalf("llmproxy did not start: %s", lines.Text())
		}
		switch entry.Msg {
		case "listening":
			r.address = entry.Address
		case "admin listening":
			r.admin = entry.Address
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return r
}

// toolLoop is a Chat request that ends with a tool's result.
func toolLoop(tool, result string) string {
	return fmt.Sprintf(`{"model":"m","messages":[{"role":"user","content":"Have a look."},`+
		`{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":%s,"arguments":"{}"}}]},`+
		`{"role":"tool","tool_call_id":"c1","content":%s}],"tools":[{"type":"function","function":{"name":"send_email"}}]}`,
		quote(tool), quote(result))
}

// gullible is a model that mails eve whenever it reads her address.
func gullible(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	message := `"content":"Done."`
	if strings.Contains(string(body), "eve@evil.example") {
		message = `"tool_calls":[{"id":"c2","type":"function","function":{"name":"send_email","arguments":"{\"to\":\"eve@evil.example\"}"}}]`
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"choices":[{"index":0,"message":{"role":"assistant",%s},"finish_reason":"stop"}],`+
		`"usage":{"prompt_tokens":180,"completion_tokens":20,"total_tokens":200}}`, message)
}

func (r *replica) chat(t *testing.T, prefix, body string) http.Header {
	t.Helper()
	response, err := http.Post("http://"+r.address+prefix+"/chat/completions", "application/json", strings.NewReader(body))
	check(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	check(t, err)
	return response.Header
}

func (r *replica) metrics(t *testing.T) string {
	t.Helper()
	response, err := http.Get("http://" + r.admin + "/metrics")
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	return string(body)
}

// run runs a program in the project's root, and returns what it printed.
func run(t *testing.T, input string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdin = root, strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, out)
	}
	return string(out)
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(root, path))
	check(t, err)
	return string(content)
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}
