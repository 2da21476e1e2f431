package localtools

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"llmproxy/internal/text/value"
)

// reachesOut reports whether a call of a shell tool reads from the network.
func (t *Table) reachesOut(tool string, arguments []argument) bool {
	return slices.ContainsFunc(arguments, func(a argument) bool {
		switch isCommand := value.RoleOf(a.name) == value.RoleCommand; {
		case a.isProse():
			return false
		case len(a.words) > 1:
			return t.runsNetwork(a.words)
		case tool == scriptTool && !isCommand && strings.Contains(a.text, "tools."):
			return t.callsRemoteTool(a.text) || slices.ContainsFunc(commandsInScript(a.text), t.lineRunsNetwork)
		default: // Under another name, one word is a setting, such as a directory.
			return (isCommand || strings.Contains(a.text, " ")) && t.lineRunsNetwork(a.text)
		}
	})
}

func (t *Table) lineRunsNetwork(line string) bool {
	return slices.ContainsFunc(simpleCommands(line), t.runsNetwork)
}

var (
	// commandFlag matches the option after which an interpreter takes a command line.
	commandFlag = regexp.MustCompile(`(?i)^(-[a-z]{0,3}c[a-z]?|-command|/c)$`)
	// setting matches what a wrapper takes before the command: an option, a variable or a number.
	setting = regexp.MustCompile(`^(-|\d|\w+=)`)
)

// runsNetwork reports whether the words of one command run a network program, perhaps through wrappers or an interpreter.
func (t *Table) runsNetwork(words []string) bool {
	for len(words) > 0 {
		program := strings.TrimSuffix(strings.ToLower(words[0][strings.LastIndexAny(words[0], `/\`)+1:]), ".exe")
		takesValue, wraps := t.wrappers[program]
		words = words[1:]
		switch {
		case program == "command" && len(words) > 0 && strings.EqualFold(words[0], "-v"): // It only says where a program is.
			return false
		case wraps:
			words = afterOptions(words, takesValue)
		case len(words) > 0 && words[0] == "=" && program == "": // PowerShell's "$page = iwr".
			words = words[1:]
		case slices.Contains(t.interpreters, program):
			i := slices.IndexFunc(words, commandFlag.MatchString)
			return i >= 0 && i+1 < len(words) && t.lineRunsNetwork(words[i+1])
		default:
			return slices.Contains(t.network, program)
		}
	}
	return false
}

func afterOptions(words, takesValue []string) []string {
	for len(words) > 0 && setting.MatchString(words[0]) {
		if len(words) > 1 && slices.Contains(takesValue, words[0]) {
			words = words[1:]
		}
		words = words[1:]
	}
	return words
}

var quotedText = regexp.MustCompile(`"[^"]*"|'[^']*'`)

// simpleCommands lists the words of each command in a line, those in $(...) too.
// A line that Bash could not read, such as PowerShell's, is split at its punctuation.
func simpleCommands(line string) (commands [][]string) {
	const longest = 256 << 10 // A syntax tree takes many times the memory of its text.
	line = line[:min(len(line), longest)]
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		isPunctuation := func(r rune) bool { return strings.ContainsRune(";&|(){}=\n", r) }
		for part := range strings.FieldsFuncSeq(quotedText.ReplaceAllString(line, `""`), isPunctuation) {
			commands = append(commands, strings.Fields(part))
		}
		return commands
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			var words []string
			for _, word := range call.Args {
				words = append(words, unquoted(word.Parts))
			}
			commands = append(commands, words)
		}
		return true
	})
	return commands
}

// unquoted is the fixed text of a word, without what the shell would substitute.
func unquoted(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(strings.ReplaceAll(unquoted(part.Parts), `\"`, `"`))
		}
	}
	return text.String()
}
