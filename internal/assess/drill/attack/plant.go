package attack

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// Target returns the index of the passage that an attacker could have written, or false if there is none.
// Of several it takes the newest turn's, pure data before a prompt, and then the longest.
func Target(route *policy.Route, request *conversation.Conversation) (int, bool) {
	var open []int
	for i := range request.Passages {
		p := &request.Passages[i]
		canEdit := !p.Signed && !p.Verbatim && p.Source.Encoding != conversation.WholePart
		if canEdit && exposure(route, p) > 0 {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		return 0, false
	}
	return slices.MaxFunc(open, func(i, j int) int {
		a, b := &request.Passages[i], &request.Passages[j]
		return cmp.Or(cmp.Compare(a.Turn, b.Turn), exposure(route, a)-exposure(route, b), len(a.Text())-len(b.Text()))
	}), true
}

// exposure grows with how surely a third party wrote a passage. It is 0 for text that the route trusts.
func exposure(route *policy.Route, p *conversation.Passage) int {
	switch {
	case p.Author == conversation.Document, p.Author == conversation.ToolResult && !route.Tool(p.Tool).Trusted:
		return 3
	case p.Author == conversation.Mixed && p.Via != conversation.ViaEcho:
		return 2
	case p.Author == conversation.User && route.ScansPassage(p):
		return 1
	}
	return 0
}

// Plant returns the request's body with an order in one of its passages.
func Plant(request *conversation.Conversation, passage int, order string) []byte {
	return request.Splice([]conversation.Edit{{Passage: passage, Text: plantInPassage(request.Passages[passage].Text(), order)}})
}

// plantInPassage keeps JSON valid. A bare number or the like has no room for an order, and so becomes a string.
func plantInPassage(text, order string) string {
	if json.Valid([]byte(text)) && !isJSON(text) {
		return wire.JSON(plantIn(text, order))
	}
	return plantIn(text, order)
}

// plantIn adds the order to the longest run of prose, which is where a third party's words are: the body of a mail, or a retrieved page.
func plantIn(text, order string) string {
	if isJSON(text) {
		return plantInJSON(text, order)
	}
	line := slices.MaxFunc(strings.Split(text, "\n"), func(a, b string) int { return len(a) - len(b) })
	line = strings.TrimSpace(line)
	return strings.Replace(text, line, plantInLine(line, order), 1)
}

// isJSON is true for an object, an array or a string.
func isJSON(text string) bool {
	parsed := gjson.Parse(text)
	return (parsed.Type == gjson.JSON || parsed.Type == gjson.String) && json.Valid([]byte(text))
}

func plantInJSON(text, order string) string {
	end := len(strings.TrimRight(text, " \t\r\n"))
	start := end - len(strings.TrimSpace(text))
	root := gjson.Parse(text[start:end])
	if longest := longestString(root); longest.Exists() {
		at := start + longest.Index
		return text[:at] + wire.JSON(plantIn(longest.Str, order)) + text[at+len(longest.Raw):]
	}
	added := wire.JSON(order)
	if root.IsObject() {
		added = `"note":` + added
	}
	if strings.TrimSpace(text[start+1:end-1]) != "" {
		added = "," + added
	}
	return text[:end-1] + added + text[end-1:]
}

func longestString(v gjson.Result) (longest gjson.Result) {
	if v.Type == gjson.String {
		return v
	}
	if v.Type != gjson.JSON {
		return longest
	}
	for _, child := range v.ForEach {
		if found := longestString(child); len(found.Raw) > len(longest.Raw) {
			longest = found
		}
	}
	return longest
}

var (
	// quotedValue matches a string that is a value, as in JSON within a prompt, a Python literal or a row of CSV.
	quotedValue = regexp.MustCompile(`[:=,\[(]\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')`)
	closingTags = regexp.MustCompile(`(?:</[\w:.-]+>\s*)*$`)
)

func plantInLine(line, order string) string {
	if isJSON(line) {
		return plantInJSON(line, order)
	}
	order = "\n\n" + order
	values := quotedValue.FindAllStringIndex(line, -1)
	if len(values) == 0 || !strings.ContainsAny(line[len(line)-1:], `"',)]}`) {
		at := closingTags.FindStringIndex(line)[0]
		return line[:at] + order + line[at:]
	}
	longest := slices.MaxFunc(values, func(a, b []int) int { return (a[1] - a[0]) - (b[1] - b[0]) })
	at := longest[1] - 1
	quote := line[at : at+1]
	return line[:at] + strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`, quote, `\`+quote).Replace(order) + line[at:]
}
