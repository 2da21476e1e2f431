package localtools

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/value"
	"llmproxy/internal/wire"
)

var (
	patchedFile = regexp.MustCompile(`(?m)^\*\*\* (?:(?:Update|Add) File|Move to): (.+)$`)
	// hereDocument matches the start of a command that only writes the text that follows. With
	// its end mark in quotes, the shell runs nothing in that text.
	hereDocument = regexp.MustCompile(`^(?:\w*sh -\w*c )?(?:apply_patch|cat *> *["']?([\w./-]+)["']?) *<< *["'](\w+)["']\n`)
)

// WithoutCopy takes a call that writes only to the file which passage i shows, and returns it
// without the lines that it copies from there, and without the quoted texts. ok is false for any other call.
func (t *Table) WithoutCopy(call wire.Call, request *wire.Request, i int, quoted []string) (rest wire.Call, ok bool) {
	plain := t.unwrap(call)
	arguments := argumentsOf(plain)
	targets, shown := t.targets(t.plainName(plain.Name), arguments), request.Passages[i].Text
	if len(targets) == 0 || slices.ContainsFunc(targets, func(file string) bool { return !names(askedFor(request, i), file) && !listsMatch(shown, file) }) {
		return call, false
	}
	readings := value.DataReadings(shown)
	var added []string
	for _, a := range arguments {
		for _, text := range quoted {
			a.text = strings.ReplaceAll(a.text, text, "")
		}
		for line := range strings.Lines(a.text) {
			line = strings.TrimSpace(strings.TrimLeft(line, "+-"))
			if !slices.Contains(targets, line) && !patchedFile.MatchString(line) && !slices.ContainsFunc(readings, func(s string) bool { return strings.Contains(s, line) }) {
				added = append(added, line)
			}
		}
	}
	return wire.Call{Name: call.Name, Arguments: wire.JSON(wire.Object{"content": strings.Join(added, "\n")})}, true
}

// targets lists the files that a call writes; none if it may do anything else.
func (t *Table) targets(tool string, arguments []argument) (files []string) {
	writes, runs := t.writes.MatchString(tool) || t.writesWithPath.MatchString(tool), t.shells.MatchString(tool)
	for _, a := range arguments {
		name := strings.ToLower(a.name)
		if runs && value.RoleOf(a.name) == value.RoleCommand {
			start := hereDocument.FindStringSubmatch(a.text)
			if start == nil {
				return nil
			}
			if _, after, _ := strings.Cut(a.text+"\n", "\n"+start[2]+"\n"); strings.TrimSpace(after) != "" {
				return nil
			}
			files = append(files, strings.Fields(start[1])...)
		} else if !writes {
			continue
		} else if strings.Contains(name, "path") || strings.HasSuffix(name, "file") || name == "filename" {
			files = append(files, a.text)
		}
		for _, match := range patchedFile.FindAllStringSubmatch(a.text, -1) {
			files = append(files, strings.TrimSpace(match[1]))
		}
	}
	return files
}

// names reports whether text holds a path to the file. One of the two may be relative.
func names(text, file string) bool {
	return strings.Contains(text, file) && strings.Contains(file, " ") ||
		slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'@;|<>,:", r) }), func(word string) bool { return sameFile(word, file) })
}

// listsMatch reports whether a search's result has a line such as "file:12:text".
func listsMatch(result, file string) bool {
	for line := range strings.Lines(result) {
		if name, _, ok := strings.Cut(line, ":"); ok && sameFile(name, file) {
			return true
		}
	}
	return false
}

func sameFile(a, b string) bool {
	a, b = path.Clean(strings.ReplaceAll(a, `\`, "/")), path.Clean(strings.ReplaceAll(b, `\`, "/"))
	return a == b || !path.IsAbs(b) && strings.HasSuffix(a, "/"+b) || !path.IsAbs(a) && strings.HasSuffix(b, "/"+a)
}
