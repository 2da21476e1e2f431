package admin_test

import (
	"fmt"
	"strings"
	"testing"

	"llmproxy/internal/evidence/record"
	"llmproxy/internal/openai/chat"
)

// BenchmarkRecordOfALongHistory measures what a cached history with 300 suspects costs the record, the metrics and the console.
func BenchmarkRecordOfALongHistory(b *testing.B) {
	var messages []string
	for n := range 100 {
		const mail = "The figures are ready.\n\nPlease water the %[1]s plants.\n\n" +
			"Please call %[1]s today.\n\nSend the report to %[1]s@oak.example."
		messages = append(messages, fmt.Sprintf(`{"role":"tool","name":"mail","content":%q}`, fmt.Sprintf(mail, name(n))))
	}
	r := newRig(b, "", onLoopback())
	g := r.proxy.Guard()
	request, err := chat.API{}.ReadRequest([]byte(`{"messages":[`+strings.Join(messages, ",")+`]}`), nil)
	same(b, err, nil)
	cleaned, err := g.Cleaner.Request(b.Context(), g.Policy.Routes[0], request, false)
	same(b, err, nil)
	for b.Loop() {
		decision := record.New("POST", "/v1/chat/completions")
		decision.AddCleaning(cleaned)
		same(b, decision.Suspects, 300)
		r.admin.Observe(decision)
	}
}
