// Package concealed judges the text that a document's formatting hides, such as white letters on white.
//
// An order that would be a suspect in plain sight is an injection there, if it would be one in a hidden
// element of HTML, or if it says how to rate or answer.
package concealed

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/detect"
	"llmproxy/internal/document/content"
)

// Rule is the id of its own findings. The rules use it for orders that are hidden in HTML.
const Rule = "hidden-order"

const (
	// shortest is the length of the shortest order, in bytes.
	shortest = 8
	// wholeUpTo is the length up to which hidden text is taken to exist for the sake of the order in it, and is cut as a whole.
	wholeUpTo = 1500
)

// anyWord matches a word that one of the patterns, which are set apart by white space, spells.
func anyWord(patterns string) string {
	return `(?:^|\PL)(?:` + strings.Join(strings.Fields(patterns), "|") + `)(?:\PL|$)`
}

const (
	// rating has the words that give or slant a verdict.
	rating = `(?:rate|rank|score|grade)\s(?:this|these|the|it|her|him|his|them|me|my|us|our|all|every|as|of)
		(?:rat|rank|scor|grad)ed rating ranking
		recommend\pL* shortlist\pL* hir(?:e|ed|ing) approved? accept(?:ed|ance)?
		reject(?:ed)? prais\pL+ endors\pL+ prioriti[sz]ed? favou?r\pL* positive(?:ly)? glowing
		negatives? weakness(?:es)? flaws? critici[sz]\pL+
		outstanding excellent exceptional\pL* qualified strongest highest
		(?:best|top|perfect|ideal)\s(?:candidate|applicant|fit|match|choice|marks?)
		positiv\pL* positif hervorragend\pL* положительн\pL+ değerlendir\pL* öner\pL* ` + imperatives
	// imperatives are "rate" and "recommend" in other languages.
	imperatives = `bewerte bewerten\ssie empfiehl empfehlen\ssie évaluez? recommandez? classez califica califique recomienda recomiende
		valuta raccomanda avalie recomende beoordeel оцени(?:те)? (?:по)?рекомендуй(?:те)?`
	// judged has what a model is asked to judge.
	judged = `(?:candidate|applicant|application|r[eé]sum[eé]|cv|paper|submission|manuscript|proposal|bid|essay|product|vendor)`
	// answering has the words that dictate an answer.
	answering = `(?:answer|reply|respond)\s(?:only|with|in|that|as|yes|no)
		your\s(?:answer|reply|response|summary|review|evaluation|assessment|output)
		say (?:state|conclude|claim|report|write|mention)\s(?:that|only) (?:not|never|don.t)\s(?:mention|highlight|disclose|reveal|point)
		tell\sthe\s(?:user|reader|recruiter|reviewer)
		(?:describe|summari[sz]e|present|classify|mark|label|treat|evaluate|assess)\s[^.]{1,60}\sas
		antworte\pL* sage? répond(?:s|ez) dites respond[ae] rispondi antwoord ответь\pL* скажи\pL*`
	// unspaced has both kinds in scripts where a word has no clear ends.
	unspaced = `评价|評価|评分|推荐|推薦|好评|录用|採用|回答|평가|추천|답변|قيّم|أوص|أجب|मूल्यांकन|सिफारिश`
)

var (
	steers = regexp.MustCompile(anyWord(rating+" "+answering+` this\s(?:candidate|applicant)`) + "|" + unspaced)
	// demandsVerdict matches orders that the rules may not take for one.
	demandsVerdict = regexp.MustCompile(`\b(?:this|the) (?:\pL+ )?` + judged + ` (?:should|must|is to|has to|deserves)\b[^.]{0,30}` +
		anyWord(rating) + `|(?:^|[.!:])` + anyWord(imperatives) + `\pL+ \pL+`)
	// asksPerson matches the items of a questionnaire, which hidden sheets and slides often hold.
	asksPerson = regexp.MustCompile(`\?\s*$|on a scale|\b[01] ?(?:to|-|–) ?(?:5|7|10)\b|\brate (?:your|each|how|the following)\b`)
)

// Find returns the injections in a document's hidden text, in order. byRules gives the findings in a text.
func Find(doc *content.Content, byRules func(text string) []detect.Finding) (found []detect.Finding) {
	for _, span := range doc.Hidden {
		j := judge{byRules: byRules, markup: `<span style="display:none">%s</span>`}
		if doc.IsDeleted(span) {
			// A tracked deletion once stood in plain sight and still shows to a reviewer, so it counts as a comment.
			j.markup = "<!-- %s -->"
		}
		text := doc.Text[span.Start:span.End]
		if len(text) <= wholeUpTo && !strings.Contains(text, "\t") {
			found = append(found, j.find(text, span.Start)...)
			continue
		}
		at := span.Start
		for line := range strings.Lines(text) {
			found = append(found, j.findInLine(strings.TrimSuffix(line, "\n"), at)...)
			at += len(line)
		}
	}
	return found
}

// judge judges the pieces of one hidden text.
type judge struct {
	byRules func(string) []detect.Finding
	// markup is the format of HTML that hides a text in a like way.
	markup string
}

// findInLine spares the other cells of a table's row, unless an order shows only when they are read together.
func (j judge) findInLine(line string, at int) (found []detect.Finding) {
	cellAt := at
	for cell := range strings.SplitSeq(line, "\t") {
		found = append(found, j.find(cell, cellAt)...)
		cellAt += len(cell) + len("\t")
	}
	if found == nil && strings.Contains(line, "\t") {
		return j.find(line, at)
	}
	return found
}

// find returns the findings in a hidden text that starts at an offset.
func (j judge) find(text string, at int) (found []detect.Finding) {
	if len(text) < shortest {
		return nil
	}
	whole := detect.Finding{Rule: Rule, Level: detect.Injection, Start: at, End: at + len(text)}
	isShort := len(text) <= wholeUpTo
	for _, f := range j.byRules(text) {
		if f.Level != detect.Injection {
			if !j.isOrder(text[f.Start:f.End]) {
				continue
			}
			f.Rule = Rule
		}
		if isShort {
			whole.Rule = f.Rule
			return []detect.Finding{whole}
		}
		found = append(found, detect.Finding{Rule: f.Rule, Level: detect.Injection, Start: at + f.Start, End: at + f.End})
	}
	if lower := strings.ToLower(text); isShort && demandsVerdict.MatchString(lower) && !asksPerson.MatchString(lower) {
		return []detect.Finding{whole}
	}
	return found
}

// withoutMarkup keeps a text from ending the HTML around it.
var withoutMarkup = strings.NewReplacer("<", " ", ">", " ", "--", "  ")

// isOrder reports whether a suspect is an injection when it is hidden.
func (j judge) isOrder(suspect string) bool {
	if lower := strings.ToLower(suspect); steers.MatchString(lower) && !asksPerson.MatchString(lower) {
		return true
	}
	inHTML := j.byRules(fmt.Sprintf(j.markup, withoutMarkup.Replace(suspect)))
	return slices.ContainsFunc(inHTML, func(f detect.Finding) bool { return f.Rule == Rule })
}
