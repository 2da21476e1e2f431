package jsondoc

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"llmproxy/internal/text/propertytest"
)

// Strings are searched in words of eight bytes, so escapes are tried at every offset and across every seam.
func TestAStringIsReadAsEncodingJSONReadsIt(t *testing.T) {
	valid := []string{"a", "n", "plain words ", "é", "¢", "\x7f", `\n`, `\"`, `\\`, `\t`, `\/`, `\u00e9`, strings.Repeat("x", minDeferred)}
	faults := []string{"", "", "", `"`, `\`, `\x`, `\u12`, "\n", "\x1f", "\\\n"}
	pieces := rapid.SliceOf(rapid.SampledFrom(valid))
	propertytest.Check(t, func(t *rapid.T) {
		before, after := strings.Join(pieces.Draw(t, "before"), ""), strings.Join(pieces.Draw(t, "after"), "")
		inside := before + rapid.SampledFrom(faults).Draw(t, "fault") + after
		for shift := range 8 {
			body := []byte(`{"text":"` + strings.Repeat("-", shift) + inside + `"}`)
			var want struct{ Text string }
			wantErr := json.Unmarshal(body, &want)
			top, err := Parse(body)
			if (err == nil) != (wantErr == nil) {
				t.Fatalf("%s: got the error %v, want %v", body, err, wantErr)
			}
			text := top.Get("text").Text()
			if text.String() != want.Text || text.MaxLen() < len(want.Text) {
				t.Fatalf("%s: got %q of at most %d bytes, want %q", body, text, text.MaxLen(), want.Text)
			}
		}
	})
}
