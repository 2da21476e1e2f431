package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// node is a YAML value with aliases resolved. It knows where it was written, so
// that every error can give file, line and key.
type node struct {
	where    string
	key      string
	shape    shape
	text     string
	children []node
}

type shape uint8

const (
	null shape = iota
	scalar
	list
	mapping
)

func (n node) errorf(format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if n.key == "" {
		return fmt.Errorf("%s: %s", n.where, message)
	}
	return fmt.Errorf("%s: %s: %s", n.where, n.key, message)
}

// child returns the value of a key, or n itself, so that an error always has a place.
func (n node) child(key string) node {
	if i := n.index(key); i >= 0 {
		return n.children[i]
	}
	return n
}

func (n node) index(key string) int {
	return slices.IndexFunc(n.children, func(c node) bool { return strings.EqualFold(c.key, key) })
}

// tree turns the syntax tree of one file into nodes.
type tree struct {
	file    string
	anchors map[string]node
}

func parseYAML(file, source string) (node, error) {
	if err := checkNesting(file, source); err != nil {
		return node{}, err
	}
	parsed, err := parser.ParseBytes([]byte(strings.ReplaceAll(source, "\r\n", "\n")), 0)
	if err != nil {
		return node{}, syntaxError(file, source, err)
	}
	t := tree{file: file, anchors: map[string]node{}}
	documents := slices.DeleteFunc(parsed.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	switch len(documents) {
	case 0:
		return node{}, fmt.Errorf("%s: the policy is empty", file)
	case 1:
		return t.convert(documents[0].Body, t.at(documents[0].Body, ""))
	default:
		return node{}, t.at(documents[1].Body, "").errorf("a policy is one YAML document; remove the --- above")
	}
}

// syntaxError leaves out the parser's excerpt, which could put a secret into a log.
func syntaxError(file, source string, err error) error {
	if before, _, found := strings.Cut(source, "\u00a0"); found {
		file = fmt.Sprintf("%s:%d has a no-break space, which YAML takes for a letter; %[1]s", file, strings.Count(before, "\n")+1)
	}
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return fmt.Errorf("%s:%d: %s", file, syntax.GetToken().Position.Line, syntax.GetMessage())
	}
	return fmt.Errorf("%s: %w", file, err)
}

func (t tree) at(source ast.Node, key string) node {
	return node{where: fmt.Sprintf("%s:%d", t.file, source.GetToken().Position.Line), key: key}
}

// convert fills n, which has its place and key, from source.
func (t tree) convert(source ast.Node, n node) (node, error) {
	switch source := source.(type) {
	case *ast.NullNode:
		return n, nil
	case *ast.MappingNode:
		return t.convertMapping(source, n)
	case *ast.SequenceNode:
		return t.convertList(source, n)
	case *ast.AnchorNode:
		value, err := t.convert(source.Value, n)
		t.anchors[source.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		value, ok := t.anchors[source.Value.GetToken().Value]
		if !ok {
			return n, n.errorf("no anchor is called %q; put a value that starts with * in quotes", source.Value.GetToken().Value)
		}
		value.where, value.key = n.where, n.key
		return value, nil
	case *ast.LiteralNode:
		n.shape, n.text = scalar, strings.TrimSuffix(source.Value.Value, "\n")
		return n, nil
	case *ast.TagNode:
		return n, n.errorf("YAML tags are not read; put a value that starts with ! in quotes")
	default:
		n.shape, n.text = scalar, source.GetToken().Value
		return n, nil
	}
}

func (t tree) convertList(source *ast.SequenceNode, n node) (node, error) {
	n.shape = list
	for _, value := range source.Values {
		item, err := t.convert(value, t.at(value, n.key))
		if err != nil {
			return n, err
		}
		n.children = append(n.children, item)
	}
	return n, nil
}

func (t tree) convertMapping(source *ast.MappingNode, n node) (node, error) {
	n.shape = mapping
	var merged []node
	for _, pair := range source.Values {
		value, err := t.convert(pair.Value, t.at(pair.Key, pair.Key.GetToken().Value))
		if err != nil {
			return n, err
		}
		if pair.Key.IsMergeKey() {
			merged = append(merged, value.items()...)
		} else {
			n.children = append(n.children, value)
		}
	}
	return n.merge(merged)
}

// merge adds the keys of YAML's << that n does not have itself.
func (n node) merge(sources []node) (node, error) {
	for _, source := range sources {
		if source.shape != mapping {
			return n, source.errorf("want keys and values to merge")
		}
		for _, value := range source.children {
			if n.index(value.key) < 0 {
				n.children = append(n.children, value)
			}
		}
	}
	return n, nil
}

// items reads n as a list, in which a single item needs no brackets.
func (n node) items() []node {
	switch n.shape {
	case null:
		return nil
	case list:
		return n.children
	default:
		return []node{n}
	}
}
