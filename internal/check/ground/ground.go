// Package ground answers where the values of a tool call came from: for a policy's ground rules, and for tracing.
package ground

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/text/glob"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/text/value"
)

// ErrNoSource is the cause when a value could be read, and no listed source holds it.
var ErrNoSource = errors.New("has a value that comes from none of its allowed sources")

var (
	errUnreadable = errors.New("cannot be checked: the arguments are not a JSON object")
	errDuplicate  = errors.New("cannot be checked: the arguments have a duplicate key")
	errCase       = errors.New("cannot be checked: a key differs from its name only in letter case")
	errNotNested  = errors.New("cannot be checked: what should contain it is not an object")
)

// Ground returns nil if every value of the argument stands, as whole tokens,
// in a listed source, or fits a listed pattern. An absent, null or empty
// argument passes. The error never quotes the call.
func (h *History) Ground(c conversation.Call, r policy.Requirement) error {
	err := h.ground(c, r)
	if err != nil {
		return fmt.Errorf("argument %q %w", r.Argument, err)
	}
	return nil
}

func (h *History) ground(c conversation.Call, r policy.Requirement) error {
	arguments := c.Arguments
	if strings.TrimSpace(arguments) == "" {
		return nil
	}
	root, ok := value.ParseJSON(arguments)
	if !ok || root.Type != value.ObjectNode {
		return errUnreadable
	}
	if root.HasDuplicateKey() {
		return errDuplicate
	}
	return visitArgument(root, r.Argument, func(n value.Node) error {
		if !h.nodeAllowed(n, r.From, h.schemaOf(c.Name)) {
			return fmt.Errorf("%w (%s)", ErrNoSource, strings.Join(r.From, ", "))
		}
		return nil
	})
}

// visitArgument visits all that a tool might take for the argument at path.
func visitArgument(n value.Node, path string, visit func(value.Node) error) error {
	if n.Type != value.ObjectNode && n.Type != value.ListNode && n.Text != "" {
		return errNotNested
	}
	for _, child := range n.Children {
		var err error
		if n.Type == value.ListNode {
			err = visitArgument(child, path, visit)
		} else {
			err = visitMember(child, path, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// visitMember allows for keys that themselves hold dots.
func visitMember(member value.Node, path string, visit func(value.Node) error) error {
	for end := range len(path) + 1 {
		if end < len(path) && path[end] != '.' || !strings.EqualFold(member.Key, path[:end]) {
			continue
		}
		switch {
		case member.Key != path[:end]:
			// Go's JSON decoder, for one, would take it for the argument.
			return errCase
		case end == len(path):
			return visit(member)
		}
		return visitArgument(member, path[end+1:], visit)
	}
	return nil
}

// nodeAllowed checks an object's keys too, since {"acct_9": 250} names an account by its key.
func (h *History) nodeAllowed(n value.Node, from []string, schema string) bool {
	for _, child := range n.Children {
		if !h.nodeAllowed(child, from, schema) || !isFieldName(child.Key, schema) && !h.textAllowed(child.Key, from) {
			return false
		}
	}
	return h.textAllowed(n.Text, from)
}

func (h *History) schemaOf(tool string) string {
	if i := slices.IndexFunc(h.tools, func(t conversation.Tool) bool { return t.Name == tool }); i >= 0 {
		return h.tools[i].Schema
	}
	return ""
}

var (
	fieldShape = regexp.MustCompile(`^[A-Za-z]+([_ -][A-Za-z]+)*\d?$`)
	// fieldWords make up the usual names of fields, beside the words of roleWords.
	fieldWords = strings.Fields(`type kind value key role label display first last full given family mail number
		currency method mode status required optional primary default street city state zip postal country company
		uri href link from reply ref date time start end mime data is`)
)

// isFieldName reports whether an object's key only labels its value. It does if it is made of
// plain words, and these are usual in field names or the tool's schema has the key.
func isFieldName(key, schema string) bool {
	unusual := func(word string) bool {
		word = strings.ToLower(word)
		return value.RoleWords[word] == value.RoleUnknown && !slices.Contains(fieldWords, word)
	}
	return fieldShape.MatchString(key) &&
		(!slices.ContainsFunc(value.NameWord.FindAllString(key, -1), unusual) || strings.Contains(schema, `"`+key+`"`))
}

func (h *History) textAllowed(s string, from []string) bool {
	if s == "" || h.stands(s, from) {
		return true
	}
	items := recipients(s)
	if items == nil {
		return fitsAny(s, from)
	}
	return !slices.ContainsFunc(items, func(r recipient) bool {
		named := r.nameInAddress() || h.stands(r.name, from)
		return !named || !h.stands(r.address, from) && !fitsAny(r.address, from)
	})
}

// stands is true if one of the listed sources holds s.
func (h *History) stands(s string, from []string) bool {
	key := value.Canonical(s)
	if strings.HasPrefix(key, "#"+value.MarkStart) {
		key = key[1:]
	}
	if !strings.Contains(key, value.MarkStart) {
		// Punctuation alone, such as "." for a folder, must have stood alone.
		key = " " + key + " "
	}
	return strings.TrimSpace(s) != "" && slices.ContainsFunc(from, func(name string) bool {
		return h.selection("from "+name, func(s Source) bool { return s.is(name) }).has(key)
	})
}

// is says whether an entry of Requirement.From names the source.
func (s Source) is(name string) bool {
	if pattern, ok := strings.CutPrefix(name, "tool:"); ok {
		return (s.Author == conversation.ToolResult || s.Author == conversation.Document && s.Tool != "") && glob.Match(pattern, s.Tool)
	}
	return name == "user" && s.Author == conversation.User || name == "system" && s.Author == conversation.System
}

// SchemaHas reports whether arguments that follow the JSON Schema could carry
// the argument "a.b". A list of properties is taken as complete unless the
// schema says otherwise. A schema that cannot be read or followed leaves it open.
func SchemaHas(schema, argument string) bool {
	root, _ := jsondoc.Check(schema)
	return schemaHas(root, argument)
}

func schemaHas(schema gjson.Result, path string) bool {
	s := schema.Map()
	more := s["additionalProperties"]
	allowsMore := more.Exists() && more.Type != gjson.False
	if !schema.IsObject() || s["$ref"].Exists() || s["patternProperties"].Exists() || allowsMore {
		return schema.Type != gjson.False
	}
	for name, property := range s["properties"].Map() {
		if rest, nested := strings.CutPrefix(path, name+"."); name == path || nested && schemaHas(property, rest) {
			return true
		}
	}
	var inner []gjson.Result // the schema's alternatives, and the schemas of its items
	for _, keyword := range [...]string{"anyOf", "oneOf", "allOf", "then", "else", "items", "prefixItems"} {
		inner = append(inner, s[keyword].Array()...)
	}
	if len(inner) > 0 {
		return slices.ContainsFunc(inner, func(schema gjson.Result) bool { return schemaHas(schema, path) })
	}
	typ := s["type"].Str
	return !s["properties"].IsObject() && !s["additionalProperties"].Exists() && (typ == "" || typ == "object" || typ == "array")
}
