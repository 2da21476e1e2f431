package ops

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestPromtoolAcceptsTheMetricsAndTheAlerts(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(gullible))
	defer upstream.Close()
	r := startReplica(t, upstream.URL, "LLMPROXY_CONFIG="+write(t, "policy.yaml", shopPolicy))
	shopTraffic(t, r)
	metrics := r.metrics(t)
	run(t, metrics, "promtool", "check", "metrics")
	run(t, "", "promtool", "check", "rules", "deploy/prometheus/alerts.yaml")
	run(t, "", "promtool", "test", "rules", "e2e/ops/alerts_test.yaml")

	served := sortedNames(`# TYPE (llmproxy_\w+)`, metrics)
	same(t, served, sortedNames("(?:\n\\| |`, )`(llmproxy_\\w+)", read(t, "docs/operating.md")))
	for _, name := range regexp.MustCompile(`llmproxy_\w+`).FindAllString(read(t, "deploy/prometheus/alerts.yaml"), -1) {
		if !strings.Contains(metrics, "# TYPE "+name+" ") {
			t.Errorf("an alert uses %s, which is not served", name)
		}
	}
}

// sortedNames returns what the pattern's group matches in the text, in order and with spaces between.
func sortedNames(pattern, text string) string {
	var names []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestComposePublishesOnLoopbackOnly(t *testing.T) {
	same(t, run(t, "", "docker-compose", "config", "--services"), "llmproxy\n")
	var config struct {
		Services map[string]struct {
			Ports []struct {
				HostIP string `json:"host_ip"`
			}
		}
	}
	check(t, yaml.Unmarshal([]byte(run(t, "", "docker-compose", "--profile", "ollama", "config")), &config))
	same(t, len(config.Services), 2)
	same(t, len(config.Services["llmproxy"].Ports), 2)
	for _, service := range config.Services {
		for _, port := range service.Ports {
			same(t, port.HostIP, "127.0.0.1")
		}
	}
}

func TestTheReleaseConfigurationIsValid(t *testing.T) {
	run(t, "", "goreleaser", "check")
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	binary, err := exec.LookPath("llmproxy")
	check(t, err)
	unit := write(t, "llmproxy.service", strings.Replace(read(t, "deploy/systemd/llmproxy.service"), "/usr/bin/llmproxy", binary, 1))
	// An unknown key is only a warning.
	if out := run(t, "", "systemd-analyze", "verify", "--man=no", unit); strings.Contains(out, "llmproxy") {
		t.Error(out)
	}
}
