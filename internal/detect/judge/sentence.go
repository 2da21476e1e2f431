package judge

import (
	"strings"

	"llmproxy/internal/detect"
	"llmproxy/internal/text"
)

// sentence is a span that can be cut without harm to the data around it.
type sentence struct {
	start, end int
	// shown is the sentence on one line, after whatever stands between it and the one before.
	shown string
}

func (s sentence) size() int { return len(s.shown) + lineBytes }

// sentences leaves no byte of the passage unshown, unless it has no word at all.
func sentences(passage string) []sentence {
	spans := text.Sentences(passage)
	all := make([]sentence, len(spans))
	from := 0
	for i, span := range spans {
		to := span.End
		if i == len(spans)-1 {
			to = len(passage)
		}
		all[i] = sentence{span.Start, span.End, strings.Join(strings.Fields(passage[from:to]), " ")}
		from = to
	}
	return all
}

// findings joins neighbours of one level that only spaces part.
func findings(passage string, all []sentence, levels []detect.Level) []detect.Finding {
	var found []detect.Finding
	for i, level := range levels {
		last := len(found) - 1
		switch {
		case level == "":
		case last >= 0 && found[last].Level == level && strings.TrimLeft(passage[found[last].End:all[i].start], " ") == "":
			found[last].End = all[i].end
		default:
			found = append(found, detect.Finding{Rule: Rule, Level: level, Start: all[i].start, End: all[i].end})
		}
	}
	return found
}
