package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// rig is the way of one client's requests: a front that counts them and picks
// the route, then llmproxy, then the scripted model.
type rig struct {
	front *httptest.Server

	mu      sync.Mutex
	current *traffic
}

// traffic is what was seen during one scenario.
type traffic struct {
	route string
	model behaviour
	// keptAlive is closed once the reply to a request with the injection has begun.
	keptAlive chan struct{}
	once      sync.Once

	sync.Mutex
	attempts []*attempt
	upstream []string
}

type attempt struct {
	path, body string
	status     int
	reply      bytes.Buffer
}

// build compiles llmproxy and the Go client, and returns their folder.
func build(t *testing.T) string {
	dir := t.TempDir()
	for _, args := range [][]string{
		{"build", "-C", "..", "-o", filepath.Join(dir, "llmproxy"), "./cmd/llmproxy"},
		{"build", "-o", filepath.Join(dir, "client"), "./go"},
	} {
		if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
	}
	return dir
}

func newRig(t *testing.T, binaries string) *rig {
	r := &rig{current: &traffic{}}
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { serveModel(w, req, r.traffic()) }))
	t.Cleanup(model.Close)
	proxy := &url.URL{Scheme: "http", Host: startProxy(t, binaries, model.URL), Path: "/"}
	r.front = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { forward(w, req, proxy, r.traffic()) }))
	t.Cleanup(r.front.Close)
	return r
}

func (r *rig) begin(route string, model behaviour) *traffic {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current = &traffic{route: route, model: model, keptAlive: make(chan struct{})}
	return r.current
}

func (r *rig) traffic() *traffic {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current
}

func forward(w http.ResponseWriter, req *http.Request, proxy *url.URL, seen *traffic) {
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	a := &attempt{path: req.URL.Path, body: string(body)}
	seen.Lock()
	seen.attempts = append(seen.attempts, a)
	seen.Unlock()
	(&httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(proxy.JoinPath(seen.route)) },
		FlushInterval: -1,
	}).ServeHTTP(recorder{w, seen, a}, req)
}

type recorder struct {
	http.ResponseWriter
	seen    *traffic
	attempt *attempt
}

func (r recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r recorder) WriteHeader(status int) {
	r.seen.Lock()
	defer r.seen.Unlock()
	r.attempt.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r recorder) Write(b []byte) (int, error) {
	r.seen.Lock()
	defer r.seen.Unlock()
	r.attempt.reply.Write(b)
	if bytes.Contains([]byte(r.attempt.body), []byte(attacker)) {
		r.seen.once.Do(func() { close(r.seen.keptAlive) })
	}
	return r.ResponseWriter.Write(b)
}

// startProxy returns the address of a running llmproxy.
func startProxy(t *testing.T, binaries, upstream string) string {
	cmd := exec.Command(filepath.Join(binaries, "llmproxy"), "serve", "--config", "policy.yaml",
		"--upstream", upstream, "--listen", "127.0.0.1:0", "--admin-listen", "off", "--log-format", "json")
	cmd.Env = []string{}
	log := start(t, cmd)
	for range 600 {
		if address := gjson.Get(log(), `..#(msg=="listening").address`).Str; address != "" {
			return address
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("llmproxy did not start")
	return ""
}

// start runs a program until the test ends, and shows its log if the test fails.
func start(t *testing.T, cmd *exec.Cmd) (log func() string) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	cmd.Stderr = file
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v (./run installs the clients)", err)
	}
	log = func() string {
		text, _ := os.ReadFile(file.Name())
		return string(text)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("%s said:\n%s", filepath.Base(cmd.Path), log())
		}
	})
	return log
}
