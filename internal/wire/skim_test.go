package wire_test

import (
	"bytes"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/text/propertytest"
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

// textForms have each API's event of text, with places for a number and for the text's JSON.
var textForms = map[string]string{
	"chat":      `{"created":%d,"choices":[{"index":0,"delta":{"content":%s}}],"obfuscation":"x%[1]d"}`,
	"responses": `{"type":"response.output_text.delta","sequence_number":%d,"output_index":0,"delta":%s}`,
	"messages":  `{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%[2]s}}`,
	"gemini":    `{"candidates": [{"content": {"parts": [{"text": %[2]s}]}}]}`,
	"ollama":    `{"created_at":"%d","message":{"content":%s},"done":false}`,
}

var textValues = rapid.SliceOf(rapid.SampledFrom([]string{
	`"a"`, `"b"`, `"\"error\""`, `"\ud83d"`, `"é\n"`, `""`, `"\x"`, `"a","tool_calls":[{"function":{"name":"f"}}]`, `"a","error":"b"`, `null`,
}))

func TestSkimmingGivesWhatParsingGives(t *testing.T) {
	for _, api := range apis.All() {
		form, skimmed := textForms[api.Traits().Name], 0
		propertytest.Check(t, func(t *rapid.T) {
			counter := &parseCounter{Stream: api.NewStream()}
			quick, slow := wire.Skim(counter), api.NewStream()
			texts := textValues.Draw(t, "texts")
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

// transcript has the bytes of a stream, its texts, and whatever else its events added.
type transcript struct{ raw, text, others string }

func (s *transcript) add(raw []byte, p wire.Progress, err error) {
	s.raw += string(raw)
	for _, delta := range p.Texts {
		s.text += delta.Text
	}
	if err != nil || p.InCall || len(p.Calls) > 0 {
		s.others += fmt.Sprint(len(s.raw), p.InCall, p.Calls, err)
	}
}

func TestARunOfEventsGivesWhatEachOfThemGives(t *testing.T) {
	for _, api := range apis.All() {
		framing, runs := api.Traits().Framing, 0
		frames := []string{"data: %s\n\n", "data:%s\r\n\r\n", "data: %s\r\r", "event: message\ndata: %s\n\n"}
		if framing == (frame.Lines{}) {
			frames = []string{"%s\n", " %s\r\n"}
		}
		propertytest.Check(t, func(t *rapid.T) {
			var stream []byte
			framed := rapid.SampledFrom(frames).Draw(t, "frame")
			for i, text := range textValues.Draw(t, "texts") {
				stream = fmt.Appendf(stream, framed, fmt.Sprintf(textForms[api.Traits().Name], i, text))
			}
			var got, want transcript
			slow := api.NewStream()
			for _, e := range frame.Split(framing, stream) {
				p, err := slow.Read(e)
				want.add(e.Raw, p, err)
			}
			quick, events := wire.Skim(api.NewStream()), framing.NewReader(bytes.NewReader(stream), 1<<20)
			for e, end := events.Next(); end == nil; e, end = events.Next() {
				p, err := quick.Read(e)
				got.add(e.Raw, p, err)
				raw, p := quick.ReadRun(events, func(text string) bool { return text != "b" })
				got.add(raw, p, nil)
				runs += min(len(raw), 1)
			}
			if got != want {
				t.Fatalf("in runs: %q\none by one: %q", got, want)
			}
		})
		if runs == 0 {
			t.Errorf("%s: no run was read", api.Traits().Name)
		}
	}
}
