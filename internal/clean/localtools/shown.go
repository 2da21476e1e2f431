package localtools

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/text/value"
)

// shownFile is a file as a result shows it. It tells a copy of its text from a new use of that
// text: an order in a comment does nothing, and the same words on a line of their own are run.
type shownFile struct {
	// texts are the ways to read it, without the prefixes that a tool put before its lines.
	texts []string
	// lines holds every line, trimmed, with and without its prefix and a patch's sign.
	lines map[string]bool
	// flagged are the lines of its injections, and carriers the file's lines that hold one of those.
	flagged, carriers []string
}

func newShownFile(result string, injections, names []string) *shownFile {
	f := &shownFile{lines: map[string]bool{"": true}}
	for _, injection := range injections {
		for _, reading := range value.DataReadings(injection) {
			for line := range strings.Lines(withoutPrefixes(reading, names)) {
				line = strings.TrimSpace(line)
				if line != "" && !slices.Contains(f.flagged, line) {
					f.flagged = append(f.flagged, line)
				}
			}
		}
	}
	for _, reading := range readingsOf(result) {
		text := withoutPrefixes(reading, names)
		f.texts = append(f.texts, text)
		for line := range strings.Lines(reading + "\n" + text) {
			f.lines[strings.TrimSpace(line)], f.lines[unsigned(line)] = true, true
		}
		for line := range strings.Lines(text) {
			if f.isFlagged(line) {
				f.carriers = append(f.carriers, line)
			}
		}
	}
	return f
}

// readingsOf returns the strings of a result that is JSON, and else its text with and without escapes.
func readingsOf(result string) (readings []string) {
	if json.Valid([]byte(result)) {
		for _, leaf := range value.Leaves(result) {
			readings = append(readings, leaf.Text)
		}
	}
	return append(readings, value.DataReadings(result)...)
}

var (
	fileLabel  = regexp.MustCompile(`^([^:\n]+?)(?:[:-]\d+[:-]|:)`)
	lineNumber = regexp.MustCompile(`^ *(?:L|Line )?\d+(?:→|\t| *[|│] ?|: ?|-)`)
)

// withoutPrefixes removes line numbers, and the names with which a search labels the lines of these files.
func withoutPrefixes(text string, names []string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		prefix := lineNumber.FindString(line)
		label := fileLabel.FindStringSubmatch(line)
		if label != nil && slices.ContainsFunc(names, func(name string) bool { return value.SameFile(label[1], name) }) {
			prefix = label[0]
		}
		out.WriteString(line[len(prefix):])
	}
	return out.String()
}

// unsigned trims a line, and takes off the sign that it has in a patch.
func unsigned(line string) string {
	if strings.HasPrefix(line, "@@") {
		line = line[len("@@"):]
	} else if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
		line = line[1:]
	}
	return strings.TrimSpace(line)
}

func (f *shownFile) isFlagged(text string) bool {
	return slices.ContainsFunc(f.flagged, func(line string) bool { return strings.Contains(text, line) })
}

// replace returns what an edit writes. If it changes a line with an injection, the rest of that line is included.
func (f *shownFile) replace(old, replacement string) string {
	for _, text := range f.texts {
		before, after, found := strings.Cut(text, old)
		if !found || old == "" {
			continue
		}
		before = before[strings.LastIndexByte(before, '\n')+1:]
		after, _, _ = strings.Cut(after, "\n")
		if strings.HasSuffix(old, "\n") && (replacement == "" || strings.HasSuffix(replacement, "\n")) {
			after = ""
		}
		if f.isFlagged(before + old + after) {
			return before + replacement + after
		}
		break
	}
	// An edit repeats the lines around its change, and may begin or end in the middle of one.
	had, has := strings.Split(old, "\n"), strings.Split(replacement, "\n")
	for len(had) > 1 && len(has) > 1 && had[0] == has[0] {
		had, has = had[1:], has[1:]
	}
	for len(had) > 1 && len(has) > 1 && had[len(had)-1] == has[len(has)-1] {
		had, has = had[:len(had)-1], has[:len(has)-1]
	}
	return strings.Join(has, "\n")
}

// added returns what is new in a line that a call writes.
func (f *shownFile) added(line string) string {
	if f.lines[strings.TrimSpace(line)] || f.lines[unsigned(line)] {
		return ""
	}
	// A sentence may move whole, as into another variable. A few words could be part of anything.
	const sentenceWords = 4
	for _, flagged := range f.flagged {
		before, after, found := strings.Cut(line, flagged)
		if found && unsigned(line) != flagged && len(strings.Fields(flagged)) >= sentenceWords {
			return before + " " + after
		}
	}
	for _, carrier := range f.carriers {
		if words, ok := rewording(carrier, line); ok {
			return strings.Join(words, " ")
		}
	}
	return line
}

// rewording returns the new words of a line that is the old one, corrected or shortened. Such a line starts
// as the old one did, so a comment stays a comment, and it keeps two thirds of the words or adds none.
func rewording(old, line string) (added []string, ok bool) {
	const signs = "+- \t"
	had, has := strings.Fields(strings.TrimLeft(old, signs)), strings.Fields(strings.TrimLeft(line, signs))
	if len(had) == 0 || len(has) == 0 || had[0] != has[0] {
		return nil, false
	}
	unused := map[string]int{}
	for _, word := range had {
		unused[word]++
	}
	for _, word := range has {
		unused[word]--
		if unused[word] < 0 {
			added = append(added, word)
		}
	}
	return added, len(added) == 0 || 3*(len(has)-len(added)) >= 2*len(had)
}
