package value

import (
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/text/jsondoc"
)

type nodeType uint8

const (
	nullNode nodeType = iota
	boolNode
	numberNode
	StringNode
	ListNode
	ObjectNode
)

// A Node is a JSON value. Unlike a map, it keeps every duplicate of a key.
type Node struct {
	Type nodeType
	// Key is the name under which the value stands in an object.
	Key      string
	Text     string
	Children []Node
}

// ParseJSON reads s, if it is strict JSON.
func ParseJSON(s string) (Node, bool) {
	root, err := jsondoc.Check(strings.ToValidUTF8(s, "\ufffd"))
	return nodeOf("", root), err == nil
}

func nodeOf(key string, v gjson.Result) Node {
	n := Node{Key: key, Text: v.Raw}
	switch v.Type {
	case gjson.Null:
		n.Text = ""
	case gjson.True, gjson.False:
		n.Type = boolNode
	case gjson.Number:
		n.Type = numberNode
	case gjson.String:
		n.Type, n.Text = StringNode, v.Str
	case gjson.JSON:
		n.Type, n.Text = ListNode, ""
		if v.IsObject() {
			n.Type = ObjectNode
		}
		v.ForEach(func(key, child gjson.Result) bool {
			n.Children = append(n.Children, nodeOf(key.Str, child))
			return true
		})
	}
	return n
}

func (n Node) HasDuplicateKey() bool {
	seen := map[string]bool{}
	for _, child := range n.Children {
		if n.Type == ObjectNode && seen[child.Key] || child.HasDuplicateKey() {
			return true
		}
		seen[child.Key] = true
	}
	return false
}
