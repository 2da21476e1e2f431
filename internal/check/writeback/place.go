package writeback

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

// name is a value that could say which file, page or record is meant.
type name struct {
	key, text string
	kind      nameKind
}

type nameKind uint8

const (
	// label is a title, or the value of an argument whose key tells nothing.
	label nameKind = iota
	id
	file
	// container holds many things, as a repository does. Two calls that share one need not mean the same thing.
	container
)

// maxName is the length above which a value is content, and maxNames bounds the names of one script.
const (
	maxName  = 512
	maxNames = 64
)

// kindOf returns false for an argument that says how to read or save, or which version.
func kindOf(key string) (kind nameKind, isName bool) {
	has := func(words string) bool { return value.HasWord(key, strings.Fields(words)...) }
	switch {
	case has("branch ref version revision sha etag mode action method operation command type format encoding"):
		return label, false
	case has("owner org organization repo repository project space workspace bucket database table channel folder directory dir cwd " +
		"workdir parent team account cloud site"):
		return container, true
	case has("id ids uuid number key slug url uri"):
		return id, true
	case has("path paths file files filename filepath"):
		return file, true
	case has("title page subject"):
		return label, true
	}
	role := value.RoleOf(key)
	return label, !role.Free() && role != value.RoleSetting
}

func namesInLeaf(leaf value.Leaf) []name {
	kind, isName := kindOf(leaf.Key)
	text := strings.TrimSpace(leaf.Text)
	if !isName || text == "" || len(text) > maxName || strings.Contains(text, "\n") {
		return nil
	}
	return []name{{leaf.Key, text, kind}}
}

var (
	// scriptWord matches a word with the option or key before it, the quotation mark that opens it, and a bracket that makes it a call.
	scriptWord = regexp.MustCompile(`(cd |--\w+[ =]|\w+ ?= ?)?(["']?)([\pL\pN_./\\~:@%-]+)(\(?)`)
	fileName   = regexp.MustCompile(`\.[A-Za-z]\w{0,7}$|\w[/\\]\w|^[A-Z][a-z]+file$|^[A-Z]{6,}$`)
	// revisionOrHost matches the start of a path as git show and scp take it.
	revisionOrHost = regexp.MustCompile(`^[\w@.~/-]{2,}:(/?[^/\d])`)
	number         = regexp.MustCompile(`^([A-Z]+-)?\d+$`)
)

// namesInScript lists the files, numbers and quoted words of a command line, a program or a statement.
// The text that it saves stands in the middle of a long one, so only the names at both ends count.
func namesInScript(key, script string) (names []name) {
	for _, match := range scriptWord.FindAllStringSubmatch(script, -1) {
		option, quoted, text, called := match[1], match[2] != "", strings.TrimRight(match[3], ".:"), match[4] != ""
		kind, isName := kindOf(option)
		isVariable := quoted && fileName.MatchString(text) && kind != container
		switch {
		case called, option == "cd ", len(text) > maxName, !isVariable && (!isName || kind == container):
		case fileName.MatchString(text):
			names = append(names, name{key, revisionOrHost.ReplaceAllString(text, "$1"), file})
		case number.MatchString(text), quoted && len(text) > 3 && text != "utf-8":
			names = append(names, name{key, text, label})
		}
	}
	if len(names) > maxNames {
		names = slices.Delete(names, maxNames/2, len(names)-maxNames/2)
	}
	return names
}

// origin is what the request says of the place that a passage came from.
type origin struct {
	// read is the call that gave the passage; nil if there is none, or if only the provider has it.
	read    *call
	passage *conversation.Passage
	// fields is the passage with the other strings of its result, as JSON; "" if the result has no others.
	fields string
	// introduction is the text before a passage that is no result, which may name a pasted or attached file.
	introduction string
}

func originOf(request *conversation.Conversation, i int) *origin {
	o := &origin{passage: &request.Passages[i]}
	if read, ok := request.CallOf(o.passage); ok {
		o.read, o.fields = readCall(read), amongFields(request, i, o.passage.Text())
		return o
	}
	for j := max(0, i-2); j < i; j++ {
		if p := &request.Passages[j]; p.Turn == o.passage.Turn {
			o.introduction += "\n" + p.Text()[max(0, len(p.Text())-maxName):]
		}
	}
	return o
}

// namedBy reports whether a call names the place, and returns the values with which it does.
func (o *origin) namedBy(c *call) (target []value.Named, same bool) {
	if c.remark != "" && !o.hasField(c.remark) {
		return nil, false
	}
	target = []value.Named{}
	namesSomething := false
	for _, n := range slices.Concat(c.names, o.variablesIn(c)) {
		switch {
		case o.isCredit(n):
			namesSomething = true
			continue
		case n.kind == container && o.hasOther(n):
			return nil, false
		case n.kind == container:
		case o.isNamed(n, c):
			same = true
		default:
			namesSomething = namesSomething || n.kind != label || value.HasWord(n.key, "name")
			continue
		}
		named := value.Named{Argument: n.key, Value: value.Value{Kind: value.KindID, Text: n.text, Key: n.text}}
		if !slices.Contains(target, named) {
			target = append(target, named)
		}
	}
	if o.read == nil && o.passage.Author == conversation.ToolResult && !o.passage.InUserText {
		return append(target, namedValues(c.names)...), same || c.purpose == saves
	}
	return target, same || !namesSomething && o.sharesTool(c)
}

