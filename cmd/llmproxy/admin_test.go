package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// withAdmin starts a process with an admin listener, and returns that listener's address.
func withAdmin(t *testing.T, upstream string, args ...string) (*process, string) {
	p := startProcess(t, upstream, append(args, "LLMPROXY_ADMIN_LISTEN=127.0.0.1:0")...)
	return p, p.logged("admin listening").Get("address").Str
}

func fetch(t *testing.T, url string) (int, string) {
	t.Helper()
	response, err := http.Get(url)
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, string(body)
}

func statusOf(t *testing.T, url string) int {
	t.Helper()
	status, _ := fetch(t, url)
	return status
}

func runToEnd(args ...string) (status int, output string) {
	cmd := exec.Command("llmproxy", args...)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	out, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(out)
}

func TestWhileDrainingTheAdminListenerIsUpAndNotReady(t *testing.T) {
	arrived, proceed := make(chan bool), make(chan bool, 1)
	p, address := withAdmin(t, serveLoopback(t, func(w http.ResponseWriter, r *http.Request) {
		echoBody(w, r)
		close(arrived)
		select {
		case <-proceed:
		case <-r.Context().Done():
		}
	}))
	health := func() int {
		status, _ := runToEnd("health", "--admin-listen", address)
		return status
	}
	same(t, health(), 0)
	go func() {
		address := "http://" + p.address + "/v1/chat/completions"
		if response, err := http.Post(address, "application/json", strings.NewReader(poisonedRequest)); err == nil {
			response.Body.Close()
		}
	}()
	<-arrived
	check(t, p.cmd.Process.Signal(syscall.SIGTERM))
	p.logged("shutting down")
	same(t, health(), 1)
	same(t, statusOf(t, "http://"+address+"/readyz"), http.StatusServiceUnavailable)
	same(t, statusOf(t, "http://"+address+"/healthz"), http.StatusOK)
	proceed <- true
	check(t, p.cmd.Wait())
}

func TestRequestsAndReloadsReachTheMetrics(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(file, []byte("version: 1"), 0o600))
	p, address := withAdmin(t, serveLoopback(t, echoBody), "--config", file)
	p.chat(poisonedRequest)
	check(t, os.WriteFile(file, []byte("defaults: {on_injection: alow}"), 0o600))
	p.logged("policy reload failed")
	_, metrics := fetch(t, "http://"+address+"/metrics")
	same(t, strings.Contains(metrics, `llmproxy_requests_total{action="cleaned",route="default"} 1`), true)
	same(t, strings.Contains(metrics, "llmproxy_policy_stale 1"), true)
}

func TestTheTokenGuardsTheConsoleAndIsNotLogged(t *testing.T) {
	upstream := serveLoopback(t, echoBody)
	p := startProcess(t, upstream, "LLMPROXY_ADMIN_LISTEN=127.0.0.1:0", "LLMPROXY_ADMIN_TOKEN=s3cret\n", "LLMPROXY_LOG_LEVEL=debug")
	started := p.logged("admin listening")
	same(t, statusOf(t, started.Get("console").Str), http.StatusUnauthorized)
	same(t, statusOf(t, "http://me:s3cret@"+started.Get("address").Str), http.StatusOK)
	check(t, p.cmd.Process.Signal(syscall.SIGTERM))
	log := started.Raw
	for line := range p.lines {
		log += line
	}
	same(t, strings.Contains(log, "s3cret"), false)
}

func TestATakenAdminPortNamesTheFlag(t *testing.T) {
	taken := serveLoopback(t, echoBody)
	status, output := runToEnd("--upstream", taken, "--listen", "127.0.0.1:0", "--admin-listen", strings.TrimPrefix(taken, "http://"))
	same(t, status, 2)
	same(t, strings.Contains(output, "--admin-listen or LLMPROXY_ADMIN_LISTEN") && strings.Contains(output, "already in use"), true)
}
