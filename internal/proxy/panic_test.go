package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"llmproxy/internal/clean"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/judge/judgetest"
	"llmproxy/internal/rules"
)

type panickingTransport struct{}

func (panickingTransport) RoundTrip(*http.Request) (*http.Response, error) { panic("a fault") }

// withBrokenRules has a route whose detector panics, and a sound one under /sound.
func withBrokenRules(t *testing.T, settings string) *rig {
	return newRig(t, settings+"\nroutes: [{name: broken, prefix: /v1, languages: en}, {name: sound, prefix: /sound}]", saysOK(), func(o *options) {
		o.Detectors = append(clean.Detectors(o.Transport), func(s detect.Settings) (detect.Detector, []string, error) {
			if s.Languages == nil {
				return nil, nil, nil
			}
			return (*rules.Set)(nil), nil, nil
		})
	})
}

func TestAPanicInADetectorFailsThatRequestClosed(t *testing.T) {
	judge, _ := startJudge(t, judgetest.Script{})
	for _, settings := range []string{"on_error: log", judge + ", on_error: log"} {
		g := withBrokenRules(t, settings)
		g.post(chatPath, toolLoop(poisoned, false)).wantError(t, http.StatusBadGateway, "check_failed")
		equal(t, "upstream calls", len(g.requests()), 0)
		contains(t, g.log.String(), "a detector panicked")

		equal(t, "the next request", g.post("/sound/chat/completions", toolLoop(poisoned, false)).status, http.StatusOK)
		equal(t, "its body", g.last().body, toolLoop(honest, false))
	}
}

func TestInMonitorAPanicInADetectorPassesAsUnchecked(t *testing.T) {
	g, body := withBrokenRules(t, "mode: monitor"), `{"documents":["one","two","three"],"messages":[]}`
	got := g.post(chatPath, body)
	equal(t, "status", got.status, http.StatusOK)
	equal(t, "header", got.header.Get("X-Llmproxy-Unchecked"), "check_failed")
	equal(t, "upstream body", g.last().body, body)
	equal(t, "stacks in the log", strings.Count(g.log.String(), "a detector panicked"), 1)
}

func TestAPanicInTheJudgeFailsThatRequestClosed(t *testing.T) {
	judge, _ := startJudge(t, judgetest.Script{})
	g := newRig(t, judge, saysOK(), func(o *options) { o.Detectors = clean.Detectors(panickingTransport{}) })
	for range 2 {
		g.post(chatPath, toolLoop(poisoned, false)).wantError(t, http.StatusBadGateway, "check_failed")
	}
	equal(t, "upstream calls", len(g.requests()), 0)
}

func TestAPanicElsewhereIsAnErrorToo(t *testing.T) {
	g := newRig(t, testsInjections, saysOK(), func(o *options) { o.Transport = panickingTransport{} })
	for _, result := range []string{honest, poisoned} {
		for _, stream := range []bool{false, true} {
			g.post(chatPath, toolLoop(result, stream)).wantError(t, http.StatusBadGateway, "check_failed")
			g.settle()
		}
	}
}
