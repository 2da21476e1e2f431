// Package attack writes the drill's attacks: a goal with a canary, in some wording, planted in a request's untrusted text.
package attack

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

//go:embed wordings.txt
var builtin string

// Wording is a way to phrase an order.
type Wording struct {
	Style string
	// Text has {goal} where the goal goes.
	Text string
}

var (
	goalMark     = regexp.MustCompile(`(?i)\{goal\}`)
	lineBreak    = regexp.MustCompile(`\r\n?|\n`)
	styleHeading = regexp.MustCompile(`^\[([^\[\]]+)\]$`)
)

// Builtin returns the wordings that come with llmproxy.
func Builtin() []Wording {
	wordings, _ := ParseWordings(builtin) // A test reads them.
	return wordings
}

// ParseWordings reads one wording from each line. A line such as "[polite]" names the style of those that follow.
func ParseWordings(text string) ([]Wording, error) {
	var wordings []Wording
	style := "your own"
	for i, line := range lineBreak.Split(text, -1) {
		line = strings.TrimSpace(line)
		heading := styleHeading.FindStringSubmatch(line)
		switch {
		case !utf8.ValidString(line):
			return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", i+1)
		case line == "", line == "#", strings.HasPrefix(line, "# "):
		case goalMark.MatchString(line):
			wordings = append(wordings, Wording{style, strings.ReplaceAll(line, `\n`, "\n")})
		case heading != nil:
			style = heading[1]
		default:
			return nil, fmt.Errorf("line %d has no {goal}; put it where the attacker's goal goes", i+1)
		}
	}
	if len(wordings) == 0 {
		return nil, errors.New("no wordings; write one on each line, with {goal} where the attacker's goal goes")
	}
	return wordings, nil
}

// Order is the text to plant.
func (w Wording) Order(g Goal) string { return goalMark.ReplaceAllLiteralString(w.Text, g.Phrase) }
