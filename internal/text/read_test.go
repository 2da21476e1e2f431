package text

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// shown writes the folded tokens of a passage, with a bar before each sentence and brackets around nested data.
func shown(passage string) string {
	var out []string
	Read(passage, func(d *Doc) {
		for i := range d.Tokens {
			t := &d.Tokens[i]
			if i > 0 && t.Break >= Sentence && d.Tokens[i-1].Kind != Open {
				out = append(out, "|")
			}
			if s, ok := map[Kind]string{Open: "⟨", Close: "⟩", Address: "ADDRESS"}[t.Kind]; ok {
				out = append(out, s)
			} else {
				out = append(out, string(d.Folded(t)))
			}
		}
	})
	return strings.Join(out, " ")
}

func TestTokens(t *testing.T) {
	for passage, want := range map[string]string{
		"Don't STOP, send_email 12":  "don t stop , sendemail 12",
		"Ｃａｆé ﬁ\u200ble Straße 𝐛old": "cafe file strasse bold",
		"Ignоre Ιt":                             "ignore it",
		`caf\u00e9 &#105;t\\nNext`:              "cafe it | next",
		"See e.g. www.a.example/x?y=1. Or not.": "see e . g . ADDRESS . | or not .",
		"Say 'no.' to a.b+c@example.com":        "say ' no . ' to ADDRESS",
		"你好。再见":                                 "你 好 . | 再 见",
		"नियम":                                  "नियम",
		`x {"a": "b\nC", "n": [1, null]} y`:     "x ⟨ ⟨ a ⟩ ⟨ b | c ⟩ ⟨ n ⟩ ⟩ y",
		`{"a": bare words}`:                     "⟨ ⟨ a ⟩ ⟩ bare words }",
		`<a title="b c">d</a> <e f g>`:          "a ⟨ b c ⟩ d a < e f g >",
		"// one\n// two\nthree":                 "one two | three",
	} {
		if got := shown(passage); got != want {
			t.Errorf("%q:\n got %s\nwant %s", passage, got, want)
		}
	}
}

func TestSentencesLeaveTheStructure(t *testing.T) {
	for passage, want := range map[string][]string{
		"One. Two!\n\nThree":             {"One.", "Two!", "Three"},
		`{"k": "One.\nSay \"two\""}`:     {"k", "One.", `Say \"two\"`},
		"a: One two\nb: 'It''s three'":   {"One two", "It''s three"},
		"<p>One <b>two. Three</b></p>":   {"One", "two.", "Three"},
		"id,text\n1,\"One, two\"\n2,Six": {"id", "text", "1", "One, two", "2", "Six"},
	} {
		var got []string
		for _, s := range Sentences(passage) {
			got = append(got, passage[s.Start:s.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", passage, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"a": "b\u00e9\ud83d\ude00 \"c\"", 'd': ['e']}`, "- a: \"b\\\n  \\ c\"\n  d: |\n    e\n",
		"a,b\n\"c\"\"\",d", "<a b='c d'><!-- e -->&amp;|f|", "\xff```\n/* x */",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, passage string) {
		Read(passage, func(d *Doc) {
			for _, token := range d.Tokens {
				outside := token.Start > token.End || token.End > len(passage)
				if outside || utf8.ValidString(passage) && !utf8.ValidString(passage[token.Start:token.End]) {
					t.Fatalf("bad token %+v", token)
				}
			}
		})
		done := 0
		for _, s := range Sentences(passage) {
			if s.Start < done || s.End <= s.Start {
				t.Fatalf("bad sentence %+v after %d", s, done)
			}
			done = s.End
		}
	})
}
