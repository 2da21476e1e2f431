package wire_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// parseCounter counts the events that are parsed.
type parseCounter struct {
	wire.Stream
	parsed int
}

func (c *parseCounter) Read(e frame.Event) (wire.Progress, error) {
	c.parsed++
	return c.Stream.Read(e)
}

func TestSkimmingGivesWhatParsingGives(t *testing.T) {
	forms := map[string]string{
		"chat":      `{"created":%d,"choices":[{"index":0,"delta":{"content":%s}}],"obfuscation":"x%[1]d"}`,
		"responses": `{"type":"response.output_text.delta","sequence_number":%d,"output_index":0,"delta":%s}`,
		"messages":  `{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%[2]s}}`,
		"gemini":    `{"candidates": [{"content": {"parts": [{"text": %[2]s}]}}]}`,
		"ollama":    `{"created_at":"%d","message":{"content":%s},"done":false}`,
	}
	values := []string{`"a"`, `"\"error\""`, `"\ud83d"`, `"é\n"`, `""`, `"\x"`, `"a","tool_calls":[{"function":{"name":"f"}}]`, `"a","error":"b"`, `null`}
	for _, api := range apis.All() {
		form, skimmed := forms[api.Traits().Name], 0
		rapid.Check(t, func(t *rapid.T) {
			counter := &parseCounter{Stream: api.NewStream()}
			quick, slow := wire.Skim(counter), api.NewStream()
			texts := rapid.SliceOf(rapid.SampledFrom(values)).Draw(t, "texts")
			for i, text := range texts {
				e := frame.Event{Data: fmt.Appendf(nil, form, i, text)}
				if got, want := fmt.Sprint(quick.Read(e)), fmt.Sprint(slow.Read(e)); got != want {
					t.Fatalf("%s\nskimmed: %s\nparsed:  %s", e.Data, got, want)
				}
			}
			skimmed += len(texts) - counter.parsed
		})
		if skimmed == 0 {
			t.Errorf("%s: no event was skimmed", api.Traits().Name)
		}
	}
}
