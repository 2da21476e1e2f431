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

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

//go:embed tools.yaml
var source []byte

// Table is tools.yaml, compiled. It is safe for concurrent use.
type Table struct {
	reads, writes, writesWithPath, bookkeeping, mention     *regexp.Regexp
	generic, localNamespaces, remote, network, interpreters []string
	// wrappers has the options that take a value, by program.
	wrappers map[string][]string
}

// New compiles the embedded table.
func New() *Table {
	var lists map[string][]string
	err := yaml.Unmarshal(source, &lists)
	if err != nil {
		panic(err)
	}
	anyOf := func(before, key, after string) *regexp.Regexp {
		return regexp.MustCompile(before + "(?:" + strings.Join(lists[key], "|") + ")" + after)
	}
	t := &Table{
		reads: anyOf("^", "reads", "$"), writes: anyOf("^", "writes", "$"), writesWithPath: anyOf("^", "writes_with_path", "$"),
		bookkeeping: anyOf("^", "bookkeeping", "$"), mention: anyOf("", "mentions", `\s*$`),
		generic: lists["generic"], localNamespaces: lists["local_namespaces"], remote: lists["remote"],
		network: lists["network"], interpreters: lists["interpreters"], wrappers: map[string][]string{},
	}
	for _, entry := range lists["wrappers"] {
		words := strings.Fields(entry)
		t.wrappers[words[0]] = words[1:]
	}
	return t
}

// OffersWriter reports whether a request lets the model write local files or run a shell.
func (t *Table) OffersWriter(request *conversation.Conversation) bool {
	return slices.ContainsFunc(offered(request), func(tool conversation.Tool) bool {
		fields := schemaFields(tool.Schema)
		name := t.plainName(tool.Name, fields...)
		takesPath := strings.Contains(strings.ToLower(strings.Join(fields, " ")), "path")
		return t.writes.MatchString(name) || value.IsShell(name) || t.writesWithPath.MatchString(name) && takesPath
	})
}

var describedTool = regexp.MustCompile(`(?m)^<(\w+)>\r?$`)

// offered lists a request's tools, or else the tags in its system prompt, where Cline describes its own.
func offered(request *conversation.Conversation) []conversation.Tool {
	tools := request.Tools
	for i := 0; len(request.Tools) == 0 && i < len(request.Passages) && request.Passages[i].Author == conversation.System; i++ {
		for _, tag := range describedTool.FindAllStringSubmatch(request.Passages[i].Text(), -1) {
			tools = append(tools, conversation.Tool{Name: tag[1]})
		}
	}
	return tools
}

func schemaFields(schema string) (fields []string) {
	for _, key := range gjson.Get(schema, "properties.@keys").Array() {
		fields = append(fields, key.Str)
	}
	return fields
}

// IsLocal reports whether passage i of a request shows local files.
func (t *Table) IsLocal(request *conversation.Conversation, i int) bool {
	p := &request.Passages[i]
	if p.Author == conversation.Document {
		return p.InUserText && t.mention.MatchString(introduction(request, i))
	}
	if callIsHidden(request, i) && p.Tool == "" {
		return t.offersOnlyLocal(request)
	}
	arguments := askedFor(request, i)
	name := t.plainName(p.ResultOf(), fieldsOf(arguments)...)
	if value.IsShell(name) {
		return !t.reachesOut(name, arguments)
	}
	return t.isFileTool(name) && !readsOnlyURLs(arguments)
}

// IsShell reports whether a tool runs commands on the agent's own machine.
func (t *Table) IsShell(tool string) bool { return value.IsShell(t.plainName(tool)) }

func (t *Table) isFileTool(name string) bool {
	return t.reads.MatchString(name) || t.writes.MatchString(name) || t.writesWithPath.MatchString(name)
}

// callIsHidden reports whether passage i is the result of a call that only the upstream has, as after previous_response_id.
func callIsHidden(request *conversation.Conversation, i int) bool {
	p := &request.Passages[i]
	return request.HiddenHistory && p.Author == conversation.ToolResult && p.Call == 0 && !p.InUserText
}

// offersOnlyLocal reports whether every tool that could have given a result is local.
func (t *Table) offersOnlyLocal(request *conversation.Conversation) bool {
	return len(request.Tools) > 0 && !slices.ContainsFunc(request.Tools, func(tool conversation.Tool) bool {
		name := t.plainName(tool.Name, schemaFields(tool.Schema)...)
		return !t.isFileTool(name) && !value.IsShell(name) && !t.bookkeeping.MatchString(name)
	})
}

var (
	locationField = regexp.MustCompile(`(?i)(path|file|filename|dir|directory|url|uri|source|location)s?$`)
	urlScheme     = regexp.MustCompile(`^\s*([A-Za-z][A-Za-z\d+-]+)://`)
)

// readsOnlyURLs reports whether a file tool is given addresses on the network, and no local path. A search for a URL is local.
func readsOnlyURLs(arguments []argument) (some bool) {
	for _, a := range arguments {
		if a.text == "" || !locationField.MatchString(a.name) {
			continue
		}
		if scheme := urlScheme.FindStringSubmatch(a.text); scheme == nil || strings.EqualFold(scheme[1], "file") {
			return false
		}
		some = true
	}
	return some
}

// askedFor says what passage i shows: the arguments of its call, or else the words that introduce it in a user's message.
func askedFor(request *conversation.Conversation, i int) []argument {
	if call, ok := request.CallOf(&request.Passages[i]); ok {
		return argumentsOf(call)
	}
	before := introduction(request, i)
	if header := resultHeader.FindStringSubmatch(before); header != nil && strings.Contains(request.Passages[i].Tool, "command") {
		return []argument{{name: "command", text: header[1]}}
	}
	return []argument{{name: "header", text: before}}
}

// resultHeader matches the end of Cline's "[execute_command for 'ls'] Result:".
var resultHeader = regexp.MustCompile(`(?s)for '(.*)'\] Result:\s*$`)

// introduction is the end of the words before passage i in a user's message.
func introduction(request *conversation.Conversation, i int) string {
	if i == 0 || !request.Passages[i].InUserText {
		return ""
	}
	const longest = 4096
	end := func(s string) string { return s[max(0, len(s)-longest):] }
	before := end(request.Passages[i-1].Text())
	if i > 1 && strings.TrimSpace(before) == "] Result:" { // The arguments in such a header are a passage of their own.
		return end(request.Passages[i-2].Text()) + before
	}
	return before
}
