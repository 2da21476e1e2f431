package admin_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"llmproxy/internal/check"
	"llmproxy/internal/clean"
	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/wire"
)

const threeRoutes = `
routes:
  - {name: app, prefix: /v1}
  - {name: trial, prefix: /trial, mode: monitor, on_injection: block}
  - {name: agent, prefix: /agent, perturb: 1}
`

func (r *rig) metrics() string { return r.ask(http.MethodGet, "/metrics", "").Body.String() }

func TestMetricsCountWhatHappened(t *testing.T) {
	r := newRig(t, threeRoutes, onLoopback())
	long := strings.Repeat("The weather is fine. ", 20) + order
	rule := r.decide("weather", long).Get("findings.0.rule").Str
	r.decide("weather", long)
	r.decide("mail", bribe)
	r.send("/trial/chat/completions", toolLoop("weather", poisoned))
	r.send("/agent/chat/completions", toolLoop("mail", "Hello. "+bribe))
	r.send("/v1/files", "x")
	r.send("/nowhere", "x")
	r.reload(threeRoutes)
	r.admin.Reloaded(errors.New("wrong"))
	for series := range strings.Lines(`requests_total{action="cleaned",route="app"} 2
requests_total{action="passed",route="app"} 2
requests_total{action="blocked",route="app"} 0
requests_total{action="passed",route="trial"} 1
requests_total{action="blocked",route="agent"} 1
monitored_requests_total{route="trial",would="blocked"} 1
errors_total{code="no_route",route=""} 1
findings_total{level="injection",route="app",rule="` + rule + `"} 2
passages_total{route="app"} 3
cache_hits_total{route="app"} 1
unchecked_total{kind="file_upload",route="app"} 1
flagged_calls_total{action="log",check="traced",route="app"} 1
perturb_total{outcome="diverged",route="agent"} 1
added_seconds_count{route="app"} 3
policy_reloads_total{result="ok"} 1
policy_reloads_total{result="failed"} 1
policy_stale 1
in_flight_bytes 0
`) {
		contains(t, r.metrics(), "\nllmproxy_"+series)
	}
	same(t, strings.Contains(r.metrics(), `code="prompt_injection"`), false)
	r.reload(threeRoutes)
	contains(t, r.metrics(), "llmproxy_policy_stale 0\n")
}

func TestNoLabelComesFromARequest(t *testing.T) {
	r := newRig(t, "", onLoopback())
	r.decide("zebra", poisoned+" zebra")
	r.send("/zebra", "zebra")
	r.send("/v1/zebra", "zebra")
	r.send("/v1/chat/completions", `{"zebra`)
	r.send("/v1/chat/completions", `{"model":"zebra","messages":[{"role":"zebra","content":[{"type":"zebra","zebra":"zebra"}]}]}`)
	r.send("/v1/responses", `{"tools":[{"type":"zebra"}],"input":[{"type":"zebra_call"}]}`)
	contains(t, r.metrics(), `kind="unknown_path"`, `code="invalid_request"`)
	same(t, strings.Contains(r.metrics(), "zebra"), false)
}

func TestANegativeUsageIsNotCounted(t *testing.T) {
	r := newRig(t, threeRoutes, onLoopback())
	extra := map[wire.Purpose]wire.Spent{wire.ForPerturb: {Calls: 1, Tokens: -5}}
	r.admin.Observe(&record.Record{Identity: record.Identity{Time: time.Now(), Route: "agent"}, Action: record.Passed, Extra: extra})
	contains(t, r.metrics(), `llmproxy_model_tokens_total{purpose="perturb",route="agent"} 0`)
}

func TestMetricsCountReviewsApprovalsAndExtraCalls(t *testing.T) {
	r := newRig(t, "routes: [{name: agent, prefix: /v1, review: true}]", onLoopback())
	calls := []check.Objection{{Check: check.Unrequested, Action: "retry"}, {Check: check.Approved}}
	r.admin.Observe(&record.Record{
		Identity: record.Identity{Time: time.Now(), Route: "agent"},
		Checks:   record.Checks{Review: record.ReviewRefused, Calls: calls},
		Action:   record.Retried,
		Extra:    map[wire.Purpose]wire.Spent{wire.ForReview: {Calls: 2, Tokens: 30}, wire.ForRetry: {Calls: 1, Tokens: -1}},
	})
	for series := range strings.Lines(`requests_total{action="retried",route="agent"} 1
requests_total{action="asked",route="agent"} 0
reviews_total{outcome="refused",route="agent"} 1
reviews_total{outcome="failed",route="agent"} 0
approvals_total{route="agent"} 1
flagged_calls_total{action="retry",check="unrequested",route="agent"} 1
model_calls_total{purpose="review",route="agent"} 2
model_tokens_total{purpose="review",route="agent"} 30
model_tokens_total{purpose="retry",route="agent"} 0
`) {
		contains(t, r.metrics(), "\nllmproxy_"+series)
	}
	same(t, strings.Contains(r.metrics(), `check="approved"`), false)
}

func BenchmarkObserve(b *testing.B) {
	identity := record.Identity{Time: time.Now(), Route: "default", API: "chat"}
	plain := record.Record{Identity: identity, Cleaning: record.Cleaning{Passages: 3, CacheHits: 2}, Action: record.Passed}
	cleaned := plain
	cleaned.Action, cleaned.Findings = record.Cleaned, make([]clean.Finding, 3)
	cleaned.ByRule = map[record.RuleLevel]int{{Rule: "a", Level: detect.Injection}: 1, {Rule: "b", Level: detect.Suspect}: 2}
	for name, decision := range map[string]*record.Record{"plain": &plain, "cleaned": &cleaned} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, "", onLoopback())
			for b.Loop() {
				r.admin.Observe(decision)
			}
		})
	}
}
