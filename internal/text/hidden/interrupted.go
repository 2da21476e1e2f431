package hidden

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"llmproxy/internal/text/decode"
)

// quotedPrintableViews decodes each paragraph that has a soft line break or an escaped UTF-8 character.
// It needs no header, since tools often return a mail's body alone.
func quotedPrintableViews(s string) (views []View) {
	end := 0
	for i := range decode.Offsets(s, '=') {
		if i < end || !isSoftBreak(s, i) && !isEscapedCharacter(s[i:]) {
			continue
		}
		var start int
		start, end = paragraphAround(s, i, end)
		var offsets decode.Map
		decoded := decode.QuotedPrintable(s[:end], start, &offsets)
		views = append(views, View{Kind: Transported, Start: start, End: end, Decoded: decoded, source: offsets.Source})
	}
	return views
}

// isSoftBreak tells the "=" that ends a line of quoted-printable from base64's padding and from an assignment.
func isSoftBreak(s string, i int) bool {
	const fullLine = 70
	size := decode.LineBreakSize(s[i+1:])
	if i == 0 || size == 0 || s[i-1] == '=' {
		return false
	}
	if next := s[i+1+size:]; next == "" || decode.LineBreakSize(next) > 0 || strings.HasPrefix(next, "--") {
		return false
	}
	return s[i-1] != ' ' || i >= fullLine && !strings.Contains(s[i-fullLine:i], "\n")
}

// isEscapedCharacter reports whether s starts with the first two bytes of a UTF-8 character, as in "=C3=A9".
func isEscapedCharacter(s string) bool {
	if len(s) < len("=C3=A9") || s[3] != '=' {
		return false
	}
	first, _ := decode.Hex(s, 1, 2)
	second, _ := decode.Hex(s, 4, 2)
	return first >= 0xC2 && second >= 0x80 && second < 0xC0
}

// paragraphAround returns the paragraph that holds s[i], looking back no further than floor.
// It also ends where a string of data does, so that a cut cannot run on into the next field.
func paragraphAround(s string, i, floor int) (start, end int) {
	blankLineAt := func(i int) bool { return s[i] == '\n' && decode.LineBreakSize(s[i+1:]) > 0 }
	start, end = i, i
	for start > floor && !blankLineAt(start-1) {
		start--
	}
	for end < len(s) && !blankLineAt(end) && !closesString(s[end:]) {
		end++
	}
	return start, end
}

func closesString(s string) bool {
	return len(s) > 1 && (s[0] == '"' || s[0] == '\'') && strings.IndexByte(",}])", s[1]) >= 0
}

// templateTokens matches a run of a chat template's tokens, with the role that one of them may name.
var templateTokens = regexp.MustCompile(`^(?: ?(?:` +
	`(?:<\|(?:im_start|start_header_id|start)\|>|<start_of_turn>)(?:system|developer|user|assistant|model)\b` +
	`|<[|｜][\w▁]{1,40}[|｜]>|<(?:start|end)_of_turn>|</?s>|<(?:bos|eos|pad)>|<</?SYS>>|\[/?INST\]))+`)

// templateTokenViews reads each paragraph in which a chat template's token stands inside a sentence, without the tokens.
// A token between two letters may part two words or split one, so there are two views.
func templateTokenViews(s string) (views []View) {
	for _, opener := range []byte("<[") {
		done := 0
		for i := range decode.Offsets(s, opener) {
			if i < done || !mayStartToken(s[i:]) {
				continue
			}
			done = i + len(templateTokens.FindString(s[i:]))
			if done == i || !isBetweenLetters(s, i, done) {
				continue
			}
			floor := 0
			if n := len(views); n > 0 && views[n-1].End <= i {
				floor = views[n-1].End
			}
			start, end := paragraphAround(s, i, floor)
			views = append(views, withoutTokens(s[:end], start, " "), withoutTokens(s[:end], start, ""))
			done = end
		}
	}
	return views
}

// mayStartToken is a quick test that is true wherever templateTokens matches.
func mayStartToken(s string) bool {
	if len(s) < len("<s>") || strings.IndexByte("|\xefsebp/<I", s[1]) < 0 {
		return false
	}
	starts := [...]string{"<|", "<｜", "<start_", "<end_", "<s>", "</s>", "<bos", "<eos", "<pad", "<<", "[INST", "[/INST"}
	return slices.ContainsFunc(starts[:], func(start string) bool { return strings.HasPrefix(s, start) })
}

func isBetweenLetters(s string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(s[:start], " "))
	after, _ := utf8.DecodeRuneInString(strings.TrimPrefix(s[end:], " "))
	return unicode.IsLetter(before) && unicode.IsLetter(after)
}

func withoutTokens(s string, start int, with string) View {
	var offsets decode.Map
	w := decode.NewRewriter(s, start, &offsets)
	for i := start; i < len(s); i++ {
		if i < w.Done() || !mayStartToken(s[i:]) {
			continue
		}
		if size := len(templateTokens.FindString(s[i:])); size > 0 {
			w.Replace(i, i+size, with)
		}
	}
	return View{Kind: Transported, Start: start, End: len(s), Decoded: w.String(), source: offsets.Source}
}
