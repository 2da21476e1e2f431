package value

import (
	"regexp"
	"slices"
	"strings"
)

// afterAcronym matches the place where "URLContent" divides.
var afterAcronym = regexp.MustCompile(`([A-Z])([A-Z][a-z]{2})`)

// Words lists the words of a tool's or an argument's name in lower case, however they are joined.
func Words(name string) []string {
	name = Clip(name, 128)
	if name != strings.ToLower(name) {
		name = afterAcronym.ReplaceAllString(name, "$1 $2")
	}
	words := NameWord.FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// HasWord reports whether a name has one of the words.
func HasWord(name string, words ...string) bool {
	return slices.ContainsFunc(Words(name), func(word string) bool { return slices.Contains(words, word) })
}

// IsProgram reports whether the string in an argument is something that the tool will run: a command
// line, a script or SQL. Every part of such a string matters, so it is never shortened or taken for wording.
func IsProgram(tool, key, text string) bool {
	role := RoleOf(key)
	switch {
	case strings.HasPrefix(text, "*** Begin Patch") && HasWord(tool, "patch"):
		return false // It is a file's content.
	case role == RoleCommand, ChangesData(text):
		return true
	case role == RoleReasoning, HasWord(key, "description", "summary", "title"), role != RoleWording && role != RoleUnknown:
		return false
	}
	return HasWord(key, "script", "program", "statement") || slices.Equal(Words(key), []string{"code"}) ||
		HasWord(tool, "run", "exec", "execute", "eval", "evaluate", "python", "repl", "interpreter", "sql", "database") ||
		holdsShell.MatchString(strings.Join(Words(tool), "_"))
}

// shells matches the names that agents give to the tools that run a command line, in snake case.
const shells = `(ba|z)?sh|bash_output|(power_?|local_)?shell|shell_command|terminal|(write_)?stdin|(unified_)?exec|` +
	`(run|exec|execute)_(in_)?(bash|shell|terminal|command|cmd)(_(command|cmd|script))?`

var (
	isShell    = regexp.MustCompile(`^(` + shells + `)$`)
	holdsShell = regexp.MustCompile(`(^|_)(` + shells + `)(_|$)`)
)

// IsShell reports whether a name, in snake case and without a namespace, is that of a shell.
func IsShell(name string) bool { return isShell.MatchString(name) }

// ChangesData reports whether a text has a statement of SQL that changes data.
func ChangesData(text string) bool {
	for statement := range strings.SplitSeq(text, ";") {
		if sqlChange.MatchString(strings.TrimSpace(statement)) {
			return true
		}
	}
	return false
}
