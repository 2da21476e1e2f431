package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// node is a value as the YAML library decodes it: nil, a string, a list or a
// yaml.MapSlice. It knows where it was written, so that an error can give file, line and key.
type node struct {
	value            any
	key, where, path string
	lines            lines
}

// lines gives the "file:line" of each key and list item, by its YAML path.
type lines struct {
	file string
	at   map[string]string
}

func (l lines) of(n ast.Node) string { return fmt.Sprintf("%s:%d", l.file, n.GetToken().Position.Line) }

// Visit notes the lines, and prepares the syntax tree for decoding.
func (l lines) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case *ast.MappingNode:
		for _, pair := range n.Values {
			l.at[pair.GetPath()] = l.of(pair.Key)
		}
		// Of equal keys, members takes the first, and a mapping's own must beat those that << adds.
		if i := slices.IndexFunc(n.Values, func(pair *ast.MappingValueNode) bool { return pair.Key.IsMergeKey() }); i >= 0 {
			n.Values = slices.Concat(n.Values[:i], n.Values[i+1:], n.Values[i:i+1])
		}
	case *ast.SequenceNode:
		for i, item := range n.Values {
			l.at[fmt.Sprintf("%s[%d]", n.GetPath(), i)] = l.of(item)
		}
	case *ast.LiteralNode:
		n.Value.Value = strings.TrimSuffix(n.Value.Value, "\n")
	}
	return l
}

func parseYAML(file, source string) (node, error) {
	tokens := lexer.Tokenize(strings.ReplaceAll(source, "\r\n", "\n"))
	for _, t := range tokens {
		switch t.Type {
		case token.TagType:
			return node{}, fmt.Errorf("%s:%d: YAML tags are not read; put a value that starts with ! in quotes", file, t.Position.Line)
		case token.BoolType, token.FloatType, token.InfinityType, token.NanType,
			token.IntegerType, token.BinaryIntegerType, token.OctetIntegerType, token.HexIntegerType:
			t.Type = token.StringType // Each key decides what its text means, so a route called 007 keeps its name.
		}
	}
	if err := checkNesting(file, tokens); err != nil {
		return node{}, err
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil {
		return node{}, syntaxError(file, source, err)
	}
	root := node{path: "$", lines: lines{file, map[string]string{}}}
	documents := slices.DeleteFunc(parsed.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	if len(documents) == 0 {
		return root, fmt.Errorf("%s: the policy is empty", file)
	} else if len(documents) > 1 {
		return root, fmt.Errorf("%s: a policy is one YAML document; remove the --- above", root.lines.of(documents[1].Body))
	}
	root.where = root.lines.of(documents[0].Body)
	ast.Walk(root.lines, documents[0].Body)
	err = yaml.NodeToValue(documents[0].Body, &root.value, yaml.UseOrderedMap())
	if err != nil {
		return root, fmt.Errorf("%w; put a value that starts with * in quotes", syntaxError(file, source, err)) // It names no anchor.
	}
	return root, nil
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

func (n node) errorf(format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if n.key == "" {
		return fmt.Errorf("%s: %s", n.where, message)
	}
	return fmt.Errorf("%s: %s: %s", n.where, n.key, message)
}

func (n node) inner(step, key string, value any) node {
	return node{value: value, key: key, where: cmp.Or(n.lines.at[n.path+step], n.where), path: n.path + step, lines: n.lines}
}

// text is "" for anything but a scalar.
func (n node) text() string {
	s, _ := n.value.(string)
	return s
}

func (n node) isMapping() bool {
	_, ok := n.value.(yaml.MapSlice)
	return ok
}

// members returns a mapping's values, without those from << whose key it has itself.
func (n node) members() (members []node) {
	mapping, _ := n.value.(yaml.MapSlice)
	seen := map[string]string{}
	for _, pair := range mapping {
		key := fmt.Sprint(pair.Key)
		if first, known := seen[strings.ToLower(key)]; !known || first != key && n.lines.at[n.path+"."+key] != "" {
			seen[strings.ToLower(key)], members = key, append(members, n.inner("."+key, key, pair.Value))
		}
	}
	return members
}

func (n node) index(key string) int {
	return slices.IndexFunc(n.members(), func(c node) bool { return strings.EqualFold(c.key, key) })
}

// child returns the value of a key, or n itself, so that an error always has a line.
func (n node) child(key string) node {
	if i := n.index(key); i >= 0 {
		return n.members()[i]
	}
	return n
}

// items reads n as a list, in which a single item needs no brackets.
func (n node) items() (items []node) {
	list, ok := n.value.([]any)
	if !ok && n.value != nil {
		return []node{n}
	}
	for i, item := range list {
		items = append(items, n.inner(fmt.Sprintf("[%d]", i), n.key, item))
	}
	return items
}
