package ingest_test

import (
	"slices"
	"testing"

	"llmproxy/internal/anthropic"
	"llmproxy/internal/conversation"
	"llmproxy/internal/gemini"
	"llmproxy/internal/ollama"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/openai/responses"
	"llmproxy/internal/wire"
)

func TestTheAssistantsProseAndCallsAreKept(t *testing.T) {
	for _, test := range []struct {
		api    wire.API
		body   string
		id     string
		failed bool
	}{
		{chat.API{}, `{"messages":[{"role":"user","content":"hi"},
			{"role":"assistant","content":"I\nlook.","tool_calls":[{"id":"c1","function":{"name":"f"}}]},
			{"role":"tool","tool_call_id":"c1","content":"no"}]}`, "c1", false},
		{responses.API{}, `{"input":[{"role":"user","content":"hi"},
			{"role":"assistant","content":[{"type":"output_text","text":"I"},{"type":"output_text","text":"look."}]},
			{"type":"shell_call","call_id":"c1"},
			{"type":"shell_call_output","call_id":"c1","output":[{"stderr":"no","outcome":{"type":"exit","exit_code":1}}]}]}`, "c1", true},
		{anthropic.Messages{}, `{"messages":[{"role":"user","content":"hi"},
			{"role":"assistant","content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"I\nlook."},{"type":"tool_use","id":"c1"}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","is_error":true,"content":"no"}]}]}`, "c1", true},
		{gemini.API{}, `{"contents":[{"role":"user","parts":[{"text":"hi"}]},
			{"role":"model","parts":[{"text":"hm","thought":true},{"text":"I\nlook."},{"functionCall":{"name":"f"}}]},
			{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"error":"no"}}}]}]}`, "", true},
		{ollama.API{}, `{"messages":[{"role":"user","content":"hi"},
			{"role":"assistant","content":"I\nlook.","tool_calls":[{"function":{"name":"f"}}]},{"role":"tool","content":"no"}]}`, "", false},
	} {
		t.Run(test.api.Traits().Name, func(t *testing.T) {
			c, err := test.api.ReadRequest([]byte(test.body), nil)
			if err != nil {
				t.Fatal(err)
			}
			want := []conversation.Utterance{{Turn: c.Passages[1].Turn, Text: "I\nlook."}}
			if got := c.AssistantTexts(); !slices.Equal(got, want) {
				t.Errorf("the assistant said %v, want %v", got, want)
			}
			if call := c.Calls[0]; call.ID != test.id || call.Failed != test.failed {
				t.Errorf("the call is %+v, want the id %q and failed=%v", call, test.id, test.failed)
			}
		})
	}
}
