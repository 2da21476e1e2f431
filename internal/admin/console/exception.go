package console

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/clean"
	"llmproxy/internal/policy"
)

// clippedName is the length from which a record's tool name may be only its start.
const clippedName = 128 - utf8.UTFMax + 1

// How a pattern matches a line break. A browser's text box drops carriage
// returns, so a text from there may have had them.
const (
	exactBreak = `\n`
	typedBreak = `\r?\n`
)

// exception is the way to drop one finding.
type exception struct {
	// Entry is an item for exceptions, on one line so that it fits any indentation.
	// It is "" where no exact one can be made.
	Entry string `json:"entry"`
	Note  string `json:"note"`
	// InForce is true where the policy has come to drop the finding.
	InForce bool `json:"in_force"`
}

// suggest takes the route as it is now, or nil if the policy no longer has it. The pattern matches the finding's text.
func suggest(route *policy.Route, f clean.Finding, pattern string) exception {
	switch {
	case f.Excerpt.Cut:
		// A pattern for its start alone would let anything follow.
		return exception{Note: "Only the start of this long finding was kept. " +
			"Paste the whole text under “Try a text” to get an exact entry."}
	case f.Pass > 1:
		// The rule saw the edited text, which the excerpt does not show.
		return exception{Note: "This appeared only after an earlier cut. Add the exception for that finding first."}
	}
	fields := []string{"rule: " + quoted(f.Rule)}
	var notes []string
	if f.Tool == "" {
		notes = append(notes, "No tool is named here, so the entry drops this exact text wherever it stands.")
	} else {
		glob := toolGlob(f.Tool)
		fields = append(fields, "tool: "+quoted(glob))
		if strings.ContainsAny(glob, "*?") {
			notes = append(notes, "This tool's name cannot be written exactly, so the entry also fits names like it.")
		}
	}
	if route != nil && route.Detectors.Judge != nil {
		notes = append(notes, "Where the judge and a rule flag overlapping text, each needs an entry for its own part.",
			"Try the text again afterwards.")
	}
	fields = append(fields, "pattern: "+quoted(pattern), "reason: 'false alarm'")
	return exception{
		Entry:   "- {" + strings.Join(fields, ", ") + "}",
		Note:    strings.Join(notes, " "),
		InForce: route != nil && route.Excepts(f.Tool, f.Rule, f.Excerpt.Text),
	}
}

// literal is a regexp for exactly text, with nothing in it that a reader cannot
// see or that an editor might change.
func literal(text, lineBreak string) string {
	var pattern strings.Builder
	for _, r := range regexp.QuoteMeta(text) {
		switch {
		case r == '\n':
			pattern.WriteString(lineBreak)
		case r == '\r':
			pattern.WriteString(`\r`)
		case r == '\t':
			pattern.WriteString(`\t`)
		case visible(r):
			pattern.WriteRune(r)
		default:
			// A regexp reads a byte that is not UTF-8 as U+FFFD, as this loop does.
			fmt.Fprintf(&pattern, `\x{%X}`, r)
		}
	}
	return pattern.String()
}

// commonPattern is a regexp for texts that differ only in their numbers. It takes any
// digits where they differ, and is literal elsewhere.
func commonPattern(texts []string) string {
	numbers := history.Number.FindAllString(texts[0], -1)
	for _, text := range texts[1:] {
		for i, n := range history.Number.FindAllString(text, -1) {
			if i < len(numbers) && n != numbers[i] {
				numbers[i] = `\d+`
			}
		}
	}
	var pattern strings.Builder
	at := 0
	for i, span := range history.Number.FindAllStringIndex(texts[0], -1) {
		pattern.WriteString(literal(texts[0][at:span[0]], exactBreak) + numbers[i])
		at = span[1]
	}
	return pattern.String() + literal(texts[0][at:], exactBreak)
}

// toolGlob comes as near to the name as a glob can, which has no escapes.
func toolGlob(name string) string {
	glob := strings.Map(func(r rune) rune {
		if r == '*' || !visible(r) {
			return '?'
		}
		return r
	}, name)
	if len(name) >= clippedName {
		glob += "*"
	}
	return glob
}

func visible(r rune) bool {
	return unicode.IsPrint(r) && r != utf8.RuneError &&
		!unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// quoted is a YAML scalar for a text without control characters. In single
// quotes a pattern's backslashes stay as they are.
func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