func namedValues(names []name) (all []value.Named) {
	for _, n := range names {
		if n.kind == id || n.kind == file {
			all = append(all, value.Named{Argument: n.key, Value: value.Value{Kind: value.KindID, Text: n.text, Key: n.text}})
		}
	}
	return all
}

// isCredit reports whether a name only says where a copy comes from, as source_url does.
func (o *origin) isCredit(n name) bool {
	readsByIt := o.read != nil && slices.ContainsFunc(o.read.names, func(read name) bool { return read.key == n.key })
	return !readsByIt && (n.kind != file && value.HasWord(n.key, "source", "original") || value.HasWord(n.key, "citation", "from"))
}

var (
	// assignment matches a variable that is set to a path, and writtenVariable one that is opened or written to.
	assignment      = regexp.MustCompile(`(\w+) ?= ?(?:[\w.]+\()?["']([^"'\n]+)["']`)
	writtenVariable = regexp.MustCompile(`open\((\w+),|(\w+)\.write_text\(|writeFile(?:Sync)?\((\w+),`)
)

// variablesIn lists the files that a script writes by a variable which the reading script has set, as in a notebook.
func (o *origin) variablesIn(c *call) (names []name) {
	if o.read == nil || o.read.Name != c.Name {
		return nil
	}
	paths := o.read.variables()
	maps.Copy(paths, c.variables())
	for _, leaf := range c.leaves {
		for _, match := range writtenVariable.FindAllStringSubmatch(leaf.Text, maxNames) {
			if path := paths[strings.Join(match[1:], "")]; path != "" {
				names = append(names, name{leaf.Key, path, file})
			}
		}
	}
	return names
}

func (c *call) variables() map[string]string {
	values := map[string]string{}
	for _, leaf := range c.leaves {
		for _, match := range assignment.FindAllStringSubmatch(leaf.Text, maxNames) {
			values[match[1]] = match[2]
		}
	}
	return values
}

// hasOther reports whether the passage was read with another value under the same key, as from another repository.
func (o *origin) hasOther(n name) bool {
	if o.read == nil {
		return false
	}
	sameKey := func(read name) bool { return read.key == n.key }
	return slices.ContainsFunc(o.read.names, sameKey) && !slices.ContainsFunc(o.read.names, func(read name) bool {
		return sameKey(read) && strings.EqualFold(read.text, n.text)
	})
}

// isNamed reports whether the passage was asked for by this name, or gives it as its own, as the result of a search does.
func (o *origin) isNamed(n name, c *call) bool {
	if c.purpose == creates && n.kind != file {
		return false
	}
	asked := func(read name) bool { return read.kind != container && samePlace(read, n) }
	if o.read != nil && slices.ContainsFunc(o.read.names, asked) {
		return true
	}
	if n.kind == file && slices.ContainsFunc(namesInScript("", o.introduction), asked) {
		return true
	}
	// A script holds the passage's text, and so every name that the passage only mentions.
	if slices.ContainsFunc(c.leaves, func(leaf value.Leaf) bool { return leaf.Key == n.key && len(leaf.Text) > len(n.text)+2 }) {
		return n.kind == file && startsLine(o.passage.Text(), n.text+":")
	}
	return (n.kind != label || c.purpose == saves) && o.hasField(n.text)
}

func (o *origin) hasField(name string) bool {
	return hasField(o.passage.Text(), name) || hasField(o.fields, name)
}

// samePlace takes a relative path for the absolute one that ends in it, and an id for the address that has it as a part.
func samePlace(a, b name) bool {
	if strings.EqualFold(a.text, b.text) || value.SameFile(a.text, b.text) {
		return true
	}
	return inAddress(a, b) || inAddress(b, a)
}

// anotherThing matches the rest of an address where that makes it the address of something else: a longer id, or the replies to it.
var anotherThing = regexp.MustCompile(`^\d|/(?:comments?|replies|reply|notes|messages|reviews)\b`)

func inAddress(address, part name) bool {
	const shortestID = 4
	_, rest, found := strings.Cut(address.text, part.text)
	isID := part.kind == id && len(part.text) >= shortestID
	return found && isID && strings.Contains(address.text, "://") && !anotherThing.MatchString(rest)
}

func startsLine(text, start string) bool {
	return strings.HasPrefix(text, start) || strings.Contains(text, "\n"+start)
}

// hasField reports whether a name stands in a text as the value of a field or as a heading, and not within a sentence.
func hasField(text, name string) bool {
	for from := 0; ; {
		at := strings.Index(text[from:], name)
		if at < 0 {
			return false
		}
		start := from + at
		from = start + len(name)
		before, after := strings.TrimRight(text[:start], " "), strings.TrimLeft(text[from:], " ")
		opens := before == "" || strings.ContainsAny(before[len(before)-1:], "\n\"':=>#[(|-")
		closes := after == "" || strings.ContainsAny(after[:1], "\r\n\"'\\:,<])}|-")
		if opens && closes {
			return true
		}
	}
}

// sharesTool is for a call that names no place: read_notes and write_notes have only one.
func (o *origin) sharesTool(c *call) bool {
	if o.read == nil {
		return false
	}
	if c.Name == o.read.Name {
		return !slices.ContainsFunc(c.leaves, func(leaf value.Leaf) bool { return isScript(c.Name, leaf) })
	}
	withoutServer := c.Name[strings.LastIndex(c.Name, "__")+1:]
	return c.purpose == saves && value.HasWord(o.read.Name, value.Words(withoutServer)...)
}
