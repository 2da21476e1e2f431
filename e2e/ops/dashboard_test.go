package ops

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestTheDashboardAsksValidQueriesOfKnownMetrics(t *testing.T) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	check(t, json.Unmarshal([]byte(read(t, "deploy/grafana/dashboard.json")), &dashboard))
	upstream := httptest.NewServer(http.HandlerFunc(gullible))
	defer upstream.Close()
	r := startReplica(t, upstream.URL, "LLMPROXY_CONFIG="+write(t, "policy.yaml", shopPolicy))
	shopTraffic(t, r)
	metrics := r.metrics(t)

	variables := strings.NewReplacer("$__rate_interval", "5m", "$__range", "1d", "$route", ".*")
	var rules []any
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			rules = append(rules, map[string]any{"record": "panel", "expr": variables.Replace(target.Expr)})
			for _, name := range regexp.MustCompile(`llmproxy_\w+`).FindAllString(target.Expr, -1) {
				if !strings.Contains(metrics, "\n"+name) {
					t.Errorf("the dashboard uses %s, which is not served", name)
				}
			}
		}
	}
	same(t, len(rules) >= 18, true)
	file, err := yaml.Marshal(map[string]any{"groups": []any{map[string]any{"name": "dashboard", "rules": rules}}})
	check(t, err)
	run(t, "", "promtool", "check", "rules", "--lint=none", write(t, "rules.yaml", string(file)))
}
