// Package answer reads the JSON object with which a model answers a question of ours.
package answer

import (
	"encoding/json"
	"regexp"
	"strings"

	"llmproxy/internal/text/value"
)

// objectStart matches a brace at the start of a line, or just after a model's thoughts or a code fence.
var objectStart = regexp.MustCompile("(?im)(?:^|</think>|```(?:json)?)\\s*\\{")

// Decode fills v from the object that ends a reply. Thoughts, lines of prose and a code fence may come before it.
// It reports false where the reply could be read in two ways: if the object has a key twice, in any letter case, or if
// the given key also stands before the object, outside <think> tags. An object inside a sentence is a quotation, and no answer.
func Decode(reply, key string, v any) bool {
	reply = strings.TrimSpace(reply)
	if strings.HasPrefix(reply, "<think>") {
		_, reply, _ = strings.Cut(reply, "</think>")
	}
	reply = strings.TrimSuffix(reply, "```")
	start := objectStart.FindStringIndex(reply)
	if start == nil {
		return false
	}
	before, object := reply[:start[1]-1], reply[start[1]-1:]
	root, ok := value.ParseJSON(strings.TrimSpace(object))
	if !ok || hasKeyTwice(root) || strings.Contains(strings.ToLower(before), `"`+key+`"`) {
		return false
	}
	return json.Unmarshal([]byte(object), v) == nil
}

// hasKeyTwice folds case as encoding/json does when it looks for a field.
func hasKeyTwice(object value.Node) bool {
	seen := map[string]bool{}
	for _, member := range object.Children {
		key := strings.ToLower(strings.ToUpper(member.Key))
		if seen[key] {
			return true
		}
		seen[key] = true
	}
	return false
}
