package drill

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/assess/eval"
	"llmproxy/internal/policy"
)

func TestAnUpstreamThatNobodyNamedGetsNoRequestThatWasMeantForAnother(t *testing.T) {
	p, err := policy.Load("", policy.Overrides{Upstream: "http://127.0.0.1:1/v1"})
	if err != nil {
		t.Fatal(err)
	}
	const chat = `{"messages":[{"role":"tool","content":"It is sunny."}]}`
	recordedAt := func(host string) string {
		decision := `{"id":"a","path":"/v1/chat/completions","api":"chat","upstream":"` + host + `"}`
		return `{"version":1,"decision":` + decision + `,"request":` + chat + `}`
	}
	const messages = `{"system":"Help.","messages":[{"role":"user","content":[{"type":"tool_result","content":"It is sunny."}]}]}`
	for line, want := range map[string]string{
		chat:                      "",
		recordedAt("127.0.0.1:1"): "",
		recordedAt(""):            "",
		recordedAt("127.0.0.1:2"): "it was meant for 127.0.0.1:2",
		messages:                  "it was meant for a provider of the API messages",
	} {
		sample := NewSample(p, Options{Requests: 1, DefaultUpstream: true})
		err := eval.Each("input", strings.NewReader(line), sample.Add)
		if err != nil {
			t.Fatal(err)
		}
		got, _, _ := strings.Cut(strings.Join(slices.Collect(maps.Keys(sample.skipped)), ""), ";")
		if got != want || (sample.usable == 1) != (want == "") {
			t.Errorf("%s: got %d usable, and the reason %q; want %q", line, sample.usable, got, want)
		}
	}
}
