package verify

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/wire"
)

// Requirement says where an argument's value must come from.
type Requirement struct {
	// Argument is its name; a nested one is "a.b".
	Argument string
	// From lists "user", "system", "tool:GLOB" and "match:GLOB". Anything else allows nothing.
	From []string
}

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
func (h *History) Ground(c wire.Call, r Requirement) error {
	if err := h.ground(c, r); err != nil {
		return fmt.Errorf("argument %q %w", r.Argument, err)
	}
	return nil
}

func (h *History) ground(c wire.Call, r Requirement) error {
	arguments := c.Arguments
	if strings.TrimSpace(arguments) == "" {
		return nil
	}
	root, ok := parseJSON(arguments)
	if !ok || root.typ != objectNode {
		return errUnreadable
	}
	if root.hasDuplicateKey() {
		return errDuplicate
	}
	return visitArgument(root, r.Argument, func(n node) error {
		if !h.nodeAllowed(n, r.From, h.schemaOf(c.Name)) {
			return fmt.Errorf("%w (%s)", ErrNoSource, strings.Join(r.From, ", "))
		}
		return nil
	})
}

// visitArgument visits all that a tool might take for the argument at path.
func visitArgument(n node, path string, visit func(node) error) error {
	if n.typ != objectNode && n.typ != listNode && n.text != "" {
		return errNotNested
	}
	for _, child := range n.children {
		var err error
		if n.typ == listNode {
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
func visitMember(member node, path string, visit func(node) error) error {
	for end := range len(path) + 1 {
		if end < len(path) && path[end] != '.' || !strings.EqualFold(member.key, path[:end]) {
			continue
		}
		switch {
		case member.key != path[:end]:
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
func (h *History) nodeAllowed(n node, from []string, schema string) bool {
	for _, child := range n.children {
		if !h.nodeAllowed(child, from, schema) || !isFieldName(child.key, schema) && !h.textAllowed(child.key, from) {
			return false
		}
	}
	return h.textAllowed(n.text, from)
}

func (h *History) schemaOf(tool string) string {
	if i := slices.IndexFunc(h.tools, func(t wire.Tool) bool { return t.Name == tool }); i >= 0 {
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
		return roleWords[word] == roleUnknown && !slices.Contains(fieldWords, word)
	}
	return fieldShape.MatchString(key) &&
		(!slices.ContainsFunc(nameWord.FindAllString(key, -1), unusual) || strings.Contains(schema, `"`+key+`"`))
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
	key := canonical(s)
	if strings.HasPrefix(key, "#"+markStart) {
		key = key[1:]
	}
	if !strings.Contains(key, markStart) {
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
		return (s.Origin == wire.ToolResult || s.Origin == wire.Document && s.Tool != "") && Glob(pattern, s.Tool)
	}
	return name == "user" && s.Origin == wire.User || name == "system" && s.Origin == wire.System
}
