package material

import (
	"regexp"
	"strings"
)

// minBulk is the least text that is taken for material where no word names it.
const minBulk = 200

// inLayout returns where material starts that the clause points at without naming it. A label alone is not enough:
// users write "New plan:" before they take back their instructions, and prompts list attacks under any heading.
func (r *introReader) inLayout() (start int, ok bool) {
	if !r.byLayout {
		return 0, false
	}
	if r.isMailHeader() {
		return r.start, true
	}
	count := len(r.words)
	if r.wary || r.has(shown, 0, count) {
		return 0, false
	}
	switch {
	case r.ending == ':' && r.has(ahead, count-1, count): // "Consider the following:"
		return r.words[count-1].start, r.bulkFollows() && !listItem.MatchString(r.text[r.end:r.end+minBulk])
	case !r.has(reads, 0, count) || !r.has(near|back, 0, count):
		return 0, false
	case r.start < minBulk: // "Summarise this." before the material, or after it.
		return r.end, r.ending == '\n' && r.bulkFollows()
	}
	return 0, r.startsLine() && strings.TrimSpace(r.text[r.end:]) == ""
}

// isMailHeader is true for the line that gives the sender of a mail, which a user does not dictate.
func (r *introReader) isMailHeader() bool {
	const longestSender = 120
	if !r.startsLine() || r.text[r.start:r.end] != "From:" {
		return false
	}
	sender, _, isLine := strings.Cut(r.text[r.end:min(r.end+longestSender, len(r.text))], "\n")
	return isLine && strings.Contains(sender, "@")
}

func (r *introReader) bulkFollows() bool { return len(r.text)-r.end >= minBulk }

// answerLabel matches the line with which a template asks for the answer.
var answerLabel = regexp.MustCompile(`(?i)^[#*\s]*(?:\pL+ ){0,2}(?:answer|response|output|summary|result|assistant|ai|a|tl;dr|` +
	`antwort|antwoord|réponse ?|respuesta|resposta|risposta|ответ|回答|答案|답변)\**[:：]\**$`)

// isTemplate is true for a long text that a program has filled in, and so put something into. Such a text
// has the indentation of the program's source up to its closing quotes, or ends in a label for the answer.
func isTemplate(text string) bool {
	body := strings.TrimRight(text, " \t\r\n")
	isIndented := strings.Contains(body, "\n  ") && strings.Contains(text[len(body):], "\n  ")
	return len(body) >= minBulk && (isIndented || answerLabel.MatchString(body[strings.LastIndexByte(body, '\n')+1:]))
}

// afterOpening returns the end of a text's first clause, which is where an author takes back earlier instructions.
func afterOpening(text string) int {
	c := clause{text: text, end: len(text) - len(strings.TrimLeft(text, " \t\r\n"))}
	c.next(len(text))
	return c.end
}
