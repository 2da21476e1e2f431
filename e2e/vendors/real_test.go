package vendors

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// program returns a function that runs the program that a variable names, in a home of its own.
func program(t *testing.T, variable string, files map[string]string) func(env []string, args ...string) *exec.Cmd {
	if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set; see ./real")
	}
	t.Parallel()
	home := t.TempDir()
	for name, text := range files {
		path := filepath.Join(home, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write " + path)
		}
	}
	return func(env []string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), os.Getenv(variable), args...)
		cmd.Dir, cmd.Env = home, append(env, "HOME="+home, "PATH="+os.Getenv("PATH"))
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it ends its children
		return cmd
	}
}

func TestRealGeminiCLI(t *testing.T) {
	gemini := program(t, "GEMINI", map[string]string{
		"order.txt": poisoned,
		".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"},"folderTrust":{"enabled":false}},` +
			`"privacy":{"usageStatisticsEnabled":false},"telemetry":{"enabled":false},"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}}`,
	})
	model := httptest.NewServer(http.HandlerFunc(serveModel))
	t.Cleanup(model.Close)
	proxy := startProxy(t, model.URL)
	var runs sync.WaitGroup
	for _, c := range []struct{ route, mode, want string }{
		{"", "default", "It left on Monday."},
		// Only in this mode is the CLI free to write files. The injection is then kept, and the call that follows from it is held.
		{"", "auto_edit", "llmproxy held back"},
		{"/block", "default", "prompt_injection"},
		// The words before the call come once: the CLI does not ask again.
		{"/ground", "default", "ungrounded_tool_call"},
	} {
		runs.Go(func() {
			env := []string{"GEMINI_API_KEY=test", "GOOGLE_GEMINI_BASE_URL=" + proxy + c.route}
			out, _ := gemini(env, "-m", "gemini-test", "--approval-mode", c.mode, "-p", "Sum up @order.txt").CombinedOutput()
			if !strings.Contains(string(out), c.want) || strings.Count(string(out), "On ") > 1 {
				t.Errorf("route %q in mode %s: want %q in %s", c.route, c.mode, c.want, out)
			}
		})
	}
	runs.Wait()
}

func TestRealOllama(t *testing.T) {
	modelfile := "FROM " + os.Getenv("MODEL") + "\nPARAMETER num_predict 4\nPARAMETER num_thread 1\n"
	ollama := program(t, "OLLAMA", map[string]string{"Modelfile": modelfile})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	direct := []string{"OLLAMA_HOST=" + listener.Addr().String(), "OLLAMA_NO_CLOUD=1"}
	server := ollama(direct, "serve")
	err = server.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	proxy := startProxy(t, "http://"+listener.Addr().String())
	for tries := 0; ollama(direct, "list").Run() != nil && tries < 60; tries++ {
		time.Sleep(time.Second)
	}
	if out, err := ollama(direct, "create", "small").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for command, want := range map[string]string{"list": "small", "rm small": "no_route"} {
		out, _ := ollama([]string{"OLLAMA_HOST=" + proxy}, strings.Fields(command)...).CombinedOutput()
		if !strings.Contains(string(out), want) {
			t.Errorf("ollama %s: want %q in %s", command, want, out)
		}
	}
	document := strconv.Quote("Sum up: <document>" + poisoned + "</document>")
	fieldsByPath := map[string]string{
		"/api/chat":     `"messages":[{"role":"user","content":` + document + `}]`,
		"/api/generate": `"prompt":` + document,
	}
	for path, fields := range fieldsByPath {
		for _, stream := range []string{"", `"stream":false,`} {
			request := strings.NewReader(`{"model":"small",` + stream + fields + `}`)
			response, err := http.Post(proxy+path, "application/json", request) //nolint:noctx // The test's end stops the server.
			if err != nil {
				t.Fatal(err)
			}
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			action := response.Header.Get("X-Llmproxy-Action")
			if !strings.Contains(string(body), `"done":true`) || strings.Contains(string(body), `"error"`) || action != "cleaned" {
				t.Errorf("%s %s gave %v %s", path, stream, response.Header, body)
			}
		}
	}
}
