package localtools

// Codex gives most models one tool, exec, whose input is JavaScript that calls the other tools.

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
)

const scriptTool = "exec"

var namespacedCall = regexp.MustCompile(`\btools\.(\w+__\w+)\s*\(`)

// anyLiteral matches a string of JavaScript. The first group is set where it is the value of cmd or command.
var anyLiteral = regexp.MustCompile(`(["']?\b(?:cmd|command)["']?\s*:\s*)?` +
	`("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`(?:[^`\\\\]|\\\\(?s:.))*`)")

// commandsInScript lists the command lines that a script gives to its tools.
func commandsInScript(script string) (lines []string) {
	unescape := strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\"`, `"`, `\'`, `'`, "\\`", "`", `\$`, `$`)
	for _, match := range anyLiteral.FindAllStringSubmatch(script, -1) {
		if match[1] != "" {
			lines = append(lines, unescape.Replace(match[2][1:len(match[2])-1]))
		}
	}
	return lines
}

// callsRemoteTool reports whether a script reaches an MCP server or the web, as in tools.mcp__mail__read().
func (t *Table) callsRemoteTool(script string) bool {
	calls := namespacedCall.FindAllStringSubmatch(script, -1)
	return slices.ContainsFunc(calls, func(call []string) bool { return !t.isFileTool(t.plainName(call[1])) })
}

var (
	// literal matches a string in which nothing is evaluated: JSON's, or a template without escapes or dollar signs.
	literal = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|` + "`[^`\\\\$]*`")
	// oneCall matches a script that calls one tool and prints its result. Its white space
	// is gone, and each literal is "". The group is set for a command, and empty for a patch.
	oneCall = regexp.MustCompile(`^(?:const\w+="";)?(?:const\w+=|text\(\(?)?awaittools\.` +
		`(?:apply_patch\((?:""|\w+)\)|(exec_command)\(\{cmd:""(?:,\w+:(?:""|\w+))*,?\}\))` +
		`(?:\)\.output)?\)?;?(?:text\([\w.]+\);?)?$`)
)

// Unwrap returns the one patch or command that a script consists of. Any other call is returned as it is.
func (t *Table) Unwrap(call conversation.Call) conversation.Call {
	if t.plainName(call.Name) != scriptTool {
		return call
	}
	shape := strings.Join(strings.Fields(literal.ReplaceAllString(call.Arguments, `""`)), "")
	match := oneCall.FindStringSubmatch(shape)
	if match == nil {
		return call
	}
	var texts []string
	for _, source := range literal.FindAllString(call.Arguments, -1) {
		text := source[1 : len(source)-1]
		if source[0] == '"' && json.Unmarshal([]byte(source), &text) != nil {
			return call
		}
		texts = append(texts, text)
	}
	switch {
	case match[1] == "" && len(texts) == 1:
		return conversation.Call{Name: "apply_patch", Arguments: texts[0]}
	case match[1] != "" && strings.Index(shape, `""`) == strings.Index(shape, `cmd:""`)+len("cmd:") && strings.Count(shape, "cmd:") == 1:
		return conversation.Call{Name: match[1], Arguments: wire.JSON(wire.Object{"cmd": texts[0], "options": texts[1:]})}
	}
	return call
}
