// Package localtools recognises the tools with which an agent reads and writes local files.
// A model writes back what it has read, so an edit to such a result would end up on disk.
package localtools

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/tidwall/gjson"

	"llmproxy/internal/value"
	"llmproxy/internal/wire"
)

//go:embed tools.yaml
var source []byte

// Table is tools.yaml, compiled. It is safe for concurrent use.
type Table struct {
	reads, writes, writesWithPath, shells, network, mention *regexp.Regexp
	remote                                                  []string
}

// New compiles the embedded table.
func New() *Table {
	var lists map[string][]string
	if err := yaml.Unmarshal(source, &lists); err != nil {
		panic(err)
	}
	anyOf := func(before, key, after string) *regexp.Regexp {
		return regexp.MustCompile(before + "(?:" + strings.Join(lists[key], "|") + ")" + after)
	}
	// A program's name counts where a command begins, and not as in "grep curl".
	const commandStart = "(?i)(?:^|[;&|({`\n]|sh\\s+-\\w*c\\s+[\"']?|\\bfor '|\\b(?:cmd|command)[\"']?\\s*:\\s*[\"'])\\s*(?:(?:sudo|env|time|timeout\\s+\\S+|xargs|then|do|\\w+=\\S*)\\s+)*(?:[\\w./]*/)?"
	return &Table{
		reads: anyOf("^", "reads", "$"), writes: anyOf("^", "writes", "$"), writesWithPath: anyOf("^", "writes_with_path", "$"),
		shells: anyOf("^", "shells", "$"), network: anyOf(commandStart, "network", `(?:\.exe)?\s`), mention: anyOf("", "mentions", `\s*$`),
		remote: lists["remote"],
	}
}

var nameWord = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z]+`)

// plainName is a tool's name without its namespace and in snake case; "" for a remote tool.
func (t *Table) plainName(tool string) string {
	const longestName = 256
	words := func(s string) []string {
		return strings.Fields(strings.ToLower(strings.Join(nameWord.FindAllString(s, -1), " ")))
	}
	if len(tool) > longestName || slices.ContainsFunc(words(tool), func(w string) bool { return slices.Contains(t.remote, w) }) {
		return ""
	}
	tool = strings.ReplaceAll(tool, "__", ".")
	return strings.Join(words(tool[strings.LastIndexAny(tool, "./:")+1:]), "_")
}

var describedTool = regexp.MustCompile(`(?m)^<(\w+)>\r?$`)

// OffersWriter reports whether a request lets the model write local files or run a shell.
func (t *Table) OffersWriter(request *wire.Request) bool {
	tools := request.Tools
	for i := 0; len(request.Tools) == 0 && i < len(request.Passages) && request.Passages[i].Origin == wire.System; i++ {
		for _, tag := range describedTool.FindAllStringSubmatch(request.Passages[i].Text, -1) { // Cline describes its tools in the prompt.
			tools = append(tools, wire.Tool{Name: tag[1]})
		}
	}
	return slices.ContainsFunc(tools, func(tool wire.Tool) bool {
		name := t.plainName(tool.Name)
		return t.writes.MatchString(name) || t.shells.MatchString(name) || t.writesWithPath.MatchString(name) && hasPath(tool.Schema)
	})
}

func hasPath(schema string) bool {
	return slices.ContainsFunc(gjson.Get(schema, "properties.@keys").Array(), func(key gjson.Result) bool {
		return strings.Contains(strings.ToLower(key.Str), "path")
	})
}

// IsLocal reports whether passage i of a request shows local files.
func (t *Table) IsLocal(request *wire.Request, i int) bool {
	p := &request.Passages[i]
	if p.Origin == wire.Document {
		return p.InUserText && t.mention.MatchString(askedFor(request, i))
	}
	name := t.plainName(p.ResultOf())
	if t.shells.MatchString(name) {
		command := askedFor(request, i)
		return !t.network.MatchString(command) && (name != scriptTool || !t.callsRemoteTool(command))
	}
	return t.isFileTool(name)
}

func (t *Table) isFileTool(name string) bool {
	return t.reads.MatchString(name) || t.writes.MatchString(name) || t.writesWithPath.MatchString(name)
}

// askedFor says what passage i shows: the arguments of its call, one on each
// line, or else the end of the words that introduce it in a user's message.
func askedFor(request *wire.Request, i int) string {
	if call, ok := request.CallOf(&request.Passages[i]); ok {
		var lines []string
		for _, a := range argumentsOf(call) {
			if !value.RoleOf(a.name).Free() || a.name == "script" || a.name == "code" {
				lines = append(lines, a.text)
			}
		}
		return strings.Join(lines, "\n")
	}
	if i == 0 || !request.Passages[i].InUserText {
		return ""
	}
	const longestHeader = 4096
	before := request.Passages[i-1].Text
	return before[max(0, len(before)-longestHeader):]
}

type argument struct{ name, text string }

// argumentsOf lists the strings in a call. The words of a command line are joined.
func argumentsOf(call wire.Call) (all []argument) {
	root, ok := value.ParseJSON(call.Arguments)
	if !ok {
		return []argument{{"", call.Arguments}}
	}
	var walk func(name string, n value.Node)
	walk = func(name string, n value.Node) {
		first := len(all)
		if n.Type == value.StringNode {
			all = append(all, argument{name, n.Text})
		}
		for _, child := range n.Children {
			if n.Type == value.ObjectNode {
				name = child.Key
			}
			walk(name, child)
		}
		if n.Type == value.ListNode && name != "commands" && value.RoleOf(name) == value.RoleCommand && len(all) > first {
			for _, word := range all[first+1:] {
				all[first].text += " " + word.text
			}
			all = all[:first+1]
		}
	}
	walk("", root)
	return all
}
