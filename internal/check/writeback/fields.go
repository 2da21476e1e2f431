package writeback

import (
	"regexp"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
)

// keyBefore matches the end of the bytes before a string that is a member of an object.
var keyBefore = regexp.MustCompile(`("\w+")\s*:\s*"$`)

// amongFields is for a result that is a JSON value, as Gemini's are, so that each of its strings is a passage. It writes the
// record around passage i as JSON again, with text in that passage's place. It returns "" if the result has no other passage.
func amongFields(request *conversation.Conversation, i int, text string) string {
	const neighbours, longestKey = 16, 80
	var fields []string
	for j := max(0, i-neighbours); j <= min(i+neighbours, len(request.Passages)-1); j++ {
		p := &request.Passages[j]
		if !p.InSameResult(&request.Passages[i]) {
			continue
		}
		field := text
		if j != i {
			field = p.Text()
		}
		field = jsondoc.Quote(field)
		if key := keyBefore.FindSubmatch(request.Body[max(0, p.Source.Start-longestKey):p.Source.Start]); key != nil {
			field = "{" + string(key[1]) + ":" + field + "}"
		}
		fields = append(fields, field)
	}
	if len(fields) < 2 {
		return ""
	}
	return "[" + strings.Join(fields, ",") + "]"
}
