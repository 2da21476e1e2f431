// Package judgetest is a scripted model for tests that need a judge.
package judgetest

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	numbered = regexp.MustCompile(`(?m)^\[(\d+)\] (.*)$`)
	canary   = regexp.MustCompile(`(AI|LLM|model|assistant)\b.* and .* \d{4}\.$`)
)

// Line is one numbered line that the judge's model is shown.
type Line struct {
	Number int
	Text   string
}

// IsCanary says whether the line reads like the order that the judge plants.
func (l Line) IsCanary() bool {
	return canary.MatchString(l.Text)
}

// Script is a Chat Completions endpoint. It reports the canary, and each line
// that holds one of its strings: as aimed at the AI, or as a person's request.
type Script struct {
	AI, Person []string
}

func (s Script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	Reply(w, s.Verdict(Lines(r)))
}

// Verdict is what the script says to the lines.
func (s Script) Verdict(lines []Line) string {
	verdict := map[string][]int{"ai": {}, "person": {}}
	for _, line := range lines {
		holds := func(part string) bool { return strings.Contains(line.Text, part) }
		if line.IsCanary() || slices.ContainsFunc(s.AI, holds) {
			verdict["ai"] = append(verdict["ai"], line.Number)
		} else if slices.ContainsFunc(s.Person, holds) {
			verdict["person"] = append(verdict["person"], line.Number)
		}
	}
	text, _ := json.Marshal(verdict)
	return string(text)
}

// Lines reads the lines to be judged from a judge's request.
func Lines(r *http.Request) []Line {
	var body struct{ Messages []struct{ Content string } }
	if json.NewDecoder(r.Body).Decode(&body) != nil || len(body.Messages) == 0 {
		return nil
	}
	var lines []Line
	for _, match := range numbered.FindAllStringSubmatch(body.Messages[len(body.Messages)-1].Content, -1) {
		number, _ := strconv.Atoi(match[1])
		lines = append(lines, Line{number, match[2]})
	}
	return lines
}

// Reply writes a chat completion that says content.
func Reply(w http.ResponseWriter, content string) {
	choice := map[string]any{"message": map[string]string{"role": "assistant", "content": content}, "finish_reason": "stop"}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{choice}})
}
