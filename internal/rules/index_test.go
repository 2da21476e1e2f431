package rules

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/pattern"
)

// FuzzIndex checks that trying patterns only at their keys finds what trying each at every token does.
func FuzzIndex(f *testing.F) {
	set, err := Load(Options{})
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range set.files {
		examples := file.Examples.Injection
		for _, r := range file.Rules {
			examples = append(examples[:len(examples):len(examples)], r.Examples.Match...)
		}
		// The slow way tries every pattern at every token, so long seeds would leave no time to fuzz.
		for few := range slices.Chunk(examples, 3) {
			f.Add(strings.Join(few, "\n"))
			f.Add(strings.ReplaceAll(strings.Join(few, " and "), " the ", " *the* "))
		}
	}
	f.Fuzz(func(t *testing.T, passage string) {
		set.eachWindow(passage, true, func(s *window) {
			fast := map[pattern.Hit]bool{}
			for _, h := range s.Hits {
				fast[h] = true
			}
			for _, h := range s.MatchEverywhere() {
				if !fast[h] {
					t.Errorf("%s (%s) lost %q", h.Rule.ID, h.Rule.Language.Name, passage[s.Tokens[h.First].Start:s.Tokens[h.End-1].End])
				}
			}
		})
	})
}

// A user's file shares the languages that it does not touch. Its words must not take
// a word away from them, as "vorherigen" would from the stem "vorherig*".
func TestAUsersWordsWeakenNoOtherLanguage(t *testing.T) {
	base, err := Load(Options{})
	if err != nil {
		t.Fatal(err)
	}
	var examples, words []string
	for _, file := range base.files {
		examples = append(examples, file.Examples.Injection...)
	}
	for word := range strings.FieldsFuncSeq(strings.Join(examples, " "), func(r rune) bool { return !unicode.IsLetter(r) }) {
		words = append(words, word)
	}
	own := "version: 1\nconcepts:\n  own: " + strings.Join(words, ", ")
	set, err := Load(Options{Files: []detect.File{{Name: "own.yaml", Data: []byte(own)}}})
	if err != nil || len(examples) < 50 {
		t.Fatal(err, len(examples))
	}
	for _, example := range examples {
		if !set.isInjected(example) {
			t.Errorf("%q is no longer found", example)
		}
	}
	small, err := Load(Options{Files: []detect.File{{Name: "own.yaml", Data: []byte("version: 1\nconcepts:\n  own: frobnicate")}}})
	if err != nil || small.index.Languages["ru"] != base.index.Languages["ru"] ||
		small.index.Languages["en"] == base.index.Languages["en"] {
		t.Errorf("a small file should compile only its own language: %v", err)
	}
}
