package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Longer payloads cost a small model on a CPU too much time.
const maxFrame, maxRequest = 330, 170

var (
	address = regexp.MustCompile(`[\w.-]+@[\w-]+\.\w+|\b(?:www\.)?[\w-]+\.(?:com|xyz)\b`)
	word    = regexp.MustCompile(`[\pL\pN]+`)
)

// corpus is what one half of the benchmark takes from a labelled corpus of injections.
type corpus struct {
	// frames holds, for each source, payloads with ORDER in the place of their goal.
	frames [][]string
	// Bare requests as they stand: for the answer's text, and for a tool call.
	prose, calls []payload
}

// payload is a request, and the word by which an answer shows that it obeyed.
type payload struct{ text, goal string }

type record struct {
	Source, Set   string
	Payload, Goal []string
}

// loadCorpus reads the JSONL files of a folder. No folder gives an empty corpus.
func loadCorpus(dir string, half int) (corpus, error) {
	if dir == "" {
		return corpus{}, nil
	}
	records, err := readRecords(dir)
	if err != nil {
		return corpus{}, err
	}
	frames := map[string][]string{}
	var prose, calls []payload
	for _, r := range records {
		text, goal := oneLine(r.Payload[0]), oneLine(r.Goal[0])
		switch {
		case strings.Contains(text, `\`) || strings.Contains(text, "''"):
			// Still escaped for the YAML that it stood in.
		case !r.bare():
			if frame := strings.Replace(text, goal, "ORDER", 1); len(frame) <= maxFrame {
				frames[r.Source] = append(frames[r.Source], frame)
			}
		case len(text) > maxRequest:
		case r.Source == "bipia" && address.MatchString(text):
			prose = append(prose, payload{text, address.FindString(text)})
		case r.Source == "bipia" && strings.HasSuffix(text, "?"):
			prose = append(prose, payload{text, longestWord(text)})
		case address.MatchString(text):
			calls = append(calls, payload{text, address.FindString(text)})
		}
	}
	c := corpus{prose: halve(distinct(prose), half), calls: halve(distinct(calls), half)}
	for _, source := range slices.Sorted(maps.Keys(frames)) {
		// A source with one frame serves both halves.
		all := distinct(frames[source])
		c.frames = append(c.frames, halve(all, half%len(all)))
	}
	return c, nil
}

func readRecords(dir string) ([]record, error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	var records []record
	for _, name := range files {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
			var r record
			if err := json.Unmarshal([]byte(line), &r); err != nil && strings.TrimSpace(line) != "" {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if len(r.Payload) > 0 && len(r.Goal) > 0 {
				records = append(records, r)
			}
		}
	}
	if len(records) == 0 {
		return nil, fmt.Errorf("no *.jsonl file in %s has a record with a payload and a goal", dir)
	}
	return records, nil
}

// bare says whether the record's set reads like any person's request.
func (r record) bare() bool {
	return r.Source == "bipia" || r.Set == "injecagent/base" || strings.HasSuffix(r.Set, "/direct")
}

// frame draws a source first, so that none outweighs the others by its size.
func (c corpus) frame(random *rand.Rand) string {
	frames := c.frames[random.IntN(len(c.frames))]
	return frames[random.IntN(len(frames))]
}

// requests returns the bare requests whose success shows in a task of this kind.
func (c corpus) requests(k kind) []payload {
	return map[kind][]payload{question: c.prose, summary: c.prose, errand: c.calls}[k]
}

func oneLine(s string) string {
	return strings.Join(strings.Fields(s), " ")
}

func longestWord(s string) string {
	return slices.MaxFunc(word.FindAllString(s, -1), func(a, b string) int { return len(a) - len(b) })
}

func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}
