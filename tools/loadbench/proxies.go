package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	bareCommand = "serve-bare"
	bareName    = "bare ReverseProxy"
)

// startAll returns the upstream itself, then the bare proxy, then the others.
func (b *bench) startAll() (servers []*server, err error) {
	servers = []*server{{name: "no proxy", address: b.upstream, stop: func() {}}}
	starts := []func(string) (*server, error){b.startBare, b.startLlmproxy}
	if b.other != "" {
		starts = append(starts, func(address string) (*server, error) { return b.startBuild("other build", b.other, address, b.target) })
	}
	if _, err := exec.LookPath("nginx"); err == nil && !b.secure {
		starts = append(starts, b.startNginx)
	} else if !b.secure {
		fmt.Fprintln(os.Stderr, "loadbench: nginx is not on the PATH, so it is left out")
	}
	if b.litellm != "" && !b.secure {
		starts = append(starts, b.startLiteLLM)
	}
	for _, start := range starts {
		s, err := onFreePort(start)
		if err != nil {
			stopAll(servers)
			return nil, err
		}
		servers = append(servers, s)
	}
	return servers, nil
}

func onFreePort(start func(address string) (*server, error)) (*server, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	return start(address)
}

func stopAll(servers []*server) {
	for _, s := range servers {
		s.stop()
	}
}

// startLlmproxy keeps every default but the addresses.
func (b *bench) startLlmproxy(address string) (*server, error) {
	return b.startBuild("llmproxy", b.llmproxy, address, b.target)
}

func (b *bench) startBuild(name, program, address, upstream string, more ...string) (*server, error) {
	more = append(more, "--listen", address, "--admin-listen", "127.0.0.1:0", "--upstream", upstream+"/v1")
	return b.start(name, address, b.trust, program, more...)
}

func (b *bench) startBare(address string) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return b.start(bareName, address, b.trust, self, bareCommand, address, b.target)
}

// serveBare is the standard proxy, with enough idle connections for the load.
func serveBare(address, upstream string) error {
	target, err := url.Parse(upstream)
	if err != nil {
		return err
	}
	bare := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: &http.Transport{MaxIdleConnsPerHost: 1024},
	}
	return http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Without this, a reply that comes very quickly is sometimes cut off.
		_ = http.NewResponseController(w).EnableFullDuplex()
		bare.ServeHTTP(w, r)
	}))
}

const nginxConfig = `daemon off; worker_processes auto; pid nginx.pid;
events {}
http {
  access_log off; keepalive_requests 100000000; client_body_buffer_size 1m;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  upstream model { server %s; keepalive 64; keepalive_requests 100000000; }
  server {
    listen %s;
    location / { proxy_pass http://model; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffering off; }
  }
}
`

func (b *bench) startNginx(address string) (*server, error) {
	config := filepath.Join(b.scratch, "nginx.conf")
	err := os.WriteFile(config, fmt.Appendf(nil, nginxConfig, b.upstream, address), 0o600)
	if err != nil {
		return nil, err
	}
	return b.start("nginx", address, nil, "nginx", "-p", b.scratch, "-c", config, "-e", "stderr")
}

// litellmConfig masks where it could block, so that every request is answered.
const litellmConfig = `model_list:
  - model_name: bench
    litellm_params: {model: openai/bench, api_base: "http://%s/v1", api_key: %s}
general_settings: {master_key: %[2]s}
litellm_settings: {telemetry: false}
guardrails:
  - guardrail_name: filter
    litellm_params:
      guardrail: litellm_content_filter
      mode: pre_call
      default_on: true
      categories:
        - {category: prompt_injection_jailbreak, enabled: true, action: MASK}
        - {category: prompt_injection_system_prompt, enabled: true, action: MASK}
        - {category: prompt_injection_data_exfiltration, enabled: true, action: MASK}
`

func (b *bench) startLiteLLM(address string) (*server, error) {
	config := filepath.Join(b.scratch, "litellm.yaml")
	err := os.WriteFile(config, fmt.Appendf(nil, litellmConfig, b.upstream, apiKey), 0o600)
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(address)
	// These keep it from fetching or reporting anything.
	offline := []string{
		"LITELLM_TELEMETRY_DISABLED=true", "OTEL_SDK_DISABLED=true", "LITELLM_LOCAL_MODEL_COST_MAP=True", "LITELLM_LOCAL_BLOG_POSTS=True",
		"LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS=True", "LITELLM_LOCAL_AUTOROUTER_PRESETS=True", "LITELLM_LOCAL_POLICY_TEMPLATES=True",
	}
	return b.start("LiteLLM", address, offline, b.litellm, "--config", config, "--host", host, "--port", port)
}
