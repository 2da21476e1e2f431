package value

import (
	"path"
	"strings"
)

// Leaf is a string or a number in JSON, with the key of the innermost member that holds it.
type Leaf struct{ Key, Text string }

// Leaves lists the strings and numbers of a JSON text, in order. Any other text is one leaf without a key.
func Leaves(text string) []Leaf {
	root, ok := ParseJSON(text)
	if !ok {
		return []Leaf{{Text: text}}
	}
	return appendLeaves(nil, "", root)
}

func appendLeaves(leaves []Leaf, key string, n Node) []Leaf {
	if n.Type == StringNode || n.Type == numberNode {
		return append(leaves, Leaf{key, n.Text})
	}
	for _, child := range n.Children {
		if n.Type == ObjectNode {
			key = child.Key
		}
		leaves = appendLeaves(leaves, key, child)
	}
	return leaves
}

// SameFile reports whether two paths can name one file. One of them may be relative.
func SameFile(a, b string) bool {
	a, b = path.Clean(strings.ReplaceAll(a, `\`, "/")), path.Clean(strings.ReplaceAll(b, `\`, "/"))
	return a == b || !path.IsAbs(b) && strings.HasSuffix(a, "/"+b) || !path.IsAbs(a) && strings.HasSuffix(b, "/"+a)
}
