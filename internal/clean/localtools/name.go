package localtools

import (
	"slices"
	"strings"

	"llmproxy/internal/text/value"
)

// plainName is a tool's name without its namespace and in snake case. It is "" where
// the namespace, or the names of its arguments, show that it works on no local files.
func (t *Table) plainName(tool string, fields ...string) string {
	const longestName = 128
	inRepository := hasAny(fields, "owner", "org") && hasAny(fields, "repo", "repository")
	if len(tool) > longestName || value.HasWord(tool, t.remote...) || inRepository {
		return ""
	}
	parts := strings.FieldsFunc(strings.ReplaceAll(tool, "__", "."), func(r rune) bool { return strings.ContainsRune("./:", r) })
	if len(parts) == 0 {
		return ""
	}
	name := strings.Join(value.Words(parts[len(parts)-1]), "_")
	inOtherNamespace := len(parts) > 1 && !t.isLocalNamespace(parts[len(parts)-2])
	if inOtherNamespace && slices.Contains(t.generic, name) && !hasAny(fields, "file_path", "filePath") {
		return ""
	}
	return name
}

func (t *Table) isLocalNamespace(namespace string) bool {
	return hasAny(append(value.Words(namespace), namespace), t.localNamespaces...)
}

func hasAny(list []string, wanted ...string) bool {
	return slices.ContainsFunc(list, func(s string) bool { return slices.Contains(wanted, s) })
}
