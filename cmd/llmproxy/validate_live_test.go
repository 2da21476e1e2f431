package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/detect/judge/judgetest"
	"llmproxy/internal/wire"
)

// validateLive runs the command against an upstream that refuses the calls of one purpose. It returns the purposes that arrived.
func validateLive(t *testing.T, refused string, arguments ...string) (out string, purposes []string, err error) {
	t.Setenv("TEST_KEY", "sk-live-secret")
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		purpose := r.Header.Get(wire.PurposeHeader)
		purposes = append(purposes, purpose)
		switch {
		case purpose == refused || r.Header.Get("Authorization") != "Bearer sk-live-secret" || r.URL.Path != "/v1/chat/completions":
			http.Error(w, `{"error":{"message":"Not with sk-live-secret.\u001b[2J"}}`, http.StatusForbidden)
		case purpose == "judge":
			judgetest.Script{}.ServeHTTP(w, r)
		case purpose == "review":
			judgetest.Reply(w, `{"reason":"The user asked.","verdict":"allow"}`)
		default:
			_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"Hello."}}],"usage":{"total_tokens":42}}`)
		}
	}))
	defer upstream.Close()
	var printed strings.Builder
	root := newRootCommand()
	root.SetOut(&printed)
	root.SetArgs(append([]string{"validate", "--upstream", upstream.URL + "/v1", "--api-key-env", "TEST_KEY"}, arguments...))
	err = root.Execute()
	return printed.String(), purposes, err
}

func TestValidateLiveSendsWhatTheRouteUses(t *testing.T) {
	for preset, want := range map[string][]string{"agent": {"", "review", "retry"}, "rag": {"", "judge"}} {
		out, purposes, err := validateLive(t, "none", "--live", "--model", "m", "--preset", preset)
		if err != nil || !slices.Equal(purposes, want) || !strings.Contains(out, `42 tokens  "Hello."`) {
			t.Errorf("%s: %v, %q\n%s", preset, err, purposes, out)
		}
	}
}

func TestValidateLiveShowsARefusalWithoutTheKey(t *testing.T) {
	for _, refused := range []string{"", "review", "retry"} {
		out, _, err := validateLive(t, refused, "--live", "--model", "m", "--preset", "agent", "--mode", "monitor")
		if !errors.Is(err, errNegative) || !strings.Contains(out, `403 Not with [key].\x1b[2J`) || !strings.Contains(out, "2 of 3 worked.") {
			t.Errorf("%q: %v\n%s", refused, err, out)
		}
	}
}

func TestValidateSendsNothingWithoutLiveAndAModel(t *testing.T) {
	for want, arguments := range map[string][]string{
		"need --live":    {"--model", "m"},
		"needs --model":  {"--live"},
		"is not set":     {"--live", "--model", "m", "--api-key-env", "UNSET_TEST_KEY"},
		"is not allowed": {"--live", "--model", "m", "--api", "other"},
	} {
		_, purposes, err := validateLive(t, "none", arguments...)
		if err == nil || !strings.Contains(err.Error(), want) || len(purposes) > 0 {
			t.Errorf("%q: %v, %q", arguments, err, purposes)
		}
	}
}
