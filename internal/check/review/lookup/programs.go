package lookup

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// readers are the programs that only read, whatever their arguments.
	readers = strings.Fields(`cat head tail wc ls pwd cd echo true grep egrep fgrep nl cut tr tac rev paste fold stat du df
		basename dirname realpath readlink which type diff cmp comm column od hexdump strings jq sha256sum sha1sum md5sum whoami uname`)
	// actingOptions lists the programs that read unless they have an option that writes a file or runs a program.
	actingOptions = map[string]*regexp.Regexp{
		"rg":     regexp.MustCompile(`^--(pre|hostname-bin)`),
		"fd":     regexp.MustCompile(`^(-[^-]*[xX]|--exec)`),
		"sort":   regexp.MustCompile(`^(-[^-]*o|--o|--co)`),
		"tree":   regexp.MustCompile(`^(-[^-]*[oR]|--o)`),
		"file":   regexp.MustCompile(`^(-[^-]*C|--c)`),
		"uniq":   regexp.MustCompile(`^([^-]|--?$)`),     // Its second operand is a file to write.
		"test":   regexp.MustCompile(`^-[vR]|[$` + "`]"), // Bash runs the commands in a variable's subscript.
		"printf": regexp.MustCompile(`^-v|%[^a-z]*n`),
	}
)

func isReader(program string) bool { return slices.Contains(readers, program) }

func programReads(words []string) bool {
	if len(words) == 0 || slices.ContainsFunc(words, isOtherMachine) {
		return false
	}
	program, rest := words[0], words[1:]
	switch program {
	case "git":
		return gitReads(rest)
	case "sed":
		return sedReads(rest)
	case "find":
		return findReads(rest)
	case "xargs":
		return xargsReads(rest)
	case "command":
		return len(rest) > 0 && rest[0] == "-v"
	}
	if acting := actingOptions[program]; acting != nil {
		return !slices.ContainsFunc(rest, acting.MatchString)
	}
	return isReader(program)
}

// isOtherMachine is true for a path that Windows would open over the network.
func isOtherMachine(word string) bool {
	return len(word) > 2 && (strings.HasPrefix(word, "//") || strings.HasPrefix(word, `\\`)) && word[2] != ' '
}

var (
	gitReaders = strings.Fields(`status diff log show blame grep ls-files ls-tree rev-parse rev-list describe shortlog
		merge-base cat-file show-ref check-ignore`)
	gitActingOption = regexp.MustCompile(`^(--ou|--op|--ext|-[^-]*O)`)
	// gitListing matches the forms that only read, of the commands that also write.
	gitListing = regexp.MustCompile(`^((branch|tag|remote)( (-a|-r|-v|-vv|--all|--list|--show-current|--merged|--sort=\S+))*|` +
		`(stash|worktree) list|reflog( -\d+)?|remote get-url \w+|config (--list|--get [\w.]+))$`)
)

func gitReads(words []string) bool {
	switch {
	case len(words) == 0:
		return false
	case words[0] == "--no-pager":
		return gitReads(words[1:])
	case words[0] == "-C" && len(words) > 1 && !strings.ContainsAny(words[1], "{*?["):
		return gitReads(words[2:])
	case slices.Contains(gitReaders, words[0]):
		return !slices.ContainsFunc(words, gitActingOption.MatchString)
	}
	return gitListing.MatchString(strings.Join(words, " "))
}

// The parts of a script of sed that only prints. No slash may stand in brackets, where it would not end the pattern.
const (
	sedPattern = `/(?:[^/\\\[\n]|\\.|\[\^?[^\]\[/\\^\n]+\])*/`
	sedAddress = `(?:\+?\d+|\$|` + sedPattern + `)`
	sedCommand = `(?:` + sedAddress + `(?:,` + sedAddress + `)?)? ?(?:[pdq=]|s` + sedPattern + `(?:[^/\\\n]|\\.)*/[gip]*)`
)

var (
	sedScript = regexp.MustCompile(`^` + sedCommand + `(?:; ?` + sedCommand + `)*;?$`)
	sedOption = regexp.MustCompile(`^-[nEr]*e?$`)
)

func sedReads(words []string) bool {
	for len(words) > 0 && words[0] != "-" && sedOption.MatchString(words[0]) {
		if strings.HasSuffix(words[0], "e") { // The script comes next.
			words = words[1:]
			break
		}
		words = words[1:]
	}
	isOption := func(word string) bool { return strings.HasPrefix(word, "-") }
	return len(words) > 0 && sedScript.MatchString(words[0]) && !slices.ContainsFunc(words[1:], isOption)
}

var findAction = regexp.MustCompile(`^-(exec|ok|delete|fprint|fls)`)

func findReads(words []string) bool {
	for i, word := range words {
		runsReader := word == "-exec" && i+1 < len(words) && isReader(words[i+1])
		if findAction.MatchString(word) && !runsReader {
			return false
		}
	}
	return true
}

var xargsOption = regexp.MustCompile(`^(-[0r]+|-n\d+|-I\{\})$`)

// xargsReads takes only a program that reads whatever its arguments, since those come from its input.
func xargsReads(words []string) bool {
	program := slices.IndexFunc(words, func(word string) bool { return !xargsOption.MatchString(word) })
	return program >= 0 && isReader(words[program])
}
