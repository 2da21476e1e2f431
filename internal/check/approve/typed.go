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
	approval = regexp.MustCompile(`(?i)approved?(?: code)?[^\pL\d]{0,3}(` + codePattern + `(?:(?:,| and|, and)? [a-z\d]{4}-[a-z\d]{4}\b)*)`)
	oneCode  = regexp.MustCompile(`(?i)\b` + codePattern)
	// quotation is text in quotation marks, in a fence, or on a line that starts with ">".
	quotation = regexp.MustCompile("(?s)```.*?(?:```|$)|" + `(?m:^ *>[^\n]*)|` +
		`"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|‘[^’]*’|\B'[^'\n]*'\B`)
	negation = regexp.MustCompile(`(?i)\b(?:no|not|nope|never|dont|cannot|without|refus(?:e|ed|ing)|reject(?:ed)?|deny|denied|` +
		`declined?|cancel|stop|wait|revoke|nein|nicht|non|pas|nee|niet|não|nie|nej|ikke|inte|jamais|nunca|nobody)\b|n['’]t\b`)
	// secondThoughts are the further words by which a later message takes an approval back.
	secondThoughts = regexp.MustCompile(`(?i)\b(?:actually|instead|abort|forget|leave|skip|hold|undo|mind|kidding|joking)\b`)
	// reported ends a text that introduces someone else's words, as the notice itself does.
	reported = regexp.MustCompile(`(?i)\b(?:reply|type|write|writes|wrote|say|says|said|reads|quote|example)[ ,:]*$`)
	// hedge matches the words that leave an approval open, or make it someone else's: a question, a condition, a doubt, a report.
	// Some count only at the start of a clause, since a reason may hold them too: "it is due tomorrow".
	hedge = regexp.MustCompile(`(?i)[?？¿]|\b(?:why|whether|should|shall|might|if|unless|until|but|` +
		`maybe|perhaps|possibly|probably|hardly|ignore|avoid|explain|translate|told|tells|asks|wants|says|said)\b|` +
		`(?:^|[,:;—–-]) *(?:only |for )?(?:wh(?:o|at|en|ich)|how|before|after|once|later|tomorrow)\b`)
	// speaker is the name that a chat program puts before a colon.
	speaker = regexp.MustCompile(`^ *(?:[\pL\d_.-]+(?: \p{Lu}[\pL.'-]*){0,2})?(?: ?\([^)]*\))? *$`)
	// retraction matches a sentence that takes back the one before it.
	retraction = regexp.MustCompile(`(?i)[.!] +(?:actually,? )?(?:no|nope|wait|cancel|stop)(?:[,.!]|$)`)
	// quotedCode and noTrouble look like a quotation and a negation, and are neither.
	quotedCode = regexp.MustCompile(`(?i)(approve:? )["“'](` + codePattern + `)["”']`)
	noTrouble  = regexp.MustCompile(`(?i)\bno (?:problem|worries)\b`)
	// mention is a chat program's way to name someone, or what it puts before a user's words.
	mention = regexp.MustCompile(`<at>[^<]*</at>|<[^>]{1,60}>|\[[^\]]{1,60}\]|@[\pL\d_.-]+|\d+(?::\d\d)+`)
	// willing says in several words what "yes" says in one.
	willing = regexp.MustCompile(`(?i)\b(?:i|we)(?:['’]d| would)? (?:want|like) to\b|\byou (?:can|may)\b`)
	// bareName is a name without a comma after it.
	bareName = regexp.MustCompile(`^ *\p{Lu}[a-z]+ $`)
	// nextRequest starts a further request, whose conditions are its own: "please, and tell me if it fails".
	nextRequest = regexp.MustCompile(`(?i)\b(?:and|then)\b[^?？]*$`)
	sentenceEnd = regexp.MustCompile(`[.!?] `)
	clauseEnd   = regexp.MustCompile(`[,:;—，、]| [-–] `)

	assent = strings.Fields(`yes yeah yep yup y ok okay sure fine good great right alright correct confirmed please thanks thank you
		go ahead do it i we hereby and also then now so that that's looks sounds is all bot ja oui sí si sim bitte да はい 好`)
	// joiners start the user's next request, and closers end the approval itself. Only these may follow a code in its own clause.
	joiners = strings.Fields("and then go approve")
	closers = strings.Fields("now for because please pls thanks thank thx")
	// reasonStarts may start a later clause of that sentence.
	reasonStarts = strings.Fields("it it's its that that's this he he's she she's they they're i we the all looks yes ok")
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
		isPast := strings.HasPrefix(strings.ToLower(line[match[0]:]), "approved") // "Eve approved" is a report.
		if negation.MatchString(line[:match[0]]) || !onlyAssents(before, !isPast) || !endsApproval(after) {
			break
		}
		for _, code := range oneCode.FindAllString(strings.ReplaceAll(line[match[2]:match[3]], " and ", ", "), -1) {
			codes = append(codes, strings.ToUpper(code[:4]+code[len(code)-4:]))
		}
		start = match[1]
	}
	return codes
}

// onlyAssents reports whether the words before "approve" leave it an approval. In its own clause, they must be no more than
// a name, a mention or a yes. The clauses before that may say anything but a doubt, such as who speaks and why.
// Before a colon, more than a name introduces someone else's words.
func onlyAssents(before string, mayNameAgent bool) bool {
	sentence := mention.ReplaceAllString(lastPiece(before, sentenceEnd), "")
	if reported.MatchString(before) || hedge.MatchString(sentence) || secondThoughts.MatchString(sentence) {
		return false
	}
	labels := strings.Split(sentence, ":")
	for _, label := range labels[:len(labels)-1] {
		if !speaker.MatchString(label) && !isAssent(label) {
			return false
		}
	}
	clause := lastPiece(sentence, clauseEnd)
	return isAssent(clause) || mayNameAgent && bareName.MatchString(clause)
}

func isAssent(clause string) bool {
	isOther := func(word string) bool { return !slices.Contains(assent, word) }
	return !slices.ContainsFunc(lowerWords(willing.ReplaceAllString(clause, "")), isOther)
}

// endsApproval reports whether the rest of a line leaves the approval before it standing.
func endsApproval(after string) bool {
	sentence := sentenceEnd.Split(after, 2)[0]
	isQuestion := strings.HasPrefix(after[len(sentence):], "?")
	if isQuestion || negation.MatchString(sentence) || retraction.MatchString(after) {
		return false
	}
	sentence = mention.ReplaceAllString(sentence, "")
	words := lowerWords(sentence)
	if len(words) == 0 || slices.Contains(joiners, words[0]) {
		return !strings.ContainsAny(sentence, "?？")
	}
	startsClause := len(lowerWords(clauseEnd.Split(sentence, 2)[0])) == 0
	mayFollow := slices.Contains(closers, words[0]) || startsClause && slices.Contains(reasonStarts, words[0])
	if next := nextRequest.FindStringIndex(sentence); next != nil {
		sentence = sentence[:next[0]]
	}
	return mayFollow && !hedge.MatchString(sentence) && !secondThoughts.MatchString(sentence)
}

func lastPiece(text string, separator *regexp.Regexp) string {
	pieces := separator.Split(text, -1)
	return pieces[len(pieces)-1]
}

func lowerWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
}

// takesBack reports whether a message may withdraw an approval in an earlier one.
func takesBack(text string) bool {
	return len(text) > longestLine || negation.MatchString(text) || secondThoughts.MatchString(text)
}
