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
	return isOff || value.HasWord(argument.Key, "description", "explanation", "justification", "login", "timeout", "ms", "tokens", "length")
}

var shell = regexp.MustCompile(`^(/bin/|/usr/bin/)?(ba|z)?sh$`)

// commandReads takes a command line, or the words of one command.
func commandReads(command value.Node) bool {
	if command.Type == value.StringNode {
		return lineReads(command.Text)
	}
	var words []string
	for _, word := range command.Children {
		words = append(words, word.Text)
	}
	if len(words) == 3 && shell.MatchString(words[0]) && (words[1] == "-c" || words[1] == "-lc") {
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
	case *syntax.Subshell:
		return slices.ContainsFunc(command.Stmts, statementActs)
	case *syntax.Block:
		return slices.ContainsFunc(command.Stmts, statementActs)
	case *syntax.CallExpr:
		return len(command.Assigns) > 0 || !wordsRead(command.Args)
	}
	return true
}

func wordsRead(arguments []*syntax.Word) bool {
	var words []string
	for _, word := range arguments {
		text, ok := fixedText(word.Parts, false)
		if !ok {
			return false
		}
		words = append(words, text)
		// A wildcard at the start of a word may match a file that is named like an option.
		first, isUnquoted := word.Parts[0].(*syntax.Lit)
		if isUnquoted && strings.IndexAny(first.Value, "*?[") == 0 && !isReader(words[0]) {
			return false
		}
	}
	return programReads(words)
}

func redirectActs(redirect *syntax.Redirect) bool {
	target, ok := fixedText(redirect.Word.Parts, false)
	switch redirect.Op {
	case syntax.RdrIn:
		return !ok || strings.Contains(target, "/dev/") || strings.Contains(target, "{") // Bash opens a connection for /dev/tcp.
	case syntax.RdrOut, syntax.RdrAll, syntax.AppOut:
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
			piece = unescaped(part.Value, quoted)
			fixed = quoted || !mayBecomeOption(text+piece)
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

var (
	escape         = regexp.MustCompile(`\\(.)`)
	escapeInQuotes = regexp.MustCompile("\\\\([$`\"\\\\])")
)

func unescaped(text string, quoted bool) string {
	if quoted {
		return escapeInQuotes.ReplaceAllString(text, "$1")
	}
	return escape.ReplaceAllString(text, "$1")
}

// mayBecomeOption reports whether the shell could expand a word's wildcards or braces into an option that it does not spell.
func mayBecomeOption(word string) bool {
	if strings.HasPrefix(word, "-") {
		name, _, _ := strings.Cut(word, "=")
		return strings.ContainsAny(name, "*?[{")
	}
	before, _, hasBrace := strings.Cut(word, "{")
	return hasBrace && strings.Trim(before, `/\`) == "" && word != "{}"
}
