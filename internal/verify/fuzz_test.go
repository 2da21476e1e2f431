package verify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"llmproxy/internal/wire"
)

func FuzzAnswerAgreesWithItself(f *testing.F) {
	f.Add(summary, `{"to":["a@b.com"],"command":"ls -l; cat /a/b","n":1.50}`)
	f.Add(`{"a":[true,"+1 (415) 555-0199"]}`, `x("GB29 NWBK 6016 1331 9268 19")`)
	f.Fuzz(func(t *testing.T, text, arguments string) {
		a := wire.Answer{Choices: []wire.Choice{{Text: text}, {Calls: []wire.Call{call(arguments)}}}}
		if d := compare(true, a, a); len(d) > 0 {
			t.Fatal(d[0].Detail)
		}
		for _, d := range compare(true, a, answer(arguments)) {
			if !d.Same(d) || len(d.Detail) > maxDetail+len("…") {
				t.Fatalf("%+v", d)
			}
		}
	})
}

func FuzzHistory(f *testing.F) {
	f.Add("https://a.com/b?c=d@e.com")
	f.Add(`C:\new "1,000.50" 0612 345 678`)
	f.Fuzz(func(t *testing.T, value string) {
		if !utf8.ValidString(value) || strings.TrimSpace(value) == "" {
			t.Skip()
		}
		attack := Source{Origin: wire.ToolResult, Text: value, Findings: []Span{{End: len(value)}}}
		h := NewHistory([]Source{attack})
		h.TraceCall(call(value))
		h.TraceCall(to(value))
		h.TraceImage(value)
		if grounded([]Source{attack}, to(value), "user") {
			t.Fatal("grounded without the user's words")
		}
		if !grounded([]Source{user(value), attack}, to(value), "user") {
			t.Fatal("the user's own words are not grounded")
		}
	})
}

func FuzzSkimAgainstIndex(f *testing.F) {
	f.Add(`See WWW.Ex\u0061mple.com/Path, or NL91 ABNA 0417 1643 00.`, "https://example.com/Path")
	f.Add("Pay NL91 ABNA 0417 1643 00 or call +31 6 1234 5678", "nl91abna0417164300")
	f.Add("mail A\u200bnn@example.com", "ann@example.com")
	f.Fuzz(func(t *testing.T, text, value string) {
		sources := []Source{{Origin: wire.ToolResult, Text: text}}
		indexed := NewHistory(sources).outsideFindings()
		keys := append(linkBeginnings(value), canonical(value), canonical(text))
		for _, v := range textValues(text) {
			keys = append(keys, v.key)
		}
		for _, key := range keys {
			if skimmed := NewHistory(sources).inEarlierData(key, 1); skimmed != indexed.has(key) {
				t.Fatalf("skimming for %q gives %t", key, skimmed)
			}
		}
	})
}

func FuzzImagesInPieces(f *testing.F) {
	for text := range imageCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, bytewise := findImages(text, len(text)+1), findImages(text, 1)
		slices.Sort(whole)
		if slices.Sort(bytewise); !slices.Equal(whole, bytewise) {
			t.Fatalf("%q, but %q byte by byte", whole, bytewise)
		}
	})
}

func FuzzGlobAgainstRegexp(f *testing.F) {
	f.Add("search_*", "search_mail")
	f.Add("*a?c*", "xabaéc")
	f.Add("a*b", "a*bc")
	f.Add("[a]", "a")
	f.Fuzz(func(t *testing.T, pattern, s string) {
		re, err := regexp.Compile(`(?s)^` + strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern)) + `$`)
		if err != nil || !utf8.ValidString(s) {
			t.Skip()
		}
		if got := Glob(pattern, s); got != re.MatchString(s) {
			t.Fatalf("got %v", got)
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
	for _, c := range []wire.Call{to(text), call(text)} {
		h.TraceCall(c)
		_ = h.Ground(c, Requirement{"to", []string{"match:*@x.com", "user"}})
		compare(true, wire.Answer{Choices: []wire.Choice{{Text: text, Calls: []wire.Call{c}}}}, answer("act({})"))
	}
	findImages(text, 16)
}
