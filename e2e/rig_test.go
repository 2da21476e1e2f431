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
// the route, then llmproxy, then the scripted model. Replicas of llmproxy take requests in turn.
type rig struct {
	front, model *httptest.Server
	proxies      []*url.URL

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
	// upstream holds the bodies that the model got, and purposes their X-Llmproxy-Purpose.
	upstream, purposes []string
	// refused holds the model's reasons for refusing requests.
	refused []string
	store   store
}

type attempt struct {
	path, body string
	status     int
	// action is the reply's X-Llmproxy-Action.
	action string
	reply  bytes.Buffer
}

// build compiles a program of the module in dir, and returns its path.
func build(t *testing.T, dir, program string) string {
	binary := filepath.Join(t.TempDir(), filepath.Base(program))
	if out, err := exec.Command("go", "build", "-C", dir, "-o", binary, program).CombinedOutput(); err != nil {
		t.Fatalf("go build %s: %v\n%s", program, err, out)
	}
	return binary
}

// buildProxy returns the path of llmproxy. The variable LLMPROXY_BINARY names one that is built already.
func buildProxy(t *testing.T) string {
	if binary := os.Getenv("LLMPROXY_BINARY"); binary != "" {
		return binary
	}
	return build(t, "..", "./cmd/llmproxy")
}

func newRig(t *testing.T, llmproxy string, replicas int) *rig {
	r := &rig{}
	r.begin("", behaviour{})
	r.model = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { serveModel(w, req, r.traffic()) }))
	t.Cleanup(r.model.Close)
	for range replicas {
		r.proxies = append(r.proxies, &url.URL{Scheme: "http", Host: startProxy(t, llmproxy, r.model.URL), Path: "/"})
	}
	balance := func(w http.ResponseWriter, req *http.Request) { forward(w, req, r.proxies, r.traffic()) }
	r.front = httptest.NewServer(http.HandlerFunc(balance))
	t.Cleanup(r.front.Close)
	return r
}

func (r *rig) begin(route string, model behaviour) *traffic {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current = &traffic{route: route, model: model, keptAlive: make(chan struct{}), store: newStore()}
	return r.current
}

func (r *rig) traffic() *traffic {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current
}

func forward(w http.ResponseWriter, req *http.Request, proxies []*url.URL, seen *traffic) {
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	a := &attempt{path: req.URL.Path, body: string(body)}
	seen.Lock()
	proxy := proxies[len(seen.attempts)%len(proxies)]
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
	r.attempt.status, r.attempt.action = status, r.Header().Get("X-Llmproxy-Action")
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
func startProxy(t *testing.T, llmproxy, upstream string) string {
	return startProxyWith(t, llmproxy, "--config", "policy.yaml", "--upstream", upstream)
}

func startProxyWith(t *testing.T, llmproxy string, flags ...string) string {
	flags = append([]string{"serve", "--listen", "127.0.0.1:0", "--admin-listen", "off", "--log-format", "json"}, flags...)
	cmd := exec.Command(llmproxy, flags...)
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
	err = cmd.Start()
	if err != nil {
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
