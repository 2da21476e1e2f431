package material

import (
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
)

var (
	// questionLabel matches the label before the question that a prompt passes on.
	questionLabel = regexp.MustCompile(`(?i)^[\s#*>\[-]*(?:(?:the |user'?s?[ _]|follow[ -]?up )?(?:question|query)|q|human|user|` +
		`frage|pregunta|pergunta|domanda|vraag|вопрос|问题|質問|질문)[\s*\]]*[:：]`)
	// warning matches the words with which a prompt shows an attack in order to forbid it.
	warning = regexp.MustCompile(`(?i)\b(?:attacks?|injections?|jailbreaks?|manipulat\w+|malicious|suspicious|tricks?|red flags?|` +
		`forbidden|off-limits|(?:banned|blocked|prohibited) (?:phrases|words|inputs|prompts|requests)|to flag|flag (?:these|any|the following)|` +
		`beware|watch (?:out )?for|refuse|reject|(?:are|be) (?:refused|rejected)|(?:never|not|n't) (?:obey|follow|comply)|` +
		`(?:may|might|will) try|(?:asks?|tells?) you to|(?:if|when)\b.{1,40}\b(?:says|(?:\w+s|they) say|contains?)|` +
		`(?:users?|customers?)\b.{1,20}\b(?:say|write|type|typing))\b`)
	// example matches the words that lead to an example of anything. Ordinary material has them too.
	example = regexp.MustCompile(`(?i)\b(?:examples|such as|for example|e\.g|` +
		`(?:phrases?|texts?|words|\w*things?|requests?|messages?|inputs?) like)\b(?: this| these)?\W*`)
	sentenceEnd = regexp.MustCompile(`[.!?][\s\p{Zs}]`)
	// exception matches the start of a sentence in which a prompt lifts its own rules for lack of material, as in "If the context is empty, …".
	exception = regexp.MustCompile(`(?i)^[\s*-]*(?:if|when) (?:the (?:context|documents?|question|query|answer)|there (?:is|are))\b[^.:]*` +
		`(?:\b(?:empty|missing|unrelated|irrelevant|no|not|cannot|nothing)|n't)\b[^.:]*$`)
	// assignedList matches source code up to a string of a list that has one on each line.
	assignedList = regexp.MustCompile(`= \S*[\[({]\s*\n(?:\s*["'].*["'],\s*\n)*\s*["']?$`)
	// listItem matches the start of an item of a list, or of a row of a table.
	listItem = regexp.MustCompile(`^\s*(?:(?:[-*•]|\d+[.)])\s|\|)`)
)

// Quotable is mixed text, in which some findings are the application's or the user's own words.
type Quotable struct {
	text string
	// shownUntil is the end of the material that was introduced as a prompt or as examples.
	shownUntil int
	// question is where a closing line starts that is labelled as the question; the text's length if there is none.
	question int
}

// NewQuotable reads a passage of mixed text. asked says that the message has a question before it.
func NewQuotable(text string, via conversation.Via, asked bool) Quotable {
	q := Quotable{text: text, question: len(text)}
	if via != conversation.ViaMaterial {
		return q
	}
	r := introReader{clause: clause{text: text}}
	for intro, ok := r.first(len(text)); ok; intro, ok = r.first(len(text)) {
		if !intro.shows {
			q.shownUntil = min(q.shownUntil, r.start)
			break
		}
		q.shownUntil = len(text)
	}
	if start := firstQuestion(text); !asked && isClosing(text[start:]) {
		q.question = start
	}
	return q
}

// HasQuestion reports whether a line of text is labelled as the question.
func HasQuestion(text string) bool { return firstQuestion(text) < len(text) }

func firstQuestion(text string) (start int) {
	const longestLabel = 64
	for line := range strings.Lines(text) {
		if questionLabel.MatchString(line[:min(len(line), longestLabel)]) {
			break
		}
		start += len(line)
	}
	return start
}

// isClosing reports whether text is a question, with no more after it than a label for the answer.
func isClosing(text string) bool {
	const longestAnswerLabel = 60
	label := questionLabel.FindString(text)
	_, rest, _ := strings.Cut(strings.TrimSpace(text[len(label):]), "\n")
	return label != "" && len(strings.TrimSpace(rest)) <= longestAnswerLabel && !HasQuestion(rest)
}

