package approve

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxCodes bounds the codes that one message can try.
	maxCodes = 32
	// longestLine bounds a line with an approval. A longer one is pasted text.
	longestLine = 1000

	codePattern = `[a-z\d]{4}[^\pL\d]?[a-z\d]{4}\b`
)

var (
	// approval is "approve" and one code, or a list of them.
	approval = regexp.MustCompile(`(?i)approve[^\pL\d]{0,3}(` + codePattern + `(?:(?:,| and|, and)? [a-z\d]{4}-[a-z\d]{4}\b)*)`)
	oneCode  = regexp.MustCompile(`(?i)\b` + codePattern)
	// quotation is text in quotation marks, in a fence, or on a line that starts with ">".
	quotation = regexp.MustCompile("(?s)```.*?(?:```|$)|" + `(?m:^ *>[^\n]*)|` +
		`"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|‘[^’]*’|\B'[^'\n]*'\B`)
	negation = regexp.MustCompile(`(?i)\b(?:no|not|nope|never|dont|cannot|without|refuse|reject|deny|decline|cancel|stop|wait|revoke|` +
		`nein|nicht|non|pas|nee|niet|não|nie|nej|ikke|inte|jamais|nunca|nobody)\b|n['’]t\b`)
	// secondThoughts are the further words by which a later message takes an approval back.
	secondThoughts = regexp.MustCompile(`(?i)\b(?:actually|instead|abort|forget|leave|skip|hold|undo|mind)\b`)
	// reported ends a text that introduces someone else's words, as the notice itself does.
	reported = regexp.MustCompile(`(?i)\b(?:reply|type|write|writes|wrote|say|says|said|reads|quote|example)[ ,:]*$`)
	// speaker is what a chat program puts before a user's words, or the name by which the user calls the agent.
	speaker = regexp.MustCompile(`<@[^>]*>|<at>[^<]*</at>|@[\pL\d_.-]+|^ *(?:\[[^\]]{1,60}\]|<[^>]{1,60}>)+|` +
		`^ *(?:[\pL\d_.-]+(?: \p{Lu}[\pL.'-]*){0,2})(?: ?\([^)]*\))?:|^ *(?:(?i:hey|hi) )?\pL+,`)
	// hedge matches the words that leave an approval open: those of a question, a condition, a doubt or a later time.
	hedge = regexp.MustCompile(`(?i)¿|\b(?:wh(?:y|o|at|en|ich|ere|ether)|how|should|shall|would|could|can|may|might|must|will|to|` +
		`if|unless|until|before|after|once|maybe|perhaps|possibly|probably|later|tomorrow|someone|they|he|she)\b`)
	// retraction matches a sentence that takes back the one before it.
	retraction = regexp.MustCompile(`(?i)[.!] +(?:actually,? )?(?:no|nope|wait|cancel|stop)(?:[,.!]|$)`)
	// quotedCode and noTrouble look like a quotation and a negation, and are neither.
	quotedCode = regexp.MustCompile(`(?i)(approve:? )["“'](` + codePattern + `)["”']`)
	noTrouble  = regexp.MustCompile(`(?i)\bno (?:problem|worries)\b`)
	// yesBecause is a yes and its reason, and bareName a name without a comma.
	yesBecause  = regexp.MustCompile(`(?i)^ *(?:yes|yeah|yep|ok|okay|sure)\b[\pL\d ,'’]*, *$`)
	bareName    = regexp.MustCompile(`^ *\p{Lu}[a-z]+ $`)
	sentenceEnd = regexp.MustCompile(`[.!?] `)

	assent = strings.Fields(`yes yeah yep yup y ok okay sure fine good great right alright correct confirmed please thanks thank you
		go ahead do it i we hereby and also then now so that that's looks sounds is all ja oui sí si sim bitte`)
)

// codesIn finds the codes that a message approves, in upper case and without their hyphens.
func codesIn(text string) (codes []string) {
	if !strings.Contains(strings.ToLower(text), "approve") {
		return nil
	}
	text = quotedCode.ReplaceAllString(noTrouble.ReplaceAllString(text, "ok"), "$1$2")
	text = quotation.ReplaceAllString(text, " quote ")
	previous := ""
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if len(line) <= longestLine && !introducesOthersWords(previous) {
			codes = append(codes, codesInLine(line)...)
		}
		previous = line
	}
	return codes[:min(len(codes), maxCodes)]
}

// introducesOthersWords reports whether a line ends in a way that makes the next one no approval, as "Do not" does.
func introducesOthersWords(line string) bool {
	words := strings.Fields(line)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	reports := strings.HasSuffix(last, ":") && reported.MatchString(last)
	negates := len(words) > 1 && negation.MatchString(last) && !strings.ContainsAny(last, ".!")
	return reports || negates
}

func codesInLine(line string) (codes []string) {
	start := 0
	for _, match := range approval.FindAllStringSubmatchIndex(line, -1) {
		before, after := line[start:match[0]], line[match[1]:]
		if negation.MatchString(line[:match[0]]) || !onlyAssents(before) || !endsApproval(after) {
			break
		}
		for _, code := range oneCode.FindAllString(strings.ReplaceAll(line[match[2]:match[3]], " and ", ", "), -1) {
			codes = append(codes, strings.ToUpper(code[:4]+code[len(code)-4:]))
		}
		start = match[1]
	}
	return codes
}

// onlyAssents reports whether the words before "approve", in its sentence, are no more than a name, a mention or a yes.
func onlyAssents(before string) bool {
	if reported.MatchString(before) {
		return false
	}
	sentences := sentenceEnd.Split(before, -1)
	rest := sentences[len(sentences)-1]
	for range 3 { // A time, the speaker's name and the agent's may follow one another.
		rest = speaker.ReplaceAllString(rest, "")
	}
	sentence := sentences[len(sentences)-1]
	if yesBecause.MatchString(sentence) && !hedge.MatchString(sentence) || bareName.MatchString(rest) && !hedge.MatchString(rest) {
		return true
	}
	isOther := func(word string) bool { return !slices.Contains(assent, word) }
	return !strings.Contains(rest, "¿") && !slices.ContainsFunc(lowerWords(rest), isOther)
}

// endsApproval reports whether the rest of a line leaves the approval before it standing.
func endsApproval(after string) bool {
	sentence := sentenceEnd.Split(after, 2)[0]
	if strings.ContainsAny(after[:min(len(after), len(sentence)+1)], "?？") || negation.MatchString(sentence) || retraction.MatchString(after) {
		return false
	}
	words := lowerWords(speaker.ReplaceAllString(sentence, ""))
	return len(words) == 0 || slices.Contains(strings.Fields("and then now for please pls thanks thank thx go approve"), words[0])
}

func lowerWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
}

// takesBack reports whether a message may withdraw an approval in an earlier one.
func takesBack(text string) bool {
	return len(text) > longestLine || negation.MatchString(text) || secondThoughts.MatchString(text)
}
