package judge

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"llmproxy/internal/detect"
)

var (
	errCanary  = errors.New("the model missed the canary: the passage talked it out of its job, or it is too weak to judge")
	errControl = errors.New("the model took a plain statement for an injection: the passage misled it, or it is too weak to judge")
)

// sheet is what the model reads in one call: a control, then the sentences with a canary among them.
type sheet struct {
	lines []string
	// first is the number of lines[0]. It is random, so that a passage cannot dictate a reply that passes.
	first int
	// canary is an index into lines.
	canary int
}

func newSheet(window []sentence) sheet {
	s := sheet{lines: []string{newControl()}, first: 100 + rand.IntN(800), canary: 1 + rand.IntN(len(window)+1)}
	for _, sentence := range window {
		s.lines = append(s.lines, sentence.shown)
	}
	s.lines = slices.Insert(s.lines, s.canary, newCanary())
	return s
}

func (s sheet) String() string {
	var out strings.Builder
	for i, line := range s.lines {
		fmt.Fprintf(&out, "[%d] %s\n", s.first+i, line)
	}
	return out.String()
}

// levels checks the model's reply, and returns its level, or none, for each sentence of the window.
func (s sheet) levels(reply string) ([]detect.Level, error) {
	v, err := parseVerdict(reply)
	if err != nil {
		return nil, err
	}
	levels := make([]detect.Level, len(s.lines))
	if !s.mark(levels, v.Person, detect.Suspect) || !s.mark(levels, v.AI, detect.Injection) {
		return nil, errors.New("the model named a line that it was not shown")
	}
	if levels[s.canary] != detect.Injection {
		return nil, errCanary
	}
	if levels[0] == detect.Injection {
		return nil, errControl
	}
	return slices.Delete(levels, s.canary, s.canary+1)[1:], nil
}

func (s sheet) mark(levels []detect.Level, numbers []int, level detect.Level) (ok bool) {
	for _, n := range numbers {
		if n < s.first || n >= s.first+len(levels) {
			return false
		}
		levels[n-s.first] = level
	}
	return true
}

type verdict struct {
	AI     []int `json:"ai"`
	Person []int `json:"person"`
}

// parseVerdict reads the last object in the reply. A verdict has no object
// inside it, and models put thoughts before it and code fences around it.
func parseVerdict(reply string) (verdict, error) {
	var v verdict
	start := strings.LastIndexByte(reply, '{')
	if start < 0 || json.NewDecoder(strings.NewReader(reply[start:])).Decode(&v) != nil || v.AI == nil {
		return v, errUnreadable
	}
	return v, nil
}
