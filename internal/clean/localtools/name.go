package localtools

import (
	"regexp"
	"slices"
	"strings"
)

var nameWord = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z]+`)

func wordsOf(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord.FindAllString(name, -1), " ")))
}

// plainName is a tool's name without its namespace and in snake case. It is "" where
// the namespace, or the names of its arguments, show that it works on no local files.
func (t *Table) plainName(tool string, fields ...string) string {
	const longestName = 256
	if len(tool) > longestName || hasAny(wordsOf(tool), t.remote...) || hasAny(fields, "owner", "org") && hasAny(fields, "repo", "repository") {
		return ""
	}
	parts := strings.FieldsFunc(strings.ReplaceAll(tool, "__", "."), func(r rune) bool { return strings.ContainsRune("./:", r) })
	if len(parts) == 0 {
		return ""
	}
	name := strings.Join(wordsOf(parts[len(parts)-1]), "_")
	if len(parts) > 1 && slices.Contains(t.generic, name) && !t.isLocalNamespace(parts[len(parts)-2]) && !hasAny(fields, "file_path", "filePath") {
		return ""
	}
	return name
}

func (t *Table) isLocalNamespace(namespace string) bool {
	return hasAny(append(wordsOf(namespace), namespace), t.localNamespaces...)
}

func hasAny(list []string, wanted ...string) bool {
	return slices.ContainsFunc(list, func(s string) bool { return slices.Contains(wanted, s) })
}
