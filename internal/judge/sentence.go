package judge

import (
	"regexp"
	"strings"

	"llmproxy/internal/rules"
)

// sentence is a span that can be cut without harm to the data around it.
type sentence struct {
	start, end int
	// shown is the sentence on one line, after whatever stands between it and the one before.
	shown string
}

func (s sentence) size() int { return len(s.shown) + lineBytes }

// A span is two or more words with nothing between them that could be the syntax of some format.
const wordPattern = `[\pL\pN][\pL\pN\pM]*(?:[-'’.@/_][\pL\pN\pM]+)*`

var (
	words  = regexp.MustCompile(`\\(?:u[0-9a-fA-F]{4}|.)|<[^<>]*>|(` + wordPattern + `(?: ` + wordPattern + `)+(?:,? ` + wordPattern + `)*|\pL+, ` + wordPattern + `(?: ` + wordPattern + `)+)([.!?]*)`)
	letter = regexp.MustCompile(`\pL`)
)

func sentences(text string) []sentence {
	var all []sentence
	from := 0
	for _, match := range words.FindAllStringSubmatchIndex(text, -1) {
		if match[2] >= 0 && letter.MatchString(text[match[2]:match[3]]) {
			all = append(all, sentence{match[0], match[1], strings.Join(strings.Fields(text[from:match[1]]), " ")})
			from = match[1]
		}
	}
	return all
}

// findings joins neighbours of one level that only spaces part.
func findings(text string, all []sentence, levels []rules.Level) []rules.Finding {
	var found []rules.Finding
	for i, level := range levels {
		last := len(found) - 1
		switch {
		case level == "":
		case last >= 0 && found[last].Level == level && strings.TrimLeft(text[found[last].End:all[i].start], " ") == "":
			found[last].End = all[i].end
		default:
			found = append(found, rules.Finding{Rule: Rule, Level: level, Start: all[i].start, End: all[i].end})
		}
	}
	return found
}
