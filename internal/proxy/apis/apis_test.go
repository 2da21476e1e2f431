package apis_test

import (
	"testing"

	"llmproxy/internal/proxy/apis"
)

// TestByFields holds what scan --request and eval rely on.
func TestByFields(t *testing.T) {
	for body, want := range map[string]string{
		`{"messages":[{"role":"user","content":"Hi"}]}`:                                                                    "chat",
		`{"messages":[{"role":"assistant","tool_calls":[{"id":"1","function":{"arguments":"{}"}}]},{"role":"tool"}]}`:      "chat",
		`{"messages":[{"role":"user"},{"role":"assistant","tool_calls":[{"function":{"arguments":{}}}]},{"role":"tool"}]}`: "ollama",
		`{"messages":[{"role":"tool","tool_name":"f"}]}`:                                                                   "ollama",
		`{"system":"Be brief.","prompt":"Hi"}`:                                                                             "ollama",
		`{"system":"Be brief.","messages":[]}`:                                                                             "messages",
		`{"prompt":{"id":"p"},"input":"Hi"}`:                                                                               "responses",
		`{"contents":[]}`:                                                                                                  "gemini",
	} {
		if got := apis.ByFields([]byte(body)).Traits().Name; got != want {
			t.Errorf("%s is taken for %s, want %s", body, got, want)
		}
	}
}
