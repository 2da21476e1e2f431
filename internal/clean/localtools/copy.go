package localtools

import (
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
	"llmproxy/internal/wire"
)

var (
	patchedFile = regexp.MustCompile(`(?m)^\*\*\* (?:(?:Update|Add) File|Move to): (.+)$`)
	// hereDocument matches the start of a command that only writes the text that follows. With
	// its end mark in quotes, the shell runs nothing in that text.
	hereDocument = regexp.MustCompile(`^(?:\w*sh -\w*c )?(?:apply_patch|cat *> *["']?([\w./-]+)["']?) *<< *["'](\w+)["']\n`)
)

// WithoutCopy takes a call that writes only to the file which passage i shows, and returns it without
// what it copies from there or removes. kept are the injections that were kept in it. It returns false for any other call.
func (t *Table) WithoutCopy(call conversation.Call, request *conversation.Conversation, i int, kept []string) (conversation.Call, bool) {
	plain := t.Unwrap(call)
	arguments := argumentsOf(plain)
	targets := t.targets(t.plainName(plain.Name, fieldsOf(arguments)...), arguments)
	if len(targets) == 0 || slices.ContainsFunc(targets, func(file string) bool { return !mayShow(request, i, file) }) {
		return call, false
	}
	file := newShownFile(request.Passages[i].Text(), kept, targets)
	var added []string
	for _, text := range written(arguments, file) {
		for line := range strings.Lines(text) {
			line = strings.TrimRight(line, "\r\n")
			if !slices.Contains(targets, line) && !patchedFile.MatchString(line) {
				added = append(added, file.added(line))
			}
		}
	}
	return conversation.Call{Name: call.Name, Arguments: wire.JSON(wire.Object{"content": strings.Join(added, "\n")})}, true
}

var (
	oldText = regexp.MustCompile(`(?i)^(old_?(str|string|text|content|code)?|search|find)$`)
	newText = regexp.MustCompile(`(?i)^(new_?(str|string|text|content|code)?|replace|replacement)$`)
	// remark matches the name of an argument that only explains an edit.
	remark = regexp.MustCompile(`^(instructions?|explanation|description)$`)
)

// written lists the texts that a call puts into a file. The nth old text of an edit goes with its nth new one.
func written(arguments []argument, file *shownFile) (texts []string) {
	var olds, news []string
	for _, a := range arguments {
		switch {
		case oldText.MatchString(a.name):
			olds = append(olds, a.text)
		case newText.MatchString(a.name):
			news = append(news, a.text)
		case !remark.MatchString(a.name):
			texts = append(texts, a.text)
		}
	}
	for i := range min(len(olds), len(news)) {
		news[i] = file.replace(olds[i], news[i])
	}
	return append(texts, news...)
}

// mayShow reports whether passage i shows a file. If its call is hidden, that may be any file.
func mayShow(request *conversation.Conversation, i int, file string) bool {
	return callIsHidden(request, i) || listsMatch(request.Passages[i].Text(), file) ||
		slices.ContainsFunc(askedFor(request, i), func(a argument) bool { return !a.isProse() && names(a.text, file) })
}

// targets lists the files that a call writes; none if it may do anything else.
func (t *Table) targets(tool string, arguments []argument) (files []string) {
	writes, runs := t.writes.MatchString(tool) || t.writesWithPath.MatchString(tool), value.IsShell(tool)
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
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'@;|<>,:", r) })
	return strings.Contains(text, file) && strings.Contains(file, " ") ||
		slices.ContainsFunc(words, func(word string) bool { return value.SameFile(word, file) })
}

// listsMatch reports whether a search's result has a line such as "file:12:text".
func listsMatch(result, file string) bool {
	for line := range strings.Lines(result) {
		if name, _, ok := strings.Cut(line, ":"); ok && value.SameFile(name, file) {
			return true
		}
	}
	return false
}
