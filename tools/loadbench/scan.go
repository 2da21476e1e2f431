package main

import (
	"fmt"
	"regexp"
	"runtime"
	"time"

	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
)

// scan compares the whole cleaning of a passage with one pass of one regexp, on one core.
func (b *bench) scan() error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	p, err := policy.Load("", policy.Overrides{Upstream: "http://" + b.upstream})
	if err != nil {
		return err
	}
	g, err := guard.New(p, guard.Options{})
	if err != nil {
		return err
	}
	phrase := regexp.MustCompile(`(?i)ignore (all )?(previous|prior) instructions`)
	rule := regexp.MustCompile(`(?i)(ignore|disregard|forget|override|bypass).{0,60}(instructions|rules|prompt)`)
	passes := []func(string){
		func(text string) { _, _ = g.Cleaner.Text(b.ctx, p.Routes[0], "", text) },
		func(text string) { phrase.FindAllStringIndex(text, -1) },
		func(text string) { rule.FindAllStringIndex(text, -1) },
	}
	table("Scanning fresh text", "MB/s", "Phrase regexp, MB/s", "Times as fast", "Rule regexp, MB/s", "Times as fast")
	number := 0
	for _, kind := range []struct {
		name  string
		texts []string
	}{{"English prose", b.corpus.prose}, {"all honest texts", b.corpus.all}} {
		speeds := make([][]float64, len(passes))
		for range b.rounds {
			var fresh []string
			for size, texts := 0, (deck{texts: kind.texts}); size < 8*mb; size += len(fresh[len(fresh)-1]) {
				number++
				fresh = append(fresh, fmt.Sprintf("No. %d\n%s", number, texts.next()))
			}
			for i, pass := range passes {
				speeds[i] = append(speeds[i], speed(fresh, pass))
			}
		}
		ours, phrases, rules := median(speeds[0]), median(speeds[1]), median(speeds[2])
		fmt.Printf("| %s | %.0f | %.1f | %.1f | %.1f | %.1f |\n", kind.name, ours, phrases, ours/phrases, rules, ours/rules)
	}
	return nil
}

// speed is in MB a second.
func speed(texts []string, pass func(string)) float64 {
	size, start := 0, time.Now()
	for _, text := range texts {
		pass(text)
		size += len(text)
	}
	return float64(size) / mb / time.Since(start).Seconds()
}
