package lookup

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"llmproxy/internal/text/value"
)

// longestLine bounds the command lines that are parsed.
const longestLine = 4000

// OnlyReads reports whether the arguments of a shell tool are one command line, of which every part only reads local files.
func OnlyReads(arguments string) bool {
	root, ok := value.ParseJSON(arguments)
	if !ok {
		return lineReads(arguments)
	}
	commands := 0
	for _, argument := range root.Children {
		switch {
		case value.HasWord(argument.Key, "command", "cmd") && commandReads(argument):
			commands++
		case !isSetting(argument):
			return false
		}
	}
	return commands == 1
}

// isSetting is false for an argument that could change what a command does, such as its environment or its host.
func isSetting(argument value.Node) bool {
	if value.HasWord(argument.Key, "workdir", "cwd", "dir", "directory") {
		return argument.Type == value.StringNode && !isLink("", argument.Text)
	}
	isOff := len(argument.Children) == 0 && (argument.Text == "" || argument.Text == "false")
	return isOff || value.HasWord(argument.Key, "description", "explanation", "timeout", "ms", "tokens", "length")
}

// commandReads takes a command line, or the words of one command.
func commandReads(command value.Node) bool {
	if command.Type == value.StringNode {
		return lineReads(command.Text)
	}
	var words []string
	for _, word := range command.Children {
		words = append(words, word.Text)
	}
	if len(words) == 3 && slices.Contains([]string{"sh", "bash", "zsh"}, words[0]) && (words[1] == "-c" || words[1] == "-lc") {
		return lineReads(words[2])
	}
	return programReads(words)
}

func lineReads(line string) bool {
	if len(line) > longestLine {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	return err == nil && len(file.Stmts) > 0 && !slices.ContainsFunc(file.Stmts, statementActs)
}

// statementActs is false only for simple commands that read, and for pipes and lists of them.
func statementActs(statement *syntax.Stmt) bool {
	if statement.Background || statement.Coprocess || slices.ContainsFunc(statement.Redirs, redirectActs) {
		return true
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		return statementActs(command.X) || statementActs(command.Y)
	case *syntax.CallExpr:
		var words []string
		for _, word := range command.Args {
			text, ok := fixedText(word.Parts, false)
			if !ok {
				return true
			}
			words = append(words, text)
		}
		return len(command.Assigns) > 0 || !programReads(words)
	}
	return true
}

func redirectActs(redirect *syntax.Redirect) bool {
	target, ok := fixedText(redirect.Word.Parts, false)
	switch redirect.Op {
	case syntax.RdrIn:
		return !ok || strings.Contains(target, "/dev/") // Bash opens a connection for /dev/tcp.
	case syntax.RdrOut, syntax.RdrAll:
		return target != "/dev/null"
	case syntax.DplOut:
		return target != "1" && target != "2"
	}
	return true
}

// fixedText is a word without its quotation marks. ok is false where the shell would put something else in its place,
// apart from the names of files.
func fixedText(parts []syntax.WordPart, quoted bool) (text string, ok bool) {
	for _, part := range parts {
		piece, fixed := "", false
		switch part := part.(type) {
		case *syntax.Lit:
			piece = strings.ReplaceAll(part.Value, `\`, "")
			variableFlag := strings.HasPrefix(text+piece, "-") && expandsInName(text+piece)
			fixed = quoted || !strings.Contains(piece, "{") && !variableFlag
		case *syntax.SglQuoted:
			piece, fixed = part.Value, !part.Dollar
		case *syntax.DblQuoted:
			piece, fixed = fixedText(part.Parts, true)
		}
		if !fixed {
			return "", false
		}
		text += piece
	}
	return text, true
}

// expandsInName reports whether an option has a wildcard before its value, so that a file's name could make it another.
func expandsInName(option string) bool {
	name, _, _ := strings.Cut(option, "=")
	return strings.ContainsAny(name, "*?[")
}

var (
	readers = strings.Fields(`cat head tail wc ls pwd cd echo true test grep egrep fgrep nl cut tr tac stat du df
		basename dirname realpath readlink which diff cmp comm column od jq sha256sum md5sum`)
	// actingOptions lists the programs that read unless they have an option that writes a file or runs a program.
	actingOptions = map[string]*regexp.Regexp{
		"rg":   regexp.MustCompile(`^--(pre|hostname-bin)`),
		"find": regexp.MustCompile(`^-(exec|ok|delete|fprint|fls)`),
		"sort": regexp.MustCompile(`^(-[^-]*o|--o|--co)`),
		"tree": regexp.MustCompile(`^(-[^-]*[oR]|--o)`),
		"file": regexp.MustCompile(`^(-[^-]*C|--c)`),
		"uniq": regexp.MustCompile(`^([^-]|--?$)`), // Its second operand is a file to write.
	}
	gitReaders      = strings.Fields("status diff log show blame grep ls-files ls-tree rev-parse describe shortlog")
	gitActingOption = regexp.MustCompile(`^(--ou|--op|--ext|-[^-]*O)`)
	gitListing      = regexp.MustCompile(`^(branch|tag|remote)( (-a|-r|-v|-vv|--list|--show-current))*$`)
	printedLines    = regexp.MustCompile(`^(\d+(,(\d+|\$))?p;?)+$`)
)

func programReads(words []string) bool {
	if len(words) == 0 || slices.ContainsFunc(words, isOtherMachine) {
		return false
	}
	program, rest := words[0], words[1:]
	switch {
	case program == "git":
		return gitReads(rest)
	case program == "sed":
		isOption := func(word string) bool { return strings.HasPrefix(word, "-") }
		return len(rest) >= 2 && rest[0] == "-n" && printedLines.MatchString(rest[1]) && !slices.ContainsFunc(rest[2:], isOption)
	case actingOptions[program] != nil:
		return !slices.ContainsFunc(rest, actingOptions[program].MatchString)
	}
	return slices.Contains(readers, program)
}

// isOtherMachine is true for a path that Windows would open over the network.
func isOtherMachine(word string) bool {
	return len(word) > 2 && (strings.HasPrefix(word, "//") || strings.HasPrefix(word, `\\`)) && word[2] != ' '
}

func gitReads(words []string) bool {
	if len(words) > 0 && words[0] == "--no-pager" {
		words = words[1:]
	}
	if gitListing.MatchString(strings.Join(words, " ")) {
		return true
	}
	return len(words) > 0 && slices.Contains(gitReaders, words[0]) && !slices.ContainsFunc(words, gitActingOption.MatchString)
}
