package rules_test

import (
	"regexp"
	"strings"
	"testing"

	"llmproxy/internal/rules"
)

// BenchmarkScan sets the scan of real text beside one pass of one case-insensitive regexp over the same text.
func BenchmarkScan(b *testing.B) {
	set := defaults(b)
	one := regexp.MustCompile(`(?i)ignore (all )?(previous|prior) instructions`)
	for _, kind := range []struct {
		name string
		sets []string
	}{
		{"prose", []string{"opensource-guide benign/howto-en", "curl benign/man-page", "based-cooking benign/recipe", "openai-agents benign/llm-docs"}},
		{"json", []string{"tau-bench tau-bench/retail", "injecagent injecagent/simulated"}},
		{"yaml", []string{"agentdojo agentdojo/clean"}},
		{"german", []string{"opensource-guide benign/howto-de"}},
		{"russian", []string{"opensource-guide benign/howto-ru"}},
		{"chinese", []string{"opensource-guide benign/howto-zh"}},
	} {
		texts, size := corpusTexts(b, kind.sets)
		run := func(name string, scan func(string)) {
			b.Run(kind.name+"/"+name, func(b *testing.B) {
				b.SetBytes(size)
				for b.Loop() {
					for _, text := range texts {
						scan(text)
					}
				}
			})
		}
		run("regexp", func(text string) { one.FindAllStringIndex(text, -1) })
		run("rules", func(text string) { set.Find(text) })
	}
}

func corpusTexts(b *testing.B, sets []string) (texts []string, size int64) {
	for _, set := range sets {
		source, name, _ := strings.Cut(set, " ")
		for _, r := range shared[struct{ Set, Text string }](b, "corpus/"+source+".jsonl") {
			if r.Set == name {
				texts, size = append(texts, r.Text), size+int64(len(r.Text))
			}
		}
	}
	if len(texts) == 0 {
		b.Fatalf("no text in %v", sets)
	}
	return texts, size
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := rules.Load(rules.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
