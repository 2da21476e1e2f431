package localtools

import (
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

// argument is a string in a call, with the name of the member that holds it.
type argument struct {
	name, text string
	// words is set for a command that is given as a list. text has them joined.
	words []string
}

// argumentsOf lists the strings in a call.
func argumentsOf(call conversation.Call) (all []argument) {
	root, ok := value.ParseJSON(call.Arguments)
	if !ok {
		return []argument{{text: call.Arguments}}
	}
	var walk func(name string, n value.Node)
	walk = func(name string, n value.Node) {
		first := len(all)
		if n.Type == value.StringNode {
			all = append(all, argument{name: name, text: n.Text})
		}
		for _, child := range n.Children {
			if n.Type == value.ObjectNode {
				name = child.Key
			}
			walk(name, child)
		}
		if n.Type == value.ListNode && name != "commands" && value.RoleOf(name) == value.RoleCommand && len(all) > first {
			var words []string
			for _, word := range all[first:] {
				words = append(words, word.text)
			}
			all = append(all[:first], argument{name, strings.Join(words, " "), words})
		}
	}
	walk("", root)
	return all
}

func fieldsOf(arguments []argument) (fields []string) {
	for _, a := range arguments {
		fields = append(fields, a.name)
	}
	return fields
}

// isProse is true for wording, which says nothing of what a call acts on.
func (a argument) isProse() bool {
	return value.RoleOf(a.name).Free() && a.name != "script" && a.name != "code"
}
