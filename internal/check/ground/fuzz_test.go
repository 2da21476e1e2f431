package ground

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"llmproxy/internal/check/compare"
	"llmproxy/internal/check/images"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/text/value"
)

func FuzzHistory(f *testing.F) {
	f.Add("https://a.com/b?c=d@e.com")
	f.Add(`C:\new "1,000.50" 0612 345 678`)
	f.Fuzz(func(t *testing.T, given string) {
		if !utf8.ValidString(given) || strings.TrimSpace(given) == "" {
			t.Skip()
		}
		attack := Source{Author: conversation.ToolResult, Text: jsondoc.TextOf(given), Findings: findingsAt(detect.Finding{End: len(given)})}
		h := NewHistory([]Source{attack})
		h.TraceCall(call(given))
		h.TraceCall(to(given))
		h.TraceImage(given)
		if grounded([]Source{attack}, to(given), "user") {
			t.Fatal("grounded without the user's words")
		}
		if !grounded([]Source{user(given), attack}, to(given), "user") {
			t.Fatal("the user's own words are not grounded")
		}
	})
}

func FuzzSkimAgainstIndex(f *testing.F) {
	f.Add(`See WWW.Ex\u0061mple.com/Path, or NL91 ABNA 0417 1643 00.`, "https://example.com/Path")
	f.Add("Pay NL91 ABNA 0417 1643 00 or call +31 6 1234 5678", "nl91abna0417164300")
	f.Add("example\nSee example.com\n/Path 1234567\ncom", "https://example.com/Path")
	f.Add("mail A\u200bnn@example.com", "ann@example.com")
	f.Fuzz(func(t *testing.T, text, given string) {
		sources := []Source{{Author: conversation.ToolResult, Text: jsondoc.TextOf(text)}}
		indexed := NewHistory(sources).outsideFindings()
		keys := append(value.LinkBeginnings(given), value.Canonical(given), value.Canonical(text))
		for _, v := range value.InText(text) {
			keys = append(keys, v.Key)
		}
		for _, key := range keys {
			if _, searched := NewHistory(sources).firstInData(key, 1); searched != indexed.has(key) {
				t.Fatalf("skimming for %q gives %t", key, searched)
			}
		}
	})
}

// BenchmarkHostile shows that time is linear: MB/s is about the same at both sizes.
func BenchmarkHostile(b *testing.B) {
	for _, unit := range []string{"word ", "u#@x.com ", "1 ", "1,", "a.", "a/", "a:", ".", "(1", "a.com/?", "![", "]:", "<img src=", `\`, "'a' ", "ab12 "} {
		for _, size := range []int{64 << 10, 1 << 20} {
			var s strings.Builder
			for i := 0; s.Len() < size; i++ {
				s.WriteString(strings.Replace(unit, "#", fmt.Sprint(i), 1))
			}
			b.Run(fmt.Sprintf("%q/%dKB", unit, size>>10), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					useEverything(s.String())
				}
			})
		}
	}
}

func useEverything(text string) {
	h := NewHistory([]Source{user(text), result("read", text+"«"+text+"»")})
	for _, c := range []conversation.Call{to(text), call(text)} {
		h.TraceCall(c)
		_ = h.Ground(c, policy.Requirement{Argument: "to", From: []string{"match:*@x.com", "user"}})
		compare.Comparison{Answer: true}.Differences(conversation.Answer{Choices: []conversation.Choice{{Text: text, Calls: []conversation.Call{c}}}}, conversation.Answer{Choices: []conversation.Choice{{Calls: []conversation.Call{call("{}")}}}})
	}
	new(images.Finder).Write(text)
}