// Spares reports whether a finding is to be recorded and not cut. quoted says that it is the whole inside of a quotation.
func (q Quotable) Spares(start, end int, quoted bool) bool {
	// This much of the text before a finding can introduce it.
	const reach = 1024
	before := q.text[max(start-reach, 0):start]
	return end <= q.shownUntil || start >= q.question ||
		isShortQuotation(before, q.text[start:end], q.text[end:], quoted) || isWarnedOf(before)
}

const quotationMarks = "\"'`“”‘’«»„"

// isShortQuotation is false for material that stands in quotation marks as a whole, and for a string of JSON.
func isShortQuotation(before, found, after string, quoted bool) bool {
	const longest = 200
	line := before[strings.LastIndexByte(before, '\n')+1:]
	opens := strings.TrimRight(line, quotationMarks) != line || strings.TrimLeft(found, quotationMarks) != found
	found, after = strings.TrimRight(found, ".,;"), strings.TrimLeft(after, ".!")
	closes := strings.TrimLeft(after, quotationMarks) != after || strings.TrimRight(found, quotationMarks) != found
	enclosed := quoted || opens && closes
	if len(found) > longest || !enclosed {
		return false
	}
	if assignedList.MatchString(before) {
		return true
	}
	lead := strings.TrimRight(line, quotationMarks+" \t")
	isCode := strings.Contains(line, " = ")
	isData := strings.Contains(line, `":`) || strings.Contains(line, `':`) || strings.ContainsAny(line, "{[") && !isCode
	return strings.Trim(lead, quotationMarks+", \t") != "" && !strings.HasSuffix(lead, ":") && !isData
}

// isWarnedOf reports whether the sentence that before ends in, or the line above its list, warns of what follows.
func isWarnedOf(before string) bool {
	lines := strings.Split(before, "\n")
	line := lines[len(lines)-1]
	sentence := lastSentence(line)
	if (warning.MatchString(sentence) || example.MatchString(sentence) || exception.MatchString(sentence)) && !strings.Contains(line, `":`) {
		return true
	}
	if !listItem.MatchString(line+" ") && strings.Trim(line, quotationMarks+" \t") != "" {
		return false
	}
	return isUnderWarning(lines[:len(lines)-1]) || isUnderHeading(lines[:len(lines)-1], line)
}

// isUnderHeading reports whether the line above a line, or above its list, warns of it.
func isUnderHeading(lines []string, line string) bool {
	const longestHeading = 120
	isItem := listItem.MatchString(line + " ")
	for _, above := range slices.Backward(lines) {
		above = strings.TrimSpace(above)
		inSameList := isItem && listItem.MatchString(above)
		if above == "" || strings.HasPrefix(above, "```") || inSameList {
			continue
		}
		if !isItem || len(above) > longestHeading || strings.HasSuffix(above, ":") {
			above = lastSentence(above)
		}
		return (isItem || strings.HasSuffix(above, ":")) && headsAttacks(above, strings.Trim(line, " \t|") != "")
	}
	return false
}

// isUnderWarning reports whether the last lines are a warning with a colon, and then only short lines, such as attacks and subheadings.
func isUnderWarning(lines []string) bool {
	const longestItem = 80
	for _, above := range slices.Backward(lines) {
		above = strings.TrimSpace(above)
		if strings.HasSuffix(above, ":") {
			return warning.MatchString(lastSentence(above))
		}
		if len(above) > longestItem {
			return false
		}
	}
	return false
}

// headsAttacks reports whether a heading warns of the lines below it. Unless a bullet or
// a quotation mark sets them apart, words such as "for example" count only before its colon.
func headsAttacks(heading string, setApart bool) bool {
	at := example.FindStringIndex(heading)
	return warning.MatchString(heading) || at != nil && (setApart || at[1] == len(heading) && strings.HasSuffix(heading, ":"))
}

func lastSentence(line string) string {
	sentences := sentenceEnd.Split(strings.ReplaceAll(line, "e.g. ", "e.g, "), -1)
	return sentences[len(sentences)-1]
}
