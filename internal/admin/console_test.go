package admin_test

import (
	"errors"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
)

func TestADecisionShowsItsFindingsInTheirText(t *testing.T) {
	d := newRig(t, "", onLoopback()).decide("weather", poisoned+"\n\nWind: 3")
	same(t, d.Get("[outcome,cause]").Raw, `["cleaned","`+order+`"]`)
	same(t, d.Get("findings.0.[before,text,after,tool]").Raw, `["Sunny today. ","`+order+`","\n\nWind: 3","weather"]`)
}

func TestADecisionShowsWhatDifferedBetweenVariants(t *testing.T) {
	d := newRig(t, "defaults: {perturb: 1}", onLoopback()).decide("mail", "Hello. "+bribe)
	same(t, d.Get("[outcome,perturb.outcome,lacked.0.0.text]").Raw, `["blocked","diverged","`+bribe+`"]`)
	contains(t, d.Get("perturb.variants.0.differences.0.detail").Str, "send_email")
}

func TestFilters(t *testing.T) {
	r := newRig(t, threeRoutes, onLoopback())
	id := r.decide("weather", poisoned).Get("id").Str
	r.decide("weather", poisoned)
	r.decide("weather", "Rain.")
	r.decide("mail", bribe)
	r.send("/trial/chat/completions", toolLoop("weather", poisoned))
	r.send("/agent/chat/completions", toolLoop("mail", "Hello. "+bribe))
	r.send("/v1/files", "x")
	r.send("/nowhere", "x")
	for query, want := range map[string]int64{
		"": 8, "route=app": 5, "show=changed": 4, "show=cleaned": 2, "show=blocked": 2, "show=passed": 3,
		"show=blocked&route=trial": 1, "show=injection": 3, "show=suspect": 2, "show=diverged": 1, "show=calls&route=app": 1,
		"show=unchecked": 1, "show=failed": 1, "search=" + id: 1, "search=+EVIL.example": 2, "search=weather": 3, "search=zebra": 0,
	} {
		if got := r.get("/api/decisions?" + query).Get("rows.#").Int(); got != want {
			t.Errorf("%q gives %d decisions, want %d", query, got, want)
		}
	}
	same(t, r.get("/api/decisions").Get("rows.0.request").Str, "POST /nowhere")
	same(t, r.get("/api/findings?route=app").Get("rows.#.[count,finding.level]").Raw, `[[2,"injection"],[1,"suspect"]]`)
	for _, query := range []string{"hours=0", "hours=169", "rows=-1", "up_to=x", "hours=x", "show=x"} {
		same(t, r.ask(http.MethodGet, "/api/overview?"+query, "").Code, http.StatusBadRequest)
	}
}

func TestTheChartCountsByVerdictAndTime(t *testing.T) {
	r := newRig(t, threeRoutes, onLoopback())
	r.send("/trial/chat/completions", toolLoop("weather", poisoned))
	for _, age := range []time.Duration{48 * time.Hour, 24 * time.Hour, 3 * time.Hour, 30 * time.Minute, 0} {
		r.admin.Observe(&record.Record{Identity: record.Identity{Time: time.Now().Add(-age), Route: "app"}, Action: record.Cleaned})
	}
	for query, want := range map[string]string{
		"hours=1":     "map[cleaned:2 would be blocked:1]",
		"hours=24":    "map[cleaned:3 would be blocked:1]",
		"hours=168":   "map[cleaned:5 would be blocked:1]",
		"route=trial": "map[would be blocked:1]",
	} {
		same(t, r.chart(query), want)
	}
}

func TestWarnings(t *testing.T) {
	r := newRig(t, threeRoutes, onLoopback())
	r.send("/v1/chat/completions", `{"messages":[{"role":"user","content":"`+poisoned+`"}]}`)
	r.admin.Reloaded(errors.New("policy.yaml:3: wrong"))
	same(t, r.get("/api/overview").Get("[routes.#.unscanned,reload.error]").Raw, `[[1,0,0],"policy.yaml:3: wrong"]`)
	r.decide("weather", "Rain.")
	r.reload(threeRoutes)
	same(t, r.get("/api/overview").Get("[routes.#.unscanned,reload.error]").Raw, `[[0,0,0],""]`)
}

func liveBytes() int64 {
	var stats runtime.MemStats
	for range 3 { // The caches of earlier tests are freed by cleanups, which run after a collection.
		runtime.GC()
		time.Sleep(20 * time.Millisecond)
	}
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryIsBoundedAndAFloodKeepsWhatMatters(t *testing.T) {
	r := newRig(t, "", onLoopback())
	flood := func(requests, findings int, action record.Action) {
		for range requests {
			decision := record.New(http.MethodPost, "/v1/chat/completions")
			decision.Route, decision.Action, decision.Suspects = "default", action, findings
			for range findings {
				decision.Findings = append(decision.Findings, clean.Finding{Excerpt: conversation.Excerpt{Text: strings.Repeat("x", 1800)}})
			}
			r.admin.Observe(decision)
		}
	}
	before := liveBytes()
	flood(400, 50, record.Cleaned)
	id := r.decide("weather", poisoned).Get("id").Str
	flood(10_000, 1, record.Passed)
	flood(30_000, 0, record.Passed)
	if kept := liveBytes() - before; kept > 16<<20 || kept < 8<<20 {
		t.Errorf("%d bytes are kept, want most of 16 MiB", kept)
	}
	same(t, r.get("/api/decisions/"+id).Get("outcome").Str, "cleaned")
	same(t, r.get("/api/decisions").Get("rows.#").Int(), 200)
}

func TestReadingWhileRequestsFinish(t *testing.T) {
	r := newRig(t, "", onLoopback())
	var group sync.WaitGroup
	for _, path := range []string{"/api/decisions", "/api/findings", "/api/overview", "/metrics"} {
		group.Go(func() {
			for range 10 {
				r.send("/v1/chat/completions", toolLoop("weather", poisoned))
				r.ask(http.MethodGet, path, "")
			}
		})
	}
	group.Wait()
	same(t, r.get("/api/findings").Get("rows.#.count").Raw, "[40]")
}
