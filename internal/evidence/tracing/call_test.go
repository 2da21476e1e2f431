package tracing

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"llmproxy/internal/evidence/record"
)

func TestOnlyACallThatGeneratesIsASpanOfAModel(t *testing.T) {
	decision := record.New(http.MethodPost, "")
	decision.API, decision.Model = "any", "m"
	for path, want := range map[string]string{
		"/v1/messages":                              "chat m",
		"/v1/models/m:streamGenerateContent":        "generate_content m",
		"/v1/messages/count_tokens":                 "POST",
		"/v1/responses/input_tokens":                "POST",
		"/v1/models/m:countTokens":                  "POST",
		"/anthropic/models/count-tokens:rawPredict": "POST",
	} {
		if name, _ := describe(httptest.NewRequest(http.MethodPost, path, nil), decision); name != want {
			t.Errorf("%s is named %q, want %q", path, name, want)
		}
	}
}

func TestPropagationCanBeTurnedOff(t *testing.T) {
	for setting, want := range map[string]bool{"": true, "tracecontext,baggage": true, "none": false, " None": false} {
		t.Setenv("OTEL_PROPAGATORS", setting)
		if got := slices.Contains(propagator().Fields(), "traceparent"); got != want {
			t.Errorf("with %q, propagation is %t", setting, got)
		}
	}
}
