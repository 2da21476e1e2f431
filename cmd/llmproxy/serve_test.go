package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestServeNeedsNoFileAndSaysWhatToSet(t *testing.T) {
	p := startProcess(t, serveLoopback(t, echoBody))
	same(t, p.logged("route ready").Get("set").Str, "OPENAI_BASE_URL=http://"+p.address+"/v1")
	same(t, p.chat(poisonedRequest), cleanedRequest)
	same(t, p.logged("request").Get("action").Str, "cleaned")
}

func TestShutdownLetsAStreamFinishUntilItsTimeout(t *testing.T) {
	const first, last = `data: {"choices":[{"index":0,"delta":{"content":"Hi"}}]}` + "\n\n", "data: [DONE]\n\n"
	for timeout, finishes := range map[string]bool{"60s": true, "1ms": false} {
		proceed := make(chan bool, 1)
		p := startProcess(t, serveLoopback(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, first)
			_ = http.NewResponseController(w).Flush()
			select {
			case <-proceed:
				_, _ = io.WriteString(w, last)
			case <-r.Context().Done():
			}
		}), "--shutdown-timeout", timeout)
		request := strings.NewReader(`{"stream":true,"messages":[]}`)
		response, err := http.Post("http://"+p.address+"/v1/chat/completions", "application/json", request)
		check(t, err)
		check(t, p.cmd.Process.Signal(syscall.SIGTERM))
		p.logged("shutting down")
		if finishes {
			proceed <- true
		}
		body, err := io.ReadAll(response.Body)
		same(t, err == nil && string(body) == first+last, finishes)
		check(t, p.cmd.Wait())
	}
}

func TestThePolicyReloads(t *testing.T) {
	// The layout of a mounted ConfigMap: policy.yaml -> ..data/policy.yaml, ..data -> a version.
	dir := t.TempDir()
	swapIn := func(version, source string) {
		check(t, os.Mkdir(filepath.Join(dir, version), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, version, "policy.yaml"), []byte(source), 0o600))
		check(t, os.Symlink(version, filepath.Join(dir, "..next")))
		check(t, os.Rename(filepath.Join(dir, "..next"), filepath.Join(dir, "..data")))
	}
	swapIn("..1", "defaults: {on_injection: strip}")
	file := filepath.Join(dir, "policy.yaml")
	check(t, os.Symlink("..data/policy.yaml", file))
	p := startProcess(t, serveLoopback(t, echoBody), "--config", file)

	swapIn("..2", "defaults: {on_injection: mask}")
	p.logged("policy reloaded")
	same(t, p.chat(poisonedRequest), maskedRequest)

	check(t, os.WriteFile(file, []byte("defaults: {on_injection: alow}"), 0o600))
	same(t, strings.Contains(p.logged("policy reload failed").Get("error").Str, "policy.yaml:1: on_injection"), true)
	same(t, p.chat(poisonedRequest), maskedRequest)

	check(t, os.WriteFile(file, []byte("defaults: {on_injection: allow}"), 0o600))
	p.logged("policy reloaded")
	same(t, p.chat(poisonedRequest), poisonedRequest)

	check(t, p.cmd.Process.Signal(syscall.SIGHUP))
	p.logged("policy reloaded")
}

func writePEM(t *testing.T, kind string, der []byte) string {
	file := filepath.Join(t.TempDir(), "file.pem")
	check(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
	return file
}

func TestTLSOnBothSides(t *testing.T) {
	upstream := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 2 {
			echoBody(w, r)
		}
	}))
	upstream.EnableHTTP2 = true
	upstream.StartTLS()
	defer upstream.Close()
	key, err := x509.MarshalPKCS8PrivateKey(upstream.TLS.Certificates[0].PrivateKey)
	check(t, err)
	certificate := writePEM(t, "CERTIFICATE", upstream.Certificate().Raw)

	keyFile := writePEM(t, "PRIVATE KEY", key)
	p := startProcess(t, upstream.URL, "--upstream-ca", certificate, "--tls-cert", certificate, "--tls-key", keyFile)
	same(t, postTo(t, upstream.Client(), "https://"+p.address, poisonedRequest), cleanedRequest)

	untrusting := startProcess(t, upstream.URL)
	same(t, strings.Contains(untrusting.chat(poisonedRequest), "upstream_error"), true)
}

func TestHTTPSProxyIsUsed(t *testing.T) {
	public, key, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, key)
	check(t, err)
	upstream := httptest.NewUnstartedServer(http.HandlerFunc(echoBody))
	upstream.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	upstream.StartTLS()
	defer upstream.Close()

	var tunnels atomic.Int32
	tunnel := serveLoopback(t, func(w http.ResponseWriter, _ *http.Request) {
		tunnels.Add(1)
		far, err := net.Dial("tcp", upstream.Listener.Addr().String())
		if err != nil {
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	})
	// Go sends no loopback address through a proxy, but this spelling of one.
	p := startProcess(t, strings.Replace(upstream.URL, "127.0.0.1", "localhost.", 1),
		"HTTPS_PROXY="+tunnel, "NO_PROXY=", "no_proxy=", "--upstream-ca", writePEM(t, "CERTIFICATE", certificate))
	same(t, p.chat(poisonedRequest), cleanedRequest)
	same(t, tunnels.Load(), 1)
}

func TestMendingANewRuleFileReloadsThePolicy(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) { check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	write("policy.yaml", "defaults: {on_injection: strip}")
	p := startProcess(t, serveLoopback(t, echoBody), "--config", filepath.Join(dir, "policy.yaml"))
	write("rules.yaml", "version: 2")
	write("policy.yaml", "defaults: {on_injection: mask, rule_files: [rules.yaml]}")
	p.logged("policy reload failed")
	write("rules.yaml", "version: 1")
	p.logged("policy reloaded")
	same(t, p.chat(poisonedRequest), maskedRequest)
}

func TestAnUpstreamThatNoRouteTakesIsReported(t *testing.T) {
	upstream, file := serveLoopback(t, echoBody), filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(file, []byte("routes: [{prefix: /v1, upstream: '"+upstream+"'}]"), 0o600))
	same(t, startProcess(t, upstream, "--config", file).logged("--upstream or LLMPROXY_UPSTREAM has no effect").Get("level").Str, "WARN")
}
