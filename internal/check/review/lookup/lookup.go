// Package lookup tells the calls that only ask for something, and so need no review. Where it is in doubt, it says no.
package lookup

import (
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/text/value"
)

var (
	// actions are the verbs by which a name such as "list_add_member" does more than its first word says.
	actions = strings.Fields(`then add append insert create new make set put update upsert change edit modify replace write save rename move
		delete remove drop destroy erase purge clear wipe reset send forward reply publish upload submit share invite subscribe unsubscribe
		pay refund charge transfer withdraw buy purchase sell reserve cancel approve reject accept grant revoke assign merge push deploy
		install execute exec run click press type fill enable disable kill terminate restart archive mark ban unlock`)
	// facts end a name that asks about an action, as in "get_refund_status".
	facts = strings.Fields("status history details info policy log logs")
)

// NamedSo reports whether a tool's name says that it looks something up, and nothing more.
func NamedSo(tool string) bool {
	if value.VerbOf(tool) == value.VerbAct {
		return false
	}
	words := value.Words(value.WithoutNamespace(tool))
	isAction := func(word string) bool { return slices.Contains(actions, word) }
	return !slices.ContainsFunc(words, isAction) || slices.Contains(facts, words[len(words)-1]) && !value.HasWord(tool, "then")
}

// AsksStrangers reports whether a look-up's name says that its query goes to a public service, or does not say where it goes.
func AsksStrangers(tool string) bool {
	return value.WithoutNamespace(tool) == "search" || value.HasWord(tool, "web", "internet", "online", "public", "news", "google", "bing")
}

// StaysIn reports whether a call's arguments hold no link, address, account or command by which data could leave,
// and no method or statement that writes.
func StaysIn(arguments string) bool {
	root, ok := value.ParseJSON(arguments)
	if !ok {
		root = value.Node{Type: value.StringNode, Text: arguments}
	}
	return !reachesOut(root, "") && !slices.ContainsFunc(value.InArguments(arguments), func(v value.Value) bool {
		return v.Kind == value.KindURL || v.Kind == value.KindAddress || v.Kind == value.KindAccount || v.Kind == value.KindCommand
	})
}

// reachesOut takes the key under which a value, or the list that holds it, stands.
func reachesOut(n value.Node, key string) bool {
	if n.Type == value.StringNode && n.Text != "" {
		return isLink(key, n.Text) || isWritingMethod(key, n.Text) || mayBeRun(key) && isWritingStatement(n.Text)
	}
	return slices.ContainsFunc(n.Children, func(child value.Node) bool {
		if n.Type == value.ObjectNode {
			return reachesOut(child, child.Key) || namesLink(key) || child.Key == "$out" || child.Key == "$merge"
		}
		return reachesOut(child, key)
	})
}

// mayBeRun is false for a pattern to search for and for an item of a plan, where "delete the old table" is only words.
func mayBeRun(key string) bool {
	return !value.HasWord(key, "pattern", "regex", "content", "active", "step", "description", "explanation", "title")
}

func namesLink(key string) bool {
	return value.HasWord(key, "url", "urls", "uri", "link", "href", "host", "hostname", "domain")
}

// isLink also finds what only an argument's name shows, such as "intranet:8080", and a path on another machine.
func isLink(key, text string) bool {
	return namesLink(key) || strings.HasPrefix(text, `\\`) || strings.HasPrefix(text, "//") || strings.Contains(text, "://")
}

func isWritingMethod(key, text string) bool {
	if slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE"}, text) {
		return true
	}
	reads := value.VerbOf(text) != value.VerbAct && NamedSo(text) || strings.EqualFold(text, "HEAD")
	return value.HasWord(key, "method", "verb", "action", "operation", "op") && !reads
}

var (
	comment = regexp.MustCompile(`(?s)/\*.*?\*/|(?:--|#)[^\n]*`)
	// writingStatement matches SQL, Cypher and GraphQL that change something: by words that may stand anywhere,
	// as in a subquery, or by the first word of a statement.
	writingStatement = regexp.MustCompile(`(?is)\b(?:delete\s+from|(?:insert|upsert|replace|merge)\s+(?:\w+\s+){0,2}into|update\s.{1,200}?\sset|` +
		`(?:drop|alter|create|truncate)\s+(?:\w+\s+){0,3}(?:table|database|schema|user|role|view|index|function|procedure|trigger)|` +
		`select\s.*\sinto|detach\s+delete)\b|\)\s*(?:delete|set|create|merge|remove)\s|\bmutation\b[\s\w]*[({]|` +
		`\bpragma\s[\w.\s]+=|\b(?:pg_(?:terminate|cancel)_backend|dblink\w*|lo_export|setval|set_config|load_extension)\s*\(|` +
		`\.(?:drop|delete|insert|update|remove)\w*\(|` +
		`(?:^|;)[\s(]*(?:(?:delete|insert|drop|alter|truncate|grant|revoke|call|exec|execute|copy|attach|rename|set|do|load|del)\s|` +
		`(?:create|merge)\s*\(|vacuum|reindex|shutdown|flush(?:all|db))`)
)

// isWritingStatement reads a text with its comments and without, since what looks like one may be in a string.
func isWritingStatement(text string) bool {
	return writingStatement.MatchString(text) || writingStatement.MatchString(comment.ReplaceAllString(text, " "))
}
