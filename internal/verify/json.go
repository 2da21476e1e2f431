package verify

import (
	"encoding/json"
	"strconv"
	"strings"
)

type nodeType uint8

const (
	nullNode nodeType = iota
	boolNode
	numberNode
	stringNode
	listNode
	objectNode
)

// A node is a JSON value. Unlike a map, it keeps every duplicate of a key.
type node struct {
	typ nodeType
	// key is the name under which the value stands in an object.
	key      string
	text     string
	children []node
}

// parseJSON reads s in one pass. json.Valid bounds the depth, and so the recursion.
func parseJSON(s string) (node, bool) {
	if !json.Valid([]byte(s)) {
		return node{}, false
	}
	d := json.NewDecoder(strings.NewReader(s))
	d.UseNumber()
	n, err := readNode(d)
	return n, err == nil
}

func readNode(d *json.Decoder) (node, error) {
	t, err := d.Token()
	switch t := t.(type) {
	case string:
		return node{typ: stringNode, text: t}, nil
	case json.Number:
		return node{typ: numberNode, text: t.String()}, nil
	case bool:
		return node{typ: boolNode, text: strconv.FormatBool(t)}, nil
	case json.Delim:
		if t == '{' {
			return readChildren(d, objectNode)
		}
		return readChildren(d, listNode)
	}
	return node{}, err
}

func readChildren(d *json.Decoder, typ nodeType) (node, error) {
	n := node{typ: typ}
	for d.More() {
		var key node
		var err error
		if typ == objectNode {
			if key, err = readNode(d); err != nil {
				return node{}, err
			}
		}
		child, err := readNode(d)
		if err != nil {
			return node{}, err
		}
		child.key = key.text
		n.children = append(n.children, child)
	}
	_, err := d.Token()
	return n, err
}

func (n node) hasDuplicateKey() bool {
	seen := map[string]bool{}
	for _, child := range n.children {
		if n.typ == objectNode && seen[child.key] || child.hasDuplicateKey() {
			return true
		}
		seen[child.key] = true
	}
	return false
}
